package work

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"ulika/internal/sys/disk"
	"ulika/internal/sys/text"
	"ulika/internal/work/evidence"
	"ulika/internal/work/executor"
	"ulika/internal/work/projects"
	"ulika/internal/work/testrunner"
	"ulika/ledger"
	"ulika/ledger/proof"
)

// recheckCount is how many closures one re-verification takes.
const recheckCount = 3

// Recheck verifies three closures again, one after another, and returns the checked events that it wrote.
func (t Tasks) Recheck(ctx context.Context) ([]ledger.Event, error) {
	unlock, err := t.Disk.Lock(ctx, t.Trials.TurnDir, time.Second)
	if errors.Is(err, disk.ErrBusy) { // runs that may share a port or a database take turns, and another has this one
		return nil, nil
	}
	if err == nil {
		defer unlock()
	}
	now := t.Now()
	_, view, err := t.recheckable(ctx)
	if err != nil {
		return nil, err
	}
	t.Projects.Fetch(ctx, proof.Pool(view, now), now)
	if err := t.Land(ctx, true); err != nil {
		return nil, err
	}
	state, view, err := t.recheckable(ctx)
	if err != nil {
		return nil, err
	}
	var written []ledger.Event
	var errs []error
	memo := evidence.Memo{}
	pool := len(proof.Pool(state, now))
	sample := proof.Sample(proof.Pool(view, now), recheckCount, t.Random)
	for i := 0; i < len(sample); i++ {
		was := sample[i]
		checked, err := t.checkAgain(ctx, was, memo)
		for _, other := range proof.Pool(view, now) { // the closure that a failing test belongs to does not wait for its turn
			if other.Project() == was.Project() && provedBy(other, checked.Red) && !slices.Contains(sample, other) {
				sample = append(sample, other)
			}
		}
		if errors.Is(ctx.Err(), context.Canceled) {
			return written, ctx.Err() // ulika was stopped, which says nothing about the closure
		}
		checked.Of = was.End.Key()
		checked.Pool = pool
		events, unwritten := t.Revisit(context.WithoutCancel(ctx), was, func(_ *ledger.State, task *ledger.Item) []ledger.Event {
			if !task.Closed() || task.End.Key() != was.End.Key() {
				return nil
			}
			return []ledger.Event{task.Event(checked)}
		})
		written = append(written, events...)
		errs = append(errs, err, unwritten)
	}
	return written, errors.Join(errs...)
}

// provedBy reports whether a failure names one of the tests that proved a closure.
func provedBy(task *ledger.Item, failure string) bool {
	return slices.ContainsFunc(task.End.Names, func(test string) bool { return text.Holds(failure, testrunner.Title(test)) })
}

// recheckable returns the recent tasks, and those of them that the caller may check now.
func (t Tasks) recheckable(ctx context.Context) (state, view *ledger.State, err error) {
	if state, err = t.Recent(ctx); err != nil {
		return nil, nil, err
	}
	view, _ = t.view(state, "") // the caller's own project is never refused
	return state, view.Only(func(it *ledger.Item) bool { return !state.Stopped(it.Project()) }), nil
}

// checkAgain runs a closure's repeatable proofs where they can change nothing of the user's, and leaves a proof file.
func (t Tasks) checkAgain(ctx context.Context, task *ledger.Item, memo evidence.Memo) (ledger.Event, error) {
	holding := projects.Holding{Place: t.Projects.Nowhere(ledger.TooSlow)}
	if !tooSlow(task) {
		holding = t.Projects.Holding(ctx, task)
	}
	checker := t.checkerIn(holding.Place, task)
	var worst evidence.Standing
	var runs map[evidence.Purpose]evidence.Run
	var findings []proof.Finding
	var red string
	for _, p := range proof.Repeatable(task) {
		standing, closure := t.standing(ctx, task, p, holding, memo)
		findings = append(findings, findingOf(standing, closure, p))
		if standing.Red && holding.OnMain {
			red = cmp.Or(closure.Runs[evidence.Today].Finding.Detail, closure.Runs[evidence.Today].Finding.Reason)
		}
		if runs == nil || proof.Worse(standing.Result, worst.Result) {
			worst, runs = standing, closure.Runs
		}
		if standing.Result == proof.Fail {
			break
		}
	}
	verdict, err := checker.Record(task, findings, t.Now())
	if err == nil {
		annotate(checker, verdict.File, holding, worst.By, runs)
	}
	checked := ledger.NewChecked(verdict.Outcome, verdict.File, verdict.Detail)
	checked.Commit = holding.Commit
	checked.Red = red
	checked.Stale = holding.Stale
	checked.Date = holding.Seen
	if verdict.Outcome == proof.Unknown {
		checked.SetWhyUnchecked(cmp.Or(holding.Missing, worst.Why))
	}
	return checked, err
}

// standing has evidence.JudgeAgain give its verdict on one proof of a closure.
func (t Tasks) standing(
	ctx context.Context, task *ledger.Item, p proof.Proof, holding projects.Holding, memo evidence.Memo,
) (evidence.Standing, evidence.Closure) {
	checker := t.checkerIn(holding.Place, task)
	closure := t.closureOf(task, p)
	if p.Form != proof.Command || holding.Missing != "" {
		return evidence.Settle(closure, func(evidence.Purpose) evidence.Run {
			run := evidence.RunOf(asItWasJudged(task, checker.Try(ctx, task, p)))
			if run.Finding.Withheld && checker.Runner.Held == "" {
				run.Lacks = ledger.NeedsTrust
			}
			return run
		})
	}
	site := t.Trials.site(checker.Runner, p)
	site.Git = holding.Git
	// An earlier release did not record that a check asks the outside world.
	outside := task.End.Outside || !task.End.Sandboxed && !task.End.Suite && site.NeedsTrust()
	closure.Narrowed = !task.End.Sandboxed
	closure.Uncommitted = holding.Uncommitted && !outside
	closure.WorkRemains = holding.WorkRemains
	target := evidence.Target{Commit: holding.Commit}
	if t.Trials.Copies && !outside {
		target.Control = holding.Control
	}
	key := fmt.Sprint(task.Expect, proof.ExpectedOf(task, p))
	return site.Again(ctx, closure, target, memo, key, againTrier(ctx, checker, task, p))
}

func (t Tasks) closureOf(task *ledger.Item, p proof.Proof) evidence.Closure {
	closure := evidence.Closure{Earned: t.Proofs.Mark(task) == proof.Earned, Files: task.End.Changed}
	if closure.Earned && p.Text == task.Verify {
		closure.Tests = task.End.Names
	}
	return closure
}

func againTrier(ctx context.Context, checker proof.Checker, task *ledger.Item, p proof.Proof) evidence.Trier {
	return func(_ evidence.Purpose, runner executor.Executor) proof.Finding {
		checker.Runner = runner
		return asItWasJudged(task, checker.Try(ctx, task, p))
	}
}

// asItWasJudged keeps a closure of an earlier release from falling for a stricter rule. Then a passing suite
// needed no fingerprint, and a value counted under any name.
func asItWasJudged(task *ledger.Item, f proof.Finding) proof.Finding {
	expected := proof.ExpectedOf(task, f.Proof)
	ranThrough := f.Code == 0 || f.Code/100 == 2 && f.Proof.Form == proof.URL
	mayBeEarlier := !task.End.Outside && !task.End.Sandboxed && len(task.End.Names) == 0
	switch {
	case f.Outcome != proof.Fail || !ranThrough || !mayBeEarlier || expected.Name == "":
	case f.Suite && !f.Report.Failed && task.End.Suite && !expected.In(task.End.Detail):
		f.Outcome = proof.OK
	case !expected.In(f.Output) && expected.LooselyIn(f.Output):
		f.Outcome = proof.Unknown
	}
	return f
}

// findingOf returns the run that decided, with the verdict in place of its own outcome.
func findingOf(standing evidence.Standing, closure evidence.Closure, p proof.Proof) proof.Finding {
	finding := closure.Runs[standing.By].Finding
	finding.Proof = p
	switch {
	case standing.Result == proof.OK && finding.Outcome != proof.OK:
		finding.Reason += ", but the task's own tests pass"
		finding.Detail = ""
	case standing.Result == proof.Unknown && finding.Outcome == proof.Fail:
		finding.Reason += ", but " + ledger.ExplainUnchecked(standing.Why)
	case standing.Test != "":
		finding.Detail = text.Short(testrunner.Title(standing.Test), 120)
	}
	finding.Outcome = standing.Result
	return finding
}

// annotate adds to a proof file the commit, and the other runs behind its verdict.
func annotate(
	checker proof.Checker, file string, holding projects.Holding, decided evidence.Purpose, runs map[evidence.Purpose]evidence.Run,
) {
	if holding.Commit != "" {
		where := fmt.Sprintf("the run above is %s, at commit %s", decided, holding.Commit)
		_ = checker.Annotate(file, where) // the verdict holds without it
	}
	for _, purpose := range slices.Sorted(maps.Keys(runs)) {
		if purpose != decided {
			_ = checker.Annotate(file, string(purpose), runs[purpose].Finding)
		}
	}
}

// tooSlow reports whether a closure's proofs took more than a tick has to spare for them.
func tooSlow(task *ledger.Item) bool {
	return time.Duration(task.End.Seconds)*time.Second > 3*time.Minute
}
