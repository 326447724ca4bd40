// Package facts is what hooks and transcripts report about an agent, in terms that are the same for every program.
package facts

import (
	"cmp"
	"strings"
	"time"

	"ulika/internal/sys/secret"
	"ulika/internal/sys/text"
)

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
	Kind       Kind
	At         time.Time
	SubAgent   string     // "" for the agent itself
	Text       string     // what the tool is to do, or the last words of one that Stopped
	Took       []string   // the labels of the tasks that a Called tool took
	Background Background // of one that Stopped
	Killed     string     // a sub-agent that has been ended, for which no hook of its own runs
	Failure    Failure
	Asker      Process // of one that Asked
}

// Background is what goes on after a turn, and will start the next one.
type Background struct {
	Commands bool // perhaps only a server, which never ends
	Work     bool // anything else: a sub-agent, a workflow, a timer
	// SubAgents are those that go on. Others may too, if Unlisted is set.
	SubAgents []string
	Unlisted  bool
}

// Any reports whether anything goes on.
func (b Background) Any() bool { return b.Commands || b.Work }

// A Cause is why a model refused a turn.
type Cause string

// The causes. Only the owner can mend the first five.
const (
	Login    Cause = "login"
	Credit   Cause = "credit"
	Disabled Cause = "disabled"
	NoModel  Cause = "model" // the chosen one is retired, misspelt or not open to this account
	Limit    Cause = "limit"
	Passing  Cause = "passing" // an overload, or anything else that the next try may not meet
)

// A Failure is a model's error that ended a turn. The zero one is none.
type Failure struct {
	Cause  Cause     `json:"cause"`
	At     time.Time `json:"at"`
	Resets time.Time `json:"resets,omitzero"` // when a Limit ends, if that is known
	Text   string    `json:"text,omitzero"`
	// Unzoned is set if Resets is from a time of day with no zone, which was taken to be this process's.
	Unzoned bool `json:"-"`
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
	LimitResets time.Time // when the plan's spent limits end, by the program's latest report of them
	Refusals    []Refusal
}

// A Refusal is a tool that a program would not run, and for which it could ask nobody.
type Refusal struct {
	What string
	At   time.Time
}

// NoteMove notes a prompt or a tool's result. The turn that failed, if one did, is then no longer the latest.
func (e *Ending) NoteMove(at time.Time) {
	e.Failure = Failure{}
	e.Interrupted = time.Time{}
	if at.After(e.Moved) {
		e.Moved = at
	}
}

// NoteInterruption notes that the owner has ended a turn.
func (e *Ending) NoteInterruption(at time.Time) {
	e.NoteMove(at)
	e.Interrupted = at
}

// NoteAnswer notes a good answer of the model's, which may have no words.
func (e *Ending) NoteAnswer(at time.Time, words string) {
	e.NoteMove(at)
	e.Answered = cmp.Or(at, e.Answered)
	e.LastWords = cmp.Or(words, e.LastWords)
}

// Redacted returns the ending with its texts as a session keeps them.
func (e Ending) Redacted(secrets secret.Set) Ending {
	e.LastWords = Redacted(secrets, e.LastWords)
	e.Failure.Text = Redacted(secrets, e.Failure.Text)
	return e
}

// Redacted returns an agent's text as a session keeps it: short, and without secrets.
func Redacted(secrets secret.Set, said string) string {
	const longest, searched = 300, 64 << 10
	said = secrets.Blank(said[:min(len(said), searched)])
	// The text may be prose or half a command, so any word can be an assignment, as in PGPASSWORD=… psql.
	assigned := secret.From(func() secret.Sources {
		return secret.Sources{Environ: strings.Fields(strings.NewReplacer(`"`, "", "'", "").Replace(said))}
	})
	return text.Short(assigned.Blank(said), longest)
}
