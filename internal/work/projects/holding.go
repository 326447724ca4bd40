package projects

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"ulika/internal/sys/disk"
	"ulika/internal/sys/git"
	"ulika/ledger"
	"ulika/ledger/proof"
)

// A Holding is where a closure's work should be, so that a failure there is a fall.
type Holding struct {
	Place
	Git func(dir string) git.Repo // sees the commits that ulika has fetched
	// Commit is of the main line, or of the closure's own branch until it lands. With none, the folder is taken as it stands.
	Commit      string
	Control     string // a commit that has the work as it was closed
	OnMain      bool
	Uncommitted bool
	WorkRemains bool // Commit has most of the lines that the work added
	Staleness
}

// Holding finds a closure's work: on the main line once it has landed, and until then on its own branch or in its folder.
func (p Projects) Holding(ctx context.Context, task *ledger.Item) Holding {
	n := p.note(task)
	if !task.InCheckout() {
		if p.Home && !p.has(task) && n.Closed != "" {
			return Holding{Place: p.inPlain(n.Closed, task), Git: p.Git}
		}
		return Holding{Place: p.usual(ctx, task), Git: p.Git}
	}
	line, found := p.mainLineOf(ctx, task)
	if !found || len(line.checkouts) == 0 {
		return p.notHeld(ledger.NoProject)
	}
	h := Holding{Place: p.placeOfClosure(ctx, line, task), Git: line.git, OnMain: task.Landed != nil, Staleness: line.stale}
	if !task.End.Dirty {
		h.Control = line.repo.Resolve(ctx, task.End.Commit)
	}
	tips := []string{line.repo.Resolve(ctx, "refs/heads/"+task.End.Branch)}
	if h.OnMain {
		tips = line.tips
		h.Control = cmp.Or(h.Control, line.repo.Resolve(ctx, task.Landed.Commit))
	}
	for _, tip := range tips {
		if arrival := n.arrival(ctx, line.repo, task, tip); arrival != "" {
			h.Commit = tip
			h.Control = cmp.Or(h.Control, arrival)
			h.WorkRemains = n.isEmpty() || n.inCommit(ctx, line.repo, tip).most()
			return h
		}
	}
	switch {
	case h.OnMain && n.isEmpty() && task.End.Outside && len(tips) > 0: // it has no work to look for
		h.Commit = tips[0]
	case h.OnMain:
		return p.notHeld(ledger.Rewritten)
	case h.Control != "": // its branch is gone, or has moved on without it
		h.Commit = h.Control
	case task.End.Dirty && h.Checkout.Root == n.Closed && p.Git(n.Closed).Busy(ctx) == "" && n.liesIn(ctx, p.Git(n.Closed), n.Closed):
		h.Uncommitted = true
	default:
		return p.notHeld(ledger.NoCheckout)
	}
	return h
}

func (p Projects) notHeld(why string) Holding { return Holding{Place: p.Nowhere(why), Git: p.Git} }

// arrival returns the commit by which a closure's work came into the history of a tip, or "".
// The work is followed through a squash, a rebase or an amend by the lines that it added.
func (n note) arrival(ctx context.Context, repo git.Repo, task *ledger.Item, tip string) string {
	switch {
	case tip == "":
		return ""
	case !task.End.Dirty && repo.Contains(ctx, tip, task.End.Commit):
		return task.End.Commit
	case task.Landed != nil && repo.Contains(ctx, tip, task.Landed.Commit):
		return task.Landed.Commit
	}
	commit, found := n.bestIn(ctx, repo, tip)
	if !found.most() || len(n.Loose) > 0 && task.Landed == nil {
		return ""
	}
	return commit
}

// placeOfClosure returns the checkout that lends a copy its dependencies and its path. That is the one where the
// task was closed until it lands, or if its proof names that one. Afterwards it is the main checkout.
func (p Projects) placeOfClosure(ctx context.Context, line mainLine, task *ledger.Item) Place {
	n := p.note(task)
	named := func(root string) bool {
		names := func(one proof.Proof) bool { return strings.Contains(one.Target, root) }
		return root != "" && slices.ContainsFunc(proof.Repeatable(task), names)
	}
	for _, root := range []string{n.Closed, n.Made} {
		if named(root) && !disk.Exists(root) {
			return p.Nowhere(ledger.NoFolder)
		}
	}
	for _, checkout := range line.checkouts {
		if checkout.Root == n.Closed && (task.Landed == nil || named(n.Closed)) {
			return p.in(checkout, task)
		}
	}
	if onMain := p.onBranch(ctx, line.checkouts, line.branch); len(onMain) > 0 {
		return p.in(onMain[0], task)
	}
	return p.in(line.checkouts[0], task)
}
