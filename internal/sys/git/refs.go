package git

import (
	"context"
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
