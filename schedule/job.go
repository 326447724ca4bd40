package schedule

import (
	"slices"
	"time"
)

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
	if j.Error = err.Error(); j.Failing.IsZero() || j.Failing.After(now) {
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
