package git

import (
	"context"
	"strings"

	"ulika/internal/sys/text"
)

// Tracked lists the files in git's index that match pathspecs. A long list is cut short.
func (r Repo) Tracked(ctx context.Context, pathspecs ...string) ([]string, error) {
	listed, err := r.git(ctx, append([]string{"-c", "core.quotePath=false", "ls-files", "--"}, pathspecs...)...)
	return text.Lines(listed), err
}

// Distrusted reports whether git refuses the repository because another user owns it.
func (r Repo) Distrusted(ctx context.Context) bool {
	// The advice that names the setting follows a path of any length, so the whole output is needed.
	return strings.Contains(r.call(ctx, nil, "rev-parse", "--git-dir").Output, "safe.directory")
}
