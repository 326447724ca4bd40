package agent

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"ulika/internal/app"
	"ulika/internal/config"
	"ulika/internal/git"
	"ulika/ledger"
	"ulika/schedule"
)

// ownPaths are what ulika commits. Nothing else is, whatever is staged.
func ownPaths() []string {
	return []string{config.LedgerPath, "tasks/proof", "tasks/OPEN.md", "DECISIONS.md", "CHANGELOG.md", "NOW.md", "archive/voice"}
}

// Regen rewrites the views of the ledger.
func (a Agent) Regen() (Result, error) {
	state, err := a.Ledger.Read(ledger.Recent(a.Now()))
	if err != nil {
		return Result{}, err
	}
	views := a.Views(state)
	added, err := views.Changelog()
	if err = errors.Join(err, views.Decisions(), views.Open(), views.NowBlock()); err != nil {
		return Result{}, err
	}
	return Result{Text: fmt.Sprintf("The views are up to date. Closures added to CHANGELOG.md: %d.", added)}, nil
}

// CloseSession says what is in work without proof, rewrites the views and
// commits them. It does all that it can, and the Result stands beside an error.
func (a Agent) CloseSession(ctx context.Context) (result Result, err error) {
	now := a.Now()
	today := schedule.Midnight(now)
	_, unrecorded := a.Update(ledger.Scope{Since: today}, func(state *ledger.State) ([]ledger.Event, error) {
		for _, task := range state.Open(ledger.Task) {
			if state.InWork(task, now) {
				result.IDs = append(result.IDs, task.Label)
				result.say("In work without proof: %s %s", task.Label, title(task))
			}
		}
		if slices.ContainsFunc(state.Loose("session-closed"), func(e *ledger.Event) bool { return !e.TS.Before(today) && !e.TS.After(now) }) {
			return nil, nil
		}
		return []ledger.Event{{Ev: "session-closed"}}, nil
	})
	views, unwritten := a.Regen()
	if unwritten == nil {
		result.say("%s", views.Text)
	}
	committed, err := a.commit(ctx)
	switch {
	case errors.Is(err, git.ErrNoRepository):
		result.say("Nothing is committed: %v.", err)
		err = nil
	case committed:
		result.say("Committed locally; `ulika sync` pushes.")
	case err == nil:
		result.say("Nothing new to commit.")
	}
	return result, errors.Join(unrecorded, unwritten, err)
}

// commit refuses a ledger that has lost lines, since that would bury the loss.
func (a Agent) commit(ctx context.Context) (bool, error) {
	if lost, err := a.LostLines(ctx); err != nil {
		return false, err
	} else if lost > 0 {
		return false, fmt.Errorf("nothing is committed, because the ledger lacks %d lines that git has; %s", lost, app.MendLostLines)
	}
	return a.Git().Commit(ctx, "Record the ledger and its views", ownPaths())
}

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
	unlock, err := a.Disk.Lock(a.Path("tasks"), 30*time.Second)
	if err != nil {
		return false, err
	}
	defer unlock()
	if _, err := repo.Commit(ctx, "Record the ledger and its views", ownPaths()); err != nil {
		return false, err
	}
	attributes := a.Data("cache/attributes")
	if err := a.Disk.Scribble(attributes, []byte("**/tasks/ledger.jsonl merge=union\n**/tasks/OPEN.md merge=union\n**/tasks/proof/* merge=union\n"+
		"DECISIONS.md merge=union\nCHANGELOG.md merge=union\nNOW.md merge=union\n")); err != nil {
		return false, err
	}
	return repo.Merge(ctx, remote, attributes)
}
