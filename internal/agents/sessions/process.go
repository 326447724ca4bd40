package sessions

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A Process is an agent program at the moment when it asked for a permission. Where there is no /proc, it is zero.
type Process struct {
	PID   int    `json:"pid"`
	Clock uint64 `json:"clock"` // the kernel's, in its own ticks since boot
}

// stat is what /proc says of a process.
type stat struct {
	name    string
	parent  int
	started uint64
}

func statOf(pid int) (s stat) {
	line, _ := os.ReadFile(filepath.Join("/proc", strconv.Itoa(pid), "stat")) // it may have ended
	open, shut := strings.IndexByte(string(line), '('), strings.LastIndexByte(string(line), ')')
	if fields := strings.Fields(string(line[shut+1:])); open >= 0 && len(fields) >= 20 {
		s.name = string(line[open+1 : shut])
		s.parent, _ = strconv.Atoi(fields[1])
		s.started, _ = strconv.ParseUint(fields[19], 10, 64)
	}
	return s
}

// Caller returns the program that runs this process as a hook, perhaps through a shell.
func Caller() Process {
	self := statOf(os.Getpid())
	pid := self.parent
	if parent := statOf(pid); slices.Contains([]string{"sh", "bash", "dash", "zsh"}, parent.name) {
		pid = parent.parent
	}
	return Process{pid, self.started}
}

// Granted reports whether the command that was asked for is running. No hook fires between
// a permission and the end of its command, so a long test would else look like a long wait.
func (w Wait) Granted() bool {
	if w.Asker.PID <= 1 {
		return false
	}
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		pid, _ := strconv.Atoi(entry.Name())
		if s := statOf(pid); s.started >= w.Asker.Clock && s.descendsFrom(w.Asker.PID) {
			line, _ := os.ReadFile(filepath.Join("/proc", entry.Name(), "cmdline"))
			if runs(strings.ReplaceAll(string(line), "\x00", " "), w.What) {
				return true
			}
		}
	}
	return false
}

func (s stat) descendsFrom(pid int) bool {
	for ; s.parent > 1; s = statOf(s.parent) {
		if s.parent == pid {
			return true
		}
	}
	return false
}

// runs reports whether a process's command line has one of the commands of a shell's line, as far as no quoting can have changed it.
func runs(line, command string) bool {
	const shortest = 4
	starts := regexp.MustCompile(`(?:^|[;|]|&&) *(?:\w+=\S* +)*([\w./=-]+(?: [\w./=-]+)*)`).FindAllStringSubmatch(command, -1)
	return slices.ContainsFunc(starts, func(start []string) bool {
		return len(start[1]) >= shortest && !strings.HasPrefix(start[1], "cd ") && strings.Contains(line, start[1])
	})
}
