package tick

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"
	"unicode"

	"ulika/internal/chat"
	"ulika/internal/sys/disk"
	"ulika/internal/sys/text"
)

// downloadTime is how long all the downloads of one tick may take.
const downloadTime = 90 * time.Second

// Attachments puts the owner's photos, files and voice notes where an agent can open them.
type Attachments struct {
	From chat.Files // nil if the chat hands out none
	Dir  string     // which git ignores
	Disk disk.Disk

	until time.Time // by the machine's clock
}

// describeAll is describe for each part of a message.
func (a Attachments) describeAll(ctx context.Context, m chat.Message) string {
	if len(m.Parts) == 0 {
		return a.describe(ctx, m)
	}
	var all []string
	for _, part := range m.Parts {
		all = append(all, a.describe(ctx, part))
	}
	return strings.TrimSpace(strings.Join(all, " "))
}

// describe says what a message has besides its text: a file's path, or why there is none.
func (a Attachments) describe(ctx context.Context, m chat.Message) string {
	switch {
	case m.Attached == "" && m.Text != "":
		return ""
	case m.Image != "": // the program that feeds ulika has saved it
		return fmt.Sprintf("[%s: %s]", m.Attached, text.Short(m.Image, 1000))
	case m.FileID == "" || m.Attached == "sticker":
		return "[" + cmp.Or(m.Attached, "?") + "]"
	}
	path, err := a.save(ctx, m)
	if err != nil {
		why, _, _ := strings.Cut(err.Error(), "; ") // what follows is a fix that does not apply
		return fmt.Sprintf("[%s, not downloaded: %s]", m.Attached, text.Short(why, 200))
	}
	return fmt.Sprintf("[%s: %s]", m.Attached, path)
}

func (a Attachments) save(ctx context.Context, m chat.Message) (string, error) {
	if a.From == nil {
		return "", errors.New("there is no bot to ask for it")
	}
	ctx, cancel := context.WithDeadline(ctx, a.until)
	defer cancel()
	name, data, err := a.From.Download(ctx, m.FileID)
	if err != nil {
		return "", err
	}
	path := filepath.Join(a.Dir, "msg_"+safeName(m.Key())+"_"+safeName(cmp.Or(m.FileName, name)))
	return path, a.Disk.Write(path, data, disk.Private)
}

// safeName keeps the end of a name, which has the extension, and only what a path or a shell takes as it is.
func safeName(name string) string {
	const longest = 40
	runes := []rune(name)
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || r == '.' || r == '-' {
			return r
		}
		return '_'
	}, string(runes[max(0, len(runes)-longest):]))
}
