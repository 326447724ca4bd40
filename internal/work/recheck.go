package work

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"ulika/internal/sys/command"
	"ulika/internal/sys/text"
	"ulika/internal/work/evidence"
	"ulika/internal/work/executor"
	"ulika/internal/work/projects"
	"ulika/ledger"
	"ulika/ledger/proof"
)

// recheckCount is how many closures one re-verification takes.
const recheckCount = 3

// Recheck runs the repeatable proofs of three closures again, side by side, and
// returns the checked events that it wrote.
func (t Tasks) Recheck(ctx context.Context) ([]ledger.Event, error) {
	if err := t.Land(ctx, true); err != nil {
		return nil, err
	}
	now := t.Now()
	state, err := t.Recent(ctx)
	if err != nil {
		return nil, err
	}
	view, _ := t.view(state, "") // the caller's own project is never refused
	view = view.Only(func(it *ledger.Item) bool { return !state.Stopped(it.Project()) })
	pool, tasks := proof.Pool(state, now), proof.Sample(proof.Pool(view, now), recheckCount, t.Random)
	if len(tasks) == 0 {
		return nil, nil
	}
	verdicts, errs := make([]proof.Verdict, len(tasks)), make([]error, len(tasks))
	reasons := make([]string, len(tasks))
	var scope ledger.Scope
	var group sync.WaitGroup
	for i, task := range tasks {
		scope.IDs = append(scope.IDs, task.ID)
		group.Go(func() {
			place := t.Projects.Nowhere(ledger.TooSlow)
			if !tooSlow(task) {
				place = t.Projects.Holding(ctx, task)
			}
			verdicts[i], reasons[i], errs[i] = t.checkAgain(ctx, task, place)
		})
	}
	if group.Wait(); errors.Is(ctx.Err(), context.Canceled) {
		return nil, ctx.Err() // ulika was stopped, which says nothing about the closures
	}
	written, err := t.Update(context.WithoutCancel(ctx), scope, func(state *ledger.State) (events []ledger.Event, _ error) {
		for i, was := range tasks {
			if task, v := state.Same(was), verdicts[i]; task != nil && task.Closed() && task.End.Key() == was.End.Key() {
				checked := task.Event(ledger.NewChecked(v.Outcome, v.File, v.Detail))
				checked.Of, checked.Pool, checked.What = was.End.Key(), len(pool), text.If(v.Outcome == proof.Unknown, reasons[i])
				events = append(events, checked)
			}
		}
		return events, nil
	})
	return written, errors.Join(append(errs, err)...)
}

// checkAgain runs a closure's repeatable proofs where they can change nothing of the user's.
// If they could not be checked, why may be one of the ledger's reasons.
func (t Tasks) checkAgain(ctx context.Context, task *ledger.Item, place projects.Place) (_ proof.Verdict, why string, _ error) {
	checker, closure := t.checkerIn(place, task), evidence.Closure{Sandboxed: task.End.Sandboxed}
	switch {
	case !t.Trials.Copies: // the user wants no older code run
	case !task.End.Dirty:
		closure.Commit = task.End.Commit
	case task.Landed != nil:
		closure.Commit = task.Landed.Commit
	}
	var findings []proof.Finding
	for _, p := range proof.Repeatable(task) {
		var finding proof.Finding
		reason := place.Missing
		if p.Form == proof.Command && place.Missing == "" {
			finding, reason = t.Trials.site(checker.Runner, p).Again(ctx, closure, func(runner executor.Executor) proof.Finding {
				elsewhere := checker
				elsewhere.Runner = runner
				return elsewhere.Try(ctx, task, p)
			})
		} else if finding = checker.Try(ctx, task, p); p.Form == proof.URL && finding.Withheld {
			reason = ledger.NeedsTrust
		}
		finding.Proof = p
		findings, why = append(findings, finding), cmp.Or(why, reason)
		if finding.Outcome == proof.Fail {
			break
		}
	}
	verdict, err := checker.Record(task, findings, t.Now())
	return verdict, why, err
}

// tooSlow reports whether a closure's proofs took more than a tick has to spare for them.
func tooSlow(task *ledger.Item) bool {
	return time.Duration(task.End.Seconds)*time.Second > 3*time.Minute
}

// Land notes which closures have reached their project's main branch, and which
// should have by now. Only with prove set does it run a proof to find out.
func (t Tasks) Land(ctx context.Context, prove bool) error {
	state, err := t.Read(ctx, ledger.Scope{})
	if err != nil {
		return err
	}
	view, _ := t.view(state, "") // the caller's own project is never refused
	for _, task := range view.Only((*ledger.Item).AwaitsMerge).All("") {
		var prover projects.Prover
		if prove && !tooSlow(task) && !state.Stopped(task.Project()) {
			prover = func(ctx context.Context, place projects.Place) command.Outcome {
				verdict, _, _ := t.checkAgain(ctx, task, place) // it holds with no proof file too
				return command.Outcome(verdict.Outcome)
			}
		}
		commit, judged := t.Projects.Landing(ctx, task, prover)
		e := ledger.NewLanded(commit)
		if commit == "" {
			if e = ledger.NewUnmerged(); !judged || task.Unmerged != nil || t.Now().Sub(task.End.TS) < ledger.MergeWithin {
				continue
			}
			e.Branch = t.Projects.BranchNow(ctx, task)
		}
		e.Of = task.End.Key()
		if _, err := t.Revisit(ctx, task, func(_ *ledger.State, task *ledger.Item) []ledger.Event { return []ledger.Event{task.Event(e)} }); err != nil {
			return err
		}
	}
	return nil
}
