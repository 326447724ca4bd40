package tick

import (
	"context"
	"errors"
	"time"

	"ulika/internal/agent"
	"ulika/internal/git"
	"ulika/schedule"
)

// reverify re-runs the proofs of three closures when its slot is due.
func (t *tick) reverify(ctx context.Context) error {
	occurrence, due := t.due(t.runs.Jobs, "reverify", t.Reverify)
	if !due || !t.MayRun() || !t.will("re-verify three closures: the slot of %s is due", occurrence.Format("15:04")) {
		return nil
	}
	ctx, cancel := t.slow(ctx)
	defer cancel()
	checked, err := t.Recheck(ctx)
	if err != nil && len(checked) == 0 {
		return err
	}
	return errors.Join(err, t.served(t.runs.Jobs, "reverify", occurrence))
}

// housekeeping does before the evening card what an agent does at the end of a
// session, since a session can last for days.
func (t *tick) housekeeping(ctx context.Context) error {
	slot := t.Evening
	if slot.Off() {
		slot, _ = schedule.ParseSlot("30 21 * * *", t.Zone) // it parses
	}
	occurrence, due := t.due(t.runs.Jobs, "upkeep", slot)
	if !due || !t.will("pull, scan sent messages, rewrite the views and commit: the slot of %s is due", occurrence.Format("15:04")) {
		return nil
	}
	ctx, cancel := t.slow(ctx)
	defer cancel()
	as := agent.Agent{App: t.App}
	_, pulled := as.Pull()
	_, scanned := as.ScanSent()
	_, closed := as.CloseSession(ctx)
	return t.once(t.runs.Jobs, "upkeep", occurrence, errors.Join(pulled, scanned, closed))
}

// sync comes last, so that no fault of the network stops the record.
func (t *tick) sync(ctx context.Context) error {
	occurrence, due := t.Sync.Due(t.runs.Jobs["sync"].Slot, t.Now())
	if !due || !t.will("sync with origin: the slot of %s is due", occurrence.Format("15:04")) {
		return nil
	}
	_, err := agent.Agent{App: t.App}.Sync(ctx)
	if errors.Is(err, git.ErrNoRepository) {
		err = errors.Join(err, errors.New(`or set [schedule] sync = "off"`))
	}
	return t.once(t.runs.Jobs, "sync", occurrence, err)
}

// once records an occurrence as served however it ended, for a job that is not
// worth trying again before its next slot.
func (t *tick) once(records map[string]schedule.Run, job string, occurrence time.Time, err error) error {
	last := records[job]
	last.Slot = occurrence
	records[job] = last.Ended(t.Now(), err)
	return errors.Join(err, t.SaveLastRuns(t.runs))
}
