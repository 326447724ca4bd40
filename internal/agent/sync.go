package agent

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"ulika/internal/disk"
	"ulika/internal/text"
	"ulika/internal/views"
)

// Sync commits, merges what origin has, and pushes.
func (h History) Sync(ctx context.Context, _ NoInput) (Result, error) {
	for tries := 1; ; tries++ {
		remote, err := h.Repo.Fetch(ctx)
		if err != nil {
			return Result{}, err
		}
		merged, err := h.merge(ctx, remote)
		if err != nil {
			return Result{}, err
		}
		if merged {
			if _, err := h.Regen(ctx, NoInput{}); err != nil {
				return Result{}, err
			} else if _, err := h.commit(ctx); err != nil {
				return Result{}, err
			}
		}
		if err := h.Repo.Push(ctx); err == nil {
			return Result{Text: cmp.Or(text.If(merged, "Merged what origin had, and pushed."), "Pushed; origin had nothing new.")}, nil
		} else if tries == 3 { // another clone may have pushed in between
			return Result{}, fmt.Errorf("%w; the record is safe here, so run `ulika sync` again later", err)
		}
	}
}

// merge is the one place where the ledger's lock is held around a command. Git
// replaces the file, and would drop a line appended meanwhile. It is all local.
func (h History) merge(ctx context.Context, remote string) (bool, error) {
	if _, err := h.commit(ctx); err != nil || remote == "" {
		return false, err
	}
	unlock, err := h.Disk.Lock(ctx, filepath.Dir(h.File.Path), 30*time.Second)
	if err != nil {
		return false, err
	}
	defer unlock()
	if _, err := h.commitOwn(ctx); err != nil {
		return false, err
	}
	attributes := filepath.Join(h.Cache, "attributes")
	if err := h.Disk.Overwrite(attributes, []byte("**/tasks/ledger.jsonl merge=union\n**/tasks/OPEN.md merge=union\n**/tasks/proof/* merge=union\n"+
		"DECISIONS.md merge=union\nCHANGELOG.md merge=union\nNOW.md merge=union\n")); err != nil {
		return false, err
	}
	// A union of two blocks can break their markers, so the user's text is merged apart from them.
	ours, _ := os.ReadFile(filepath.Join(h.Dir, views.NowFile)) // this clone may have none yet
	base, theirs := h.Repo.Sides(ctx, remote, views.NowFile)
	if merged, err := h.Repo.Merge(ctx, remote, attributes); !merged || len(ours) == 0 || len(theirs) == 0 {
		return merged, err
	}
	now, err := h.Repo.Union(ctx, views.Fold(ours), views.Fold(base), views.Fold(theirs))
	if err != nil {
		return true, err
	}
	return true, h.Disk.Write(filepath.Join(h.Dir, views.NowFile), now, disk.Public)
}
