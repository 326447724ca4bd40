package app

import (
	"context"
	"errors"
	"sync"

	"ulika/ledger"
	"ulika/ledger/proof"
)

// rechecked is how many closures one re-verification takes.
const rechecked = 3

// MayRun reports whether commands from the ledger may run. With no usable
// settings, the wrapper that should confine them is unknown.
func (a *App) MayRun() bool { return a.Broken == nil || a.LastGood }

// Recheck runs the repeatable proofs of three closures again, side by side, and
// returns the checked events that it wrote.
func (a *App) Recheck(ctx context.Context) ([]ledger.Event, error) {
	now := a.Now()
	state, err := a.Ledger.Read(ledger.Recent(now))
	if err != nil {
		return nil, err
	}
	pool := proof.Pool(state, now)
	tasks := proof.Sample(pool, rechecked, a.Random)
	if len(tasks) == 0 {
		return nil, nil
	}
	verdicts, errs := make([]proof.Verdict, len(tasks)), make([]error, len(tasks))
	var scope ledger.Scope
	var group sync.WaitGroup
	for i, task := range tasks {
		scope.IDs = append(scope.IDs, task.ID)
		group.Go(func() { verdicts[i], errs[i] = a.Checker().Check(ctx, task, proof.Repeatable(task), now) })
	}
	if group.Wait(); errors.Is(ctx.Err(), context.Canceled) {
		return nil, ctx.Err() // ulika was stopped, which says nothing about the closures
	}
	written, err := a.Update(scope, func(state *ledger.State) (events []ledger.Event, _ error) {
		for i, was := range tasks {
			if task, v := state.Same(was), verdicts[i]; task != nil && task.Closed() && task.End.Key() == was.End.Key() {
				events = append(events, task.Event(ledger.Event{Ev: "checked", Result: v.Outcome, ProofFile: v.File, Detail: v.Detail, Of: was.End.Key(), Pool: len(pool)}))
			}
		}
		return events, nil
	})
	return written, errors.Join(append(errs, err)...)
}
