// Package git commits ulika's own files, syncs them, and answers "is it on origin".
package git

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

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
	runner.Gently, runner.Quick = true, true
	return Repo{runner}
}

// Exists reports whether the folder is inside a repository. An empty .git, such as Codex's sandbox puts in /tmp, is none.
func (r Repo) Exists() bool { return Locate(r.runner.Dir).Exists() }

func (r Repo) git(ctx context.Context, args ...string) (string, error) {
	if slices.ContainsFunc(args, func(arg string) bool {
		return slices.Contains([]string{"commit", "merge", "fetch", "push", "ls-remote"}, arg)
	}) {
		r.runner.Quick = false // these wait for the user's hooks, or for the network
	}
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
		_, err = r.git(ctx, "symbolic-ref", "--quiet", "HEAD") // it tells a branch with no commit from a damaged one
		return err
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
