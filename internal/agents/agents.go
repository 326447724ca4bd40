// Package agents lists the agent programs that ulika knows. To add one, write a package like codex, which
// implements program.Program, and add it to All.
package agents

import (
	"slices"
	"strings"

	"ulika/internal/agents/claude"
	"ulika/internal/agents/codex"
	"ulika/internal/agents/gemini"
	"ulika/internal/agents/program"
	"ulika/ledger"
)

// All returns the programs, in the order in which they are shown.
func All() []program.Program {
	return []program.Program{
		claude.Program{},
		codex.Program{},
		gemini.Program{},
	}
}

// Default is the program that is meant where none is named: by a stored session, or by `ulika hook` with no --agent.
func Default() program.Program { return claude.Program{} }

// Find returns the program of a name. The empty name means Default.
func Find(name string) (program.Program, bool) {
	if name == "" {
		return Default(), true
	}
	for _, p := range All() {
		if p.Name() == name {
			return p, true
		}
	}
	return nil, false
}

// Parse reads the value of --agent.
func Parse(name string) (program.Program, error) {
	p, known := Find(strings.ToLower(strings.TrimSpace(name)))
	if !known {
		return nil, ledger.Refuse("%q is not an agent program that ulika knows; --agent takes %s", name, Choices())
	}
	return p, nil
}

// Names returns the programs' names.
func Names() (names []string) {
	for _, p := range All() {
		names = append(names, p.Name())
	}
	return names
}

// Choices lists the names for a person, as in "claude, codex or gemini".
func Choices() string {
	names := Names()
	last := len(names) - 1
	return strings.Join(names[:last], ", ") + " or " + names[last]
}

// Under returns the name of the program in whose shell a command runs, and its session. Either is "" if no program says.
// One that was started from another's shell has the variables of both, and then the later in All counts.
func Under(env func(string) string) (name, session string) {
	for _, p := range All() {
		id, inside := p.InShell(env)
		if inside {
			name = p.Name()
		}
		if id != "" {
			session = id
		}
	}
	return name, session
}

// LoginFiles returns the files of all programs that a sandboxed command must not read.
func LoginFiles(env func(string) string) (paths []string) {
	for _, p := range All() {
		paths = append(paths, p.LoginFiles(env)...)
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// ProjectSettings returns the names in a checkout that a sandboxed command must not write.
func ProjectSettings() (names []string) {
	for _, p := range All() {
		names = append(names, p.ProjectSettings()...)
	}
	return names
}
