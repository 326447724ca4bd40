package setup

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ulika/internal/disk"
)

// An agentProgram is one that ulika can be plugged into, for all of the user's folders.
type agentProgram interface {
	Name() string
	Found() bool
	// PlugIn and Unplug work out what must change, and write nothing. program is ulika's absolute path.
	PlugIn(program string) ([]edit, error)
	Unplug(program string) ([]edit, error)
}

func agentPrograms(env func(string) string) []agentProgram {
	return []agentProgram{claudeCode{env}}
}

// An edit is the new content of a file. One with no content removes it.
type edit struct{ name, content string }

// applyEdits changes an agent program's files.
func applyEdits(files disk.Disk, edits []edit) error {
	for _, e := range edits {
		if e.content == "" {
			if err := files.Remove(e.name); err != nil {
				return err
			}
			_ = os.Remove(filepath.Dir(e.name)) // only an empty folder goes
			continue
		}
		mode := disk.Private // such settings come to hold logins
		if disk.Exists(e.name) {
			mode = disk.Public // which keeps the mode that it has
		}
		if err := files.Write(e.name, []byte(e.content), mode); err != nil {
			return err
		}
	}
	return nil
}

func editedNames(edits []edit) string {
	var names []string
	for _, e := range edits {
		names = append(names, e.name)
	}
	return strings.Join(names, ", ")
}

// onPath returns each program of a name in the absolute folders of PATH.
func onPath(env func(string) string, name string) (found []string) {
	for _, folder := range filepath.SplitList(env("PATH")) {
		path := filepath.Join(folder, name)
		if info, err := os.Stat(path); err == nil && filepath.IsAbs(path) && info.Mode().IsRegular() && info.Mode()&0o111 != 0 {
			found = append(found, path)
		}
	}
	return found
}

// Program returns the absolute path by which a timer or an agent can start ulika. A link
// on PATH is preferred to its target, since it outlasts an upgrade.
func Program(env func(string) string) string {
	running, _ := os.Executable() // it is known on Linux and macOS
	links := onPath(env, "ulika")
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
