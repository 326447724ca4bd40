package tick

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"ulika/internal/config"
	"ulika/internal/sys/git"
	"ulika/internal/tick/jobs"
	"ulika/internal/work/store"
	"ulika/ledger"
	"ulika/schedule"
)

// A turn is how a job stands with its slot.
type turn int

const (
	notDue turn = iota
	due
	missed // quiet hours, or the slot of a job that takes its place, have begun since
)

// turnOf returns the latest occurrence of a job's slot, and what is to become of it.
func turnOf(
	last schedule.Job, slot schedule.Slot, quiet schedule.Quiet, now time.Time, successors ...schedule.Slot,
) (time.Time, turn) {
	occurrence, unserved := slot.Due(last.Slot, now)
	if !unserved {
		return occurrence, notDue
	} else if expiry := schedule.Expiry(occurrence, quiet, successors...); expiry.IsZero() || now.Before(expiry) {
		return occurrence, due
	} else if last.Slot.IsZero() { // a job that has never run has missed nothing
		return occurrence, notDue
	}
	return occurrence, missed
}

// A job is something that the tick does at a slot.
type job struct {
	name       string
	records    jobs.Records
	memory     *jobs.Memory
	occurrence time.Time
}

// turn reports whether the job is due. If it was missed, it returns the action that notes that.
func (j *job) turn(
	slot schedule.Slot, quiet schedule.Quiet, now time.Time, successors ...schedule.Slot,
) (isDue bool, skip []action) {
	var stands turn
	if j.occurrence, stands = turnOf(j.records[j.name], slot, quiet, now, successors...); stands == missed {
		skip = []action{act(func(context.Context) error { return j.served(j.occurrence, jobs.ErrMissed) },
			"skip %s of %s: it is too late", j.name, j.occurrence.Format("02.01 15:04"))}
	}
	return stands == due, skip
}

// served records at once that the occurrence has had its turn, however that ended.
func (j *job) served(now time.Time, outcome error) error {
	last := j.records[j.name]
	last.Slot = j.occurrence
	j.records[j.name] = last.Ended(now, outcome)
	return j.memory.Save()
}

// passOver lets the slot of a job that is off go by, so that switching it on
// brings the next one, not a late one.
func (j *job) passOver(slot schedule.Slot, now time.Time) action {
	return action{do: func(context.Context) error {
		j.records[j.name] = schedule.Job{Slot: slot.Latest(now), At: j.records[j.name].At}
		return nil
	}}
}

func (j *job) because(what string) string {
	return what + ": the slot of " + j.occurrence.Format("15:04") + " is due"
}

// Chores are the jobs that keep the record in order.
type Chores struct {
	Store     store.Store
	Workspace *config.Workspace
	Memory    *jobs.Memory
	Recheck   func(context.Context) ([]ledger.Event, error)
	Land      func(ctx context.Context, prove bool) error // notes which closures have been merged
	Upkeep    func(context.Context) error                 // what an agent does at the end of a session
	Sync      func(context.Context) error
}

func (c Chores) job(name string) *job {
	return &job{name: name, records: c.Memory.Jobs, memory: c.Memory}
}

// reverify re-runs the proofs of three closures. If none could be recorded, the next tick tries again.
// The owner's stop uses the slot up, so that it does not count as missed.
func (c Chores) reverify(_ context.Context, m moment) ([]action, error) {
	j := c.job("reverify")
	if isDue, skip := j.turn(c.Workspace.Reverify, c.Workspace.Quiet, m.now); !isDue || !c.Workspace.MayRun() {
		return skip, nil
	}
	if m.state != nil && m.state.Stopped("") {
		skip := func(context.Context) error { return j.served(m.now, nil) }
		return []action{act(skip, "re-verify nothing: %v", errStopped)}, nil
	}
	var checked []ledger.Event
	var served bool
	recheck := func(ctx context.Context, _ sync.Locker) error {
		err := unlessStopped(ctx, c.Store, func(ctx context.Context) (err error) {
			checked, err = c.Recheck(ctx)
			return err
		})
		if errors.Is(err, errStopped) {
			err = nil
		}
		served = err == nil || len(checked) > 0
		return err
	}
	record := func(context.Context) error {
		if !served {
			return nil
		}
		return j.served(m.now, nil)
	}
	return []action{{why: j.because("re-verify three closures"), commands: recheck}, {do: record}}, nil
}

// eveningSlot is the slot of the evening card, or where that is off its usual one.
func eveningSlot(w *config.Workspace) schedule.Slot {
	if !w.Evening.Off() {
		return w.Evening
	}
	usual, _ := schedule.ParseSlot("30 21 * * *", w.Zone) // it parses
	return usual
}

// upkeep comes before the evening card, since an agent's session can last for days.
func (c Chores) upkeep(_ context.Context, m moment) ([]action, error) {
	j := c.job("upkeep")
	slot := eveningSlot(c.Workspace)
	if isDue, skip := j.turn(slot, c.Workspace.Quiet, m.now); !isDue {
		return skip, nil
	}
	var unlanded error
	land := func(ctx context.Context, _ sync.Locker) error {
		unlanded = c.land(ctx)
		return nil
	}
	rest := once(j, m.now, func(ctx context.Context) error { return errors.Join(unlanded, c.Upkeep(ctx)) })
	why := j.because("pull, scan sent messages, rewrite the views and commit")
	return []action{{commands: land}, {why: why, slow: true, do: rest}}, nil
}

// land notes which closures have been merged. Under the owner's stop it waits: without its proof, merged work may look unmerged.
func (c Chores) land(ctx context.Context) error {
	err := unlessStopped(ctx, c.Store, func(ctx context.Context) error { return c.Land(ctx, true) })
	if errors.Is(err, errStopped) {
		return nil
	}
	return err
}

// watchMerges looks at the forge each hour while a closure waits to land.
func (c Chores) watchMerges(_ context.Context, m moment) ([]action, error) {
	if m.state == nil || !slices.ContainsFunc(m.state.All(ledger.Task), (*ledger.Item).AwaitsMerge) {
		return nil, nil
	}
	j := c.job("merges")
	hourly, _ := schedule.ParseSlot("50 * * * *", c.Workspace.Zone) // it parses
	if isDue, _ := j.turn(hourly, schedule.Quiet{}, m.now); !isDue || c.Workspace.Quiet.Holds(m.now) {
		return nil, nil
	}
	land := func(ctx context.Context, _ sync.Locker) error { return c.land(ctx) }
	served := func(context.Context) error { return j.served(m.now, nil) }
	return []action{{do: served}, {why: j.because("look for merged work"), commands: land}}, nil
}

// sync sends the owner nothing, so it is never too late.
func (c Chores) sync(_ context.Context, m moment) ([]action, error) {
	j := c.job("sync")
	if isDue, _ := j.turn(c.Workspace.Sync, schedule.Quiet{}, m.now); !isDue {
		return nil, nil
	}
	return []action{{why: j.because("sync with origin"), do: once(j, m.now, func(ctx context.Context) error {
		err := c.Sync(ctx)
		if errors.As(err, new(git.NotNow)) { // the user is at work in the repository
			return nil
		} else if errors.Is(err, git.ErrNoRepository) {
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
