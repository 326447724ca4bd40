package agent

import (
	"cmp"
	"context"

	"ulika/internal/projects"
	"ulika/internal/text"
	"ulika/ledger"
	"ulika/ledger/proof"
)

// TakeInput claims a task.
type TakeInput struct {
	ID   string `json:"id" arg:"first"`
	Over bool   `json:"over,omitempty" help:"take it from the agent that holds it, on the record"`
}

// Take claims a task for the caller. The first take runs its verify once, to learn
// whether it passes before any work.
func (t Tasks) Take(ctx context.Context, in TakeInput) (Result, error) {
	state, err := t.live(ctx, t.Store, ledger.Scope{IDs: []string{in.ID}})
	if err != nil {
		return Result{}, err
	}
	task, err := state.Find(in.ID)
	if err != nil {
		return Result{}, err
	} else if t.holds(state, task) {
		return resultFor(task, "is in work already, since %s.", clock(task.Taken)), nil
	} else if _, err := t.claim(state, task, ledger.NewTake(), in.Over); err != nil {
		return Result{}, err
	}
	take, err := t.firstRun(ctx, task, ledger.NewTake())
	if err != nil {
		return Result{}, err
	}
	task, _, err = t.Change(ctx, in.ID, func(state *ledger.State, task *ledger.Item) ([]ledger.Event, error) {
		return t.claim(state, task, take, in.Over)
	})
	if err != nil {
		return Result{}, err
	}
	t.Projects.NoteTaken(t.Caller, task)
	return taken(task, take), nil
}

func (t Tasks) holds(state *ledger.State, task *ledger.Item) bool {
	return state.InWork(task, t.Now()) && task.Holder == t.Caller.Agent
}

// claim returns the event by which the caller takes a task, none if it holds it already, or a refusal.
func (t Tasks) claim(state *ledger.State, task *ledger.Item, take ledger.Event, over bool) ([]ledger.Event, error) {
	held := state.HeldByOther(task, t.Caller.Agent, t.Now())
	if err := mustBeOpen(task, ledger.Task); err != nil || t.holds(state, task) {
		return nil, err
	} else if ask := state.WaitsOn(task); ask != nil {
		return nil, ledger.Refuse("%s waits on %s; `ulika next` gives what can be done meanwhile", task.Label, ask.Label)
	} else if held && !over {
		return nil, ledger.Refuse("%s is held by the agent %s, since %s; `ulika next` gives a free task, and --over takes this one anyway",
			task.Label, holder(task), clock(task.Taken))
	} else if err := state.MayClaim(task, t.Caller.Agent, t.Now()); err != nil {
		return nil, err
	}
	take.Agent, take.Over = t.Caller.Agent, text.If(held, holder(task))
	return []ledger.Event{task.Event(take)}, nil
}

// takeNext chooses and claims under one lock, so that agents who start together get a task each.
// Its Result has no ID if the queue has no task.
func (t Tasks) takeNext(ctx context.Context, project string) (Result, error) {
	var task *ledger.Item
	written, err := t.Update(ctx, ledger.Scope{}, func(state *ledger.State) (_ []ledger.Event, first error) {
		view, err := t.view(state, project)
		if err != nil {
			return nil, err
		}
		for _, entry := range t.queue(view, t.Now()) {
			if entry.Type != ledger.Task {
				continue
			}
			events, err := t.claim(state, entry.Item, ledger.NewTake(), false)
			if first = cmp.Or(first, err); err == nil {
				task = entry.Item
				return events, nil
			}
		}
		return nil, first
	})
	if err != nil || task == nil {
		return Result{}, err
	} else if len(written) == 0 {
		return resultFor(task, "is in work already, since %s.", clock(task.Taken)), nil
	}
	t.Projects.NoteTaken(t.Caller, task)
	tried, err := t.firstRun(ctx, task, ledger.NewTried())
	if err == nil && tried.ProofResult != "" {
		_, err = t.Revisit(ctx, task, func(_ *ledger.State, task *ledger.Item) []ledger.Event { return []ledger.Event{task.Event(tried)} })
	}
	return taken(task, tried), err
}

// firstRun runs the verify of a task that nobody has taken yet, and puts the outcome in an event.
func (t Tasks) firstRun(ctx context.Context, task *ledger.Item, e ledger.Event) (ledger.Event, error) {
	proofs, unreadable := proof.For(task) // which done will say
	if unreadable != nil || len(proofs) == 0 || task.Latest(ledger.EvTake) != nil || task.Reopened != nil {
		return e, nil
	}
	verdict, err := t.checkerIn(t.Projects.For(ctx, t.Caller, task)).Check(ctx, task, proofs, t.Now())
	e.ProofResult, e.ProofFile = verdict.Outcome, verdict.File
	return e, err
}

// checkerIn returns the checker that runs proofs in a place.
func (t Tasks) checkerIn(place projects.Place) proof.Checker {
	checker := t.Checker
	checker.Runner = place.Runner
	checker.Runner.Timeout = t.Checker.Runner.Timeout
	return checker
}

func taken(task *ledger.Item, firstRun ledger.Event) Result {
	result := resultFor(task, "is in work, and %s.", howChecked(task.Src, task.Check, task.Verify, task.Expect))
	switch result.Outcome, result.ProofFile = firstRun.ProofResult, firstRun.ProofFile; firstRun.ProofResult {
	case proof.OK:
		result.say(`Its verify passes already, so the closure will say "passed before the work".`)
	case proof.Unknown:
		result.say("Its verify could not be checked just now; %s says why.", firstRun.ProofFile)
	}
	return result
}
