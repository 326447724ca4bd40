package ledger

import (
	"slices"
	"time"
)

// ForeignDecisions returns a mark that changes when another program decides an ask, and is zero if none ever has.
func (s *State) ForeignDecisions() (mark uint64) {
	for _, decision := range s.summary.Foreign {
		mark += decision.Key
	}
	return mark
}

// Unadopted returns the asks that another program has decided, and that Adopt is still to see. A decision too
// old to be news is history, as most are in a ledger that ulika takes over. The State must be read with Recent.
func (s *State) Unadopted(now time.Time) []*Item {
	news := map[*Event]bool{}
	for _, n := range s.News(now) {
		news[n.Event] = true
	}
	return filter(s.All(Ask), func(ask *Item) bool {
		return ask.unadopted() && (news[ask.End] || !ask.ToldAt(ask.End).IsZero()) && !ask.ToldLongAgo(now)
	})
}

// Adopt returns the events that follow from another program's decision, once. Its branch becomes a task even if it
// has a command, since only ulika's own decisions run one. An irreversible branch waits for Confirm.
func (s *State) Adopt(ask *Item) []Event {
	if !ask.unadopted() {
		return nil
	}
	events := []Event{ask.Event(Event{Ev: string(EvAdopted), Of: ask.End.Key()})}
	if task := s.Subject(ask); task != nil && ask.Origin().Drops && ask.End.Choice == "a" {
		return append(events, task.dropFor(ask, ByUlika, ask.Origin().Why))
	}
	events = append(events, s.resume(ask)...)
	if ask.branchIsWork() && !ask.Origin().Irreversible {
		events = append(events, s.followup(ask, ask.End.Choice))
	}
	return events
}

// Confirm returns the events by which the owner, in msg, agrees with an Undoable decision.
func (s *State) Confirm(ask *Item, msg string) []Event {
	events := []Event{ask.Event(NewConfirmed(ask.End.Choice, msg))}
	if ask.AwaitsConfirmation() {
		events = append(events, s.followup(ask, ask.End.Choice))
	}
	return events
}

// AwaitsConfirmation reports whether another program has decided an irreversible ask, which is for the owner alone.
func (it *Item) AwaitsConfirmation() bool {
	return it.DecidedElsewhere() && it.branchIsWork() && it.Origin().Irreversible && !it.Confirmed
}

// DecidedElsewhere reports whether the ask stands decided by a line that ulika did not write.
func (it *Item) DecidedElsewhere() bool {
	return it.Type == Ask && it.End.Is(EvDecide) && !it.End.Own()
}

func (it *Item) branchIsWork() bool {
	return it.Decision() && Letter(it.End.Choice) != "" && !it.Origin().Drops
}

// Adopted reports whether an event is another program's decision that ulika has followed up.
func (it *Item) Adopted(decision *Event) bool {
	return decision.Is(EvDecide) && !decision.Own() &&
		slices.ContainsFunc(it.History, func(e *Event) bool { return e.Is(EvAdopted) && e.Of == decision.Key() })
}

func (it *Item) unadopted() bool {
	return it.DecidedElsewhere() && !it.Adopted(it.End) && !it.decidedTwice()
}

// decidedTwice reports whether ulika too has decided the ask, and so has seen to its branch. A merge can bring
// in a foreign decision afterwards that is dated earlier.
func (it *Item) decidedTwice() bool {
	return slices.ContainsFunc(it.History[slices.Index(it.History, it.End)+1:], func(e *Event) bool { return e.Is(EvDecide) && e.Own() })
}

// adoptedWithNoTask reports whether nothing was set going by another program's decision.
func (it *Item) adoptedWithNoTask() bool {
	return it.Adopted(it.End) && (!it.branchIsWork() || it.AwaitsConfirmation())
}
