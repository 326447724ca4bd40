package git

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"ulika/internal/sys/text"
)

// NotNow says why this is no time or place for ulika to commit. It is no fault.
type NotNow string

func (n NotNow) Error() string { return string(n) }

// Idle returns a NotNow while the user is in the middle of a merge, a rebase or the like.
func (r Repo) Idle(ctx context.Context) error {
	if !r.Exists() {
		return ErrNoRepository
	}
	if busy := r.Busy(ctx); busy != "" {
		return NotNow("a " + busy + " is under way in this repository")
	}
	unmerged, err := r.git(ctx, "ls-files", "--unmerged", "--", ":/") // as after a `git stash pop` that conflicts
	if unmerged != "" {
		return NotNow("this repository has conflicts that are not settled")
	}
	return err
}

// Ready returns the present branch if it is the one that a file belongs on and the user is
// Idle, and otherwise a NotNow. The settings may have chosen that branch.
func (r Repo) Ready(ctx context.Context, chosen, path string) (string, error) {
	if err := r.Idle(ctx); err != nil {
		return "", err
	}
	current := r.Branch(ctx)
	if current == "" {
		return "", cmp.Or[error](ctx.Err(), NotNow("git is on no branch"))
	}
	if own := r.branchFor(ctx, current, chosen, path); own != current {
		return "", NotNow(fmt.Sprintf("ulika commits on the branch %s, and this is %s", own, current))
	}
	return current, nil
}

// Away returns the branch that a file belongs on, if that branch has it and is not checked out. Where
// the two differ in the file, git would refuse to go back over a change to it.
func (r Repo) Away(ctx context.Context, chosen, path string) (own string, differs bool) {
	current := r.Branch(ctx)
	if !r.Exists() || isPlainlyOwn(current, chosen) {
		return "", false // most writes end here
	}
	own = r.branchFor(ctx, current, chosen, path)
	if own == current {
		return "", false
	}
	theirs := r.blob(ctx, "refs/heads/"+own, path)
	if theirs == "" {
		return "", false
	}
	return own, theirs != r.blob(ctx, "HEAD", path)
}

// isPlainlyOwn reports whether the names alone show that ulika commits on the current branch.
func isPlainlyOwn(current, chosen string) bool {
	if chosen != "" {
		return chosen == current
	}
	return slices.Contains(usualMains(), current)
}

func (r Repo) blob(ctx context.Context, commit, path string) string {
	blob, _ := r.git(ctx, "rev-parse", "--quiet", "--verify", commit+":./"+path) // no such file is no blob
	return blob
}

func (r Repo) branchFor(ctx context.Context, current, chosen, path string) string {
	if chosen != "" && (chosen == current || len(r.Tips(ctx, chosen)) > 0) {
		return chosen
	}
	main := r.MainBranch(ctx)
	if main == current || !r.has(ctx, "HEAD", path) {
		return main
	}
	branches, _ := r.git(ctx, "for-each-ref", "--format=%(refname)", "refs/heads") // with none, no other has it
	for _, other := range append(r.Tips(ctx, main), text.Lines(branches)...) {
		if other != "refs/heads/"+current && r.has(ctx, other, path) {
			return main
		}
	}
	return current
}

func (r Repo) has(ctx context.Context, commit, path string) bool {
	_, err := r.git(ctx, "cat-file", "-e", commit+":./"+path)
	return err == nil
}
