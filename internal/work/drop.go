package work

import (
	"context"

	"ulika/internal/sys/advice"
	"ulika/internal/wording"
	"ulika/ledger"
	"ulika/templates"
)

// DropInput ends something without a result.
type DropInput struct {
	ID  string `json:"id" jsonschema:"M-1, A-1" arg:"first"`
	Why string `json:"why" jsonschema:"reason" help:"the reason; for an owner's or a client's task, the owner is asked"`
}

// Drop drops a task or withdraws an ask. An owner's or a client's task is not
// the agent's to drop: it is refused, and the owner is asked.
func (t Tasks) Drop(ctx context.Context, in DropInput) (result Result, err error) {
	if blank(in.Why) {
		return result, ledger.Refuse("what is dropped stays in the record with its reason; add %s", whyFlag())
	}
	_, written, err := t.Change(ctx, in.ID, func(state *ledger.State, it *ledger.Item) ([]ledger.Event, error) {
		if err := mayDrop(it); err != nil {
			return nil, err
		}
		if onlyOwnerDrops(it) {
			return t.askToDrop(state, it, in.Why)
		}
		if it.Type == ledger.Ask {
			result = resultFor(it, "is withdrawn; the evening card will say so.")
		} else {
			result = resultFor(it, "is dropped.%s", t.heldNote(state, it, t.Now()))
		}
		return state.Drop(it, ledger.NewDrop("", in.Why)), nil
	})
	if err != nil && len(written) > 0 { // the drop became an ask
		asked := Result{ID: written[0].ID}
		asked.say("%v", err)
		return asked, err
	}
	if err != nil {
		return Result{}, err
	}
	_ = t.pruneStarts(ctx) // or the evening's upkeep does
	return result, nil
}

func onlyOwnerDrops(it *ledger.Item) bool {
	return it.Type == ledger.Task && (it.Src == ledger.SrcOwner || it.Src == ledger.SrcClient)
}

// mayDrop refuses what cannot be dropped even by asking the owner. A closure that is not merged yet can be.
func mayDrop(it *ledger.Item) error {
	switch {
	case it.AwaitsMerge() && onlyOwnerDrops(it):
		return ledger.Refuse(`%s is the %s's; merge its work, or ask the owner to reply "drop %s"`, it.Label, it.Src, it.Label)
	case it.AwaitsMerge():
		return nil
	case it.Type == ledger.Promise && it.Open() && !it.Origin().Auto:
		move := advice.Run("amend", advice.ID(it.Label), advice.Flag("due", "T"), whyFlag())
		return ledger.Refuse("%s is a promise, and someone waits; tell them, then %s, or move it with %s",
			it.Label, howToKeep(it.Label, it.Origin().ChatID), move)
	}
	return mustBeOpen(it, ledger.Task, ledger.Promise, ledger.Ask)
}

// askToDrop returns the ask that puts a drop to the owner, together with the refusal of the drop.
func (t Tasks) askToDrop(state *ledger.State, task *ledger.Item, why string) ([]ledger.Event, error) {
	for _, ask := range state.Open(ledger.Ask) {
		if ask.Origin().Drops && state.Subject(ask) == task {
			return nil, ledger.Refuse("%s already asks the owner whether to drop %s; go on with %s",
				ask.Label, task.Label, advice.Run("next"))
		}
	}
	write := t.Write()
	data := wording.DropQuestionData{Title: task.Title, ID: templates.Verbatim(task.Label), Why: why}
	question := wording.DropQuestion.Fit(write, data, 160)
	ask := state.Create(ledger.NewAsk(question.Plain(), ledger.NeedDecision))
	ask.Project = task.Project()
	ask.Drops = true
	ask.Task = task.ID
	ask.Of = task.Key()
	ask.Why = why
	ask.A = wording.DropIt.Plain(write)
	ask.B = wording.KeepIt.Plain(write)
	refusal := ledger.Refuse("%s is the %s's, so it stays open; %s now asks the owner whether to drop it. Go on with %s",
		task.Label, task.Src, ask.ID, advice.Run("next"))
	return []ledger.Event{ask}, refusal
}
