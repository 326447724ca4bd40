package evidence

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"ulika/internal/work/executor"
	"ulika/ledger"
	"ulika/ledger/proof"
)

// A Target says what a closure is verified against.
type Target struct {
	Commit  string // a clean copy is made of this; with none, of the checkout as it stands
	Control string // the commit that closed it, or ""
}

// A Memo has the runs of one re-verification, so that a command runs once for each commit.
type Memo map[string]Run

// A recheck gathers what JudgeAgain needs for one command of one closure.
type recheck struct {
	Site
	Target
	copier *copier // nil outside git
	tests  Changes // since the closing
}

// Again verifies a closure with nobody watching: in copies, or outside git in its folder, read-only.
// key tells apart the checks that judge one command's output differently.
func (s Site) Again(ctx context.Context, closure Closure, target Target, memo Memo, key string, try Trier) (Standing, Closure) {
	rights, _ := s.Runner.Rights(ctx, s.Command)
	closure.Narrowed = closure.Narrowed && rights == executor.Sandboxed
	closure.LooksOutside = s.NeedsTrust()
	closure.Selects = s.Check.Selects
	r := recheck{Site: s, Target: target}
	if rights != executor.Withheld && s.whyNoCopy(ctx) == "" {
		copier, err := s.newCopier(ctx)
		if err != nil {
			return Settle(closure, func(Purpose) Run { return notMade(err) })
		}
		defer copier.close()
		copier.withUnknown = true
		copier.withOutput = target.Commit == "" || !s.Check.Runner // a runner must build this commit for itself
		copier.withUntracked = target.Control == ""                // without a control, their lack would look like a fall
		r.copier = copier
		r.compareTests(ctx, &closure)
	}
	closure.HasControl = r.copier != nil && target.Control != ""
	return Settle(closure, func(purpose Purpose) Run { return r.run(ctx, purpose, memo, key, try) })
}

// Settle makes the runs that JudgeAgain asks for, and returns its verdict with those runs.
func Settle(closure Closure, run func(Purpose) Run) (Standing, Closure) {
	closure.Runs = map[Purpose]Run{}
	for {
		standing := JudgeAgain(closure)
		if standing.Needs == "" {
			return standing, closure
		}
		closure.Runs[standing.Needs] = run(standing.Needs)
	}
}

// HoldsAt reports how a closure's own tests do on one commit: proof.OK, Fail or Unknown.
func (s Site) HoldsAt(ctx context.Context, closure Closure, commit string, try Trier) string {
	if s.whyNoCopy(ctx) != "" {
		return proof.Unknown
	}
	copier, err := s.newCopier(ctx)
	if err != nil {
		return proof.Unknown
	}
	defer copier.close()
	copier.withUnknown = true
	run := recheck{Site: s, Target: Target{Commit: commit}, copier: copier}.run(ctx, Today, Memo{}, "", try)
	switch {
	case closure.holdsIn(run):
		return proof.OK
	case run.Outcome == Passed && !closure.WorkRemains: // its tests are not there, and not because they were renamed
		return proof.Fail
	case run.Lacks != "" || run.Incomplete || run.Finding.Outcome != proof.Fail:
		return proof.Unknown
	}
	return proof.Fail
}

func (r *recheck) compareTests(ctx context.Context, closure *Closure) {
	if r.Commit == "" || r.Control == "" || r.Commit == r.Control {
		return
	}
	tests, err := r.testsBetween(ctx, r.Control, r.Commit, filepath.Join(r.copier.scratch, "tests"))
	if err != nil {
		return // today's tests are all that can be run
	}
	r.tests = tests
	closure.TestsChanged = len(tests.withOldTests()) > 0
	texts := tests.testTexts(true)
	closure.TestsPresent = !slices.ContainsFunc(closure.Tests, texts.removed)
	closure.Namesake = slices.ContainsFunc(closure.Tests, texts.repeated)
	closure.ValuesRemain = tests.keepValuesOf(closure.Files)
}

// keepValuesOf reports whether the tests that were in a closure's files still have their values, in whatever file.
// If none of those files is among the changes, its tests were there before it, and may be in any.
func (c Changes) keepValuesOf(files []string) bool {
	texts := c.testTexts(false)
	others := keep(c.Names(), func(file string) bool { return !slices.Contains(files, file) })
	if len(others) < len(c.files) {
		texts.before = c.Without(others).testTexts(false).before
	}
	return readTestCode(texts).keepsValues()
}

func (r recheck) run(ctx context.Context, purpose Purpose, memo Memo, key string, try Trier) Run {
	commit, attempt := r.Commit, string(purpose)
	var files overlay
	switch purpose {
	case AtClosing:
		commit = r.Control
		attempt = string(Today) // it is the same run as that of a closure for which this commit is today's
	case AsItWas, AsItWasAgain:
		files = r.tests.withOldTests()
		attempt += r.Control
	}
	key = strings.Join([]string{key, r.Root, r.Folder, r.Command, commit, attempt, fmt.Sprint(r.Control == "")}, "\x00")
	if run, made := memo[key]; made {
		return run
	}
	runner, err := r.prepare(ctx, commit, files)
	if err != nil {
		return notMade(err)
	}
	run := RunOf(try(purpose, runner))
	run.Incomplete = r.copier != nil && r.copier.leftOut
	if run.Outcome != Passed {
		run.Lacks = r.lackOf(ctx, run.Finding)
	}
	memo[key] = run
	return run
}

func (r recheck) prepare(ctx context.Context, commit string, files overlay) (executor.Executor, error) {
	switch {
	case r.copier == nil:
		runner := r.Runner
		runner.ReadOnly = true
		return runner, nil
	case commit == "":
		return r.copier.make(ctx, nil)
	}
	return r.copier.makeAt(ctx, commit, files)
}

func notMade(err error) Run {
	run := Run{Lacks: ledger.NotInCopy}
	if errors.Is(err, errNoFolder) {
		run.Lacks = ledger.NoFolder
	}
	run.Finding = proof.Finding{Outcome: proof.Unknown, Code: -1, Reason: "the copy could not be made: " + err.Error()}
	return run
}
