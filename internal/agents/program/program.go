// Package program says what ulika needs to know of an agent program, and has what the programs' hooks have in common.
package program

import (
	"time"

	"ulika/internal/agents/facts"
	"ulika/internal/agents/settings"
	"ulika/internal/agents/transcript"
)

// A Program is all that differs from one agent program to the next. It holds no state.
// Each part has a file of its own in the program's package.
type Program interface {
	Identity
	Hooks
	Unattended
	Reading
	transcript.Format
	// Installer returns what plugs ulika into the program's settings at a site.
	Installer(site settings.Site) settings.Installer
}

// Identity is how a program is named and recognised, and where it keeps its login.
type Identity interface {
	// Name is the program's command, and its name in --agent and in stored sessions.
	Name() string
	// Title is the name by which people know it.
	Title() string
	// InShell reports whether a command runs in the program's shell, and in which session if the program says.
	InShell(env func(string) string) (session string, inside bool)
	// Provider names the service whose model it uses.
	Provider(env func(string) string) string
	// LoginVariables are those that choose an account.
	LoginVariables() []string
	// LoginFiles hold its credentials.
	LoginFiles(env func(string) string) []string
	// ProjectSettings are the names at the top of a checkout from which it takes commands to run.
	ProjectSettings() []string
}

// Hooks is what a program's events mean, and how each is answered.
type Hooks interface {
	// Events are those at which the program must run ulika's hook, each with what it usually means.
	Events() map[string]facts.Kind
	// Fact returns what an event says.
	Fact(event Event, now time.Time) facts.Fact
	// Folder returns where the program lets the session work, or "" if the event does not say. The agent's commands may
	// write there, so it must never be a folder that the model is free to choose.
	Folder(event Event) string
	// Typed returns the part of a prompt that a person wrote.
	Typed(event Event) string
	// Tell puts a text before the model: at the start of a session, with a prompt, or after a tool.
	Tell(event Event, text string) Answer
	// SendBack makes an agent that is about to stop go on.
	SendBack(reason string) Answer
	// Halt returns the answer that does most to stop the program at an event, and whether it then stands still.
	Halt(event Event, reason string) (_ Answer, halted bool)
}

// A Start is one run of a program with no terminal.
type Start struct {
	Resume string // the session to go on with, or ""
	Ulika  string // ulika's own path
	Cache  Cache
}

// A Cache is where builds write in a program's sandbox, in place of the user's caches. The zero one is none.
// Only the agent's commands may be led there: a hook or an MCP server runs unconfined, and would run what they had left.
type Cache struct {
	Folder  string
	Env     []string // leads the toolchains to it
	EnvFile string   // a shell script that exports the same
}

// A Launch is how a program is started with no terminal. It reads the prompt from standard input.
type Launch struct {
	Args   []string // after its name
	Env    []string // beside the user's
	Advice string   // for the prompt: how to work with these rights
}

// Unattended is how a program runs with nobody at its terminal, and how its requests for permission are answered.
type Unattended interface {
	// Headless lets it edit its checkout and the cache, and no more.
	Headless(start Start) Launch
	// SandboxNeeds names the programs without which it asks before each command.
	SandboxNeeds() []string
	// AnswersPermission reports whether a hook may answer this event in place of a dialog.
	AnswersPermission(event Event) bool
	// AtTerminal reports whether a dialog stays usable while the hook waits.
	AtTerminal(env func(string) string) bool
	// Permit allows a tool, or denies it with a reason for the model.
	Permit(event Event, allow bool, whyNot string) Answer
}
