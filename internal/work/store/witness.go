package store

import (
	"time"

	"ulika/internal/sys/disk"
	"ulika/ledger"
)

// A Witness is a file that says when the ledger was first known to have events. It tells a ledger that
// was deleted from a new one, where there is no git to compare with. The zero Witness knows nothing.
type Witness struct {
	Path string
	Disk disk.Disk
}

func (w Witness) saw() time.Time { return disk.Load[time.Time](w.Path) }

// Note records, the first time only, that the ledger has an event of some time or earlier.
func (w Witness) Note(at time.Time) {
	if w.Path != "" && w.saw().IsZero() {
		_ = w.Disk.Save(w.Path, at) // the next write or tick tries again
	}
}

// Lost returns a time at which the ledger had events, if none of those is left, and else the zero time.
func (w Witness) Lost(state *ledger.State) time.Time {
	if saw := w.saw(); state != nil && (state.Began().IsZero() || state.Began().After(saw)) {
		return saw
	}
	return time.Time{}
}
