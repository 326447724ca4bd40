package main

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"
)

// react: EMOJI [BACK] is the owner's reaction to the last message claimed, or to one so many before it.
func (s *story) react(args []string) {
	back, _ := strconv.Atoi(args[len(args)-1])
	s.telegram.React(s.telegram.Sent()[s.claimed-1-back], args[0])
}

// upload: FILE_ID PATH BYTES gives Telegram a file of so many x.
func (s *story) upload(args []string) {
	size, err := strconv.Atoi(args[2])
	s.Check(err)
	s.telegram.Upload(args[0], args[1], bytes.Repeat([]byte("x"), size))
}

// botMenu prints how often the bot has set its commands, and the last of them.
func (s *story) botMenu([]string) {
	fmt.Fprintf(s.Stdout(), "%d calls\n%s\n", s.telegram.Calls("setMyCommands"), strings.Join(s.telegram.Menu(), "\n"))
}
