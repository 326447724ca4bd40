package agent

import (
	"context"
	"fmt"
	"os"
	"time"

	"ulika/internal/disk"
	"ulika/internal/git"
	"ulika/internal/views"
)

// Sync commits, merges what origin has, and pushes.
func (a Agent) Sync(ctx context.Context) (Result, error) {
	repo := a.Git()
	for tries := 1; ; tries++ {
		remote, err := repo.Fetch(ctx)
		if err != nil {
			return Result{}, err
		}
		merged, err := a.merge(ctx, repo, remote)
		if err != nil {
			return Result{}, err
		}
		if merged {
			if _, err := a.Regen(); err != nil {
				return Result{}, err
			} else if _, err := a.commit(ctx); err != nil {
				return Result{}, err
			}
		}
		if err := repo.Push(ctx); err == nil {
			return Result{Text: map[bool]string{true: "Merged what origin had, and pushed.", false: "Pushed; origin had nothing new."}[merged]}, nil
		} else if tries == 3 { // another clone may have pushed in between
			return Result{}, fmt.Errorf("%w; the record is safe here, so run `ulika sync` again later", err)
		}
	}
}

// merge is the one place where the ledger's lock is held around a command. Git
// replaces the file, and would drop a line appended meanwhile. It is all local.
func (a Agent) merge(ctx context.Context, repo git.Repo, remote string) (bool, error) {
	if _, err := a.commit(ctx); err != nil || remote == "" {
		return false, err
	}
	unlock, err := a.Disk.Lock(ctx, a.Path("tasks"), 30*time.Second)
	if err != nil {
		return false, err
	}
	defer unlock()
	if _, err := repo.Commit(ctx, "Record the ledger and its views", ownPaths()); err != nil {
		return false, err
	}
	attributes := a.Data("cache/attributes")
	if err := a.Disk.Overwrite(attributes, []byte("**/tasks/ledger.jsonl merge=union\n**/tasks/OPEN.md merge=union\n**/tasks/proof/* merge=union\n"+
		"DECISIONS.md merge=union\nCHANGELOG.md merge=union\nNOW.md merge=union\n")); err != nil {
		return false, err
	}
	// A union of two blocks can break their markers, so the user's text is merged apart from them.
	ours, _ := os.ReadFile(a.Path("NOW.md")) // this clone may have none yet
	base, theirs := repo.Sides(ctx, remote, "NOW.md")
	if merged, err := repo.Merge(ctx, remote, attributes); !merged || len(ours) == 0 || len(theirs) == 0 {
		return merged, err
	}
	now, err := repo.Union(ctx, views.Fold(ours), views.Fold(base), views.Fold(theirs))
	if err != nil {
		return true, err
	}
	return true, a.Disk.Write(a.Path("NOW.md"), now, disk.Public)
}
