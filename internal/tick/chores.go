package tick

import (
	"context"
	"errors"
	"time"

	"ulika/internal/config"
	"ulika/internal/git"
	"ulika/internal/jobs"
	"ulika/ledger"
	"ulika/schedule"
)

// Chores are the jobs that keep the record in order.
type Chores struct {
	Workspace *config.Workspace
	Memory    *jobs.Memory
	Recheck   func(context.Context) ([]ledger.Event, error)
	Upkeep    func(context.Context) error // what an agent does at the end of a session
	Sync      func(context.Context) error
}

func (c Chores) job(name string) *job {
	return &job{name: name, records: c.Memory.Jobs, memory: c.Memory}
}

// reverify re-runs the proofs of three closures. If none could be recorded, the next tick tries again.
func (c Chores) reverify(_ context.Context, m moment) ([]action, error) {
	j := c.job("reverify")
	if isDue, skip := j.turn(c.Workspace.Reverify, c.Workspace.Quiet, m.now); !isDue || !c.Workspace.MayRun() {
		return skip, nil
	}
	return []action{{why: j.because("re-verify three closures"), slow: true, do: func(ctx context.Context) error {
		checked, err := c.Recheck(ctx)
		if err != nil && len(checked) == 0 {
			return err
		}
		return errors.Join(err, j.served(m.now, nil))
	}}}, nil
}

// upkeep comes before the evening card, since an agent's session can last for days.
func (c Chores) upkeep(_ context.Context, m moment) ([]action, error) {
	j, slot := c.job("upkeep"), c.Workspace.Evening
	if slot.Off() {
		slot, _ = schedule.ParseSlot("30 21 * * *", c.Workspace.Zone) // it parses
	}
	if isDue, skip := j.turn(slot, c.Workspace.Quiet, m.now); !isDue {
		return skip, nil
	}
	return []action{{why: j.because("pull, scan sent messages, rewrite the views and commit"), slow: true, do: once(j, m.now, c.Upkeep)}}, nil
}

// sync sends the owner nothing, so it is never too late.
func (c Chores) sync(_ context.Context, m moment) ([]action, error) {
	j := c.job("sync")
	if isDue, _ := j.turn(c.Workspace.Sync, schedule.Quiet{}, m.now); !isDue {
		return nil, nil
	}
	return []action{{why: j.because("sync with origin"), do: once(j, m.now, func(ctx context.Context) error {
		err := c.Sync(ctx)
		if errors.Is(err, git.ErrNoRepository) {
			err = errors.Join(err, errors.New(`or set [schedule] sync = "off"`))
		}
		return err
	})}}, nil
}

// once does a job that is not worth trying again before its next slot.
func once(j *job, now time.Time, do func(context.Context) error) func(context.Context) error {
	return func(ctx context.Context) error {
		err := do(ctx)
		return errors.Join(err, j.served(now, err))
	}
}
