package projects

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"time"

	"ulika/internal/sys/disk"
	"ulika/internal/sys/git"
	"ulika/ledger"
	"ulika/ledger/proof"
)

// Work is how a checkout stood when a task's proofs began.
type Work struct {
	Branch, Commit string
	Dirty          bool // there were uncommitted changes
	Landed         bool // it is all in the main branch already

	root   string
	sample sample
}

// Survey looks for a task's work in the checkout of a place. If that has nothing which the
// main branch lacks, the work may be in the checkout where the task was taken.
func (p Projects) Survey(ctx context.Context, place Place, task *ledger.Item) Work {
	if !place.Checkout.Exists() {
		return Work{root: place.Runner.Project} // its plain folder, if it has one
	}
	n := p.note(task)
	work := p.survey(ctx, place.Checkout, task, n.Since)
	taken := git.Locate(p.takenIn(ctx, task))
	if work.Landed && taken != place.Checkout && slices.Contains(p.checkouts(ctx, task), taken) {
		if there := p.survey(ctx, taken, task, n.Since); !there.Landed {
			return there
		}
	}
	return work
}

// SurveyWithEarlier is Survey for a task whose work turns out to have come before the task itself.
func (p Projects) SurveyWithEarlier(ctx context.Context, place Place, task *ledger.Item) Work {
	return p.survey(ctx, place.Checkout, task, time.Time{})
}

// survey looks at one checkout, for a task made at since. Where git cannot say, the work counts as uncommitted.
func (p Projects) survey(ctx context.Context, c git.Checkout, task *ledger.Item, since time.Time) Work {
	repo := p.Git(c.Root)
	work := Work{Branch: repo.Branch(ctx), Commit: repo.Resolve(ctx, "HEAD"), root: c.Root}
	main := p.mainBranch(ctx, c.Root)
	tips := repo.Tips(ctx, main)
	base := repo.BranchPoint(ctx, tips)
	committed, _ := repo.Changed(ctx, base, "HEAD") // with no base, only the uncommitted changes are known
	changed, untracked, err := repo.Uncommitted(ctx)
	older := func(path string) bool { return isOlder(c.Root, path, since) }
	ownChanged := slices.DeleteFunc(slices.Clone(changed), older)
	ownUntracked := slices.DeleteFunc(slices.Clone(untracked), older)
	own := len(ownChanged) + len(ownUntracked)
	tried := task.Latest(ledger.EvTried)
	if own > 0 && tried != nil && tried.Commit == work.Commit && tried.ProofResult == proof.Fail {
		committed = nil // the verify failed with all of it in, so it is earlier work, and its merge shows nothing
	}
	// On the main branch, changes older than the task are the owner's. Elsewhere they may be work that began before `new`.
	work.Dirty = err != nil || work.Commit == "" || own > 0 || work.Branch != main && len(changed)+len(untracked) > 0
	work.Landed = !work.Dirty && base == work.Commit
	if work.Landed { // a rebase may yet take its commit away
		began := startCommit(task)
		committed, _ = repo.Changed(ctx, began, "HEAD")
		work.sample = sampleOf(ctx, repo, c.Root, began, earlierWork{}, committed, nil)
		return work
	}
	earlier := p.closedBefore(c.Root)
	earlier.Commits = append(earlier.Commits, tips...)
	// What origin had before the task is not its work. It may be on the main line already, if origin names another than is known here.
	if began := startCommit(task); began != "" && began != base && repo.Contains(ctx, "HEAD", began) && repo.Published(ctx, began) {
		later, _ := repo.Changed(ctx, began, "HEAD")
		later = slices.DeleteFunc(later, func(path string) bool { return !slices.Contains(committed, path) })
		if len(later)+own > 0 {
			committed = later
			earlier.Commits = append(earlier.Commits, began)
		}
	}
	if len(committed)+own > 0 {
		changed, untracked = ownChanged, ownUntracked
	}
	work.sample = sampleOf(ctx, repo, c.Root, base, earlier, append(committed, changed...), untracked)
	if line, found := p.mainLineOf(ctx, task); found {
		work.sample.After = line.tips
	}
	return work
}

// startCommit returns the commit at which a task's verify was last run before the work, or "".
func startCommit(task *ledger.Item) (commit string) {
	for _, e := range task.History {
		if e.Is(ledger.EvTried, ledger.EvTake) {
			commit = cmp.Or(e.Commit, commit)
		}
	}
	return commit
}

// NoteClosed remembers where a task was closed, and a sample of its work.
func (p Projects) NoteClosed(task *ledger.Item, work Work) {
	if work.root == "" {
		return
	}
	p.edit(task.Key(), func(n *note) {
		n.Closed = work.root
		n.sample = work.sample
		n.FailedAt = ""
	})
	if work.Commit == "" || work.Landed {
		return
	}
	closed := p.closedBefore(work.root)
	if !slices.Contains(closed.Commits, work.Commit) {
		closed = earlierWork{Commits: []string{work.Commit}}
	}
	closed.Last = work.sample.Added
	closed.Lines = disk.OrEmpty(closed.Lines)
	for path, lines := range work.sample.Added {
		closed.Lines[path] = slices.Compact(slices.Sorted(slices.Values(slices.Concat(closed.Lines[path], lines))))
	}
	_ = p.Disk.Save(p.closedFile(work.root), closed) // without it, the next sample is only less sharp
}

// closedBefore returns the work of the tasks that were last closed in a checkout. It may
// have been squashed on the forge since, where the checkout does not see it.
func (p Projects) closedBefore(root string) earlierWork {
	return disk.Load[earlierWork](p.closedFile(root))
}

func (p Projects) closedFile(root string) string {
	return filepath.Join(p.Dir, "closed", disk.Name(root)+".json")
}
