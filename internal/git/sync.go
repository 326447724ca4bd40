package git

import (
	"context"
	"errors"
	"fmt"
)

// Fetch fetches origin, and returns its side of the present branch, or "" if it has none yet.
func (r Repo) Fetch(ctx context.Context) (remote string, err error) {
	if !r.Exists() {
		return "", ErrNoRepository
	}
	branch, err := r.git(ctx, "symbolic-ref", "--quiet", "--short", "HEAD")
	if err != nil {
		return "", errors.New("git is on no branch; finish the rebase or run `git switch`")
	}
	if _, err := r.git(ctx, "remote", "get-url", "origin"); err != nil {
		return "", errors.New("git has no remote called origin; run `git remote add origin URL`")
	}
	if _, err := r.git(ctx, "fetch", "--quiet", "--no-tags", "origin"); err != nil {
		return "", fmt.Errorf("%w; the record is safe here, so try again later", err)
	}
	remote, _ = r.git(ctx, "rev-parse", "--quiet", "--verify", "refs/remotes/origin/"+branch) // the first push makes it
	return remote, nil
}

// Merge merges a commit with the given attributes beside the repository's own,
// and reports whether it brought anything. A conflict leaves all as it was.
func (r Repo) Merge(ctx context.Context, commit, attributes string) (bool, error) {
	if _, err := r.git(ctx, "merge-base", "--is-ancestor", commit, "HEAD"); err == nil {
		return false, nil
	}
	if _, err := r.git(ctx, "rev-parse", "--quiet", "--verify", "MERGE_HEAD"); err == nil {
		return false, errors.New("a merge is under way in this repository; finish it, or run `git merge --abort`")
	}
	_, err := r.git(ctx, append(r.identity(ctx), "-c", "core.attributesFile="+attributes, "merge", "--quiet", "--no-edit", "--ff", "--autostash", commit)...)
	if err != nil {
		_, _ = r.git(ctx, "merge", "--abort") // there may be nothing to abort
		return false, fmt.Errorf("%w; nothing was changed, so run `git pull` and settle that by hand", err)
	}
	return true, nil
}

// Push pushes the present branch to origin.
func (r Repo) Push(ctx context.Context) error {
	_, err := r.git(ctx, "push", "--quiet", "--set-upstream", "origin", "HEAD")
	return err
}
