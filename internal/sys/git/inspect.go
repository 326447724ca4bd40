package git

import (
	"context"
	"strings"
)

// Tracked lists the files in git's index that match pathspecs.
func (r Repo) Tracked(ctx context.Context, pathspecs ...string) ([]string, error) {
	return r.paths(ctx, append([]string{"ls-files", "-z", "--"}, pathspecs...)...)
}

// Distrusted reports whether git refuses the repository because another user owns it.
func (r Repo) Distrusted(ctx context.Context) bool {
	// The advice that names the setting follows a path of any length, so the whole output is needed.
	return strings.Contains(r.call(ctx, nil, "rev-parse", "--git-dir").Output, "safe.directory")
}
