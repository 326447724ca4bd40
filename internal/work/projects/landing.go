package projects

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"time"

	"ulika/internal/sys/command"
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
	if taken := git.Locate(p.takenIn(ctx, task)); work.Landed && taken != place.Checkout && slices.Contains(p.checkouts(ctx, task), taken) {
		if there := p.survey(ctx, taken, task, n.Since); !there.Landed {
			return there
		}
	}
	return work
}

// survey looks at one checkout, for a task made at since. Where git cannot say, the work counts as uncommitted.
func (p Projects) survey(ctx context.Context, c git.Checkout, task *ledger.Item, since time.Time) Work {
	repo := p.Git(c.Root)
	work, main := Work{Branch: c.Branch(), Commit: repo.Resolve(ctx, "HEAD"), root: c.Root}, repo.MainBranch(ctx)
	base, tips := "", repo.Tips(ctx, main)
	for _, tip := range tips {
		if parted := repo.MergeBase(ctx, tip, "HEAD"); base == "" || repo.Contains(ctx, parted, base) {
			base = parted
		}
	}
	committed, _ := repo.Changed(ctx, base, "HEAD") // with no base, only the uncommitted changes are known
	changed, untracked, err := repo.Uncommitted(ctx)
	older := func(path string) bool { return modified(filepath.Join(c.Root, path)).Before(since) }
	ownChanged, ownUntracked := slices.DeleteFunc(slices.Clone(changed), older), slices.DeleteFunc(slices.Clone(untracked), older)
	own := len(ownChanged) + len(ownUntracked)
	if tried := task.Latest(ledger.EvTried); own > 0 && tried != nil && tried.Commit == work.Commit && tried.ProofResult == proof.Fail {
		committed = nil // the verify failed with all of it in, so it is earlier work, and its merge shows nothing
	}
	// On the main branch, changes older than the task are the owner's. Elsewhere they may be work that began before `new`.
	work.Dirty = err != nil || work.Commit == "" || own > 0 || work.Branch != main && len(changed)+len(untracked) > 0
	if work.Landed = !work.Dirty && base == work.Commit; work.Landed {
		return work
	} else if len(committed)+own > 0 {
		changed, untracked = ownChanged, ownUntracked
	}
	work.sample = sampleOf(ctx, repo, c.Root, base, tips, append(committed, changed...), untracked)
	return work
}

// modified returns when a file last changed. For one that was deleted, that is when its folder did.
func modified(path string) time.Time {
	if info, err := os.Lstat(path); err == nil {
		return info.ModTime()
	} else if path == filepath.Dir(path) {
		return time.Time{}
	}
	return modified(filepath.Dir(path))
}

// NoteClosed remembers where a task was closed, and a sample of its work.
func (p Projects) NoteClosed(task *ledger.Item, work Work) {
	if work.root != "" {
		p.edit(task.Key(), func(n *note) { n.Closed, n.sample, n.FailedAt = work.root, work.sample, "" })
	}
}

// A Prover runs a closure's repeatable proofs in a place.
type Prover func(context.Context, Place) command.Outcome

// signs is what one commit of the main branch shows of a closure whose own commit does not settle it.
type signs struct {
	share
	exact    bool            // the sample is of lines, and leaves no file out
	provable bool            // there is a proof to run
	telling  bool            // and it did not pass before the work
	proof    command.Outcome // there; "" if none may be run now
	moved    bool            // the main branch has a commit that the work did not sit on
	hasBase  bool            // it has the commit that the work sat on
}

// landed weighs the signs. A proof alone is never enough where there is a sample, since a
// test suite, or a command that reads outside the checkout, passes without the work too.
func (s signs) landed() bool {
	switch passed := s.proof == command.OK; {
	case s.proof == command.Fail:
		return false
	case s.of == 0:
		return s.telling && passed && s.moved || !s.telling && s.hasBase
	case passed:
		return s.most() || s.telling && s.found > 0
	case s.provable && s.proof == "": // anything less waits for the proof
		return s.exact && s.all()
	}
	return s.most()
}

// Landing returns a commit of the main branch that has a closure's work, or "", and whether
// this machine can tell at all. With no Prover it runs no proof.
func (p Projects) Landing(ctx context.Context, task *ledger.Item, prove Prover) (commit string, judged bool) {
	all, common := p.checkouts(ctx, task), p.repositoryOf(ctx, task)
	repo := p.Git(cmp.Or(append(all, git.Checkout{Root: common})...).Root)
	if common == "" || !repo.Readable(ctx) {
		return "", false
	}
	main, n, done := repo.MainBranch(ctx), p.note(task), task.End
	tips, provable := repo.Tips(ctx, main), len(proof.Repeatable(task)) > 0
	if !done.Dirty && slices.ContainsFunc(tips, func(tip string) bool { return repo.Contains(ctx, tip, done.Commit) }) {
		return done.Commit, true
	}
	for _, tip := range slices.DeleteFunc(tips, func(tip string) bool { return tip == n.FailedAt }) {
		s := signs{
			share: n.inCommit(ctx, repo, tip), exact: len(n.Changed)+len(n.Loose) == 0, provable: provable, telling: provable && !task.PassedBefore,
			moved: !repo.Contains(ctx, done.Commit, tip), hasBase: repo.Contains(ctx, tip, done.Commit),
		}
		hoped := s
		if hoped.proof = command.OK; prove != nil && provable && hoped.landed() {
			s.proof = command.Unknown // unless a checkout is at this commit
			for _, c := range onBranch(all, main) {
				if c.Busy() == "" && p.Git(c.Root).Resolve(ctx, "HEAD") == tip && !p.stillUncommitted(ctx, c, n.sample) {
					s.proof = prove(ctx, p.again(c, task))
				}
			}
		}
		switch {
		case ctx.Err() != nil:
			return "", false
		case s.landed():
			return tip, true
		case s.proof == command.Fail:
			p.edit(task.Key(), func(n *note) { n.FailedAt = tip })
		}
	}
	return "", ctx.Err() == nil
}

// stillUncommitted reports whether a proof could pass in a checkout for work that only lies there.
func (p Projects) stillUncommitted(ctx context.Context, c git.Checkout, s sample) bool {
	changed, untracked, err := p.Git(c.Root).Uncommitted(ctx)
	ofTheWork := func(path string) bool { return s.Added[path] != nil || slices.Contains(s.Changed, path) }
	return err != nil || slices.ContainsFunc(append(changed, untracked...), ofTheWork)
}

// BranchNow returns the branch that has a closure's commit, if its own is gone, as after a rename.
func (p Projects) BranchNow(ctx context.Context, task *ledger.Item) string {
	repo := p.Git(cmp.Or(append(p.checkouts(ctx, task), git.Checkout{Root: p.repositoryOf(ctx, task)})...).Root)
	if task.End.Dirty || repo.Resolve(ctx, "refs/heads/"+task.End.Branch) != "" {
		return ""
	}
	return repo.BranchWith(ctx, task.End.Commit)
}
