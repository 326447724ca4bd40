package agent

import (
	"context"
	"errors"
	"fmt"
	"slices"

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
	view := a.Views(state)
	added, err := view.Changelog(context.TODO())
	if err = errors.Join(err, view.Decisions(context.TODO()), view.Open(), view.NowBlock()); err != nil {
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
	rewritten, unwritten := a.Regen()
	if unwritten == nil {
		result.say("%s", rewritten.Text)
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
