package work

import (
	"time"

	"ulika/internal/sys/advice"
	"ulika/internal/sys/text"
	"ulika/ledger"
	"ulika/ledger/proof"
)

// A Result is what a verb did.
type Result struct {
	ID        string    `json:"id,omitzero"`
	IDs       []string  `json:"ids,omitzero"`
	Text      string    `json:"text"`             // the lines, as the command line words them; only say writes it
	Receipt   string    `json:"receipt,omitzero"` // to send to the owner, in the owner's language
	Due       time.Time `json:"due,omitzero"`
	Shown     time.Time `json:"shown,omitzero"`
	Expires   time.Time `json:"expires,omitzero"`
	Outcome   string    `json:"result,omitzero"`
	ProofFile string    `json:"proof_file,omitzero"`

	lines []advice.Text
}

func (r Result) String() string { return r.Text }

// Word implements advice.Wordable.
func (r Result) Word(style advice.Style) string { return advice.Join(r.lines, "\n").Word(style) }

// say adds a line, unless it is empty.
func (r *Result) say(format string, args ...any) {
	if line := advice.Say(format, args...); !line.Empty() {
		r.lines = append(r.lines, line)
		r.Text = r.Word(advice.CommandLine{})
	}
}

// resultOf returns a Result of one line.
func resultOf(format string, args ...any) Result {
	var result Result
	result.say(format, args...)
	return result
}

// resultFor returns a Result about an item, whose line begins with the item's label.
func resultFor(it *ledger.Item, format string, args ...any) Result {
	result := Result{ID: it.Label}
	result.say("%s %s", it.Label, advice.Say(format, args...))
	return result
}

// clock echoes a time so that a misreading is plain to see.
func clock(t time.Time) string { return t.Format("Mon 2006-01-02 15:04") }

// Unproved is the error of a proof that failed, or with Unknown could not be checked.
type Unproved struct {
	Unknown bool
	result  Result
}

func (u *Unproved) Error() string { return u.result.Text }

// Word implements advice.Wordable.
func (u *Unproved) Word(style advice.Style) string { return u.result.Word(style) }

// unproved reports a verdict that leaves an item open. Its output is in file, and retry tries again.
func unproved(it *ledger.Item, verdict proof.Verdict, file string, retry advice.Call) (Result, error) {
	unknown := verdict.Outcome == proof.Unknown
	outcome := "failed"
	remedy := "Finish the work"
	if unknown {
		outcome = "could not be checked"
		remedy = "That is no verdict: mend the cause"
	}
	result := resultFor(it, "stays open: the proof %s %s: %s",
		text.Short(verdict.Proof.Text, 80), outcome, text.Short(verdict.Reason, 500))
	result.Outcome = verdict.Outcome
	result.ProofFile = verdict.File
	if verdict.TimedOut {
		result.say("%s gives it longer.", advice.Flag("timeout", "10m"))
	} else {
		if verdict.Detail != "" && verdict.Detail != verdict.Reason {
			result.say("%s: %s", detailLead(verdict.Finding), verdict.Detail)
		}
		result.say("%s", rightsAtFailure(verdict.Finding))
	}
	result.say("%s, then run %s again. The output is in %s", remedy, retry, file)
	return result, &Unproved{Unknown: unknown, result: result}
}

func detailLead(f proof.Finding) string {
	if f.FirstFailure() != "" {
		return "It fails in"
	}
	return "It says"
}
