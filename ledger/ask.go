package ledger

import (
	"cmp"
	"slices"
	"time"

	"ulika/schedule"
)

// MaxQuestions is how many decisions may be open at once.
const MaxQuestions = 3

// Who made a decision.
const (
	ByOwner   = "owner"
	ByDefault = "default"
	ByRelay   = "relayed"
	// ByUlika marks an automatic consequence of another event.
	ByUlika = "ulika"
)

// What an ask needs from the owner.
const (
	NeedDecision = "decision"
	NeedAccess   = "access"
	NeedHands    = "hands"
)

// BranchUndo names an ask's rollback, as "a" and "b" name its branches.
const BranchUndo = "undo"

// whyGap is why an ask is paused after a gap in the reading of replies.
const whyGap = "gap"

// A Step is a command that a decision or an undo calls for.
type Step struct {
	What    string // a, b or undo
	Command string
	Round   int
	Cause   *Event
	Running *Event
	Ran     *Event
}

// Decision reports whether the item is a question with two branches, as
// opposed to a need for the owner's access or hands.
func (it *Item) Decision() bool {
	origin := it.Origin()
	return it.Type == Ask && cmp.Or(origin.Need, NeedDecision) == NeedDecision && (origin.A != "" || origin.B != "")
}

// Branch returns the text of branch a or b, or of the undo.
func (it *Item) Branch(name string) string {
	switch name {
	case "a":
		return it.Origin().A
	case "b":
		return it.Origin().B
	case BranchUndo:
		return it.Origin().Undo
	}
	return ""
}

// Command returns the command of branch a or b, or of the undo, if there is one.
func (it *Item) Command(branch string) string {
	switch branch {
	case "a":
		return it.Origin().RunA
	case "b":
		return it.Origin().RunB
	case BranchUndo:
		return it.Origin().RunUndo
	}
	return ""
}

func (it *Item) applyToAsk(e *Event) {
	switch e.Type() {
	case EvDelivered:
		if e.Own() { // ulika cannot read answers to a question that was shown elsewhere
			it.Shown = e
			it.FirstShown = cmp.Or(it.FirstShown, e)
			it.Paused = nil
		}
	case EvPaused:
		it.Shown = nil
		it.Paused = e
	case EvNoDefault:
		it.Default = ""
	case EvDecide:
		// After a merge, another clone's relayed answer gives way to the decision of the host that runs the tick.
		if it.Open() || it.End.By == ByRelay && e.By != ByRelay && it.cancelStep() {
			it.end(e)
			it.addStep(e.Choice, e)
		}
	case EvConfirmed:
		it.Confirmed = !it.Open()
	case EvUndone:
		if !it.Open() {
			if !it.cancelStep() && !e.NothingToRollBack() {
				it.addStep(BranchUndo, e)
			}
			it.End = nil
			it.Default = ""
			it.Confirmed = false
			it.Round++
		}
	case EvChosen:
		if it.Open() {
			it.Chosen = e
		}
	case EvRunning:
		it.stepFor(e, func(s *Step) bool { return s.Running == nil }).Running = e
	case EvRan:
		it.stepFor(e, func(s *Step) bool { return s.Ran == nil }).Ran = e
		if e.RollsBack() && e.Result != "ok" {
			it.Chosen = nil
		}
	}
}

// addStep queues a command. A decision that ulika did not write runs nothing.
func (it *Item) addStep(branch string, cause *Event) {
	if command := it.Command(branch); command != "" && cause.Own() {
		it.Steps = append(it.Steps, &Step{What: branch, Command: command, Round: it.Round, Cause: cause})
	}
}

// stepFor returns the step that a running or ran event is about, and adds one if no decision called for it.
func (it *Item) stepFor(e *Event, wanted func(*Step) bool) *Step {
	step := first(it.Steps, func(s *Step) bool { return s.What == e.AskBranch() && wanted(s) })
	if step == nil {
		step = &Step{What: e.AskBranch(), Command: it.Command(e.AskBranch()), Round: it.Round, Cause: e, Running: e}
		it.Steps = append(it.Steps, step)
	}
	return step
}

// Unstarted reports whether the current decision has a command that has not
// begun, so that there is nothing to roll back.
func (it *Item) Unstarted() bool {
	last := len(it.Steps) - 1
	return last >= 0 && it.Steps[last].Cause == it.End && it.Steps[last].Running == nil
}

func (it *Item) cancelStep() bool {
	unstarted := it.Unstarted()
	if unstarted {
		it.Steps = it.Steps[:len(it.Steps)-1]
	}
	return unstarted
}

// NextStep returns the first command that has no outcome yet, or nil.
func (it *Item) NextStep() *Step { return first(it.Steps, func(s *Step) bool { return s.Ran == nil }) }

// Wants reports whether what a command is for still has to be done. A branch's does not once its decision is undone.
func (it *Item) Wants(step *Step) bool {
	return step.What == BranchUndo || it.End.Is(EvDecide) && it.End.Choice == step.What && it.Round == step.Round
}

// commandBegan reports whether the command of the current decision was started, however it ended.
func (it *Item) commandBegan() bool {
	return slices.ContainsFunc(it.Steps, func(s *Step) bool {
		return s.What != BranchUndo && it.Wants(s) && s.Running != nil && (s.Ran == nil || s.Ran.WhyNotRun() == "")
	})
}

// undoPending reports whether an undo's command has not ended. It may wait behind that of the branch.
func (it *Item) undoPending() bool {
	return slices.ContainsFunc(it.Steps, func(s *Step) bool { return s.What == BranchUndo && s.Ran == nil })
}

// Undoable reports whether the ask is now decided by default or by a relayed answer.
func (it *Item) Undoable() bool {
	return it.Type == Ask && it.End.Is(EvDecide) && (it.End.By == ByDefault || it.End.By == ByRelay)
}

// Ticking reports whether the ask will take its default if nobody answers.
func (it *Item) Ticking() bool { return it.Open() && it.Default != "" && it.Shown != nil }

// Interrupt returns the event that stops a Ticking ask's clock until it is shown
// again, if an answer to it may have been lost. No reply since readSince was missed.
func (it *Item) Interrupt(readSince, now time.Time) []Event {
	if it.Ticking() && (it.Shown.TS.Before(readSince) || !schedule.Believable(it.Shown.TS, now)) {
		return []Event{it.Event(NewPaused(whyGap, ""))}
	}
	return nil
}

// Interrupted reports whether the ask waits to be shown again for that reason.
func (it *Item) Interrupted() bool { return it.Paused != nil && it.Paused.Why == whyGap }

// DeadlineFrom returns when the ask would expire if its clock started at shown:
// after the time it was given, and never before one hour outside quiet hours. Days off count for neither.
func (it *Item) DeadlineFrom(shown time.Time, quiet schedule.Quiet) time.Time {
	given := it.Origin().Deadline.Sub(it.Origin().TS)
	earliest := quiet.AfterAwake(quiet.DaysOff.After(shown, 0), time.Hour)
	return later(quiet.DaysOff.After(shown, given), earliest)
}

// Expired reports whether a Ticking ask's time is up by both clocks. The time
// allowed is counted from each clock's own reading at delivery.
func (it *Item) Expired(now, chatNow time.Time) bool {
	if !it.Ticking() || it.Shown.Deadline.IsZero() {
		return false
	}
	behind := max(0, cmp.Or(it.Shown.Date, it.Shown.TS).Sub(it.Shown.TS)).Truncate(time.Minute)
	return !now.Before(it.Shown.Deadline) && !chatNow.Before(it.Shown.Deadline.Add(behind))
}

// Questions returns the open decisions that count toward MaxQuestions.
func (s *State) Questions() []*Item {
	return filter(s.Open(Ask), func(ask *Item) bool { return ask.Decision() && !ask.Origin().Drops })
}

// Blocked reports whether an ask's next command must wait: for the owner to be
// told of a relayed answer, or for the agent to finish a rollback.
func (s *State) Blocked(ask *Item) bool {
	step := ask.NextStep()
	if step == nil || step.Running != nil || step.What == BranchUndo {
		return false
	}
	untold := step.Cause.By == ByRelay && !ask.Confirmed && ask.ToldAt(step.Cause).IsZero()
	rollingBack := slices.ContainsFunc(s.Followups(ask), func(task *Item) bool { return task.Origin().RollsBack() })
	return untold || rollingBack
}

// Deliver returns the event that starts an ask's clock from a confirmed message
// which stated the deadline. A repeat, or an ask that has ended since, gives none.
func (s *State) Deliver(ask *Item, msg string, date, deadline time.Time) []Event {
	ask = s.Same(ask)
	if ask == nil || !ask.Open() || ask.Shown != nil {
		return nil
	}
	return []Event{ask.Event(newDelivered(msg, date, deadline))}
}

// ShownBefore returns the delivery that one of an ask's events followed, or nil.
func (it *Item) ShownBefore(e *Event) *Event {
	for _, past := range slices.Backward(it.History[:slices.Index(it.History, e)+1]) {
		if past.Is(EvDelivered) && past.Own() {
			return past
		}
	}
	return nil
}

// CannotWait reports whether the event makes an ask that goes out without waiting for a card: it says so, or a task waits on it.
func (e *Event) CannotWait() bool { return e.Now || e.Own() && e.Task != "" && !e.Drops }
