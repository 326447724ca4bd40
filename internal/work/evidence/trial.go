package evidence

import (
	"cmp"
	"context"
	"path/filepath"
	"strings"
	"time"

	"ulika/internal/sys/disk"
	"ulika/internal/sys/text"
	"ulika/internal/work/executor"
	"ulika/ledger/proof"
)

// A Case is one closing of a task: its site, how that stood at the start, and what has changed since.
type Case struct {
	Trial
	site    Site
	scratch string
	remove  func() // the scratch folder, if it was made
	changes Changes
	earlier Changes // since the first start, if the check failed then too
	// sincePass is since the first start, if the check passed then and failed at the latest.
	sincePass Changes
	// Hindrance says why no counter-proof could be made.
	Hindrance string
}

// Open looks at what has changed since the starts: the latest one, and any before it at the same site.
// It cannot fail, since a closure with no counter-proof is still a closure. Call Close afterwards.
func (s Site) Open(ctx context.Context, first, latest Start) *Case {
	rights, _ := s.Runner.Rights(ctx, s.Command)
	unseen := false
	for _, start := range []*Start{&first, &latest} {
		if start.Outcome != "" && start.Sandboxed != (rights == executor.Sandboxed) { // runs with different rights are never compared
			start.Outcome, unseen = "", unseen || start.Outcome == Failed
		}
	}
	c := &Case{site: s, Trial: Trial{Start: latest.Outcome, Suite: latest.Suite, Unseen: unseen}}
	// An agent may have a temporary folder that the tick never sees. Files' times are by the machine's own clock.
	disk.RemoveScratch(ctx, time.Now().Add(-disk.StaleAfter))
	scratch, remove, err := disk.Scratch(disk.ForCopy)
	if c.remove = remove; err == nil {
		c.scratch, err = filepath.EvalSymlinks(scratch)
	}
	if err == nil {
		c.changes, err = s.Since(ctx, latest, filepath.Join(c.scratch, "latest"))
	}
	if c.earlier = c.changes; err == nil && first.Root == latest.Root && first.dir != latest.dir {
		if c.Start = cmp.Or(c.Start, first.Outcome); first.Outcome == Failed && c.Start == Failed {
			c.earlier, err = s.Since(ctx, first, filepath.Join(c.scratch, "first"))
		} else if first.Outcome == Passed && c.Start == Failed {
			c.sincePass, err = s.Since(ctx, first, filepath.Join(c.scratch, "first"))
		}
	}
	if err != nil { // with the changes unknown, a failure at the start shows nothing
		return &Case{site: s, remove: remove, Trial: Trial{Start: Outcome(text.If(c.Start == Passed, string(Passed)))}, Hindrance: err.Error()}
	}
	c.Surroundings = c.Start == Failed && s.surroundingsChanged(ctx, latest)
	c.Work, c.Foreign = len(c.changes.files(work)) > 0, c.changes.Foreign
	c.Tests = len(c.changes.files(test, fixture))+len(c.earlier.files(test, fixture)) > 0 || c.earlier.foreignOwn
	c.OldTests, c.Read = len(c.earlier.bending()) > 0, len(c.changes.files(read))+len(c.earlier.files(read)) > 0
	return c
}

// Passes notes that the check has passed, and whether a test runner printed that.
func (c *Case) Passes(suite bool) {
	// To break a suite after new and put it back after take is no work.
	if c.Suite = c.Suite || suite; c.Suite && c.sincePass.Roles != nil {
		c.changes, c.Broken, c.Work = c.sincePass, true, len(c.sincePass.files(work)) > 0
	}
}

// Close removes the copies.
func (c *Case) Close() {
	if c.remove != nil {
		c.remove()
	}
}

// Hash stands for the work.
func (c *Case) Hash() uint64 { return c.changes.Hash() }

// Own returns the check's own files that have changed.
func (c *Case) Own() []string { return c.earlier.files(test, fixture, read) }

// A Run runs the check with an executor, and is told what that is for.
type Run func(purpose string, runner executor.Executor) proof.Finding

// Try makes the runs in copies that the verdict needs.
func (c *Case) Try(ctx context.Context, run Run) {
	if !c.NeedsCopy() {
		return
	} else if c.Hindrance = c.site.whyNoCopy(ctx); c.Hindrance != "" {
		return
	}
	copier, err := c.site.newCopier(ctx)
	if err != nil {
		c.Hindrance = "the copy could not be made: " + err.Error()
		return
	}
	defer copier.close()
	if !copier.copy.Guarded && strings.Contains(c.site.Command, "pip install") {
		c.Hindrance = "its command installs packages, and with no sandbox that could change the environment that a copy shares"
		return
	}
	try := func(purpose string, changes Changes, reverted []string) Outcome {
		runner, err := copier.make(ctx, changes, reverted)
		if err != nil {
			c.Hindrance = "the copy could not be made: " + err.Error()
			return ""
		}
		finding := run(purpose, runner)
		if OutcomeOf(finding) == "" {
			c.Hindrance = "a run in the copy gave no verdict: " + finding.Reason
		}
		return OutcomeOf(finding)
	}
	if c.Control = try("the control: a copy with the work in", c.changes, nil); c.Control == Failed && copier.hasUnknown {
		copier.withUnknown = true
		c.Control = try("the control again, with all ignored folders", c.changes, nil)
	}
	if c.Control != Passed {
		c.Hindrance = cmp.Or(c.Hindrance, "it fails in a copy of the checkout even with the work in")
		return
	}
	if c.mayBeBent() {
		if c.Old = try("the tests as they were, against the new work", c.earlier, c.earlier.bending()); c.Old == Failed {
			return
		}
	}
	if c.Work {
		c.Counter = try("the counter-proof: a copy with the work taken out", c.changes, c.changes.files(work))
	}
}
