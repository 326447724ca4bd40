package git

import (
	"context"
	"fmt"
	"strings"
	"time"
)

// CommitAt returns the last commit of HEAD's own line that is no newer than a time, else the first one, else "".
func (r Repo) CommitAt(ctx context.Context, at time.Time) string {
	commit, _ := r.git(ctx, "rev-list", "-1", "--first-parent", "--before="+at.Format(time.RFC3339), "HEAD") // there may be none
	if commit == "" {
		commit, _ = r.git(ctx, "rev-list", "-1", "--first-parent", "--max-parents=0", "HEAD")
	}
	return commit
}

// Committed returns the commits that were made in this checkout, the latest 200 at most, by when each was. It
// leaves out what was pulled, merged or amended. A checkout that keeps no reflog has none.
func (r Repo) Committed(ctx context.Context) map[string]time.Time {
	log, _ := r.git(ctx, "log", "--walk-reflogs", "--max-count=200", "--date=unix", "--format=%H %gd %gs", "HEAD") // as above
	commits := map[string]time.Time{}
	for line := range strings.Lines(log) {
		var commit, action string
		var seconds int64
		_, _ = fmt.Sscanf(line, "%s HEAD@{%d} %s", &commit, &seconds, &action) // another line leaves no action
		if action == "commit:" {
			commits[commit] = time.Unix(seconds, 0)
		}
	}
	return commits
}
