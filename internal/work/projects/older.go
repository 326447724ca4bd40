package projects

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"time"

	"ulika/ledger"
)

// OlderFiles returns the uncommitted files of a checkout that have not changed since a task was made.
func (p Projects) OlderFiles(ctx context.Context, root string, task *ledger.Item) []string {
	since := p.note(task).Since
	changed, untracked, _ := p.Git(root).Uncommitted(ctx) // what git cannot list is in no patch either
	return slices.DeleteFunc(append(changed, untracked...), func(path string) bool { return !isOlder(root, path, since) })
}

// isOlder reports whether a file of a checkout last changed before some time.
func isOlder(root, path string, than time.Time) bool {
	return modified(filepath.Join(root, path)).Before(than)
}

// modified returns when a file last changed. For one that was deleted, that is when its folder did.
func modified(path string) time.Time {
	if info, err := os.Lstat(path); err == nil {
		return info.ModTime()
	}
	if path == filepath.Dir(path) {
		return time.Time{}
	}
	return modified(filepath.Dir(path))
}
