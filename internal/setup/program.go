package setup

import (
	"os"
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
