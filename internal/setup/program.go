package setup

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"ulika/internal/sys/command"
)

// Program returns the absolute path by which a timer or an agent can start ulika. A link
// on PATH is preferred to its target, since it outlasts an upgrade.
func Program(env func(string) string) string {
	running, _ := os.Executable() // it is known on Linux and macOS
	links := command.OnPath(env, "ulika")
	if at := slices.IndexFunc(links, func(link string) bool { return sameFile(link, running) }); at >= 0 {
		return links[at]
	}
	return running
}

func sameFile(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}

// builtByGoRun reports whether a program is one that Go will delete.
func builtByGoRun(program string) bool { return strings.Contains(program, "/go-build") }

// isUlika reports whether a path names this program, perhaps with a version after it.
func isUlika(path string) bool {
	return regexp.MustCompile(`^ulika([-_.]v?[0-9].*)?$`).MatchString(filepath.Base(path))
}

// unquote undoes text.Shell.
func unquote(word string) string {
	if quoted, ok := strings.CutPrefix(word, "'"); ok {
		return strings.ReplaceAll(strings.TrimSuffix(quoted, "'"), `'\''`, "'")
	}
	return word
}
