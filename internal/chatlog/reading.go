package chatlog

import (
	"context"
	"time"

	"ulika/internal/disk"
	"ulika/schedule"
)

// Retention is how long the chat service keeps a message that nobody has fetched.
const Retention = 24 * time.Hour

// Reading says how much of what the owner wrote is known to be in the journal:
// everything from Since to Through.
type Reading struct {
	Since   time.Time `json:"since"`
	Through time.Time `json:"through"`
	Clock   time.Time `json:"clock,omitzero"` // the service's, at Through
}

// Reading returns how far replies have been read.
func (l Log) Reading() Reading { return disk.Load[Reading](l.path("reading.json")) }

// Begin starts the record if there is none. Nothing is known of the time before.
func (l Log) Begin(ctx context.Context, now time.Time) error {
	if !l.Reading().Since.IsZero() {
		return nil
	}
	return l.NoteRead(ctx, now, time.Time{})
}

// NoteRead records that everything written up to now is in the journal, except
// what the service may have dropped during a long gap. clock is the service's, if known.
func (l Log) NoteRead(ctx context.Context, now, clock time.Time) error {
	unlock, err := l.Disk.Lock(ctx, l.Dir, lockWait)
	if err != nil {
		return err
	}
	defer unlock()
	now = now.Truncate(time.Second)
	r := l.Reading()
	switch {
	case r.Since.IsZero(), r.Since.After(now), !schedule.Believable(r.Through, now):
		r.Since = now
	case now.Sub(r.Through) >= Retention:
		r.Since = now.Add(time.Second - Retention)
	case !r.Clock.IsZero() && clock.Sub(r.Clock) >= Retention: // this machine's clock stood still
		r.Since = now
	}
	r.Through, r.Clock = now, clock
	return l.Disk.Save(l.path("reading.json"), r)
}
