// Package schedule says what is due: cron slots in the owner's zone, quiet
// hours, and times as people type them. It never reads a clock.
package schedule

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/robfig/cron/v3"
)

const day = 24 * time.Hour

// A Slot is a five-field cron schedule on the wall clock of one zone. Each
// wall-clock occurrence has exactly one instant: a time that daylight saving
// skips falls at the moment of the change, and one that it repeats falls on
// the first pass. As in cron, a slot whose minute or hour begins with * does
// not make up for a skipped time. The zero Slot is off and never occurs.
type Slot struct {
	spec string
	cron cron.Schedule
	zone *time.Location
}

// ParseSlot reads five fields as Debian's cron does, a name such as @daily, or "off". A nil zone is UTC.
func ParseSlot(spec string, zone *time.Location) (Slot, error) {
	spec = strings.Join(strings.Fields(spec), " ")
	switch {
	case strings.EqualFold(spec, "off"):
		return Slot{}, nil
	case strings.Contains(spec, "TZ="): // the parser panics on some of these
		return Slot{}, errors.New("a slot takes its zone from the timezone key; remove TZ=")
	case strings.HasPrefix(spec, "@every"):
		return Slot{}, errors.New(`@every has no fixed times; write five cron fields, such as "0 */6 * * *"`)
	}
	parsed, err := parseCron(spec)
	if err != nil {
		return Slot{}, fmt.Errorf(`%q is not a cron slot (%w); write "minute hour day month weekday", `+
			`such as "30 8 * * *", with 0, 7 or SUN for Sunday`, spec, err)
	}
	if parsed.Next(time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)).IsZero() {
		return Slot{}, fmt.Errorf("%q never occurs; check its day and month", spec)
	}
	return Slot{spec, parsed, cmp.Or(zone, time.UTC)}, nil
}

// Off reports whether the slot never occurs.
func (s Slot) Off() bool { return s.cron == nil }

// String returns the slot as it is written in the settings.
func (s Slot) String() string { return cmp.Or(s.spec, "off") }

// Next returns the first occurrence after t, or the zero time.
func (s Slot) Next(t time.Time) time.Time {
	if s.Off() {
		return time.Time{}
	}
	// cron walks a wall clock relabelled as UTC, where no day has 23 or 25 hours.
	for w := s.cron.Next(wall(t.In(s.zone))); !w.IsZero(); w = s.cron.Next(w) {
		if at := instant(w, s.zone); at.After(t) && (wall(at).Equal(w) || !repeatsWithinADay(s.spec)) {
			return at
		}
	}
	return time.Time{}
}

// Latest returns the last occurrence at or before now, or the zero time.
func (s Slot) Latest(now time.Time) time.Time {
	var latest time.Time // cron only looks forward, so start ever further back
	for back := time.Hour; latest.IsZero() && back < 20*365*day && !s.Off(); back *= 5 {
		for t := s.Next(now.Add(-back)); !t.IsZero() && !t.After(now); t = s.Next(t) {
			latest = t
		}
	}
	return latest
}

// Due returns the latest occurrence, and whether it is newer than done, the
// last one that was served. Missed occurrences do not stack. With no record,
// or one that is not Believable, the latest occurrence is due.
func (s Slot) Due(done, now time.Time) (time.Time, bool) {
	latest := s.Latest(now)
	return latest, !latest.IsZero() && (latest.After(done) || !Believable(done, now))
}

// Believable reports whether a stored time may be trusted. One that lies more
// than a day ahead came from a wrong clock and must silence nothing.
func Believable(stored, now time.Time) bool {
	return !stored.After(now.Add(day))
}

// Elapsed reports whether a period that began at start is over. It is over at
// exactly its end, and also when start is not Believable.
func Elapsed(start time.Time, period time.Duration, now time.Time) bool {
	return !now.Before(start.Add(period)) || !Believable(start, now)
}

// Midnight returns the start of t's day in t's zone.
func Midnight(t time.Time) time.Time {
	return instant(wall(t).Truncate(day), t.Location())
}

// wall relabels the wall-clock reading of t as UTC.
func wall(t time.Time) time.Time {
	_, offset := t.Zone()
	return t.UTC().Add(time.Duration(offset) * time.Second)
}

// instant returns the first moment at which the zone's clocks show w or later.
// time.Date is no use here: in a gap or an overlap its choice differs by zone.
func instant(w time.Time, zone *time.Location) time.Time {
	for probe := w.Add(-day).In(zone); ; {
		_, offset := probe.Zone()
		at := w.Add(-time.Duration(offset) * time.Second).In(zone)
		if at.Before(probe) {
			return probe
		}
		_, end := probe.ZoneBounds()
		if !end.After(probe) || at.Before(end) {
			return at
		}
		probe = end
	}
}

// A Job records when a job last ran and how it ended.
type Job struct {
	Slot  time.Time `json:"slot,omitzero"` // the last occurrence that was served
	At    time.Time `json:"at,omitzero"`   // when it last ended well
	Error string    `json:"error,omitzero"`
	// Failing is when the present series of errors began.
	Failing time.Time `json:"failing,omitzero"`
}

// Ended returns the record after one more run.
func (j Job) Ended(now time.Time, err error) Job {
	if err == nil {
		return Job{Slot: j.Slot, At: now}
	}
	j.Error = err.Error()
	if j.Failing.IsZero() || j.Failing.After(now) {
		j.Failing = now
	}
	return j
}

// A Pulse learns how often a timer fires, to notice when it has stopped.
type Pulse struct {
	Last time.Time `json:"last,omitzero"`
	Gaps []int64   `json:"gaps,omitzero"` // the latest ones, in seconds
}

// Beat returns the pulse after one more firing.
func (p Pulse) Beat(now time.Time) Pulse {
	const kept = 9
	if gap := int64(now.Sub(p.Last).Seconds()); gap > 0 && !p.Last.IsZero() {
		p.Gaps = append(slices.Clone(p.Gaps[max(0, len(p.Gaps)+1-kept):]), gap)
	}
	p.Last = now
	return p
}

// Patience returns how long a silence is too long: three times the median gap,
// and at least 15 minutes.
func (p Pulse) Patience() time.Duration {
	var usual int64
	if len(p.Gaps) > 0 {
		usual = slices.Sorted(slices.Values(p.Gaps))[(len(p.Gaps)-1)/2]
	}
	return max(15*time.Minute, 3*time.Duration(usual)*time.Second)
}

// Overdue reports whether a timer that has fired before has been silent too long.
func (p Pulse) Overdue(now time.Time) bool {
	return !p.Last.IsZero() && Elapsed(p.Last, p.Patience(), now)
}
