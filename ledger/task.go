package ledger

import (
	"cmp"
	"time"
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

// applyToTask records what an event does to a task. Status has the table of where that leaves it.
func (it *Item) applyToTask(e *Event) {
	if !it.Open() {
		it.applyToEndedTask(e)
		return
	}
	switch e.Type() {
	case EvTake:
		it.Taken, it.Touched = e.TS, e.TS
		it.Holder = e.Agent
		it.stallRecorded = false
		fallthrough
	case EvTried:
		it.PassedBefore = it.PassedBefore || e.ProofResult == "ok"
	case EvNote, EvResumed:
		it.Touched = e.TS
		if e.Requeues() {
			it.Taken = time.Time{}
		}
	case EvStalled:
		it.Taken = time.Time{}
		it.stallRecorded = true
	case EvFirst:
		it.First = e.TS
		it.Later = time.Time{}
	case EvLater:
		it.First = time.Time{}
		it.Later = e.Due
		it.release()
	case EvAmend:
		check, verify, expect := cmp.Or(e.Check, it.Check), cmp.Or(e.Verify, it.Verify), cmp.Or(e.Expect, it.Expect)
		it.CheckChanged = it.CheckChanged || check != it.Check || verify != it.Verify || expect != it.Expect
		it.Check, it.Verify, it.Expect = check, verify, expect
		it.Due = cmp.Or(e.Due, it.Due)
	}
}

func (it *Item) applyToEndedTask(e *Event) {
	aboutThisClosure := it.Closed() && (e.Of == "" || e.Of == it.End.Key())
	switch {
	case e.Is(EvUndone):
		if it.Closed() {
			it.Rejection = e
			it.Rejected = it.End
		}
		it.reopen(e)
	case e.Is(EvChecked) && e.Result == "fail" && aboutThisClosure:
		it.reopen(e)
	default:
		it.applyToClosure(e)
	}
}

func (it *Item) reopen(cause *Event) {
	it.End = nil
	it.Reopened = cause
	it.Touched = cause.TS
	it.release()
}

// release takes a task out of its holder's hands.
func (it *Item) release() {
	it.Taken = time.Time{}
	it.stallRecorded = false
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

// Lapses returns the events that record which promises have broken and which tasks have stalled by now.
func (s *State) Lapses(now time.Time) []Event {
	var events []Event
	for _, it := range s.items {
		switch {
		case it.Type == Task && !it.stallRecorded && s.Stalled(it, now):
			events = append(events, it.Event(NewStalled("")))
		case it.Type == Promise && it.Open() && !it.BrokenAt(now).IsZero() && it.Latest(EvBroken) == nil:
			events = append(events, it.Event(NewBroken("")))
		}
	}
	return events
}
