package projects

import (
	"bytes"
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/cespare/xxhash/v2"

	"ulika/internal/disk"
	"ulika/internal/git"
	"ulika/internal/text"
	"ulika/ledger"
	"ulika/ledger/proof"
)

// A closure's work is known again by a sample of the lines that it added.
const maxFiles, maxLinesOfFile = 40, 20

// lines has the hashes of some lines, by the path of their file.
type lines map[string][]uint64

func hashes(content string) (all []uint64) {
	for line := range strings.Lines(content) {
		if line = strings.TrimSpace(line); line != "" {
			all = append(all, xxhash.Sum64String(line))
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}

func has(sorted []uint64, hash uint64) bool {
	_, found := slices.BinarySearch(sorted, hash)
	return found
}

// Work is how a checkout stood when a task's proofs began.
type Work struct {
	Branch, Commit string
	Dirty          bool // there were uncommitted changes
	Landed         bool // it is all in the main branch already

	root  string
	added lines
}

// Survey looks at the checkout of a place. Where git cannot say, the work counts as uncommitted.
func (p Projects) Survey(ctx context.Context, place Place) Work {
	root := place.Checkout.Root
	if root == "" {
		return Work{}
	}
	repo := p.Git(root)
	changed, untracked, err := repo.Uncommitted(ctx)
	work := Work{Branch: place.Checkout.Branch(), Commit: repo.Resolve(ctx, "HEAD"), root: root}
	work.Dirty = err != nil || work.Commit == "" || len(changed)+len(untracked) > 0
	base := ""
	for _, tip := range repo.Tips(ctx, repo.MainBranch(ctx)) {
		if parted := repo.MergeBase(ctx, tip, "HEAD"); base == "" || repo.Contains(ctx, parted, base) {
			base = parted
		}
	}
	if work.Landed = !work.Dirty && base == work.Commit; work.Landed {
		return work
	}
	committed, _ := repo.Changed(ctx, base, "HEAD") // with no base, only the uncommitted changes are known
	// New files may be litter, such as logs, so they count only when nothing else has changed.
	if work.added = added(ctx, repo, root, base, append(committed, changed...)); len(work.added) == 0 {
		work.added = added(ctx, repo, root, base, untracked)
	}
	return work
}

// added returns lines that some files of a checkout have, and did not have at a commit.
func added(ctx context.Context, repo git.Repo, root, base string, paths []string) lines {
	found := lines{}
	for _, path := range paths[:min(len(paths), maxFiles)] {
		info, err := os.Lstat(filepath.Join(root, path))
		if err != nil || !info.Mode().IsRegular() {
			continue
		}
		content, err := disk.Text(filepath.Join(root, path))
		if err != nil || !utf8.Valid(content) || bytes.Contains(content, []byte{0}) {
			continue
		}
		before := hashes(text.If(base != "", repo.FileAt(ctx, base, path)))
		if fresh := slices.DeleteFunc(hashes(string(content)), func(hash uint64) bool { return has(before, hash) }); len(fresh) > 0 {
			found[path] = fresh[:min(len(fresh), maxLinesOfFile)]
		}
	}
	return found
}

// mostlyIn reports whether a commit has more than half of the lines.
func (l lines) mostlyIn(ctx context.Context, repo git.Repo, commit string) bool {
	balance := 0
	for path, wanted := range l {
		there := hashes(repo.FileAt(ctx, commit, path))
		for _, hash := range wanted {
			if balance--; has(there, hash) {
				balance += 2
			}
		}
	}
	return balance > 0
}

// NoteClosed remembers where a task was closed, and what its work added.
func (p Projects) NoteClosed(task *ledger.Item, work Work) {
	if work.root != "" {
		p.edit(task.Key(), func(n *note) { n.Closed, n.Added, n.TriedAt = work.root, work.added, "" })
	}
}

// A Prover runs a closure's repeatable proofs in a place, and reports whether they pass.
type Prover func(context.Context, Place) bool

// Landing returns a commit of the main branch that has a closure's work, or "", and whether
// this machine can tell at all. With no Prover it runs no proof.
func (p Projects) Landing(ctx context.Context, task *ledger.Item, passes Prover) (commit string, judged bool) {
	all, common := p.checkouts(task), p.repositoryOf(task)
	repo := p.Git(cmp.Or(append(all, git.Checkout{Root: common})...).Root)
	if common == "" || !repo.Readable(ctx) {
		return "", false
	}
	main, n, done := repo.MainBranch(ctx), p.note(task), task.End
	// A proof that passed before the work would pass on the main branch without it.
	telling := len(proof.Repeatable(task)) > 0 && !task.PassedBefore
	for _, tip := range repo.Tips(ctx, main) {
		switch {
		case !done.Dirty && repo.Contains(ctx, tip, done.Commit):
			return done.Commit, true
		case n.Added.mostlyIn(ctx, repo, tip): // as after a squash or a rebase
			return tip, true
		case !telling && len(n.Added) == 0 && repo.Contains(ctx, tip, done.Commit): // nothing could be told apart from it
			return tip, true
		}
	}
	for _, c := range onBranch(all, main) {
		head := p.Git(c.Root).Resolve(ctx, "HEAD")
		if passes == nil || !telling || head == n.TriedAt || c.Busy() != "" || p.stillUncommitted(ctx, c, task, n) {
			continue
		} else if passes(ctx, p.in(c, task)) {
			return head, true
		} else if ctx.Err() == nil {
			p.edit(task.Key(), func(n *note) { n.TriedAt = head })
		}
	}
	return "", ctx.Err() == nil
}

// stillUncommitted reports whether a proof could pass in a checkout for work that only lies there.
func (p Projects) stillUncommitted(ctx context.Context, c git.Checkout, task *ledger.Item, n note) bool {
	changed, untracked, err := p.Git(c.Root).Uncommitted(ctx)
	ofTheWork := func(path string) bool { return n.Added[path] != nil }
	return err != nil || slices.ContainsFunc(append(changed, untracked...), ofTheWork) ||
		task.End.Dirty && c.Root == n.Closed && len(n.Added) == 0 && len(changed) > 0
}
