package work

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"path/filepath"
	"time"

	"ulika/internal/sys/git"
	"ulika/internal/sys/text"
	"ulika/internal/work/evidence"
	"ulika/internal/work/executor"
	"ulika/internal/work/projects"
	"ulika/ledger"
	"ulika/ledger/proof"
)

// Trials is how a task's verify is tried before the work and without it.
type Trials struct {
	Starts   evidence.Starts
	Git      func(dir string) git.Repo
	Ours     func(path string) bool // ulika's own files are no work
	Patterns []string               // name more test files
	Copies   bool                   // runs in a copy are allowed
	TurnDir  string                 // whoever re-verifies locks this
	Progress io.Writer              // is told which run is under way
}

func (t Trials) site(runner executor.Executor, verify proof.Proof) evidence.Site {
	return evidence.Site{
		Root: runner.Root, Folder: git.Checkout{Root: runner.Root}.Rel(runner.Dir), Command: verify.Target,
		Check:  proof.CheckOf(verify.Target),
		Runner: runner, Git: t.Git, Patterns: t.Patterns, Ours: t.Ours,
	}
}

func (t Trials) announce(task *ledger.Item, run string) {
	if t.Progress != nil {
		fmt.Fprintf(t.Progress, "ulika: %s: running %s\n", task.Label, run)
	}
}

// placeFor returns where the caller runs an item's proofs. Under the owner's stop, no command starts there.
func (t Tasks) placeFor(ctx context.Context, it *ledger.Item) projects.Place {
	place := t.Projects.For(ctx, t.Caller, it)
	if state, err := t.Read(ctx, ledger.Summary()); err == nil && state.Stopped(it.Project()) {
		place.Runner.Held = "the owner has said stop, so no command runs until they say go"
	}
	return place
}

// checkerIn returns the checker that runs a task's proofs in a place.
func (t Tasks) checkerIn(place projects.Place, task *ledger.Item) proof.Checker {
	checker := t.Checker
	checker.Runner = place.Runner
	checker.Runner.Timeout = cmp.Or(t.timeout, time.Duration(task.Origin().Seconds)*time.Second, checker.Runner.Timeout)
	return checker
}

// proofPath returns where an agent finds a proof file: from a project, the workspace is elsewhere.
func (t Tasks) proofPath(file string) string {
	return filepath.Join(text.If(t.Caller.Checkout.Exists() || t.Caller.Plain != "", t.Dir), file)
}
