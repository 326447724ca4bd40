package git

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ulika/internal/sys/disk"
	"ulika/internal/sys/sandbox"
)

// An Upstream is where a local branch is synced to.
type Upstream struct{ Local, Remote, Branch string }

// Upstream returns the remote branch that a branch follows, or else its namesake on origin.
func (r Repo) Upstream(ctx context.Context, branch string) Upstream {
	remote, _ := r.git(ctx, "config", "--get", "branch."+branch+".remote") // neither need be set
	merge, _ := r.git(ctx, "config", "--get", "branch."+branch+".merge")
	if remote == "" || remote == "." { // a dot is this repository
		return Upstream{branch, "origin", branch}
	}
	return Upstream{branch, remote, cmp.Or(strings.TrimPrefix(merge, "refs/heads/"), branch)}
}

// Fetch returns the commit that the upstream is at, or "" if the first push is still to make it.
func (r Repo) Fetch(ctx context.Context, from Upstream) (string, error) {
	r.online = true
	if _, err := r.git(ctx, "remote", "get-url", "--", from.Remote); err != nil {
		return "", fmt.Errorf("git has no remote called %[1]s; run `git remote add %[1]s URL`", from.Remote)
	}
	// A clone of one branch fetches no other unless told to. A pattern, unlike a name, may match nothing.
	tracking := "refs/remotes/" + from.Remote + "/" + from.Branch
	refspec := "+refs/heads/" + from.Branch + "*:" + tracking + "*"
	args := []string{"fetch", "--quiet", "--no-tags", "--no-prune", "--no-recurse-submodules", "--", from.Remote, refspec}
	if _, err := r.git(ctx, args...); err != nil {
		return "", fmt.Errorf("%w; the record is safe here, so try again later", err)
	}
	return r.Resolve(ctx, tracking), nil
}

// Merge merges a commit with the given attributes beside the repository's own. A conflict leaves all as it was.
func (r Repo) Merge(ctx context.Context, commit, message, attributes string) error {
	if err := r.Idle(ctx); err != nil { // the merge to abort must be this one
		return err
	}
	r, err := r.committing()
	if err != nil {
		return err
	}
	r = r.allowed(sandbox.Write, Locate(r.runner.Dir).Root)
	// The user's own options might squash the merge, or take one side. Every git knows "recursive".
	plain := settings("core.attributesFile="+attributes, "branch."+r.Branch(ctx)+".mergeOptions=")
	args := slices.Concat(r.identity(ctx), plain,
		[]string{"merge", "--quiet", "--no-edit", "--ff", "--strategy=recursive", "--message", message, commit})
	if _, err := r.git(ctx, args...); err != nil {
		_, _ = r.git(context.WithoutCancel(ctx), "merge", "--abort") // there may be nothing to abort
		return fmt.Errorf("%w; nothing was changed; commit your own changes, or run `git pull` and settle it by hand", err)
	}
	return nil
}

// Push pushes a branch to its upstream.
func (r Repo) Push(ctx context.Context, to Upstream) error {
	r.online = true
	// Git LFS uploads its files from a hook, and hooks are off.
	if stored, _ := os.ReadDir(filepath.Join(Locate(r.runner.Dir).Common, "lfs", "objects")); len(stored) > 0 {
		if _, err := r.git(ctx, "lfs", "push", "--", to.Remote, "refs/heads/"+to.Local); err != nil {
			return err
		}
	}
	_, err := r.git(ctx, "-c", "remote."+to.Remote+".mirror=false", "push", "--quiet", "--no-follow-tags", "--no-recurse-submodules",
		"--", to.Remote, "refs/heads/"+to.Local+":refs/heads/"+to.Branch)
	return err
}

// Sides returns a file as a commit has it, and as it was where that commit and HEAD parted.
func (r Repo) Sides(ctx context.Context, commit, path string) (base, theirs []byte) {
	read := func(commit string) []byte {
		var content bytes.Buffer
		r.call(ctx, &content, "cat-file", "blob", commit+":./"+path) // a side may not have the file
		return content.Bytes()
	}
	if parted, err := r.git(ctx, "merge-base", commit, "HEAD"); err == nil {
		base = read(parted)
	}
	return base, read(commit)
}

// Union merges two edits of a text, keeping both where they differ.
func (r Repo) Union(ctx context.Context, ours, base, theirs []byte) ([]byte, error) {
	dir, remove, err := disk.Scratch(disk.ForMerge)
	if err != nil {
		return nil, err
	}
	defer remove()
	for i, side := range [][]byte{ours, base, theirs} {
		if err := os.WriteFile(fmt.Sprint(dir, "/", i), side, disk.Private); err != nil {
			return nil, err
		}
	}
	if _, err := r.git(ctx, "merge-file", "--union", dir+"/0", dir+"/1", dir+"/2"); err != nil {
		return nil, err
	}
	return os.ReadFile(dir + "/0")
}
