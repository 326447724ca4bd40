package projects

import (
	"context"
	"path/filepath"
	"slices"

	"ulika/ledger"
)

// OlderFiles returns the uncommitted files of a checkout that have not changed since a task was made.
func (p Projects) OlderFiles(ctx context.Context, root string, task *ledger.Item) []string {
	since := p.note(task).Since
	changed, untracked, _ := p.Git(root).Uncommitted(ctx) // what git cannot list is in no patch either
	return slices.DeleteFunc(append(changed, untracked...), func(path string) bool {
		return !modified(filepath.Join(root, path)).Before(since)
	})
}
