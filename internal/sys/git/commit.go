package git

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"ulika/internal/sys/disk"
)

// A Change is what to commit. Its paths are from the Repo's folder.
type Change struct {
	Message string
	Whole   []string // files and folders that go in as they are
	Shared  []string // files that the user writes in too
	// Alone says that the repository is ulika's alone, so the rules by which the user ignores files everywhere do not apply.
	Alone bool
	// Part returns what to commit of a shared file, from its committed and its present text.
	Part func(path string, committed, present []byte) []byte
}

// Lock makes ulika's processes take turns at committing and merging.
func (r Repo) Lock(ctx context.Context) (unlock func(), err error) {
	if !r.Exists() {
		return nil, ErrNoRepository
	}
	gitDir, err := r.gitDir(ctx)
	if err != nil {
		return nil, err
	}
	return disk.Lock(ctx, gitDir, 2*time.Minute)
}

func (r Repo) gitDir(ctx context.Context) (string, error) {
	return r.git(ctx, "rev-parse", "--absolute-git-dir")
}

// Commit commits a change and nothing else, and reports whether there was anything to commit.
// It works in an index of its own, so what the user has staged stays staged. The caller holds the Lock.
func (r Repo) Commit(ctx context.Context, change Change) (bool, error) {
	r, err := r.committing()
	if err != nil {
		return false, err
	}
	gitDir, err := r.gitDir(ctx)
	if err != nil {
		return false, err
	}
	base := r.Resolve(ctx, "HEAD")
	index := filepath.Join(gitDir, "ulika-index")
	_ = os.Remove(index + ".lock") // only a process that died under the Lock can have left one
	// A sandbox may forbid writing here, which is then known by the error's type, not only in git's words.
	if err := writeAnew(index, nil); err != nil {
		return false, err
	}
	defer os.Remove(index)
	start := []string{"--reset", base} // which keeps the file times in the user's index, and so saves reading every file
	if base == "" {
		start = []string{"--empty"}
	}
	if _, err := r.git(ctx, append([]string{"read-tree", "--index-output=" + index}, start...)...); err != nil {
		return false, err
	}
	staged, err := r.staged(ctx, change.Shared)
	if err != nil {
		return false, err
	}
	isStaged := func(path string) bool { return slices.Contains(staged, path) }
	change.Shared = slices.DeleteFunc(slices.Clone(change.Shared), isStaged)
	ownIndex := r.with("GIT_INDEX_FILE=" + index)
	paths, err := ownIndex.stage(ctx, change, index+".text")
	if err != nil || len(paths) == 0 {
		return false, err
	}
	_, err = ownIndex.git(ctx, append(r.identity(ctx), "commit", "--quiet", "--message", change.Message)...)
	return r.finishCommit(context.WithoutCancel(ctx), base, change.Message, paths, err)
}

// writeAnew writes a file in place of whatever has its name, and so follows no symlink.
func writeAnew(path string, data []byte) error {
	_ = os.Remove(path) // if it stays, it cannot be created
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, disk.Private)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	return errors.Join(err, file.Close())
}

// Pack has git pack its objects if there are many, which it does not do by itself in the sandbox.
func (r Repo) Pack(ctx context.Context) error {
	r, err := r.committing()
	if err != nil {
		return err
	}
	const usualLimit = "gc.auto=6700"
	overrides := settings(usualLimit, "gc.autoDetach=false", "gc.worktreePruneExpire=never")
	_, err = r.git(ctx, append(overrides, "gc", "--auto", "--quiet")...)
	return err
}

// staged returns those of some files and folders in which the index differs from the last commit.
func (r Repo) staged(ctx context.Context, paths []string) ([]string, error) {
	args := []string{"diff", "--cached", "--name-only", "--no-renames", "--relative", "-z", "--"}
	files, err := r.paths(ctx, append(args, paths...)...)
	return pathsWith(paths, files), err
}

// pathsWith returns the paths that are, or hold, one of some files.
func pathsWith(paths, files []string) []string {
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
		return !slices.ContainsFunc(files, func(file string) bool { return file == path || strings.HasPrefix(file, path+"/") })
	})
}

// stage puts a change into the index, and returns the paths that it alters. What git ignores stays out.
func (r Repo) stage(ctx context.Context, change Change, scratch string) ([]string, error) {
	all := slices.Concat(change.Whole, change.Shared)
	if err := r.watchAgain(ctx, all); err != nil {
		return nil, err
	}
	var rules []string
	if change.Alone {
		rules = settings("core.excludesFile=/dev/null")
	}
	args := []string{"ls-files", "-z", "--modified", "--others", "--exclude-standard", "--"}
	changed, err := r.paths(ctx, slices.Concat(rules, args, all)...)
	if err != nil || len(changed) == 0 {
		return nil, err
	}
	if whole := pathsWith(change.Whole, changed); len(whole) > 0 {
		if _, err := r.git(ctx, slices.Concat(rules, []string{"add", "--"}, whole)...); err != nil {
			return nil, err
		}
	}
	for _, path := range pathsWith(change.Shared, changed) {
		if err := r.stagePart(ctx, change, path, scratch); err != nil {
			return nil, err
		}
	}
	return r.staged(ctx, all)
}

// watchAgain takes the mark "assume unchanged" off some paths. With core.ignoreStat, the user's git puts it on all that it writes.
func (r Repo) watchAgain(ctx context.Context, paths []string) error {
	entries, err := r.paths(ctx, append([]string{"ls-files", "-z", "-v", "--"}, paths...)...)
	var marked []string
	for _, entry := range entries {
		if path, isMarked := strings.CutPrefix(entry, "h "); isMarked {
			marked = append(marked, path)
		}
	}
	for some := range slices.Chunk(marked, 500) { // a command line has a limit
		_, failed := r.git(ctx, append([]string{"update-index", "--no-assume-unchanged", "--"}, some...)...)
		err = cmp.Or(err, failed)
	}
	return err
}

func (r Repo) stagePart(ctx context.Context, change Change, path, scratch string) error {
	entry, err := r.git(ctx, "ls-files", "--stage", "--", path)
	if err != nil {
		return err
	}
	mode, _, _ := strings.Cut(cmp.Or(entry, "100644"), " ")
	file := filepath.Join(r.runner.Dir, path)
	if info, _ := os.Lstat(file); info == nil || !info.Mode().IsRegular() || !strings.HasPrefix(mode, "100") {
		return nil // removing it, or making it a link, is the user's change
	}
	present, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	var committed []byte
	if entry != "" {
		if committed, err = r.Text(ctx, "HEAD", path); err != nil {
			return err
		}
	}
	part := change.Part(path, committed, present)
	if bytes.Equal(part, committed) {
		return nil
	}
	defer os.Remove(scratch)
	if err := writeAnew(scratch, part); err != nil {
		return err
	}
	blob, err := r.git(ctx, "hash-object", "-w", "--path", path, scratch)
	if err != nil {
		return err
	}
	fromTop := filepath.Join(Locate(r.runner.Dir).Rel(r.runner.Dir), path)
	_, err = r.git(ctx, "update-index", "--add", "--cacheinfo", mode, blob, fromTop)
	return err
}

// Text returns a file of a commit as a checkout would write it.
func (r Repo) Text(ctx context.Context, commit, path string) ([]byte, error) {
	var content bytes.Buffer
	if err := r.stream(ctx, &content, "cat-file", "--filters", commit+":./"+path); err != nil {
		return nil, err
	}
	return content.Bytes(), nil
}

// finishCommit follows an attempt to commit on top of base. It looks at what happened, since a commit
// that was stopped at its very end is made all the same.
func (r Repo) finishCommit(ctx context.Context, base, message string, paths []string, failed error) (bool, error) {
	last, _ := r.git(ctx, "log", "-1", "--format=%H%n%P%n%B") // there may be no commit
	head, rest, _ := strings.Cut(last, "\n")
	parent, lastMessage, _ := strings.Cut(rest, "\n")
	ours := strings.Contains(lastMessage, message)
	switch {
	case failed != nil && (head == base || !ours):
		return false, failed
	case ours && parent != base && parent != "" && !strings.Contains(parent, " "):
		// Somebody committed after the index was read, and this commit would undo theirs.
		_, err := r.git(ctx, "update-ref", "-m", "ulika: step back", "HEAD", parent, head)
		return false, cmp.Or(err, errors.New("another commit was made at the same moment; try again"))
	}
	// Left behind, the user's index would undo this commit in their next one. An editor may hold it for a moment.
	for tries := 1; ; tries++ {
		_, err := r.git(ctx, append([]string{"reset", "--quiet", "--"}, paths...)...)
		if err == nil {
			return true, nil
		}
		if tries == 25 {
			return true, fmt.Errorf("%w; run `git reset -- %s`", err, strings.Join(paths, " "))
		}
		time.Sleep(200 * time.Millisecond)
	}
}

// identity names ulika as the committer on a machine where git knows nobody.
func (r Repo) identity(ctx context.Context) []string {
	for _, role := range []string{"GIT_COMMITTER_IDENT", "GIT_AUTHOR_IDENT"} {
		if _, err := r.git(ctx, "var", role); err != nil {
			return settings("user.name=ulika", "user.email=ulika@localhost")
		}
	}
	return nil
}
