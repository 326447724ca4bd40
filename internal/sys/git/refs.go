package git

import (
	"context"
	"slices"
	"strings"
)

// Refs returns the branches and tags, in the form of a packed-refs file.
func (r Repo) Refs(ctx context.Context) []byte {
	// With no ref, or no answer, the file is empty.
	refs, _ := r.paths(ctx, "for-each-ref", "--format=%(objectname) %(refname)", "refs/heads", "refs/tags", "refs/remotes")
	if len(refs) == 0 {
		return nil
	}
	return []byte(refs[0])
}

// Heads returns a text that changes with each commit to a local branch or a detached head.
func (r Repo) Heads(ctx context.Context) string {
	branches, _ := r.git(ctx, "for-each-ref", "--format=%(objectname)", "refs/heads") // with no answer there are none
	commits := append(strings.Fields(branches), r.Resolve(ctx, "HEAD"))
	slices.Sort(commits)
	return strings.Join(slices.Compact(commits), " ")
}
