package ledger

import (
	"cmp"
	"time"
)

// CardReturn is the card that tells what happened while the owner was away. It counts as an evening card.
const CardReturn = "return"

// A period is the latest event that set one: away or back, or auto. Times are Unix seconds, and after a back there is no Until.
type period struct {
	Seq       int
	At, Until int64
}

func (p *period) note(e *Event) {
	next := period{Seq: e.Seq, At: e.TS.Unix()}
	if !e.Is(EvBack) {
		next.Until = e.Due.Unix()
	}
	if cmp.Or(cmp.Compare(next.Seq, p.Seq), cmp.Compare(next.At, p.At), cmp.Compare(next.Until, p.Until)) > 0 {
		*p = next
	}
}

// Absence returns when the owner last said how long they are away, and until when. Both are
// zero unless the owner is away, or is back and has not yet been told what happened.
func (s *State) Absence() (said, until time.Time) {
	if s.summary.Absence.Until == 0 {
		return said, until
	}
	return s.time(s.summary.Absence.At), s.time(s.summary.Absence.Until)
}

// Absent reports whether there is an Absence. All that time cards and reports wait, and no clock runs.
func (s *State) Absent() bool { return s.summary.Absence.Until != 0 }

// Leave returns the event by which the owner is away until some time. With now, it ends an absence.
func (s *State) Leave(msg string, until time.Time) Event {
	return Event{Ev: string(EvAway), Msg: msg, Due: until, Seq: s.summary.Absence.Seq + 1}
}

// Return returns the event that closes an absence, once the owner has been told what happened.
func (s *State) Return() Event { return Event{Ev: string(EvBack), Seq: s.summary.Absence.Seq + 1} }
