package ledger

import (
	"cmp"
	"time"

	"ulika/schedule"
)

// Whose task or promise it is, and the two kinds of task.
const (
	SrcOwner    = "owner"
	SrcClient   = "client"
	SrcDirector = "director"
	SrcGroup    = "group"
	SrcSelf     = "self" // the agent found the work itself

	KindMove  = "move" // up to two hours of work
	KindBuild = "build"
)

// Limits on work.
const (
	MaxInWork  = 3
	StallAfter = 24 * time.Hour
)

func (it *Item) applyToTask(e *Event) {
	if !it.Open() {
		failed := e.Is(EvChecked) && e.Result == "fail" && it.End.Is(EvDone) && (e.Of == "" || e.Of == it.End.Key())
		if e.Is(EvUndone) && it.Closed() {
			it.Rejection, it.Rejected = e, it.End
		}
		if failed || e.Is(EvUndone) {
			it.End, it.Reopened, it.Taken, it.Touched, it.stalled = nil, e, time.Time{}, e.TS, false
		} else {
			it.applyToClosure(e)
		}
		return
	}
	switch e.Type() {
	case EvTake:
		it.Taken, it.Holder, it.Touched, it.stalled = e.TS, e.Agent, e.TS, false
		fallthrough
	case EvTried:
		it.PassedBefore = it.PassedBefore || e.ProofResult == "ok"
	case EvNote, EvResumed:
		if it.Touched = e.TS; e.What == "queue" {
			it.Taken = time.Time{}
		}
	case EvStalled:
		it.Taken, it.stalled = time.Time{}, true
	case EvFirst:
		it.First, it.Later = e.TS, time.Time{}
	case EvLater:
		it.First, it.Later, it.Taken, it.stalled = time.Time{}, e.Due, time.Time{}, false
	case EvAmend:
		check, verify, expect := cmp.Or(e.Check, it.Check), cmp.Or(e.Verify, it.Verify), cmp.Or(e.Expect, it.Expect)
		it.CheckChanged = it.CheckChanged || check != it.Check || verify != it.Verify || expect != it.Expect
		it.Check, it.Verify, it.Expect, it.Due = check, verify, expect, cmp.Or(e.Due, it.Due)
	}
}

// Closed reports whether the item is a task whose latest ending is a done.
func (it *Item) Closed() bool { return it.Type == Task && it.End.Is(EvDone) }

// Kind returns KindBuild or KindMove.
func (it *Item) Kind() string {
	if it.Build {
		return KindBuild
	}
	return KindMove
}

// WaitsOn returns the open ask that holds a task up, or nil.
func (s *State) WaitsOn(task *Item) *Item {
	return first(s.openAsks[task.Origin().ref], func(ask *Item) bool { return ask.isAbout(task) })
}

// isAbout reports whether an ask was made about this task.
func (it *Item) isAbout(task *Item) bool {
	r, _ := splitLabel(it.Origin().Task)
	return r == task.Origin().ref && (it.Origin().Of == "" || it.Origin().Of == task.Key())
}

// InWork reports whether a task is taken, is not waiting and has not stalled.
func (s *State) InWork(task *Item, now time.Time) bool {
	return task.Open() && !task.Taken.IsZero() && !s.Stalled(task, now) && s.WaitsOn(task) == nil
}

// Stalled reports whether a task went back to the queue because it had no note for StallAfter.
// The times decide; the stalled event only notes that a tick saw it.
func (s *State) Stalled(task *Item, now time.Time) bool {
	return task.Open() && (task.stalled ||
		!task.Taken.IsZero() && schedule.Elapsed(task.Touched, StallAfter, now) && s.WaitsOn(task) == nil)
}

// Lapses returns the events that record which promises have broken and which tasks have stalled by now.
func (s *State) Lapses(now time.Time) []Event {
	var events []Event
	for _, it := range s.items {
		switch {
		case it.Type == Task && !it.stalled && s.Stalled(it, now):
			events = append(events, it.Event(NewStalled("")))
		case it.Type == Promise && it.Open() && !it.BrokenAt(now).IsZero() && it.Latest(EvBroken) == nil:
			events = append(events, it.Event(NewBroken("")))
		}
	}
	return events
}
