package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"ulika/internal/config"
	"ulika/internal/disk"
	"ulika/internal/git"
	"ulika/internal/store"
	"ulika/internal/text"
	"ulika/internal/views"
	"ulika/ledger"
	"ulika/schedule"
	"ulika/templates"
)

// History has the verbs that write the ledger's views, and put both into git.
type History struct {
	store.Store
	Repo  git.Repo
	Dir   string // the workspace
	Cache string
	Disk  disk.Disk
	Write func() templates.Writer
}

// MendLostLines is what to do about LostLines.
const MendLostLines = "bring them back with `git show HEAD:./tasks/ledger.jsonl >> tasks/ledger.jsonl` (doubled lines count once), " +
	"or commit the file yourself if you meant it"

// commitOwn commits ulika's own paths and nothing else, whatever is staged.
func (h History) commitOwn(ctx context.Context) (bool, error) {
	return h.Repo.Commit(ctx, "Record the ledger and its views", append(views.Files(), config.LedgerPath, config.ProofPath, config.VoicePath))
}

func (h History) views(ctx context.Context) (views.Views, error) {
	state, err := h.Recent(ctx)
	return views.Views{Dir: h.Dir, Disk: h.Disk, State: state, Now: h.Now(), Write: h.Write(), Proofs: h.Proofs}, err
}

// RecordDecisions brings DECISIONS.md up to date with the ledger.
func (h History) RecordDecisions(ctx context.Context) error {
	view, err := h.views(ctx)
	if err != nil {
		return err
	}
	return view.Decisions(ctx)
}

// LostLines counts the events that the last commit has and the ledger does not.
func (h History) LostLines(ctx context.Context) (int, error) {
	if !h.Repo.Exists() {
		return 0, nil
	}
	committed, pipe := io.Pipe()
	defer committed.Close()
	go func() { pipe.CloseWithError(h.Repo.Show(ctx, config.LedgerPath, pipe)) }()
	return h.File.Missing(committed)
}

// Regen rewrites the views of the ledger.
func (h History) Regen(ctx context.Context, _ NoInput) (Result, error) {
	view, err := h.views(ctx)
	if err != nil {
		return Result{}, err
	}
	added, err := view.Changelog(ctx)
	if err = errors.Join(err, view.Decisions(ctx), view.Open(), view.NowBlock()); err != nil {
		return Result{}, err
	}
	return Result{Text: fmt.Sprintf("The views are up to date. Closures added to CHANGELOG.md: %d.", added)}, nil
}

// CloseSession says what is in work without proof, rewrites the views and
// commits them. It does all that it can, and the Result stands beside an error.
func (h History) CloseSession(ctx context.Context, _ NoInput) (result Result, err error) {
	now := h.Now()
	today := schedule.Midnight(now)
	_, unrecorded := h.Update(ctx, ledger.Scope{Since: today}, func(state *ledger.State) ([]ledger.Event, error) {
		for _, task := range state.Open(ledger.Task) {
			if state.InWork(task, now) {
				result.IDs = append(result.IDs, task.Label)
				result.say("In work without proof: %s %s", task.Label, text.Short(task.Title, 100))
			}
		}
		isToday := func(e *ledger.Event) bool { return !e.TS.Before(today) && !e.TS.After(now) }
		if slices.ContainsFunc(state.Standalone(ledger.EvSessionClosed), isToday) {
			return nil, nil
		}
		return []ledger.Event{ledger.NewSessionClosed()}, nil
	})
	rewritten, unwritten := h.Regen(ctx, NoInput{})
	if unwritten == nil {
		result.say("%s", rewritten.Text)
	}
	committed, err := h.commit(ctx)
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
func (h History) commit(ctx context.Context) (bool, error) {
	if lost, err := h.LostLines(ctx); err != nil {
		return false, err
	} else if lost > 0 {
		return false, fmt.Errorf("nothing is committed, because the ledger lacks %d lines that git has; %s", lost, MendLostLines)
	}
	return h.commitOwn(ctx)
}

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
