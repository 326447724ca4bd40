package sandbox

import (
	"cmp"
	"os"
	"strings"

	"ulika/internal/sys/disk"
)

// bubblewrap returns the arguments of bwrap for some ordered rules.
func bubblewrap(dir string, open bool, rules []Rule) []string {
	args := []string{"--dev-bind", "/", "/"}
	if !open {
		args = []string{
			"--unshare-all", "--cap-drop", "ALL", // root would otherwise keep the right to mount things again
			"--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc", "--tmpfs", "/tmp", "--tmpfs", "/run",
		}
	}
	for _, rule := range rules {
		source := cmp.Or(rule.From, rule.Path)
		switch {
		case rule.Access == Write:
			args = append(args, "--bind", source, rule.Path)
		case rule.Access == Read:
			args = append(args, "--ro-bind-try", source, rule.Path)
		case isFolder(source):
			args = append(args, "--tmpfs", rule.Path, "--remount-ro", rule.Path)
		default:
			args = append(args, "--dev-bind", "/dev/null", rule.Path) // so that it reads as empty
		}
	}
	return append(args, "--die-with-parent", "--chdir", cmp.Or(dir, "/"), "--")
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// socketRules hides the sockets that this machine's programs listen on. A read-only mount does not stop
// a connection, and a socket such as Docker's leads out of any sandbox.
func socketRules(rules []Rule) (hidden []Rule) {
	table, _ := os.ReadFile("/proc/net/unix") // without it, /run and /tmp are empty all the same
	for line := range strings.Lines(string(table)) {
		_, rest, named := strings.Cut(strings.TrimSuffix(line, "\n"), " /")
		path := "/" + rest
		if !named {
			continue
		}
		if info, err := os.Stat(path); err == nil && info.Mode()&os.ModeSocket != 0 && isVisible(path, rules) {
			hidden = append(hidden, Rule{Path: path, Access: Hide})
		}
	}
	return hidden
}

// isVisible reports whether a confined program finds at a path what the machine has there.
func isVisible(path string, rules []Rule) bool {
	visible := !disk.Within("/tmp", path) && !disk.Within("/run", path)
	for _, rule := range ordered(rules) {
		if disk.Within(rule.Path, path) {
			visible = rule.Access != Hide && cmp.Or(rule.From, rule.Path) == rule.Path
		}
	}
	return visible
}
