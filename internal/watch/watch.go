// Package watch turns probes and heartbeats into findings, one for each cause.
// It sends nothing: the tick makes alerts of them.
package watch

import (
	"slices"
	"time"

	"ulika/internal/wording"
	"ulika/schedule"
	"ulika/templates"
	"ulika/throttle"
)

// A Watch is one [[watch]] of the settings. It has one of URL, Cmd, File, Slot and Period.
type Watch struct {
	Name, Risk, Fix string
	Class           throttle.Class
	Tags, Needs     []string

	URL, Cmd, File string
	Expect         string
	Insecure       bool
	OKExits        []int // of a Cmd or a job, besides 0
	MaxAge         time.Duration
	Every, Timeout time.Duration
	After          int

	Slot          schedule.Slot
	Period, Grace time.Duration
}

// Heartbeat reports whether the watch waits for a job to call, as opposed to probing.
func (w Watch) Heartbeat() bool { return !w.Slot.Off() || w.Period > 0 }

// Harmless reports whether an exit code means that the watch's command or job went well.
func (w Watch) Harmless(code int) bool { return code == 0 || slices.Contains(w.OKExits, code) }

// A Status is how a watch stands. The zero Status is "not judged yet".
type Status string

// The statuses of a probe, and then those of a heartbeat.
const (
	OK       Status = "ok"
	Warning  Status = "warning"
	Down     Status = "down"
	Unknown  Status = "unknown"
	Unstable Status = "unstable"

	Never   Status = "never"
	Late    Status = "late"
	Failed  Status = "failed"
	Running Status = "running" // past its grace
)

// Bad reports whether the status calls for an alert.
func (s Status) Bad() bool { return s != OK && s != "" }

// A State is what is remembered of one watch.
type State struct {
	Status Status    `json:"status,omitzero"`
	Since  time.Time `json:"since,omitzero"`
	Sample Sample    `json:"sample,omitzero"` // what earned the Status

	// Of a probe.
	Probed  time.Time `json:"probed,omitzero"`
	Recent  []Status  `json:"recent,omitzero"`
	Failing time.Time `json:"failing,omitzero"` // when the present run of failures began

	CertStart time.Time `json:"cert_start,omitzero"`
	CertEnd   time.Time `json:"cert_end,omitzero"`

	// Of a heartbeat.
	Spec    string    `json:"spec,omitzero"`
	Seen    time.Time `json:"seen,omitzero"`
	Excused time.Time `json:"excused,omitzero"` // when the job was due while the machine slept
	Woke    time.Time `json:"woke,omitzero"`
}

// Mending reports whether a probe that counts as bad has passed, although not yet often enough.
func (s State) Mending() bool {
	return s.Status.Bad() && s.Status != Unstable && len(s.Recent) > 0 && s.Recent[len(s.Recent)-1] == OK
}

// States is every watch's State, by name.
type States map[string]State

// Silenced reports whether something that a watch needs is down, or has just
// failed and may be about to be. The settings have no cycle.
func (s States) Silenced(w Watch) bool {
	return s.anyNeed(w, func(need State) bool {
		return need.down() || len(need.Recent) > 0 && !slices.Contains([]Status{OK, Warning}, need.Recent[len(need.Recent)-1])
	})
}

func (s State) down() bool { return s.Status.Bad() && s.Status != Warning }

func (s States) anyNeed(w Watch, is func(State) bool) bool {
	return slices.ContainsFunc(w.Needs, func(name string) bool { return is(s[name]) })
}

// ExpandNeeds adds to each watch's Needs all that it needs indirectly, which the other functions rely on.
// In a cycle that includes the watch itself.
func ExpandNeeds(all []Watch) {
	direct := map[string][]string{}
	for _, w := range all {
		direct[w.Name] = w.Needs
	}
	for i, w := range all {
		var needs []string
		seen := map[string]bool{}
		for queue := slices.Clone(w.Needs); len(queue) > 0; queue = queue[1:] {
			if name := queue[0]; !seen[name] {
				seen[name] = true
				needs = append(needs, name)
				queue = append(queue, direct[name]...)
			}
		}
		all[i].Needs = needs
	}
}

// Describe returns the template data of a watch.
func (w Watch) Describe(state State) wording.WatchData {
	sample := state.Sample
	return wording.WatchData{
		Name: w.Name, Status: templates.Text(state.Status), Since: state.Since, Job: w.Heartbeat(), HTTP: w.URL != "",
		Code: sample.Code, Cause: templates.Text(sample.Cause), Age: sample.Age, Elsewhere: sample.Elsewhere,
		MaxAge: w.MaxAge, Expect: w.Expect, Grace: w.Grace,
	}
}
