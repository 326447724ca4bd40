package tick

import (
	"context"
	"time"

	"ulika/internal/jobs"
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
func turnOf(last schedule.Job, slot schedule.Slot, quiet schedule.Quiet, now time.Time, successors ...schedule.Slot) (time.Time, turn) {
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
func (j *job) turn(slot schedule.Slot, quiet schedule.Quiet, now time.Time, successors ...schedule.Slot) (isDue bool, skip []action) {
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
