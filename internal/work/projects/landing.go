package projects

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"time"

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

// SurveyWithEarlier is Survey for a task whose work turns out to have come before the task itself.
func (p Projects) SurveyWithEarlier(ctx context.Context, place Place, task *ledger.Item) Work {
	return p.survey(ctx, place.Checkout, task, time.Time{})
}

// survey looks at one checkout, for a task made at since. Where git cannot say, the work counts as uncommitted.
func (p Projects) survey(ctx context.Context, c git.Checkout, task *ledger.Item, since time.Time) Work {
	repo := p.Git(c.Root)
	work, main := Work{Branch: c.Branch(), Commit: repo.Resolve(ctx, "HEAD"), root: c.Root}, repo.MainBranch(ctx)
	tips := repo.Tips(ctx, main)
	base := repo.BranchPoint(ctx, tips)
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
	work.Landed = !work.Dirty && base == work.Commit
	if work.Landed { // a rebase may yet take its commit away
		began := startCommit(task)
		committed, _ = repo.Changed(ctx, began, "HEAD")
		work.sample = sampleOf(ctx, repo, c.Root, began, nil, committed, nil)
		return work
	}
	if len(committed)+own > 0 {
		changed, untracked = ownChanged, ownUntracked
	}
	work.sample = sampleOf(ctx, repo, c.Root, base, tips, append(committed, changed...), untracked)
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

// A Prover runs a closure's repeatable proofs on a commit, and returns their outcome.
type Prover func(Holding) string

// signs is what one commit of the main branch shows of a closure whose own commit does not settle it.
type signs struct {
	share
	exact    bool   // the sample is of lines, and leaves no file out
	provable bool   // there is a proof to run
	telling  bool   // and it did not pass before the work
	proof    string // there; "" if none may be run now
	moved    bool   // the main branch has a commit that the work did not sit on
	hasBase  bool   // it has the commit that the work sat on
}

// landed weighs the signs. A proof alone is never enough where there is a sample, since a
// test suite, or a command that reads outside the checkout, passes without the work too.
func (s signs) landed() bool {
	switch passed := s.proof == proof.OK; {
	case s.proof == proof.Fail:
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

// A Landing says whether a closure's work is in the main line.
type Landing struct {
	Commit string // that brought it there, or ""
	Judged bool   // this machine can tell
	Staleness
}

// Landing looks for a closure's work in the main line. With no Prover it runs no proof.
func (p Projects) Landing(ctx context.Context, task *ledger.Item, prove Prover) Landing {
	line, found := p.mainLineOf(ctx, task)
	if !found {
		return Landing{}
	}
	n, done, repo := p.note(task), task.End, line.repo
	if !done.Dirty && slices.ContainsFunc(line.tips, func(tip string) bool { return repo.Contains(ctx, tip, done.Commit) }) {
		return Landing{Commit: done.Commit, Judged: true}
	}
	provable := len(proof.Repeatable(task)) > 0
	for _, tip := range line.tips {
		commit, best := n.bestIn(ctx, repo, tip)
		if commit == n.FailedAt { // what came later may have mended it
			commit, best = tip, n.inCommit(ctx, repo, tip)
		}
		if commit == n.FailedAt {
			continue
		}
		s := signs{
			share:    best,
			exact:    len(n.Changed)+len(n.Loose) == 0,
			provable: provable,
			telling:  provable && (!task.PassedBefore || proof.Mark(done.Evidence) == proof.Earned && len(done.Names) > 0),
			moved:    !repo.Contains(ctx, done.Commit, tip),
			hasBase:  repo.Contains(ctx, tip, done.Commit),
		}
		ifProofPasses := s
		ifProofPasses.proof = proof.OK
		if prove != nil && provable && len(line.checkouts) > 0 && ifProofPasses.landed() {
			s.proof = prove(Holding{Place: p.placeOfClosure(line, task), Git: line.git, Commit: commit})
		}
		switch {
		case ctx.Err() != nil:
			return Landing{}
		case s.landed():
			return Landing{Commit: commit, Judged: true}
		case s.proof == proof.Fail:
			p.edit(task.Key(), func(n *note) { n.FailedAt = commit })
		}
	}
	return Landing{Judged: ctx.Err() == nil, Staleness: line.stale}
}

// BranchNow returns the branch that has a closure's commit, if its own is gone, as after a rename.
func (p Projects) BranchNow(ctx context.Context, task *ledger.Item) string {
	repo := p.Git(cmp.Or(append(p.checkouts(ctx, task), git.Checkout{Root: p.repositoryOf(ctx, task)})...).Root)
	if task.End.Dirty || repo.Resolve(ctx, "refs/heads/"+task.End.Branch) != "" {
		return ""
	}
	return repo.BranchWith(ctx, task.End.Commit)
}
