package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"

	"ulika/internal/disk"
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
	_, err := r.git(ctx, append(r.identity(ctx), "-c", "core.attributesFile="+attributes, "merge", "--quiet", "--no-edit", "--ff", commit)...)
	if err != nil {
		_, _ = r.git(ctx, "merge", "--abort") // there may be nothing to abort
		return false, fmt.Errorf("%w; nothing was changed; commit your own changes, or run `git pull` and settle it by hand", err)
	}
	return true, nil
}

// Push pushes the present branch to origin.
func (r Repo) Push(ctx context.Context) error {
	_, err := r.git(ctx, "push", "--quiet", "--set-upstream", "origin", "HEAD")
	return err
}

// Sides returns a file as a commit has it, and as it was where that commit and HEAD parted.
func (r Repo) Sides(ctx context.Context, commit, path string) (base, theirs []byte) {
	read := func(commit string) []byte {
		var content bytes.Buffer
		r.runner.Exec(ctx, &content, "git", "cat-file", "blob", commit+":./"+path) // a side may not have the file
		return content.Bytes()
	}
	if parted, err := r.git(ctx, "merge-base", commit, "HEAD"); err == nil {
		base = read(parted)
	}
	return base, read(commit)
}

// Union merges two edits of a text, keeping both where they differ.
func (r Repo) Union(ctx context.Context, ours, base, theirs []byte) ([]byte, error) {
	dir, err := os.MkdirTemp("", "ulika-merge-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	args := []string{"merge-file", "--union"}
	for i, side := range [][]byte{ours, base, theirs} {
		if args = append(args, fmt.Sprint(dir, "/", i)); err == nil {
			err = os.WriteFile(args[len(args)-1], side, disk.Private)
		}
	}
	if err == nil {
		_, err = r.git(ctx, args...)
	}
	if err != nil {
		return nil, err
	}
	return os.ReadFile(dir + "/0")
}
