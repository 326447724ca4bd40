package projects

import (
	"context"
	"slices"

	"ulika/ledger"
	"ulika/ledger/proof"
)

// A Prover runs a closure's repeatable proofs on a commit, and returns their outcome.
type Prover func(Holding) string

// signs is what one commit of the main branch shows of a closure whose own commit does not settle it.
type signs struct {
	share
	exact     bool   // the sample is of lines, and leaves no file out
	hasProof  bool   // there is a proof to run
	needsWork bool   // the proof does not pass without the work
	proof     string // its outcome on that commit; "" if none may be run now
	moved     bool   // the main branch has a commit that the work did not sit on
	hasBase   bool   // it has the commit that the work sat on
}

// complete reports whether every line of the work is there. It has landed then, even on a main line that is red.
func (s signs) complete() bool { return s.exact && s.total > 0 && s.all() }

// landed weighs the signs. A proof alone is never enough where there is a sample, since a
// test suite, or a command that reads outside the checkout, passes without the work too.
func (s signs) landed() bool {
	passed := s.proof == proof.OK
	switch {
	case s.complete():
		return true
	case s.proof == proof.Fail:
		return false
	case s.total == 0:
		return s.needsWork && passed && s.moved || !s.needsWork && s.hasBase
	case passed:
		return s.most() || s.needsWork && s.found > 0
	case s.hasProof && s.proof == "": // it waits for the proof
		return false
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
	n := p.note(task)
	done := task.End
	repo := line.repo
	if !done.Dirty && slices.ContainsFunc(line.tips, func(tip string) bool { return repo.Contains(ctx, tip, done.Commit) }) {
		return Landing{Commit: done.Commit, Judged: true}
	}
	hasProof := len(proof.Repeatable(task)) > 0
	for _, tip := range line.tips {
		commit, best := n.bestIn(ctx, repo, tip)
		if commit == n.FailedAt { // what came later may have mended it
			commit, best = tip, n.inCommit(ctx, repo, tip)
		}
		if commit == n.FailedAt {
			continue
		}
		s := signs{
			share:     best,
			exact:     len(n.Changed)+len(n.Loose) == 0,
			hasProof:  hasProof,
			needsWork: hasProof && (!task.PassedBefore || proof.Mark(done.Evidence) == proof.Earned && len(done.Names) > 0),
			moved:     !repo.Contains(ctx, done.Commit, tip),
			hasBase:   repo.Contains(ctx, tip, done.Commit),
		}
		ifProofPasses := s
		ifProofPasses.proof = proof.OK
		if prove != nil && hasProof && len(line.checkouts) > 0 && !s.complete() && ifProofPasses.landed() {
			remains := best.most() && len(n.Loose) == 0 // or the work may lie in the files that the sample leaves out
			s.proof = prove(Holding{Place: p.placeOfClosure(ctx, line, task), Git: line.git, Commit: commit, WorkRemains: remains})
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
	root := p.repositoryOf(ctx, task)
	if checkouts := p.checkouts(ctx, task); len(checkouts) > 0 {
		root = checkouts[0].Root
	}
	repo := p.Git(root)
	if task.End.Dirty || repo.Resolve(ctx, "refs/heads/"+task.End.Branch) != "" {
		return ""
	}
	return repo.BranchWith(ctx, task.End.Commit)
}
