package git

import (
	"context"
	"path/filepath"
	"slices"

	"ulika/internal/sys/disk"
)

// Start makes the folder a repository of its own, even inside another, with the
// given paths as its first commit. It reports whether there was none before.
func (r Repo) Start(ctx context.Context, message string, paths []string) (bool, error) {
	if !disk.Exists(filepath.Join(r.runner.Dir, ".git")) {
		if _, err := r.git(ctx, "init", "--quiet"); err != nil {
			return false, err
		}
	}
	if _, err := r.git(ctx, "rev-parse", "--quiet", "--verify", "HEAD"); err == nil {
		return false, nil
	}
	r, err := r.committing()
	if err != nil {
		return false, err
	}
	// The user may ignore these names in all repositories, so they are added by force.
	if _, err := r.git(ctx, append([]string{"add", "--force", "--"}, paths...)...); err != nil {
		return false, err
	}
	_, err = r.git(ctx, slices.Concat(r.identity(ctx), []string{"commit", "--quiet", "--message", message, "--"}, paths)...)
	return err == nil, err
}
