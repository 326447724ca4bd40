// Package sessions knows what each agent is doing, from the facts that its hooks and its transcript report.
// A session is one conversation of an agent program.
package sessions

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"ulika/internal/sys/secret"
	"ulika/internal/sys/text"
	"ulika/ledger"
)

// A Program is an agent program, as --agent spells it.
type Program string

// The programs.
const (
	Claude Program = "claude"
	Codex  Program = "codex"
	Gemini Program = "gemini"
)

// Programs returns them all.
func Programs() []Program { return []Program{Claude, Codex, Gemini} }

// ParseProgram reads the value of --agent.
func ParseProgram(name string) (Program, error) {
	if program := Program(strings.ToLower(strings.TrimSpace(name))); slices.Contains(Programs(), program) {
		return program, nil
	}
	return "", ledger.Refuse("%q is not an agent program that ulika knows; --agent takes claude, codex or gemini", name)
}

// Title returns the name by which people know the program.
func (p Program) Title() string {
	return map[Program]string{Claude: "Claude Code", Codex: "Codex", Gemini: "Gemini CLI"}[p]
}

// Under returns the program in whose shell a command runs, or "".
func Under(env func(string) string) Program {
	for variable, program := range map[string]Program{"CLAUDE_CODE_SESSION_ID": Claude, "CODEX_THREAD_ID": Codex, "GEMINI_CLI": Gemini} {
		if env(variable) != "" {
			return program
		}
	}
	return ""
}

// IDUnder returns the session in whose shell ulika runs, or "". Gemini CLI does not say.
func IDUnder(env func(string) string) string {
	return cmp.Or(env("CODEX_THREAD_ID"), env("CLAUDE_CODE_SESSION_ID"))
}

// A Kind is a kind of fact.
type Kind int

// The kinds. Each program's hooks come down to these.
const (
	Nothing     Kind = iota
	Started          // the session began, or was resumed
	Prompted         // a turn began
	Calling          // a tool is about to run
	Asked            // it needs a permission
	Called           // a tool has run
	Stopped          // the turn ended
	Interrupted      // the turn ended with no answer
	Failed           // the turn ended on the model's error
	Closed           // the session is over
)

// A Fact is one thing that a hook reports.
type Fact struct {
	Kind     Kind
	At       time.Time
	SubAgent string   // "" for the agent itself
	Text     string   // what the tool is to do, or the last words of one that Stopped
	Took     []string // the ids of the tasks that a Called tool took
	Busy     bool     // it Stopped, but a sub-agent of its goes on
	Failure  Failure
	Asker    Process // of one that Asked
}

// A Cause is why a model refused a turn.
type Cause string

// The causes. Only the owner can mend the first four.
const (
	Login    Cause = "login"
	Credit   Cause = "credit"
	Disabled Cause = "disabled"
	Limit    Cause = "limit"
	Passing  Cause = "passing" // an overload, or anything else that the next try may not meet
)

// A Failure is a model's error that ended a turn. The zero one is none.
type Failure struct {
	Cause  Cause     `json:"cause"`
	At     time.Time `json:"at"`
	Resets time.Time `json:"resets,omitzero"` // when a Limit ends, if that is known
	Text   string    `json:"text,omitzero"`
}

// Lasting reports whether the next try would fail too.
func (f Failure) Lasting() bool { return f.Cause != "" && f.Cause != Passing }

// An Ending is what the end of a transcript shows. Whatever it does not show is zero.
type Ending struct {
	Moved       time.Time // the latest prompt, tool result or answer
	Answered    time.Time // the model's latest good answer
	Interrupted time.Time // when the owner broke off the latest turn, or refused its tool
	Failure     Failure   // if the latest turn ended on one
	LastWords   string
}

// Kept returns an agent's text as a session keeps it: short, and without secrets.
func Kept(secrets secret.Set, said string) string {
	const longest, looked = 300, 64 << 10
	said = secrets.Blank(said[:min(len(said), looked)])
	assigned := secret.From(func() secret.Sources { // as in PGPASSWORD=… psql
		return secret.Sources{Environ: strings.Fields(strings.NewReplacer(`"`, "", "'", "").Replace(said))}
	})
	return text.Short(assigned.Blank(said), longest)
}

// Kept returns the ending with its texts as a session keeps them.
func (e Ending) Kept(secrets secret.Set) Ending {
	e.LastWords, e.Failure.Text = Kept(secrets, e.LastWords), Kept(secrets, e.Failure.Text)
	return e
}
