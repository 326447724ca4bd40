package watch

import (
	"fmt"
	"path/filepath"
	"time"

	"ulika/internal/sys/disk"
	"ulika/schedule"
)

const (
	statesFile = "watches.json"
	// sleepGap is the gap between two ticks past which the machine was asleep.
	sleepGap = time.Hour
	// slotLead is how much before its slot a job may end and still count for it.
	slotLead = time.Minute
)

// A Beat is what a job has last said of itself.
type Beat struct {
	Started time.Time `json:"started,omitzero"` // the earliest start with no end yet
	OK      time.Time `json:"ok,omitzero"`
	Failed  time.Time `json:"failed,omitzero"` // if that was its last end
	Code    int       `json:"code,omitzero"`
	Tail    []string  `json:"tail,omitzero"`
}

// Files is where jobs leave their beats, and the tick how the watches stand.
type Files struct {
	BeatDir, StateDir string
	Disk              disk.Disk
}

func (f Files) path(name string) string { return filepath.Join(f.BeatDir, disk.Name(name)+".json") }

// States reads how the watches stood at the last tick.
func (f Files) States() States {
	return disk.OrEmpty(disk.Load[States](filepath.Join(f.StateDir, statesFile)))
}

// Save writes them. Only the tick may.
func (f Files) Save(states States) error {
	return f.Disk.Save(filepath.Join(f.StateDir, statesFile), states)
}

// Beat returns a job's beat.
func (f Files) Beat(name string) Beat { return disk.Load[Beat](f.path(name)) }

// Start records that a job has begun.
func (f Files) Start(name string, now time.Time) error {
	beat := f.Beat(name)
	if beat.Started.IsZero() || beat.Started.After(now) {
		beat.Started = now
	}
	return f.Disk.Save(f.path(name), beat)
}

// Pass records that a job has ended well.
func (f Files) Pass(name string, now time.Time) error {
	return f.Disk.Save(f.path(name), Beat{OK: now})
}

// Fail records that a job has failed, with its exit code if known and its last lines.
func (f Files) Fail(name string, now time.Time, code int, tail []string) error {
	return f.Disk.Save(f.path(name), Beat{OK: f.Beat(name).OK, Failed: now, Code: code, Tail: tail})
}

// Listen judges a heartbeat, given when the tick before this one ran.
func (s States) Listen(w Watch, beat Beat, lastTick, now time.Time) {
	state := s[w.Name]
	if spec := fmt.Sprint(w.Slot, w.Period); state.Spec != spec || !schedule.Believable(state.Seen, now) {
		state = State{Spec: spec, Seen: now}
	}
	status, since := w.awaited(beat, state.Seen, now)
	slept := !lastTick.IsZero() && now.Sub(lastTick) > sleepGap
	fellInGap := since.After(lastTick) || status == Running && since.Add(w.Grace).After(lastTick)
	if slept && fellInGap && !since.After(now) && !state.Excused.Equal(since) {
		state.Excused, state.Woke = since, now
	}
	deadline := since.Add(w.Grace)
	if state.Excused.Equal(since) {
		deadline = state.Woke.Add(w.Grace)
	}
	switch {
	case !beat.Failed.IsZero():
		state.Status, state.Since, state.Sample = Failed, beat.Failed, Sample{Code: beat.Code, Output: beat.Tail}
	case !now.Before(deadline):
		state.Status, state.Since, state.Sample = status, since, Sample{}
	case status == Running && state.Status.Bad() && !beat.OK.After(state.Since): // to start is not yet to recover
	case status != Never && !beat.OK.IsZero():
		state.Status, state.Since, state.Sample = OK, beat.OK, Sample{}
	default:
		state.Status = ""
	}
	s[w.Name] = state
}

// awaited returns when a job's grace begins, and the status that the job has once the grace is over.
// The grace runs from the start of a job that is running, and else from when the job is next due.
func (w Watch) awaited(beat Beat, watchedSince, now time.Time) (Status, time.Time) {
	if !beat.Started.IsZero() && schedule.Believable(beat.Started, now) {
		return Running, beat.Started
	}
	from := watchedSince
	if schedule.Believable(beat.OK, now) && !beat.OK.Before(from) {
		from = beat.OK
		if w.Period == 0 {
			from = from.Add(slotLead)
		}
	}
	due := from.Add(w.Period)
	if w.Period == 0 {
		due = w.Slot.Next(from)
	}
	if beat.OK.IsZero() {
		return Never, due
	}
	return Late, due
}
