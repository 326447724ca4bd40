package settings

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"ulika/internal/sys/shell"
	"ulika/internal/sys/text"
)

// AgentVerbs are the commands that an agent may be allowed in its shell. They are listed one by one, since
// a rule for all of ulika would cover trust, go, setup and uninstall, and `ulika --json go` would pass a rule against those.
func AgentVerbs() []string {
	return strings.Fields("open next list show inbox reply new take note done drop amend promise keep ask decide")
}

// ShellCommands are the beginnings of the commands that may be allowed. An agent types ulika
// by its name, as ulika's messages do, or by its path, as the skill does.
func (s Site) ShellCommands() (commands []string) {
	for _, name := range slices.Compact([]string{"ulika", text.Shell(s.Ulika)}) {
		for _, verb := range AgentVerbs() {
			commands = append(commands, name+" "+verb)
		}
	}
	return commands
}

// IsUlika reports whether a path names this program, perhaps with a version after it.
func IsUlika(path string) bool {
	rest, found := strings.CutPrefix(filepath.Base(path), "ulika")
	return found && (rest == "" || regexp.MustCompile(`^[-_.]v?[0-9]`).MatchString(rest))
}

// UlikaArguments returns what a shell command passes to ulika, also behind a wrapper such as nice, or nil.
func UlikaArguments(call shell.Call) []string {
	at := slices.IndexFunc(call.Words, IsUlika)
	if at < 0 {
		return nil
	}
	return call.Words[at+1:]
}

// OurPath returns the path of ulika that a shell word names, if the word is quoted as ulika writes it.
func (s Site) OurPath(word string) (path string, ours bool) {
	calls, _ := shell.Calls(word) // what cannot be parsed is not ulika's
	if len(calls) != 1 || len(calls[0].Words) != 1 {
		return "", false
	}
	path = calls[0].Words[0]
	return path, text.Shell(path) == word && s.IsOurs(path)
}
