package work

import (
	"cmp"
	"context"

	"ulika/internal/sys/text"
	"ulika/internal/work/evidence"
	"ulika/internal/work/projects"
	"ulika/ledger"
	"ulika/ledger/proof"
)

const (
	// maxPatch is the longest patch that is kept.
	maxPatch = 10 << 20
	// maxChanged is how many of a closure's files the ledger names.
	maxChanged = 20
)

// keepPatch records in a done event what the work has changed, and keeps its patch for the owner and the reader.
func (t Tasks) keepPatch(task *ledger.Item, changes evidence.Changes, done *ledger.Event) {
	names := changes.Names()
	if len(names) == 0 {
		return
	}
	done.Added, done.Removed = changes.Size()
	done.Changed = names[:min(len(names), maxChanged)]
	done.ChangedCount = len(names)
	if patch, whole := changes.Patch(t.Attacher.Kept.Blank, maxPatch); whole {
		ref, err := t.Attacher.Kept.Keep(task.Label+".patch", patch)
		done.Patch = text.If(err == nil, ref) // the closure holds without it
	}
}

// keepUncheckedPatch is keepPatch for work whose start no verify saw. It counts from the last commit before the task,
// and leaves out what lay there uncommitted already, which may be the owner's.
func (t Tasks) keepUncheckedPatch(ctx context.Context, task *ledger.Item, place projects.Place, done *ledger.Event) {
	if !place.Checkout.Exists() {
		return
	}
	base := recordedStart(task).Commits[""]
	if base == "" {
		base = t.Trials.Git(place.Checkout.Root).CommitAt(ctx, cmp.Or(task.Taken, task.Origin().TS))
	}
	if base == "" {
		return
	}
	found := t.Trials.site(place.Runner, proof.Proof{Form: proof.Command, Target: "true"}).SinceCommit(ctx, base)
	defer found.Close()
	t.keepPatch(task, found.Changes.Without(t.Projects.OlderFiles(ctx, place.Checkout.Root, task)), done)
}

// ownChanges returns the changes that are the task's. Those from before its start count only if they have earned
// the mark, or if the agent has committed since. What it left uncommitted then may be the owner's.
func (m *marking) ownChanges(ctx context.Context, mark proof.Mark, head string) evidence.Changes {
	switch {
	case !m.trial.Earlier:
		return m.trial.Changes
	case head != m.trial.Base:
		return m.trial.Changes.Without(m.Projects.OlderFiles(ctx, m.checker.Runner.Root, m.task))
	case mark == proof.Earned:
		return m.trial.Changes
	}
	return evidence.Changes{}
}
