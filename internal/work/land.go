package work

import (
	"context"

	"ulika/internal/work/projects"
	"ulika/ledger"
	"ulika/ledger/proof"
)

// Land notes which closures have reached their project's main line, and which should have by now.
// Only if it may be slow does it fetch, or run a proof to find out.
func (t Tasks) Land(ctx context.Context, slow bool) error {
	state, err := t.Read(ctx, ledger.Scope{})
	if err != nil {
		return err
	}
	view, _ := t.view(state, "") // the caller's own project is never refused
	waiting := view.Only((*ledger.Item).AwaitsMerge).All("")
	if slow {
		t.Projects.Fetch(ctx, waiting, t.Now())
	}
	for _, task := range waiting {
		var prove projects.Prover
		if slow && !tooSlow(task) && !state.Stopped(task.Project()) {
			prove = func(holding projects.Holding) string {
				outcome := t.holdsAt(ctx, task, holding)
				if outcome == proof.Fail { // a failure is remembered for that commit, so it must not be one by chance
					outcome = t.holdsAt(ctx, task, holding)
				}
				return outcome
			}
		}
		landing := t.Projects.Landing(ctx, task, prove)
		e := ledger.NewLanded(landing.Commit)
		if landing.Commit == "" {
			if !landing.Judged || task.Unmerged != nil || t.Now().Sub(task.End.TS) < ledger.MergeWithin {
				continue
			}
			e = ledger.NewUnmerged()
			e.Branch = t.Projects.BranchNow(ctx, task)
			e.Stale = landing.Stale
			e.Date = landing.Seen
		}
		e.Of = task.End.Key()
		_, err := t.Revisit(ctx, task, func(_ *ledger.State, task *ledger.Item) []ledger.Event {
			return []ledger.Event{task.Event(e)}
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// holdsAt returns the worst outcome of a closure's proofs on one commit.
func (t Tasks) holdsAt(ctx context.Context, task *ledger.Item, holding projects.Holding) string {
	checker := t.checkerIn(holding.Place, task)
	worst := proof.OK
	for _, p := range proof.Repeatable(task) {
		var outcome string
		if p.Form == proof.Command && holding.Missing == "" {
			site := t.Trials.site(checker.Runner, p)
			site.Git = holding.Git
			closure := t.closureOf(task, p)
			closure.TestsChanged = true // the commit may lack its tests, and a suite passes without them too
			closure.WorkRemains = holding.WorkRemains
			outcome = site.HoldsAt(ctx, closure, holding.Commit, againTrier(ctx, checker, task, p))
		} else {
			outcome = checker.Try(ctx, task, p).Outcome
		}
		if proof.Worse(outcome, worst) {
			worst = outcome
		}
	}
	return worst
}
