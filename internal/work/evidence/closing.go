package evidence

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"strings"

	"ulika/internal/work/check"
	"ulika/internal/work/executor"
	"ulika/ledger/proof"
)

// A Case gathers what Judge needs for one closing of a task.
type Case struct {
	Changes Changes
	// Earlier is set if nothing was done after the start, so that changes count from the branch point or the last commit.
	Earlier bool
	// Base is the commit from which the changes are counted, or "".
	Base string
	// Hindrance says why a copy showed nothing.
	Hindrance string

	site    Site
	start   Run
	unknown bool // what has changed could not be found out
	copier  *copier
	remove  func()
}

// Open finds what has changed since a task's starts, at new and at its first take. closed has the commits of the project's
// other closures. It cannot fail, since a closure with no counter-proof is still a closure. Call Close afterwards.
func (s Site) Open(ctx context.Context, first, latest Start, closed []string) *Case {
	start := s.baseline(ctx, first, latest)
	c := &Case{Base: start.Commits[""], site: s, start: start.Run, remove: func() {}}
	scratch, remove, err := newScratch(ctx)
	if err == nil {
		c.remove = remove
		c.Changes, err = s.Since(ctx, start, filepath.Join(scratch, "start"))
	}
	if err != nil {
		c.unknown = true
		c.Hindrance = "what has changed could not be found out: " + err.Error()
		return c
	}
	if c.start.Outcome != Failed && latest.Outcome != Failed && !c.Changes.hasWork() && s.inGit() {
		earlier, err := s.Since(ctx, s.branchPoint(ctx, start, closed), filepath.Join(scratch, "earlier"))
		if err == nil && earlier.hasWork() {
			c.Changes = earlier
			c.Earlier = true
		}
	}
	return c
}

// baseline chooses the start from which the work is counted. That is the latest, since others may have worked in the
// checkout until then. But where either run failed it is the first, so that nothing done in between escapes.
func (s Site) baseline(ctx context.Context, first, latest Start) Start {
	rights, _ := s.Runner.Rights(ctx, s.Command)
	for _, start := range []*Start{&first, &latest} {
		if start.Sandboxed != (rights == executor.Sandboxed) { // runs with different rights are never compared
			start.Run = Run{}
		}
	}
	switch {
	case first.Root != latest.Root:
	case first.Outcome == Failed, first.Outcome == Passed && latest.Outcome == Failed && latest.Suite:
		return first
	case latest.Outcome == "":
		latest.Run = first.Run
	}
	return latest
}

// branchPoint returns a start before any work on this branch that no task has closed with.
func (s Site) branchPoint(ctx context.Context, start Start, closed []string) Start {
	repo := s.Git(s.Root)
	head := repo.Resolve(ctx, "HEAD")
	base := cmp.Or(repo.BranchPoint(ctx, repo.Tips(ctx, repo.MainBranch(ctx))), head)
	if began := start.Commits[""]; began != "" && len(start.Loose) > 0 && repo.Contains(ctx, base, began) {
		base = began // what was uncommitted at the start has been committed to the main branch since
	}
	for _, commit := range closed {
		if base != head && repo.Contains(ctx, head, commit) && repo.Contains(ctx, commit, base) {
			base = commit
		}
	}
	return Start{Root: cmp.Or(start.Root, s.Root), Commits: map[string]string{"": base}}
}

// Close removes the copies.
func (c *Case) Close() {
	c.remove()
	if c.copier != nil {
		c.copier.close()
	}
}

// Triers run the task's check, and the project's whole suite.
type Triers struct{ Check, Whole Trier }

// Judge completes what is known of a closing whose check has just passed, and makes the runs that Judge asks for.
func (c *Case) Judge(ctx context.Context, closing Closing, passed Run, try Triers) (_ Verdict, outside bool) {
	closing.Changes = c.Changes.summary()
	closing.Changes.Earlier = c.Earlier
	closing.Selects = c.site.Check.Selects
	closing.Filtered = check.Parse(check.Uncut(c.site.Check.Script)).Piped
	// A check that starts a runner is a suite even if it prints nothing. One that the user trusted by name is not taken
	// for one, since `make check` may as well ask a server.
	runsTests := (c.site.Check.IsWholeSuite() || c.site.Check.Selects) && (passed.Sandboxed || c.site.Runner.TrustsAll())
	passed.Suite = passed.Suite || c.start.Suite || runsTests
	closing.Outside = c.site.asksOutside(passed, closing.Changes)
	closing.Runs = map[Purpose]Run{AtStart: c.start, WithWork: passed}
	if c.unknown || !c.site.inGit() && passed.Suite { // anything may have changed, and no copy can show what
		c.Hindrance = cmp.Or(c.Hindrance, c.site.whyNoCopy(ctx))
		closing.Changes.Work = true
		closing.Outside = false
		closing.Runs[WithoutWork] = Run{}
	}
	if closing.NoCounter {
		c.Hindrance = "[proof] counter is off"
	}
	outside = closing.Outside || !closing.Changes.Work && !passed.Suite
	for {
		verdict := Judge(closing)
		if verdict.Needs == "" {
			return verdict, outside
		}
		run := c.run(ctx, verdict.Needs, closing.NoCounter, try)
		if verdict.Needs == Control && run.Outcome == Failed && c.copier.couldHaveMore() {
			c.copier.withUnknown = true // what was left out may be an input, so begin again with it
			delete(closing.Runs, WithoutWork)
			continue
		}
		if verdict.Needs == Control && run.Outcome != Passed {
			c.Hindrance = cmp.Or(c.Hindrance, "it fails in a copy of the checkout even with the work in")
		}
		closing.Runs[verdict.Needs] = run
	}
}

func (c *Case) run(ctx context.Context, purpose Purpose, noOldCode bool, try Triers) Run {
	switch purpose {
	case Whole, WholeAgain:
		run := RunOf(try.Whole(purpose, c.site.Runner))
		if run.Finding.Outcome == proof.Unknown {
			return Run{}
		}
		return run
	case WholeBefore:
		if noOldCode {
			return Run{}
		}
		return c.runInCopy(ctx, purpose, c.Changes.asBefore(), try.Whole)
	case WithoutWork:
		return c.runInCopy(ctx, purpose, c.Changes.withoutWork(), try.Check)
	case OldTests, OldTestsAgain:
		return c.runInCopy(ctx, purpose, c.Changes.withOldTests(), try.Check)
	}
	return c.runInCopy(ctx, purpose, nil, try.Check)
}

func (c *Case) runInCopy(ctx context.Context, purpose Purpose, files overlay, try Trier) Run {
	runner, err := c.makeCopy(ctx, files)
	if err != nil {
		c.Hindrance = err.Error()
		return Run{}
	}
	run := RunOf(try(purpose, runner))
	run.Incomplete = c.copier.incomplete(run.Finding.Output)
	if run.Outcome == "" {
		c.Hindrance = "a run in the copy gave no verdict: " + run.Finding.Reason
	}
	return run
}

func (c *Case) makeCopy(ctx context.Context, files overlay) (runner executor.Executor, err error) {
	if why := c.site.whyNoCopy(ctx); why != "" {
		return runner, errors.New(why)
	}
	if c.copier == nil {
		if c.copier, err = c.site.newCopier(ctx); err != nil {
			return runner, err
		}
	}
	if !c.copier.copy.Guarded && strings.Contains(c.site.Command, "pip install") {
		return runner, errors.New("its command installs packages, and with no sandbox that could change the environment that a copy shares")
	}
	return c.copier.make(ctx, files)
}
