package agent

import (
	"context"
	"slices"

	"ulika/ledger"
	"ulika/ledger/proof"
	"ulika/templates"
)

// ItemInput names an item.
type ItemInput struct {
	ID string `json:"id"`
}

// Take starts work on a task. The first take runs its verify once, to learn
// whether it passes before any work.
func (a Agent) Take(ctx context.Context, in ItemInput) (Result, error) {
	mayTake := func(state *ledger.State, task *ledger.Item) error {
		if err := mustBeOpen(task, ledger.Task); err != nil {
			return err
		} else if ask := state.WaitsOn(task); ask != nil {
			return ledger.Refuse("%s waits on %s; `ulika next` gives what can be done meanwhile", task.Label, ask.Label)
		}
		return state.MayTake(task, a.Now())
	}
	state, task, err := a.find(in.ID)
	if err != nil {
		return Result{}, err
	} else if state.InWork(task, a.Now()) {
		return said(task, "is in work already, since %s.", clock(task.Taken)), nil
	} else if err := mayTake(state, task); err != nil {
		return Result{}, err
	}
	take := ledger.Event{Ev: "take"}
	if proofs, err := proof.For(task); err == nil && len(proofs) > 0 && task.Last("take") == nil && task.Reopened == nil {
		verdict, err := a.Checker().Check(ctx, task, proofs, a.Now())
		if err != nil {
			return Result{}, err
		}
		take.ProofResult, take.ProofFile = verdict.Outcome, verdict.File
	}
	task, _, err = a.change(in.ID, func(state *ledger.State, task *ledger.Item) ([]ledger.Event, error) {
		if err := mayTake(state, task); err != nil || state.InWork(task, a.Now()) {
			return nil, err
		}
		return []ledger.Event{task.Event(take)}, nil
	})
	if err != nil {
		return Result{}, err
	}
	result := said(task, "is in work, and %s.", howChecked(task.Src, task.Check, task.Verify, task.Expect))
	switch result.Outcome, result.ProofFile = take.ProofResult, take.ProofFile; take.ProofResult {
	case proof.OK:
		result.say(`Its verify passes already, so the closure will say "passed before the work".`)
	case proof.Unknown:
		result.say("Its verify could not be checked just now; %s says why.", take.ProofFile)
	}
	return result, nil
}

// NoteInput is a note of progress, or with Failed an attempt that did not work.
type NoteInput struct {
	ID     string `json:"id"`
	Text   string `json:"text"`
	Failed bool   `json:"failed,omitempty"`
	Proof  string `json:"proof,omitempty"`
}

// Note keeps a task from stalling. Failure needs evidence too, so a failed
// attempt runs its proof and keeps the output.
func (a Agent) Note(ctx context.Context, in NoteInput) (Result, error) {
	switch {
	case blank(in.Text):
		return Result{}, ledger.Refuse(`say what happened: ulika note ID "found the cause"`)
	case in.Failed == blank(in.Proof):
		return Result{}, ledger.Refuse("a failed attempt needs evidence; give --failed together with --proof P, where P shows the failure")
	}
	mayNote := func(it *ledger.Item) error { return mustBeOpen(it, ledger.Task, ledger.Promise, ledger.Ask) }
	note := ledger.Event{Ev: "note", Text: in.Text}
	if in.Failed {
		verdict, err := a.evidence(ctx, in, mayNote)
		if err != nil {
			return Result{}, err
		}
		note.Result, note.Proof, note.ProofResult, note.ProofFile, note.Detail = proof.Fail, in.Proof, verdict.Outcome, verdict.File, verdict.Detail
	}
	var stalled bool
	it, _, err := a.change(in.ID, func(state *ledger.State, it *ledger.Item) ([]ledger.Event, error) {
		if err := mayNote(it); err != nil {
			return nil, err
		}
		stalled = state.Stalled(it, a.Now())
		// A note does not bring back what has already gone to the queue, past the caps.
		events := slices.DeleteFunc(state.Lapses(a.Now()), func(e ledger.Event) bool { return e.Item != it.Key() || e.Ev != "stalled" })
		return append(events, it.Event(note)), nil
	})
	if err != nil {
		return Result{}, err
	}
	result := said(it, "noted.")
	if in.Failed {
		result = said(it, "has a failed attempt on record, for the evening card. The evidence is in %s.", note.ProofFile)
		result.Outcome, result.ProofFile = note.ProofResult, note.ProofFile
	}
	if stalled {
		result.say("It had stalled; `ulika take %s` puts it back in work.", it.Label)
	}
	return result, nil
}

func (a Agent) evidence(ctx context.Context, in NoteInput, mayNote func(*ledger.Item) error) (verdict proof.Verdict, err error) {
	_, it, err := a.find(in.ID)
	if err == nil {
		err = mayNote(it)
	}
	if err != nil {
		return verdict, err
	}
	if word(in.Proof, "") == "verify" {
		in.Proof = it.Verify
	}
	p, err := proof.Parse(in.Proof)
	if err != nil {
		return verdict, err
	}
	return a.Checker().Check(ctx, it, []proof.Proof{p}, a.Now())
}

// DropInput ends something without a result.
type DropInput struct {
	ID  string `json:"id"`
	Why string `json:"why"`
}

// Drop drops a task or withdraws an ask. An owner's or a client's task is not
// the agent's to drop: it is refused, and the owner is asked.
func (a Agent) Drop(in DropInput) (result Result, err error) {
	if blank(in.Why) {
		return result, ledger.Refuse("what is dropped stays in the record with its reason; add --why TEXT")
	}
	_, written, err := a.change(in.ID, func(state *ledger.State, it *ledger.Item) ([]ledger.Event, error) {
		if it.Type == ledger.Promise && it.Open() && !it.Made.Auto {
			return nil, ledger.Refuse("%s is a promise, and someone waits; tell them, then `ulika keep %s --msg <chat>/<id>`, or move it with `ulika amend`", it.Label, it.Label)
		} else if err := mustBeOpen(it, ledger.Task, ledger.Promise, ledger.Ask); err != nil {
			return nil, err
		}
		if it.Type == ledger.Task && (it.Src == "owner" || it.Src == "client") {
			return a.askToDrop(state, it, in.Why)
		}
		if result = said(it, "is dropped."); it.Type == ledger.Ask {
			result = said(it, "is withdrawn; the evening card will say so.")
		}
		return state.Drop(it, ledger.Event{Why: in.Why}), nil
	})
	if err != nil && len(written) > 0 {
		return Result{ID: written[0].ID, Text: err.Error()}, err
	} else if err != nil {
		return Result{}, err
	}
	return result, nil
}

func (a Agent) askToDrop(state *ledger.State, task *ledger.Item, why string) ([]ledger.Event, error) {
	for _, ask := range state.Open(ledger.Ask) {
		if ask.Made.Drops && state.Subject(ask) == task {
			return nil, ledger.Refuse("%s already asks the owner whether to drop %s; go on with `ulika next`", ask.Label, task.Label)
		}
	}
	write := a.Write()
	ask := state.Create(ledger.Event{
		Ev: "ask", Need: "decision", Drops: true, Task: task.ID, Of: task.Key(), Why: why, A: write.Word("drop-it"), B: write.Word("keep-it"),
		Title: write.Fit("drop-question", templates.Data{"Title": task.Title, "ID": templates.Verbatim(task.Label), "Why": why}, 160).Plain(),
	})
	return []ledger.Event{ask}, ledger.Refuse("%s is the %s's, so it stays open; %s now asks the owner whether to drop it. Go on with `ulika next`", task.Label, task.Src, ask.ID)
}
