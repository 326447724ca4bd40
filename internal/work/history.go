package work

import (
	"context"
	"errors"
	"slices"

	"ulika/internal/config"
	"ulika/internal/sys/advice"
	"ulika/internal/sys/disk"
	"ulika/internal/sys/git"
	"ulika/internal/sys/text"
	"ulika/internal/tick/jobs"
	"ulika/internal/work/store"
	"ulika/internal/work/views"
	"ulika/ledger"
	"ulika/schedule"
	"ulika/templates"
)

// History has the verbs that write the ledger's views, and put both into git.
type History struct {
	store.Store
	Agent   string // whose session it is, where agents are told apart
	Repo    git.Repo
	Dir     string // the workspace
	Branch  string // the one to commit on, if the settings choose it
	Commits jobs.Commits
	Cache   string
	Disk    disk.Disk
	Write   func() templates.Writer
}

func (h History) views(ctx context.Context) (views.Views, error) {
	state, err := h.Recent(ctx)
	return views.Views{Dir: h.Dir, Disk: h.Disk, State: state, Now: h.Now(), Write: h.Write(), Proofs: h.Proofs}, err
}

// gitBusy says what git operation the user is in the middle of, or returns "". A view written then would
// land among their conflicts, or stop their rebase, so it waits for the next upkeep.
func (h History) gitBusy(ctx context.Context) git.NotNow {
	reason, _ := errors.AsType[git.NotNow](h.Repo.Idle(ctx))
	return reason
}

// skipReason says why the views must not be rewritten unasked just now, or returns "".
// On another branch they would stop the user's switch back.
func (h History) skipReason(ctx context.Context) git.NotNow {
	if reason := h.gitBusy(ctx); reason != "" {
		return reason
	}
	if ledgerBranch, _ := h.Repo.Away(ctx, h.Branch, config.LedgerPath); ledgerBranch != "" {
		return git.NotNow("they belong on the branch " + ledgerBranch)
	}
	return ""
}

// RecordDecisions brings DECISIONS.md up to date with the ledger.
func (h History) RecordDecisions(ctx context.Context) error {
	if h.skipReason(ctx) != "" {
		return nil
	}
	view, err := h.views(ctx)
	if err != nil {
		return err
	}
	return view.Decisions(ctx)
}

// Regen rewrites the views of the ledger, on whatever branch. There it also writes out the lines that were held back.
func (h History) Regen(ctx context.Context, _ NoInput) (Result, error) {
	busy := h.gitBusy(ctx)
	if _, heldBack := h.Repo.Away(ctx, h.Branch, config.LedgerPath); heldBack && busy == "" {
		if err := h.File.WithContext(ctx).PutBack(); err != nil {
			return Result{}, err
		}
	}
	return h.regenUnless(ctx, busy)
}

func (h History) regenUnless(ctx context.Context, reason git.NotNow) (Result, error) {
	if reason != "" {
		return resultOf("The views are left as they are: %v.", reason), nil
	}
	view, err := h.views(ctx)
	if err != nil {
		return Result{}, err
	}
	added, err := view.Changelog(ctx)
	if err = errors.Join(err, view.Decisions(ctx), view.Open(), view.NowBlock()); err != nil {
		return Result{}, err
	}
	return resultOf("The views are up to date. Closures added to CHANGELOG.md: %d.", added), nil
}

// CloseSession says what is in work without proof, rewrites the views and
// commits them. It does all that it can, and the Result stands beside an error.
func (h History) CloseSession(ctx context.Context, _ NoInput) (result Result, err error) {
	now := h.Now()
	today := schedule.Midnight(now)
	_, recordErr := h.Update(ctx, ledger.Scope{Since: today}, func(state *ledger.State) ([]ledger.Event, error) {
		for _, task := range state.Open(ledger.Task) {
			if state.InWork(task, now) && (h.Agent == "" || task.Holder == h.Agent) {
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
	rewritten, viewsErr := h.regenUnless(ctx, h.skipReason(ctx))
	if viewsErr == nil {
		result.say("%s", rewritten)
	}
	committed := false
	err = h.withCommitLock(ctx, func() (err error) {
		committed, err = h.commit(ctx, false)
		return err
	})
	switch {
	case errors.Is(err, git.ErrNoRepository), errors.As(err, new(git.NotNow)):
		result.say("Nothing is committed: %v.", err)
		err = nil
	case committed:
		result.say("Committed locally; %s pushes.", advice.Run("sync"))
	case err == nil:
		result.say("Nothing new to commit.")
	}
	return result, errors.Join(recordErr, viewsErr, err)
}
