package facts

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"ulika/internal/sys/shell"
)

// A Process is an agent program at the moment when it asked for a permission. Where there is no /proc, it is zero.
type Process struct {
	PID     int    `json:"pid"`
	Clock   uint64 `json:"clock"`            // the kernel's, in its own ticks since boot
	Started uint64 `json:"started,omitzero"` // by that clock; it tells the process from a later one with the same PID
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
	return Process{PID: pid, Clock: self.started, Started: statOf(pid).started}
}

// Alive reports whether the program can be seen to run.
func (p Process) Alive() bool { return p.Started != 0 && statOf(p.PID).started == p.Started }

// Runs reports whether the program has since started a command of a shell script, which is still running.
func (p Process) Runs(script string) bool {
	if p.PID <= 1 {
		return false
	}
	commands := commandsOf(script)
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		pid, _ := strconv.Atoi(entry.Name())
		if s := statOf(pid); s.started >= p.Clock && s.descendsFrom(p.PID) {
			arguments, _ := os.ReadFile(filepath.Join("/proc", entry.Name(), "cmdline"))
			line := strings.ReplaceAll(string(arguments), "\x00", " ")
			if slices.ContainsFunc(commands, func(command string) bool { return strings.Contains(line, command) }) {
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

// commandsOf returns how each command of a script begins, up to its first word that quoting or expansion may change.
// It leaves out those that too many command lines would match.
func commandsOf(script string) (commands []string) {
	const shortest = 4
	plain := regexp.MustCompile(`^[\w./=-]+$`)
	for _, call := range callsOfCut(script) {
		words := call.Words
		if other := slices.IndexFunc(words, func(word string) bool { return !plain.MatchString(word) }); other >= 0 {
			words = words[:other]
		}
		if command := strings.Join(words, " "); len(command) >= shortest && call.Program() != "cd" {
			commands = append(commands, command)
		}
	}
	return commands
}

// callsOfCut parses as much as it can of a script that was cut short, perhaps inside quotes.
func callsOfCut(script string) []shell.Call {
	for {
		calls, err := shell.Calls(script)
		lastSpace := strings.LastIndexByte(script, ' ')
		if err == nil || lastSpace < 0 {
			return calls
		}
		script = script[:lastSpace]
	}
}
