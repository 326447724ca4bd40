package app

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"ulika/internal/config"
	"ulika/internal/text"
)

// MendLostLines is what to do about LostLines.
const MendLostLines = "bring them back with `git show HEAD:./tasks/ledger.jsonl >> tasks/ledger.jsonl` (doubled lines count once), or commit the file yourself if you meant it"

// LostLines counts the events that the last commit has and the ledger does not.
func (a *App) LostLines(ctx context.Context) (int, error) {
	repo := a.Git()
	if !repo.Exists() {
		return 0, nil
	}
	committed, pipe := io.Pipe()
	defer committed.Close()
	go func() {
		defer pipe.Close()
		repo.Show(ctx, config.LedgerPath, pipe) // a ledger that was never committed has lost nothing
	}()
	return a.Ledger.Missing(committed)
}

// TickOverdue says that the timer has stopped, or returns "". A dead timer
// cannot speak, so every command says it instead.
func (a *App) TickOverdue() string {
	pulse := a.LastRuns().Pulse
	if !pulse.Overdue(a.Now()) {
		return ""
	}
	return fmt.Sprintf("the tick has not run since %s, so no card, default or alert goes out; run `ulika doctor`", pulse.Last.In(a.Zone).Format("Mon 02.01 15:04"))
}

// Overdue lists the jobs that have not run when they should, or have failed.
func (a *App) Overdue() (faults []string) {
	if stopped := a.TickOverdue(); stopped != "" {
		faults = append(faults, "Timer: "+stopped)
	}
	return append(faults, a.FailedJobs()...)
}

// ErrMissed is the error of a job whose slot went by while no tick ran.
var ErrMissed = errors.New("its slot was missed")

// FailedJobs lists the jobs whose last run failed, each cause once.
func (a *App) FailedJobs() (faults []string) {
	jobs, said := a.LastRuns().Jobs, map[string]bool{"": true}
	for _, job := range slices.Sorted(maps.Keys(jobs)) {
		if run := jobs[job]; !said[run.Error] {
			said[run.Error] = true
			faults = append(faults, fmt.Sprintf("Job %s, since %s: %s", job, run.Failing.In(a.Zone).Format("02.01 15:04"), text.Short(run.Error, 400)))
		}
	}
	return faults
}
