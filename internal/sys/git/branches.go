package git

import (
	"bytes"
	"context"
	"slices"
	"strings"

	"ulika/internal/sys/text"
)

// Resolve returns the commit that a name stands for, or "".
func (r Repo) Resolve(ctx context.Context, name string) string {
	commit, _ := r.git(ctx, "rev-parse", "--quiet", "--verify", "--end-of-options", name+"^{commit}") // no such name is no commit
	return commit
}

// Contains reports whether a commit is in the history of another.
func (r Repo) Contains(ctx context.Context, tip, commit string) bool {
	_, err := r.git(ctx, "merge-base", "--is-ancestor", "--end-of-options", commit, tip)
	return err == nil
}

func usualMains() []string { return []string{"main", "master", "trunk"} }

// MainBranch returns the branch that work is merged into, as far as the local repository knows:
// origin's default, else one with a usual name, else the first that the repository's own checkout
// was on, since it leaves that one for each piece of work.
func (r Repo) MainBranch(ctx context.Context) string { return r.MainBranchGiven(ctx, "") }

// MainBranchGiven is MainBranch with what origin itself calls its default, which comes before any guess.
func (r Repo) MainBranchGiven(ctx context.Context, originsDefault string) string {
	target, err := r.git(ctx, "symbolic-ref", "--quiet", "refs/remotes/origin/HEAD")
	if err == nil && r.Resolve(ctx, target) != "" {
		return strings.TrimPrefix(target, "refs/remotes/origin/")
	}
	for _, name := range append([]string{originsDefault}, usualMains()...) {
		if name != "" && len(r.Tips(ctx, name)) > 0 {
			return name
		}
	}
	common, _ := r.git(ctx, "rev-parse", "--git-common-dir") // with no answer there is no branch
	common = resolve(r.runner.Dir, common)
	moves, _ := r.git(ctx, "--git-dir", common, "reflog", "--format=%gs", "--grep-reflog=^checkout: ") // it may never have moved
	for _, move := range slices.Backward(text.Lines(moves)) {
		left, _, _ := strings.Cut(strings.TrimPrefix(move, "checkout: moving from "), " ")
		if r.Resolve(ctx, "refs/heads/"+left) != "" {
			return left
		}
	}
	return r.branchOf(ctx, common)
}

// BranchWith returns the local branch that has a commit and was committed to longest ago, or "".
func (r Repo) BranchWith(ctx context.Context, commit string) string {
	branch, _ := r.git(ctx, "for-each-ref", "--count=1", "--sort=committerdate", "--format=%(refname:lstrip=2)",
		"--contains="+commit, "refs/heads")
	return branch
}

// Published reports whether a branch of origin had a commit when the repository last fetched it.
func (r Repo) Published(ctx context.Context, commit string) bool {
	branch, _ := r.git(ctx, "for-each-ref", "--count=1", "--contains="+commit, "refs/remotes/origin") // it fails for no commit
	return branch != ""
}

// Readable reports whether git can read the repository at all.
func (r Repo) Readable(ctx context.Context) bool {
	_, err := r.git(ctx, "rev-parse", "--git-dir")
	return err == nil
}

// Tips returns the commits that a branch is at: here, and on origin when it was last fetched.
func (r Repo) Tips(ctx context.Context, branch string) []string {
	tips := []string{r.Resolve(ctx, "refs/heads/"+branch), r.Resolve(ctx, "refs/remotes/origin/"+branch)}
	return slices.Compact(slices.DeleteFunc(tips, func(tip string) bool { return tip == "" }))
}

// MergeBase returns the last commit that two have in common, or "".
func (r Repo) MergeBase(ctx context.Context, a, b string) string {
	base, _ := r.git(ctx, "merge-base", "--end-of-options", a, b) // they may have none
	return base
}

// paths runs a command that prints paths, each ended by a NUL.
func (r Repo) paths(ctx context.Context, args ...string) ([]string, error) {
	var out bytes.Buffer
	if err := r.stream(ctx, &out, args...); err != nil {
		return nil, err
	}
	return strings.FieldsFunc(out.String(), func(r rune) bool { return r == 0 }), nil
}

// Uncommitted returns the files that differ from the last commit: those that git tracks, and the new ones.
func (r Repo) Uncommitted(ctx context.Context) (tracked, untracked []string, err error) {
	tracked, untracked, _, err = r.status(ctx, "--ignored=no")
	return tracked, untracked, err
}

func (r Repo) status(ctx context.Context, whichIgnored string) (tracked, untracked, ignored []string, err error) {
	entries, err := r.paths(ctx, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", whichIgnored)
	for _, entry := range entries {
		switch state, path := entry[:2], entry[3:]; {
		case state == "!!":
			ignored = append(ignored, path)
		case state != "??":
			tracked = append(tracked, path)
		case !strings.HasSuffix(path, "/"): // a folder is another repository or worktree, which is no change to this one
			untracked = append(untracked, path)
		}
	}
	return tracked, untracked, ignored, err
}

// BranchPoint returns the newest commit that HEAD shares with one of some tips, or "".
func (r Repo) BranchPoint(ctx context.Context, tips []string) (base string) {
	for _, tip := range tips {
		if parted := r.MergeBase(ctx, tip, "HEAD"); base == "" || r.Contains(ctx, parted, base) {
			base = parted
		}
	}
	return base
}

// Newest returns those of some commits that none of the others contains, the latest first.
func (r Repo) Newest(ctx context.Context, commits []string) []string {
	if len(commits) < 2 {
		return commits
	}
	independent, err := r.git(ctx, append([]string{"merge-base", "--independent"}, commits...)...)
	tips := strings.Fields(independent)
	if err != nil {
		return commits
	}
	if len(tips) == 1 {
		return tips
	}
	byDate, err := r.git(ctx, append([]string{"rev-list", "--no-walk=sorted"}, tips...)...)
	if err != nil {
		return tips
	}
	return strings.Fields(byDate)
}

// Touching returns the first commits of a line of history, since one commit, that changed some files. The oldest comes first.
func (r Repo) Touching(ctx context.Context, since, tip string, files []string, most int) []string {
	args := []string{"rev-list", "--first-parent", "--reverse", tip}
	if r.Resolve(ctx, since) != "" {
		args = append(args, "^"+since)
	}
	listed, _ := r.with("GIT_LITERAL_PATHSPECS=1").git(ctx, slices.Concat(args, []string{"--"}, files)...) // what git cannot show is not there
	commits := strings.Fields(listed)
	return commits[:min(len(commits), most)]
}

// Changed returns the files that differ between two commits.
func (r Repo) Changed(ctx context.Context, from, to string) ([]string, error) {
	return r.paths(ctx, "diff-tree", "-r", "-z", "--name-only", "--no-renames", "--end-of-options", from, to)
}

// FileAt returns the start of a file as a commit has it, or "". The path is from the top of the checkout.
func (r Repo) FileAt(ctx context.Context, commit, path string) string {
	return r.call(ctx, nil, "cat-file", "blob", commit+":"+path).Stdout
}
