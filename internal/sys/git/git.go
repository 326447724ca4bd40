// Package git commits ulika's own files, syncs them, and answers "is it on origin".
package git

import (
	"context"
	"errors"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"ulika/internal/sys/command"
	"ulika/internal/sys/sandbox"
)

// ErrNoRepository means that the folder is not inside a git repository.
var ErrNoRepository = errors.New("this is not a git repository; run `git init` to keep history and to sync")

// A Repo runs git in one folder.
type Repo struct {
	runner   command.Runner
	limits   Limits
	alsoSees []string

	rules  []sandbox.Rule // what a call may do in the sandbox, besides reading
	locks  bool           // it takes locks in the git folder
	online bool           // it needs the network, and so runs outside the sandbox
}

// At returns the repository at a folder, which may be relative to the runner's.
func At(runner command.Runner, folder string) Repo {
	if !filepath.IsAbs(folder) {
		folder = filepath.Join(runner.Dir, folder)
	}
	runner.Dir = folder
	runner.Env = append(slices.Clone(runner.Env), "GIT_TERMINAL_PROMPT=0", "GIT_OPTIONAL_LOCKS=0", "LC_ALL=C")
	runner.Gently = true
	return Repo{runner: runner}
}

// Dir returns the folder.
func (r Repo) Dir() string { return r.runner.Dir }

// Exists reports whether the folder is inside a repository. An empty .git, such as Codex's sandbox puts in /tmp, is none.
func (r Repo) Exists() bool { return Locate(r.runner.Dir).Exists() }

// Show writes a file as the last commit has it. With no commit, or no such file in it, it writes nothing.
func (r Repo) Show(ctx context.Context, path string, to io.Writer) error {
	if _, err := r.git(ctx, "rev-parse", "--git-dir"); err != nil {
		return err
	}
	if _, err := r.git(ctx, "rev-parse", "--quiet", "--verify", "HEAD"); err != nil {
		_, err = r.git(ctx, "symbolic-ref", "--quiet", "HEAD") // it tells a branch with no commit from a damaged one
		return err
	}
	if listed, err := r.git(ctx, "ls-tree", "HEAD", "--", path); err != nil || listed == "" {
		return err
	}
	return r.stream(ctx, to, "cat-file", "blob", "HEAD:./"+path)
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
