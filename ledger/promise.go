package ledger

import (
	"cmp"
	"time"
)

// burnsWithin is how near its due a promise comes before all else.
const burnsWithin = time.Hour

func (it *Item) applyToPromise(e *Event) {
	switch {
	case !it.Open():
	case e.Ev == "keep":
		it.end(e)
	case e.Ev == "amend":
		it.noteLateness(e.TS)
		it.Due = cmp.Or(e.Due, it.Due)
	case e.Ev == "broken" && e.Why != "" && it.brokenAt.IsZero() && !it.Made.Auto: // someone owned up to it
		it.noteLateness(e.TS)
		it.brokenAt = cmp.Or(it.brokenAt, e.TS)
	}
}

// noteLateness keeps a missed due in the record, whatever happens to it later.
func (it *Item) noteLateness(at time.Time) {
	if it.brokenAt.IsZero() && !it.Made.Auto && !it.Due.IsZero() && at.After(it.Due) {
		it.brokenAt = it.Due
	}
}

// BrokenAt returns when a promise broke, or the zero time. It stays broken when
// kept late or moved afterwards. A scanner's guess never breaks.
func (it *Item) BrokenAt(now time.Time) time.Time {
	if it.brokenAt.IsZero() && it.Type == Promise && it.Open() && !it.Made.Auto && !now.Before(it.Due) {
		return it.Due
	}
	return it.brokenAt
}

// Burning reports whether an open promise is broken, due within the hour, or has no due.
func (it *Item) Burning(now time.Time) bool {
	return it.Type == Promise && it.Open() && !it.Made.Auto && (!it.brokenAt.IsZero() || !it.Due.After(now.Add(burnsWithin)))
}
