package work

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"ulika/internal/config"
	"ulika/internal/sys/disk"
	"ulika/internal/sys/git"
	"ulika/internal/work/views"
)

// maxPushes is how often a push is tried, since another clone may have pushed in between.
const maxPushes = 3

// unionMerge has git keep the lines of both sides in ulika's files.
const unionMerge = `**/tasks/ledger.jsonl merge=union
**/tasks/OPEN.md merge=union
**/tasks/proof/* merge=union
DECISIONS.md merge=union
CHANGELOG.md merge=union
NOW.md merge=union
`

// Sync commits, merges what the branch's upstream has, and pushes.
func (h History) Sync(ctx context.Context, _ NoInput) (Result, error) {
	branch, err := h.Repo.Ready(ctx, h.Branch, config.LedgerPath)
	if errors.As(err, new(git.NotNow)) {
		return Result{}, fmt.Errorf("nothing is synced: %w; the record is safe here, so run `ulika sync` again later", err)
	}
	if err != nil {
		return Result{}, err
	}
	upstream := h.Repo.Upstream(ctx, branch)
	merged := false
	for tries := 1; ; tries++ {
		theirs, err := h.Repo.Fetch(ctx, upstream)
		if err != nil {
			return Result{}, err
		}
		err = h.withCommitLock(ctx, func() error {
			brought, err := h.commitAndMerge(ctx, theirs)
			merged = merged || brought
			return err
		})
		if err != nil {
			return Result{}, err
		}
		err = h.Repo.Push(ctx, upstream)
		switch {
		case err == nil && merged:
			return resultOf("Merged what %s had, and pushed.", upstream.Remote), nil
		case err == nil:
			return resultOf("Pushed; %s had nothing new.", upstream.Remote), nil
		case tries == maxPushes:
			return Result{}, fmt.Errorf("%w; the record is safe here, so run `ulika sync` again later", err)
		}
	}
}

// commitAndMerge commits, merges a commit if there is one, and commits the views of the two together.
func (h History) commitAndMerge(ctx context.Context, theirs string) (bool, error) {
	if _, err := h.commit(ctx, false); err != nil || theirs == "" {
		return false, err
	}
	// If NOW.md has nothing uncommitted, all that it has after the merge comes from commits.
	present, _ := os.ReadFile(filepath.Join(h.Dir, views.NowFile)) // this clone may have none yet
	committed, _ := h.Repo.Text(ctx, "HEAD", views.NowFile)
	if merged, err := h.merge(ctx, theirs, present); !merged || err != nil {
		return merged, err
	}
	if _, err := h.Regen(ctx, NoInput{}); err != nil {
		return true, err
	}
	_, err := h.commit(ctx, bytes.Equal(present, committed))
	return true, err
}

// merge holds the ledger's lock around git, which replaces the file and would
// drop a line appended meanwhile. It is all local.
func (h History) merge(ctx context.Context, commit string, ourNowFile []byte) (bool, error) {
	if h.Repo.Contains(ctx, "HEAD", commit) {
		return false, nil
	}
	if folder := filepath.Dir(h.File.Path); disk.Exists(folder) { // a new clone may have no ledger yet
		unlock, err := disk.Lock(ctx, folder, 30*time.Second)
		if err != nil {
			return false, err
		}
		defer unlock()
	}
	if _, err := h.commitOwn(ctx, false); err != nil {
		return false, err
	}
	attributes := filepath.Join(h.Cache, "attributes")
	if err := h.Disk.Overwrite(attributes, []byte(unionMerge)); err != nil {
		return false, err
	}
	// A union of two blocks can break their markers, so the user's text is merged apart from them.
	base, theirs := h.Repo.Sides(ctx, commit, views.NowFile)
	if err := h.Repo.Merge(ctx, commit, "chore: merge the ledger of another clone", attributes); err != nil {
		return false, err
	}
	if len(ourNowFile) == 0 || len(theirs) == 0 {
		return true, nil
	}
	united, err := h.Repo.Union(ctx, views.Fold(ourNowFile), views.Fold(base), views.Fold(theirs))
	if err != nil {
		return true, err
	}
	return true, h.Disk.Write(filepath.Join(h.Dir, views.NowFile), united, disk.Public)
}
