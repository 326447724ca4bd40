package schedule

import (
	"cmp"
	"fmt"
	"strings"
	"time"
)

// Quiet is the owner's quiet hours: the start is included and the end is not.
// The zero Quiet has none.
type Quiet struct {
	from, to time.Duration // since midnight on the wall clock
	zone     *time.Location

	// DaysOff stop the clocks of questions. They are not quiet, so no method of Quiet heeds them.
	DaysOff DaysOff
}

// ParseQuiet reads "22:00-08:00" or "off". A nil zone is UTC.
func ParseQuiet(text string, zone *time.Location) (Quiet, error) {
	plain := strings.NewReplacer(" ", "", "–", "-", "—", "-", "24:00", "00:00").Replace(strings.ToLower(text))
	if plain == "off" {
		return Quiet{}, nil
	}
	start, end, _ := strings.Cut(plain, "-")
	from, fromOK := clockTime(start)
	to, toOK := clockTime(end)
	if !fromOK || !toOK || from == to {
		return Quiet{}, fmt.Errorf(`%q is not a span of hours; write "22:00-08:00", or "off" for none`, text)
	}
	return Quiet{from: from, to: to, zone: cmp.Or(zone, time.UTC)}, nil
}

// Holds reports whether t is inside quiet hours.
func (q Quiet) Holds(t time.Time) bool {
	return q.zone != nil && q.next(q.to, t).Before(q.next(q.from, t))
}

// Start returns the first start of quiet hours after t, or the zero time.
func (q Quiet) Start(t time.Time) time.Time {
	if q.zone == nil {
		return time.Time{}
	}
	return q.next(q.from, t)
}

// Awake returns t, or the end of the quiet hours that hold it.
func (q Quiet) Awake(t time.Time) time.Time {
	if q.Holds(t) {
		return q.next(q.to, t)
	}
	return t
}

// AfterAwake returns the moment when d has passed since t, not counting quiet hours.
func (q Quiet) AfterAwake(t time.Time, d time.Duration) time.Time {
	for {
		t = q.Awake(t)
		start := q.Start(t)
		if start.IsZero() || start.Sub(t) >= d {
			return t.Add(d)
		}
		t, d = start, d-start.Sub(t)
	}
}

// next returns the first moment after t at the given time of day.
func (q Quiet) next(at time.Duration, t time.Time) time.Time {
	for w := wall(t.In(q.zone)).Truncate(day).Add(at); ; w = w.Add(day) {
		if next := instant(w, q.zone); next.After(t) {
			return next
		}
	}
}

// Expiry returns when it is too late to serve an occurrence: at the next
// occurrence of any rival slot or the next start of quiet hours, whichever is
// first. It returns the zero time if neither ever comes.
func Expiry(occurrence time.Time, quiet Quiet, rivals ...Slot) time.Time {
	end := quiet.Start(occurrence)
	for _, rival := range rivals {
		if next := rival.Next(occurrence); !next.IsZero() && (end.IsZero() || next.Before(end)) {
			end = next
		}
	}
	return end
}
