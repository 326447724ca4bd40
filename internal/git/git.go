// Package git commits ulika's own files, syncs them, and answers "is it on origin".
package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ulika/internal/disk"
	"ulika/internal/run"
	"ulika/internal/text"
)

// ErrNoRepository means that the folder is not inside a git repository.
var ErrNoRepository = errors.New("this is not a git repository; run `git init` to keep history and to sync")

// A Repo runs git in one folder.
type Repo struct{ runner run.Runner }

// At returns the repository at a folder, which may be relative to the runner's.
func At(runner run.Runner, folder string) Repo {
	if !filepath.IsAbs(folder) {
		folder = filepath.Join(runner.Dir, folder)
	}
	runner.Dir, runner.Env = folder, append(slices.Clone(runner.Env), "GIT_TERMINAL_PROMPT=0", "GIT_OPTIONAL_LOCKS=0", "LC_ALL=C")
	return Repo{runner}
}

// Exists reports whether the folder is inside a repository, without running git.
func (r Repo) Exists() bool {
	for dir := r.runner.Dir; ; dir = filepath.Dir(dir) {
		if disk.Exists(filepath.Join(dir, ".git")) {
			return true
		} else if dir == filepath.Dir(dir) {
			return false
		}
	}
}

func (r Repo) git(ctx context.Context, args ...string) (string, error) {
	result := r.runner.Exec(ctx, nil, append([]string{"git"}, args...)...)
	if result.Outcome == run.OK {
		return strings.TrimSpace(result.Stdout), nil
	}
	lines := slices.DeleteFunc(text.Lines(result.Output), func(line string) bool { return strings.HasPrefix(line, "hint:") })
	for args[0] == "-c" {
		args = args[2:]
	}
	return "", fmt.Errorf("git %s: %s: %s", args[0], result.Reason, text.Cut(strings.Join(lines, " "), 300))
}

// OnOrigin asks origin itself whether one of its branches holds the commit.
func (r Repo) OnOrigin(ctx context.Context, sha string) (bool, error) {
	if !r.Exists() {
		return false, ErrNoRepository
	}
	if _, err := r.git(ctx, "fetch", "--quiet", "--prune", "--no-tags", "origin", "+refs/heads/*:refs/remotes/origin/*"); err != nil {
		return false, err
	}
	full, _ := r.git(ctx, "rev-parse", "--quiet", "--verify", sha+"^{commit}") // origin has nothing that is not here now
	if !strings.HasPrefix(full, strings.ToLower(sha)) {
		return false, nil
	}
	branch, err := r.git(ctx, "for-each-ref", "--count=1", "--contains", full, "refs/remotes/origin")
	return branch != "", err
}

// Show writes a file as the last commit has it. With no commit, or no such file in it, it writes nothing.
func (r Repo) Show(ctx context.Context, path string, to io.Writer) error {
	if _, err := r.git(ctx, "rev-parse", "--git-dir"); err != nil {
		return err
	} else if _, err := r.git(ctx, "rev-parse", "--quiet", "--verify", "HEAD"); err != nil {
		return ctx.Err()
	} else if listed, err := r.git(ctx, "ls-tree", "HEAD", "--", path); err != nil || listed == "" {
		return err
	}
	if result := r.runner.Exec(ctx, to, "git", "cat-file", "blob", "HEAD:./"+path); result.Outcome != run.OK {
		return fmt.Errorf("git cat-file: %s: %s", result.Reason, text.Short(result.Output, 300))
	}
	return nil
}

// Attribute returns the value of a git attribute of a path.
func (r Repo) Attribute(ctx context.Context, name, path string) string {
	line, _ := r.git(ctx, "check-attr", name, "--", path) // no answer is no attribute
	return line[strings.LastIndex(line, " ")+1:]
}

// Ignores reports whether git ignores a path.
func (r Repo) Ignores(ctx context.Context, path string) bool {
	_, err := r.git(ctx, "check-ignore", "--quiet", "--", path)
	return err == nil
}

// Commit commits the given paths and nothing else, whatever is staged. It
// reports whether there was anything to commit.
func (r Repo) Commit(ctx context.Context, message string, paths []string) (bool, error) {
	if !r.Exists() {
		return false, ErrNoRepository
	}
	var changed []string
	for _, path := range paths {
		status, err := r.git(ctx, "status", "--porcelain", "--untracked-files=normal", "--", path)
		if err != nil {
			return false, err
		} else if status != "" {
			changed = append(changed, path)
		}
	}
	if len(changed) == 0 {
		return false, nil
	}
	if _, err := r.git(ctx, append([]string{"add", "--"}, changed...)...); err != nil {
		return false, err
	}
	_, err := r.git(ctx, slices.Concat(r.identity(ctx), []string{"commit", "--quiet", "--message", message, "--"}, changed)...)
	return err == nil, err
}

// identity names ulika as the committer on a machine where git knows nobody.
func (r Repo) identity(ctx context.Context) []string {
	if _, err := r.git(ctx, "var", "GIT_COMMITTER_IDENT"); err == nil {
		return nil
	}
	return []string{"-c", "user.name=ulika", "-c", "user.email=ulika@localhost"}
}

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
	args := append(r.identity(ctx), "-c", "core.attributesFile="+attributes, "merge", "--quiet", "--no-edit", "--ff", commit)
	if _, err := r.git(ctx, args...); err != nil {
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
