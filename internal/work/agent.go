// Package work has one method for each of an agent's verbs. The command line,
// MCP and the hooks all call these, so each rule lives once. The tags of a verb's
// input make both its flags (help, arg, flag, default) and its tool's arguments
// (json, jsonschema).
//
// Its reader would like to look finished and has little room: every refusal says
// what to do next, and every output is short.
package work

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"ulika/internal/sys/text"
	"ulika/ledger"
	"ulika/ledger/proof"
	"ulika/schedule"
)

// An Agent has every verb. Each part is built from the few things that it needs.
type Agent struct {
	Tasks
	Promises
	Asks
	Queue
	Requests
	Session
	History
	Runs
}

// Upkeep does what an agent does at the end of a session, for one that never ends its session.
func (a Agent) Upkeep(ctx context.Context) error {
	pruned := a.Prompts.Prune(a.Tasks.Now())
	a.Tasks.Projects.Runner.PruneCaches()
	_, pulled := a.Pull(ctx, NoInput{})
	_, scanned := a.scan(ctx)
	_, closed := a.CloseSession(ctx, NoInput{})
	return errors.Join(pruned, a.pruneStarts(ctx), pulled, scanned, closed)
}

// NoInput is the input of a verb that takes none.
type NoInput struct{}

// ItemInput names an item.
type ItemInput struct {
	ID string `json:"id" arg:"first"`
}

// A Result is what a verb did.
type Result struct {
	ID        string    `json:"id,omitzero"`
	IDs       []string  `json:"ids,omitzero"`
	Text      string    `json:"text"`
	Receipt   string    `json:"receipt,omitzero"` // to send to the owner, in the owner's language
	Due       time.Time `json:"due,omitzero"`
	Shown     time.Time `json:"shown,omitzero"`
	Expires   time.Time `json:"expires,omitzero"`
	Outcome   string    `json:"result,omitzero"`
	ProofFile string    `json:"proof_file,omitzero"`
}

func (r Result) String() string { return r.Text }

// say adds a line to the Text.
func (r *Result) say(format string, args ...any) {
	r.Text = strings.TrimPrefix(r.Text+"\n"+fmt.Sprintf(format, args...), "\n")
}

func resultFor(it *ledger.Item, format string, args ...any) Result {
	return Result{ID: it.Label, Text: it.Label + " " + fmt.Sprintf(format, args...)}
}

// Unproved is the error of a proof that failed, or with Unknown could not be checked.
type Unproved struct {
	Unknown bool
	Text    string
}

func (u *Unproved) Error() string { return u.Text }

func unproved(it *ledger.Item, v proof.Verdict, file, again string) (Result, error) {
	result := Result{ID: it.Label, Outcome: v.Outcome, ProofFile: v.File}
	what, next := "failed", "Finish the work, then "+again
	if v.Outcome == proof.Unknown {
		what, next = "could not be checked", "That is no verdict: mend the cause, then "+again
	}
	result.say("%s stays open: the proof %s %s: %s", it.Label, text.Short(v.Proof.Text, 80), what, text.Short(v.Reason, 500))
	if v.TimedOut {
		result.say("`--timeout 10m` gives it longer.")
	} else if v.Detail != "" && v.Detail != v.Reason {
		result.say("It began: %s", v.Detail)
	}
	if v.Advice != "" && !v.TimedOut {
		result.say("%s", v.Advice)
	}
	result.say("%s. The output is in %s", next, file)
	return result, &Unproved{v.Outcome == proof.Unknown, result.Text}
}

// mustBeOpen refuses an item that has ended, or is not of one of the types.
func mustBeOpen(it *ledger.Item, types ...ledger.Type) error {
	for _, t := range types {
		if it.Type == t && it.Open() {
			return nil
		} else if it.Type == t {
			return ledger.Refuse("%s has already ended (%s, %s); `ulika next` gives the next thing to do", it.Label, it.End.Ev, clock(it.End.TS))
		}
	}
	return ledger.Refuse("%s is %s", it.Label, map[ledger.Type]string{
		ledger.Task:    "a task; it ends with `ulika done ID --proof P`",
		ledger.Promise: "a promise; it ends with `ulika keep ID --msg <chat>/<id>`",
		ledger.Ask:     "an ask; the owner settles it, and `ulika drop ID --why TEXT` withdraws it",
		ledger.Suspect: "a sent message that sounds like a promise; mark it with `ulika scan-sent --mark <chat>/<id> P-0007|no`",
	}[it.Type])
}

// parseTime reads a time that was typed into a flag. No text is no time.
func parseTime(flag, typed string, now time.Time) (time.Time, error) {
	if blank(typed) {
		return time.Time{}, nil
	}
	t, err := schedule.ParseTime(typed, now)
	if err != nil {
		return t, ledger.Refuse("--%s: %v", flag, err)
	}
	return t, nil
}

// clock echoes a time so that a misreading is plain to see.
func clock(t time.Time) string { return t.Format("Mon 2006-01-02 15:04") }

func blank(s string) bool { return text.OneLine(s) == "" }

func keyword(s, fallback string) string {
	return cmp.Or(strings.ToLower(strings.TrimSpace(s)), fallback)
}
