package git

import (
	"bytes"
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ulika/internal/sys/disk"
	"ulika/internal/sys/sandbox"
)

// Files returns the paths that git tracks, and those that it would. A submodule is one path.
func (r Repo) Files(ctx context.Context) ([]string, error) {
	paths, err := r.paths(ctx, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
	slices.Sort(paths)
	return slices.Compact(paths), err
}

// FilesAt returns the paths that a commit has.
func (r Repo) FilesAt(ctx context.Context, commit string) ([]string, error) {
	return r.paths(ctx, "ls-tree", "-r", "-z", "--name-only", "--full-tree", "--end-of-options", commit)
}

// Status returns the files that differ from the last commit, the new ones, and what git ignores.
// A folder that is ignored whole is one path, which ends in a slash.
func (r Repo) Status(ctx context.Context) (tracked, untracked, ignored []string, err error) {
	return r.status(ctx, "--ignored=matching")
}

// An Index is what git's index lists.
type Index struct {
	Files, Submodules []string
	Overlooked        []string // the Files that exist, and whose changes git has been told to overlook
}

// Index reads git's index.
func (r Repo) Index(ctx context.Context) (index Index, err error) {
	entries, err := r.paths(ctx, "ls-files", "-z", "--stage", "-v")
	for _, entry := range entries {
		about, path, _ := strings.Cut(entry, "\t")
		if strings.Contains(about, " 160000 ") {
			index.Submodules = append(index.Submodules, path)
			continue
		}
		index.Files = append(index.Files, path)
		isOverlooked := about[0] == 'S' || about[0] >= 'a' // skip-worktree, or in lower case assume-unchanged
		if isOverlooked && disk.Exists(filepath.Join(r.runner.Dir, path)) {
			index.Overlooked = append(index.Overlooked, path)
		}
	}
	return index, err
}

// Export writes some files into a folder as a commit has them, and leaves out those that it lacks.
// It goes through an index of its own, so the repository is only read.
func (r Repo) Export(ctx context.Context, commit string, paths []string, to string) error {
	if commit == "" || len(paths) == 0 {
		return nil
	}
	had, err := r.FilesAt(ctx, commit)
	if err != nil {
		return err
	}
	slices.Sort(had)
	paths = slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
		_, found := slices.BinarySearch(had, path)
		return !found
	})
	scratch, remove, err := disk.Scratch(disk.ForIndex)
	if err != nil {
		return err
	}
	defer remove()
	if err := os.MkdirAll(to, 0o700); err != nil {
		return err
	}
	r = r.with("GIT_INDEX_FILE="+filepath.Join(scratch, "index")).allowed(sandbox.Write, scratch, to)
	plain := settings("core.sparseCheckout=false")
	if _, err := r.git(ctx, append(plain, "read-tree", commit)...); err != nil {
		return err
	}
	for some := range slices.Chunk(paths, 500) { // a command line has a limit
		args := slices.Concat(plain, []string{"checkout-index", "--force", "--prefix=" + to + "/", "--"}, some)
		if _, err := r.git(ctx, args...); err != nil {
			return err
		}
	}
	return nil
}

// ExportAll writes a whole commit into a folder, with its index in the .git there. It returns the
// symlinks among its files, and the commit of each submodule, whose folders stay empty.
func (r Repo) ExportAll(ctx context.Context, commit, to string) (links []string, submodules map[string]string, err error) {
	r = r.with("GIT_INDEX_FILE="+filepath.Join(to, ".git", "index")).allowed(sandbox.Write, to)
	plain := settings("core.sparseCheckout=false", "index.sparse=false")
	if _, err := r.git(ctx, append(plain, "read-tree", commit)...); err != nil {
		return nil, nil, err
	}
	if _, err := r.git(ctx, append(plain, "checkout-index", "--all", "--force", "--prefix="+to+"/")...); err != nil {
		return nil, nil, err
	}
	entries, err := r.paths(ctx, "ls-tree", "-r", "-z", "--full-tree", "--end-of-options", commit)
	submodules = map[string]string{}
	for _, entry := range entries {
		about, path, _ := strings.Cut(entry, "\t")
		if strings.HasPrefix(about, "120000 ") {
			links = append(links, path)
		} else if pinned, isSubmodule := strings.CutPrefix(about, "160000 commit "); isSubmodule {
			submodules[path] = pinned
		}
	}
	return links, submodules, err
}

// Arrivals sorts the commits that HEAD has gained since one, newest first, into those that were
// made in some checkouts and those that came from elsewhere, as by a merge or a pull.
func (r Repo) Arrivals(ctx context.Context, since string, checkouts ...string) (own, foreign []string, err error) {
	commits := "HEAD"
	if since != "" {
		commits = since + "..HEAD"
	}
	listed, err := r.git(ctx, "log", "--no-merges", "--topo-order", "--format=%H %ae", "--end-of-options", commits)
	if err != nil || listed == "" {
		return nil, nil, err
	}
	made := madeCommits{}
	logged := true // every checkout has a reflog
	for _, checkout := range checkouts {
		there := At(r.runner, checkout).Limited(r.limits)
		reflog, _ := there.git(ctx, "log", "--walk-reflogs", "--max-count=5000", "--format=%H %ge %gs", "HEAD")
		logged = logged && reflog != "" && Locate(checkout).Root == checkout
		made.add(reflog)
	}
	identity, _ := r.git(ctx, "var", "GIT_AUTHOR_IDENT") // with none, no commit is known by its author
	for line := range strings.SplitSeq(listed, "\n") {
		commit, author, _ := strings.Cut(line, " ")
		if made.has(commit, author) || !logged && strings.Contains(identity, "<"+author+">") {
			own = append(own, commit)
		} else {
			foreign = append(foreign, commit)
		}
	}
	return own, foreign, nil
}

// madeCommits holds the commits that were made in some checkouts, as "HASH" or, if only for one author, "HASH EMAIL".
type madeCommits map[string]bool

// add takes in a reflog whose lines are a hash, an email address and an entry.
func (m madeCommits) add(reflog string) {
	for line := range strings.Lines(reflog) {
		fields := strings.SplitN(line, " ", 3)
		if len(fields) < 3 || !makesCommit(fields[2]) {
			continue
		}
		commit, user, entry := fields[0], fields[1], fields[2]
		if strings.HasPrefix(entry, "commit") {
			m[commit] = true // it was written here, whatever --author said
		} else {
			m[commit+" "+user] = true // someone else's commit stays theirs when it is picked
		}
	}
}

func (m madeCommits) has(commit, author string) bool { return m[commit] || m[commit+" "+author] }

// makesCommit reports whether an entry of a reflog made its commit, as opposed to moving to it.
func makesCommit(entry string) bool {
	action, outcome, _ := strings.Cut(entry, ": ")
	verb, _, _ := strings.Cut(action, " ")
	if strings.HasPrefix(outcome, "fast-forward") {
		return false
	}
	for _, rebaseStep := range []string{"(pick)", "(continue)", "(squash)", "(fixup)", "(reword)", "(edit)"} {
		if strings.HasSuffix(action, rebaseStep) {
			return true
		}
	}
	return slices.Contains([]string{"commit", "cherry-pick", "revert", "am"}, verb)
}

// Touched returns the files that some commits changed.
func (r Repo) Touched(ctx context.Context, commits []string) (paths []string, err error) {
	for some := range slices.Chunk(commits, 500) {
		args := []string{"show", "-z", "--name-only", "--no-renames", "--format=", "--end-of-options"}
		changed, failed := r.paths(ctx, append(args, some...)...)
		paths = append(paths, changed...)
		err = cmp.Or(err, failed)
	}
	return paths, err
}

// Replay makes in a file the changes that lead from one other file to a third. After a conflict it is as it was.
func (r Repo) Replay(ctx context.Context, file, from, to string) error {
	var merged bytes.Buffer
	if err := r.stream(ctx, &merged, "merge-file", "--stdout", file, from, to); err != nil {
		return err
	}
	return os.WriteFile(file, merged.Bytes(), disk.Private)
}
