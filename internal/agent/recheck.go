package agent

import (
	"context"
	"errors"
	"sync"

	"ulika/ledger"
	"ulika/ledger/proof"
)

// rechecked is how many closures one re-verification takes.
const rechecked = 3

// Recheck runs the repeatable proofs of three closures again, side by side, and
// returns the checked events that it wrote.
func (t Tasks) Recheck(ctx context.Context) ([]ledger.Event, error) {
	now := t.Now()
	state, err := t.Recent(ctx)
	if err != nil {
		return nil, err
	}
	pool := proof.Pool(state, now)
	tasks := proof.Sample(pool, rechecked, t.Random)
	if len(tasks) == 0 {
		return nil, nil
	}
	verdicts, errs := make([]proof.Verdict, len(tasks)), make([]error, len(tasks))
	var scope ledger.Scope
	var group sync.WaitGroup
	for i, task := range tasks {
		scope.IDs = append(scope.IDs, task.ID)
		group.Go(func() { verdicts[i], errs[i] = t.Checker.Check(ctx, task, proof.Repeatable(task), now) })
	}
	if group.Wait(); errors.Is(ctx.Err(), context.Canceled) {
		return nil, ctx.Err() // ulika was stopped, which says nothing about the closures
	}
	written, err := t.Update(context.WithoutCancel(ctx), scope, func(state *ledger.State) (events []ledger.Event, _ error) {
		for i, was := range tasks {
			if task, v := state.Same(was), verdicts[i]; task != nil && task.Closed() && task.End.Key() == was.End.Key() {
				checked := task.Event(ledger.NewChecked(v.Outcome, v.File, v.Detail))
				checked.Of, checked.Pool = was.End.Key(), len(pool)
				events = append(events, checked)
			}
		}
		return events, nil
	})
	return written, errors.Join(append(errs, err)...)
}
