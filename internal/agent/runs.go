package agent

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"ulika/internal/runs"
	"ulika/ledger"
)

// glance is how long open and show wait for the OpenCode server.
const glance = 3 * time.Second

// Runs rescans and returns a page of runs. With the server down, the page says that it is stale.
func (a Agent) Runs(ctx context.Context, q runs.Query) (runs.Page, error) {
	if _, err := a.Registry().List(q); err != nil {
		return runs.Page{}, refusable(err)
	}
	if _, err := a.Registry().Rescan(ctx); err != nil && !errors.Is(err, runs.ErrDown) && !errors.Is(err, runs.ErrNoServer) {
		return runs.Page{}, err
	}
	return a.Registry().List(q)
}

// Rescan reads the server again.
func (a Agent) Rescan(ctx context.Context) (Result, error) {
	scanned, err := a.Registry().Rescan(ctx)
	if err != nil {
		return Result{}, refusable(err)
	}
	page, err := a.Registry().List(runs.Query{Limit: 1})
	if !scanned {
		return Result{Text: fmt.Sprintf("Not scanned: the last try was under %s ago. Runs: %d; server %s.", runs.RescanEvery, page.Total, page.Server)}, err
	}
	return Result{Text: fmt.Sprintf("Scanned. Runs: %d.", page.Total)}, err
}

// Resume continues the run behind a key.
func (a Agent) Resume(ctx context.Context, key, words string) (Result, error) {
	run, err := a.ResumeRun(ctx, key, words)
	if err != nil {
		return Result{}, refusable(err)
	}
	return Result{ID: run.Session, Text: fmt.Sprintf("Resumed %s, attempt %d. Its answer does not reach the parent; `ulika runs` shows how it does.", run.Key, run.Attempts)}, nil
}

func refusable(err error) error {
	if errors.As(err, new(runs.BadRequest)) || errors.Is(err, runs.ErrNoRun) || errors.Is(err, runs.ErrNoServer) {
		return ledger.Refusal(err.Error())
	}
	return err
}

// runsByID returns the runs whose keys are ledger ids, newest first.
func (a Agent) runsByID(ctx context.Context) map[string][]*runs.Run {
	ctx, cancel := context.WithTimeout(ctx, glance)
	defer cancel()
	_, _ = a.Registry().Rescan(ctx) // the stored list will do
	all, _ := a.Registry().All()    // `ulika runs` reports a damaged one
	linked := map[string][]*runs.Run{}
	for _, run := range all {
		if id, ok := ledger.ParseID(run.Key); ok {
			linked[id] = append(linked[id], run)
		}
	}
	return linked
}

func runsOf(linked map[string][]*runs.Run, it *ledger.Item) []*runs.Run {
	if it.Label != it.ID {
		return slices.Concat(linked[it.Label], linked[it.ID])
	}
	return linked[it.ID]
}

// troubledRuns returns the open items' newest runs that failed or went quiet.
func (a Agent) troubledRuns(ctx context.Context, state *ledger.State) (entries []update) {
	linked := a.runsByID(ctx)
	for _, it := range state.Open("") {
		if own := runsOf(linked, it); len(own) > 0 {
			if now := own[0].Now(); now.Status == runs.Error || now.Status == runs.Aborted || now.Quiet {
				entries = append(entries, update{line: func(width int) string { return own[0].Line(width / 2) }})
			}
		}
	}
	return entries
}
