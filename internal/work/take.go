package work

import (
	"cmp"
	"context"

	"ulika/internal/sys/advice"
	"ulika/ledger"
)

// TakeInput claims a task.
type TakeInput struct {
	ID   string `json:"id" jsonschema:"M-1" arg:"first"`
	Over bool   `json:"over,omitempty" jsonschema:"from its holder" help:"take it from the agent that holds it, on the record"`
}

// Take claims a task for the caller. The first take runs its verify again, in the
// checkout where the work will be done.
func (t Tasks) Take(ctx context.Context, in TakeInput) (Result, error) {
	state, err := t.live(ctx, t.Store, ledger.Scope{IDs: []string{in.ID}})
	if err != nil {
		return Result{}, err
	}
	task, err := state.Find(in.ID)
	if err != nil {
		return Result{}, err
	}
	if t.holds(state, task) {
		return resultFor(task, "is in work already, since %s.", clock(task.Taken)), nil
	}
	// A claim that will be refused is refused before the verify runs, which may take long.
	if _, err := t.claim(state, task, ledger.NewTake(), in.Over); err != nil {
		return Result{}, err
	}
	take, saw, err := t.startRun(ctx, task, ledger.EvTake, ledger.NewTake())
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
	return taken(task, take, saw), nil
}

func (t Tasks) holds(state *ledger.State, task *ledger.Item) bool {
	return state.InWork(task, t.Now()) && task.Holder == t.Caller.Agent
}

// claim returns the event by which the caller takes a task, none if it holds it already, or a refusal.
func (t Tasks) claim(state *ledger.State, task *ledger.Item, take ledger.Event, over bool) ([]ledger.Event, error) {
	if err := mustBeOpen(task, ledger.Task); err != nil {
		return nil, err
	}
	if t.holds(state, task) {
		return nil, nil
	}
	if ask := state.WaitsOn(task); ask != nil {
		return nil, ledger.Refuse("%s waits on %s; %s gives what can be done meanwhile", task.Label, ask.Label, advice.Run("next"))
	}
	held := state.HeldByOther(task, t.Caller.Agent, t.Now())
	if held && !over {
		return nil, ledger.Refuse("%s is held by the agent %s, since %s; %s gives a free task, and %s takes this one anyway",
			task.Label, holder(task), clock(task.Taken), advice.Run("next"), advice.Switch("over"))
	}
	if err := state.MayClaim(task, t.Caller.Agent, t.Now()); err != nil {
		return nil, err
	}
	take.Agent = t.Caller.Agent
	if held {
		take.Over = holder(task)
	}
	return []ledger.Event{task.Event(take)}, nil
}

// takeNext chooses and claims under one lock, so that agents who start together get a task each.
// Its Result has no ID if the queue has no task.
func (t Tasks) takeNext(ctx context.Context, project string) (Result, error) {
	var task *ledger.Item
	written, err := t.Update(ctx, ledger.Scope{}, func(state *ledger.State) ([]ledger.Event, error) {
		view, err := t.view(state, project)
		if err != nil {
			return nil, err
		}
		var firstRefusal error
		for _, entry := range t.queue(view, t.Now()) {
			if entry.Type != ledger.Task {
				continue
			}
			events, err := t.claim(state, entry.Item, ledger.NewTake(), false)
			if err == nil {
				task = entry.Item
				return events, nil
			}
			firstRefusal = cmp.Or(firstRefusal, err)
		}
		return nil, firstRefusal
	})
	if err != nil || task == nil {
		return Result{}, err
	}
	if len(written) == 0 {
		return resultFor(task, "is in work already, since %s.", clock(task.Taken)), nil
	}
	t.Projects.NoteTaken(t.Caller, task)
	tried, saw, err := t.try(ctx, task, ledger.EvTake)
	return taken(task, tried, saw), err
}

func taken(task *ledger.Item, start ledger.Event, saw advice.Text) Result {
	result := resultFor(task, "is in work, and %s.", howChecked(task.Src, task.Check, task.Verify, task.Expect))
	result.Outcome = start.ProofResult
	result.ProofFile = start.ProofFile
	result.say("%s", saw)
	if reason := rejection(task); reason != "" {
		result.say("The owner rejected its last closure: %s", reason)
	}
	return result
}

// try is startRun for a task that is on record already, so the run is an event of its own.
func (t Tasks) try(ctx context.Context, task *ledger.Item, at ledger.EventType) (ledger.Event, advice.Text, error) {
	tried, saw, err := t.startRun(ctx, task, at, ledger.NewTried())
	if err == nil && !saw.Empty() {
		_, err = t.Revisit(ctx, task, func(_ *ledger.State, task *ledger.Item) []ledger.Event {
			return []ledger.Event{task.Event(tried)}
		})
	}
	return tried, saw, err
}
