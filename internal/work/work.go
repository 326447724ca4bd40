package work

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"ulika/internal/sys/text"
	"ulika/internal/wording"
	"ulika/ledger"
	"ulika/ledger/proof"
	"ulika/templates"
)

// NoteInput is a note of progress, or with Failed an attempt that did not work.
type NoteInput struct {
	ID     string `json:"id" arg:"first"`
	Text   string `json:"text" arg:"rest" help:"the note, if not given as an argument"`
	Failed bool   `json:"failed,omitempty" help:"the attempt failed; the evening card says so"`
	Proof  string `json:"proof,omitempty" help:"what shows the failure; ulika runs it and keeps the output"`
}

// Note keeps a task from stalling. Failure needs evidence too, so a failed
// attempt runs its proof and keeps the output.
func (t Tasks) Note(ctx context.Context, in NoteInput) (Result, error) {
	switch {
	case blank(in.Text):
		return Result{}, ledger.Refuse(`say what happened: ulika note ID "found the cause"`)
	case in.Failed == blank(in.Proof):
		return Result{}, ledger.Refuse("a failed attempt needs evidence; give --failed together with --proof P, where P shows the failure")
	}
	note, advice := ledger.NewNote(in.Text), ""
	if in.Failed {
		verdict, err := t.evidence(ctx, in)
		if err != nil {
			return Result{}, err
		}
		note.Result, note.Proof, note.ProofResult, note.ProofFile, note.Detail = proof.Fail, in.Proof, verdict.Outcome, verdict.File, verdict.Detail
		if verdict.Outcome != proof.OK {
			advice = verdict.Advice
		}
	}
	var stalled bool
	it, _, err := t.Change(ctx, in.ID, func(state *ledger.State, it *ledger.Item) ([]ledger.Event, error) {
		if err := mustBeOpen(it, ledger.Task, ledger.Promise, ledger.Ask); err != nil {
			return nil, err
		}
		stalled = state.Stalled(it, t.Now())
		// A note does not bring back what has already gone to the queue, past the caps.
		events := slices.DeleteFunc(state.Lapses(t.Now()), func(e ledger.Event) bool { return e.Item != it.Key() || !e.Is(ledger.EvStalled) })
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
	if advice != "" {
		result.say("%s", advice)
	}
	if stalled {
		result.say("It had stalled; `ulika take %s` puts it back in work.", it.Label)
	}
	return result, nil
}

func (t Tasks) evidence(ctx context.Context, in NoteInput) (verdict proof.Verdict, err error) {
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

// DropInput ends something without a result.
type DropInput struct {
	ID  string `json:"id" arg:"first"`
	Why string `json:"why" help:"the reason; for an owner's or a client's task, the owner is asked"`
}

// Drop drops a task or withdraws an ask. An owner's or a client's task is not
// the agent's to drop: it is refused, and the owner is asked.
func (t Tasks) Drop(ctx context.Context, in DropInput) (result Result, err error) {
	if blank(in.Why) {
		return result, ledger.Refuse("what is dropped stays in the record with its reason; add --why TEXT")
	}
	_, written, err := t.Change(ctx, in.ID, func(state *ledger.State, it *ledger.Item) ([]ledger.Event, error) {
		theirs := it.Type == ledger.Task && (it.Src == ledger.SrcOwner || it.Src == ledger.SrcClient)
		if it.AwaitsMerge() && theirs {
			return nil, ledger.Refuse(`%s is the %s's; merge its work, or ask the owner to reply "drop %[1]s"`, it.Label, it.Src)
		} else if it.Type == ledger.Promise && it.Open() && !it.Origin().Auto {
			return nil, ledger.Refuse("%s is a promise, and someone waits; "+
				"tell them, then `ulika keep %s --msg <chat>/<id>`, or move it with `ulika amend`", it.Label, it.Label)
		} else if err := mustBeOpen(it, ledger.Task, ledger.Promise, ledger.Ask); err != nil && !it.AwaitsMerge() {
			return nil, err
		}
		if theirs {
			return t.askToDrop(state, it, in.Why)
		}
		if result = resultFor(it, "is dropped.%s", t.heldNote(state, it, t.Now())); it.Type == ledger.Ask {
			result = resultFor(it, "is withdrawn; the evening card will say so.")
		}
		return state.Drop(it, ledger.NewDrop("", in.Why)), nil
	})
	if err != nil && len(written) > 0 {
		return Result{ID: written[0].ID, Text: err.Error()}, err
	} else if err != nil {
		return Result{}, err
	}
	_ = t.pruneStarts(ctx) // or the evening's upkeep does
	return result, nil
}

func (t Tasks) askToDrop(state *ledger.State, task *ledger.Item, why string) ([]ledger.Event, error) {
	for _, ask := range state.Open(ledger.Ask) {
		if ask.Origin().Drops && state.Subject(ask) == task {
			return nil, ledger.Refuse("%s already asks the owner whether to drop %s; go on with `ulika next`", ask.Label, task.Label)
		}
	}
	write := t.Write()
	question := wording.DropQuestion.Fit(write, wording.DropQuestionData{Title: task.Title, ID: templates.Verbatim(task.Label), Why: why}, 160)
	ask := state.Create(ledger.NewAsk(question.Plain(), ledger.NeedDecision))
	ask.Project = task.Project()
	ask.Drops, ask.Task, ask.Of, ask.Why, ask.A, ask.B = true, task.ID, task.Key(), why, wording.DropIt.Plain(write), wording.KeepIt.Plain(write)
	return []ledger.Event{ask}, ledger.Refuse("%s is the %s's, so it stays open; "+
		"%s now asks the owner whether to drop it. Go on with `ulika next`", task.Label, task.Src, ask.ID)
}

// AmendInput changes a task's check, or a due.
type AmendInput struct {
	ID     string `json:"id" arg:"first"`
	Why    string `json:"why" help:"the reason"`
	Check  string `json:"check,omitempty" help:"the new check"`
	Verify string `json:"verify,omitempty" help:"the new verify"`
	Expect string `json:"expect,omitempty" help:"the new expect"`
	Due    string `json:"due,omitempty" help:"the new {time}"`
}

// Amend is the only way to change what done means, and it leaves a mark.
func (t Tasks) Amend(ctx context.Context, in AmendInput) (result Result, err error) {
	e := ledger.NewAmend(in.Why)
	e.Check, e.Verify, e.Expect = strings.TrimSpace(in.Check), strings.TrimSpace(in.Verify), strings.TrimSpace(in.Expect)
	if e.Due, err = parseTime("due", in.Due, t.Now()); err != nil {
		return result, err
	}
	checks := e.Check+e.Verify+e.Expect != ""
	switch {
	case blank(in.Why):
		return result, ledger.Refuse("a change stays in the record with its reason; add --why TEXT")
	case !checks && e.Due.IsZero():
		return result, ledger.Refuse("say what changes: --check, --verify, --expect or --due")
	}
	_, _, err = t.Change(ctx, in.ID, func(_ *ledger.State, it *ledger.Item) ([]ledger.Event, error) {
		if err := mustBeOpen(it, ledger.Task, ledger.Promise); err != nil {
			return nil, err
		}
		if it.Type == ledger.Promise && (checks || e.Due.Before(t.Now())) {
			return nil, ledger.Refuse("a promise has no check; only --due moves it, to a time ahead")
		}
		result = Result{ID: it.Label, Due: e.Due}
		if check, verify, expect := cmp.Or(e.Check, it.Check), cmp.Or(e.Verify, it.Verify), cmp.Or(e.Expect, it.Expect); checks {
			if err := checkVerify(check, verify, expect); err != nil {
				return nil, err
			}
			t.leaveOutUnchanged(&e, it)
			secrets := t.Vault.Secrets
			how := howChecked(it.Src, secrets.Blank(check), secrets.BlankCommand(verify), secrets.Blank(expect))
			changed := it.CheckChanged || e.Check+e.Verify+e.Expect != ""
			result.say("%s %s.%s", it.Label, how, text.If(changed, ` Its closure will say "check changed".`))
		}
		if !e.Due.IsZero() {
			advice := text.If(it.Type == ledger.Promise, " Tell whoever waits; the evening card tells the owner.")
			result.say("%s is due %s.%s", it.Label, clock(e.Due), advice)
		}
		return []ledger.Event{it.Event(e)}, nil
	})
	if err != nil {
		return Result{}, err
	}
	return result, nil
}

// leaveOutUnchanged takes out of an amend what the task has already. With a secret
// in it, the same text can be stored in another way, which would count as a change.
func (t Tasks) leaveOutUnchanged(amend *ledger.Event, task *ledger.Item) {
	verify, _, _ := t.Vault.Whole(task.Verify) // one that is not on this machine stays as it is stored
	if amend.Verify == verify || amend.Verify == task.Verify {
		amend.Verify = ""
	}
	secrets := t.Vault.Secrets.And(verify)
	if secrets.Blank(amend.Check) == secrets.Blank(task.Check) {
		amend.Check = ""
	}
	if secrets.Blank(amend.Expect) == secrets.Blank(task.Expect) {
		amend.Expect = ""
	}
}
