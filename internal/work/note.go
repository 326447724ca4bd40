package work

import (
	"context"
	"slices"

	"ulika/internal/sys/advice"
	"ulika/ledger"
	"ulika/ledger/proof"
)

// NoteInput is a note of progress, or with Failed an attempt that did not work.
type NoteInput struct {
	ID     string `json:"id" jsonschema:"M-1" arg:"first"`
	Text   string `json:"text" jsonschema:"the note" arg:"rest" help:"the note, if not given as an argument"`
	Failed bool   `json:"failed,omitempty" jsonschema:"attempt failed" help:"the attempt failed; the evening card says so"`
	Proof  string `json:"proof,omitempty" jsonschema:"command showing it" help:"what shows the failure; ulika runs it and keeps the output"`
}

// Note keeps a task from stalling. Failure needs evidence too, so a failed
// attempt runs its proof and keeps the output.
func (t Tasks) Note(ctx context.Context, in NoteInput) (Result, error) {
	switch {
	case blank(in.Text):
		example := advice.Run("note", advice.ID("ID"), advice.Operand("text", "found the cause"))
		return Result{}, ledger.Refuse("say what happened: %s", example)
	case in.Failed == blank(in.Proof):
		return Result{}, ledger.Refuse("a failed attempt needs evidence; give %s together with %s, where P shows the failure",
			advice.Switch("failed"), advice.Flag("proof", "P"))
	}
	note := ledger.NewNote(in.Text)
	var verdict proof.Verdict
	if in.Failed {
		var err error
		if verdict, err = t.proveFailure(ctx, in); err != nil {
			return Result{}, err
		}
		note.Result = proof.Fail
		note.Proof = in.Proof
		note.ProofResult = verdict.Outcome
		note.ProofFile = verdict.File
		note.Detail = verdict.Detail
	}
	var stalled bool
	it, _, err := t.Change(ctx, in.ID, func(state *ledger.State, it *ledger.Item) ([]ledger.Event, error) {
		if err := mustBeOpen(it, ledger.Task, ledger.Promise, ledger.Ask); err != nil {
			return nil, err
		}
		stalled = state.Stalled(it, t.Now())
		// The stall is recorded first, or a note would put the task back in work without the limits that take checks.
		events := slices.DeleteFunc(state.Lapses(t.Now()), func(e ledger.Event) bool {
			return e.Item != it.Key() || !e.Is(ledger.EvStalled)
		})
		return append(events, it.Event(note)), nil
	})
	if err != nil {
		return Result{}, err
	}
	result := resultFor(it, "noted.")
	if in.Failed {
		result = resultFor(it, "has a failed attempt on record, for the evening card. The evidence is in %s.", note.ProofFile)
		result.Outcome, result.ProofFile = note.ProofResult, note.ProofFile
	}
	if verdict.Outcome != proof.OK {
		result.say("%s", verdict.Advice)
	}
	if stalled {
		result.say("It had stalled; %s puts it back in work.", advice.Run("take", advice.ID(it.Label)))
	}
	return result, nil
}

// proveFailure runs the proof of a failed attempt.
func (t Tasks) proveFailure(ctx context.Context, in NoteInput) (verdict proof.Verdict, err error) {
	_, it, err := t.Find(ctx, in.ID)
	if err == nil {
		err = mustBeOpen(it, ledger.Task, ledger.Promise, ledger.Ask)
	}
	if err != nil {
		return verdict, err
	}
	if keyword(in.Proof, "") == "verify" {
		in.Proof = it.Verify
	}
	p, err := proof.Parse(in.Proof)
	if err != nil {
		return verdict, err
	}
	return t.checkerIn(t.placeFor(ctx, it), it).Check(ctx, it, []proof.Proof{p}, t.Now())
}
