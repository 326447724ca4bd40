package store

import (
	"context"
	"time"

	"ulika/internal/sys/disk"
	"ulika/ledger"
)

// A Witness knows what the ledger has held, and so is the one judge of whether some of it is lost.
// In a git checkout it goes by the last commit. Elsewhere it goes by a file that says when the ledger was
// first known to have events, which tells a deleted ledger from a new one. The zero Witness knows nothing.
type Witness struct {
	// MissingLines, in a checkout, counts the lines of the last commit that the ledger lacks.
	MissingLines func(context.Context) (int, error)

	Path string // of that file
	Disk disk.Disk
}

// A Loss is what the ledger has lost. The zero Loss is none.
type Loss struct {
	Lines int       // so many of the last commit's lines
	AllOf time.Time // all that it held at this time
}

// Find looks for a loss. In a checkout that reads the whole ledger twice.
func (w Witness) Find(ctx context.Context, state *ledger.State) (Loss, error) {
	if w.MissingLines == nil {
		return Loss{AllOf: w.Lost(state)}, nil
	}
	lines, err := w.MissingLines(ctx)
	return Loss{Lines: lines}, err
}

func (w Witness) saw() time.Time { return disk.Load[time.Time](w.Path) }

// Note records, the first time only, that the ledger has an event of some time or earlier.
func (w Witness) Note(at time.Time) {
	if w.Path != "" && w.saw().IsZero() {
		_ = w.Disk.Save(w.Path, at) // the next write or tick tries again
	}
}

// Lost is the part of Find that costs nothing. It returns a time at which the ledger had events,
// if none of those is left, and else the zero time.
func (w Witness) Lost(state *ledger.State) time.Time {
	if saw := w.saw(); state != nil && (state.Began().IsZero() || state.Began().After(saw)) {
		return saw
	}
	return time.Time{}
}
