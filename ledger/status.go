package ledger

import (
	"time"

	"ulika/schedule"
)

// A Status says how a task stands. State.Status is the one place that works it out, and every view words what that returns.
//
// These are the transitions. "Not ended" is any of the first five statuses.
//
//	From                          By                               To
//	                              new                              open
//	open, stalled                 take                             in work
//	in work                       StallAfter with no note          stalled
//	open, in work, stalled        an ask about the task            waiting
//	waiting                       the end of that ask              what it was, or open if other work has its place
//	not ended                     later                            put off
//	put off                       first, or its time comes         open, or waiting if an ask is open
//	not ended                     done                             closed, or not merged if the work is in a checkout
//	not merged                    landed                           closed
//	not ended, not merged         drop                             dropped
//	closed, not merged            a failed re-check                open
//	closed, not merged, dropped   undone                           open
type Status string

// The statuses of a task.
const (
	StatusOpen      Status = "open"    // in the queue, and in nobody's hands
	StatusInWork    Status = "in work" // in the hands of its Holder
	StatusStalled   Status = "stalled" // back in the queue, since it had no note for StallAfter
	StatusWaiting   Status = "waiting" // held up by the ask that WaitsOn returns
	StatusPutOff    Status = "put off" // by the owner, until its Later
	StatusNotMerged Status = "not merged"
	StatusClosed    Status = "closed"
	StatusDropped   Status = "dropped"
)

// Status returns how a task stands. For an item that is no task it is "".
func (s *State) Status(task *Item, now time.Time) Status {
	switch {
	case task.Type != Task:
		return ""
	case task.AwaitsMerge():
		return StatusNotMerged
	case task.Closed():
		return StatusClosed
	case !task.Open():
		return StatusDropped
	case task.PutOff(now):
		return StatusPutOff
	case s.WaitsOn(task) != nil:
		return StatusWaiting
	case task.stallRecorded:
		return StatusStalled
	case task.Taken.IsZero():
		return StatusOpen
	case schedule.Elapsed(task.Touched, StallAfter, now): // whether or not a tick has recorded it yet
		return StatusStalled
	}
	return StatusInWork
}

// Queued reports whether a task with this status has a place in the Queue.
func (s Status) Queued() bool { return s == StatusOpen || s == StatusInWork || s == StatusStalled }

// InWork reports whether a task has StatusInWork.
func (s *State) InWork(task *Item, now time.Time) bool { return s.Status(task, now) == StatusInWork }

// Stalled reports whether a task has StatusStalled.
func (s *State) Stalled(task *Item, now time.Time) bool { return s.Status(task, now) == StatusStalled }
