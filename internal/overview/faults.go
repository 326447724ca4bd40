package overview

import (
	"maps"
	"slices"

	"ulika/internal/chat/outbox"
	"ulika/internal/tick"
	"ulika/internal/tick/jobs"
	"ulika/internal/wording"
)

// An Alert is a problem, with its fix.
type Alert struct {
	Key    string   `json:"key"`
	What   string   `json:"what"`
	Risk   string   `json:"risk"`
	Fix    string   `json:"fix"`
	Detail []string `json:"detail,omitempty"`
	Since  string   `json:"since"`
	Unsent bool     `json:"unsent"` // its message has not gone out
}

// faultsAndAlerts returns what is wrong with ulika itself, found out afresh since the tick may be
// what is wrong, and the alerts that stand besides.
func (v view) faultsAndAlerts() (faults, alerts []Alert) {
	memory, box := v.Cards.Memory, v.Cards.Box
	lost := tick.FindLosses(v.Cards.Store.Witness, v.State, box)
	own := tick.OwnFaults(v.Cards.Workspace, v.State, lost, v.write)
	failsJobs := len(own.Raise) > len(lost.Faults(v.write)) || box.Unready != nil // a loss fails none
	found := own.Raise
	if memory.Pulse.Last.IsZero() || memory.Pulse.Overdue(v.Now) {
		timer := outbox.Compose(v.write, "timer", wording.FaultTimer, wording.FaultData{Since: memory.Pulse.Last})
		found = slices.Insert(found, 0, timer)
	}
	if memory.Printing || box.Unready != nil {
		found = append(found, outbox.Compose(v.write, "bot", wording.FaultNoBot, wording.None{}))
	}
	said := map[string]bool{"": true, jobs.ErrMissed.Error(): true} // a missed slot is over
	for _, name := range slices.Sorted(maps.Keys(memory.Jobs)) {
		// What is found above fails the jobs too.
		if job := memory.Jobs[name]; !said[job.Error] && !failsJobs && name != "health" {
			said[job.Error] = true
			data := wording.FaultData{Job: name, Since: job.Failing, Error: job.Error}
			found = append(found, outbox.Compose(v.write, "job:"+name, wording.FaultJob, data))
		}
	}
	faults, alerts = []Alert{}, []Alert{}
	for _, fault := range found {
		faults = append(faults, v.alert(fault))
	}
	for _, record := range box.Standing() {
		mended := slices.Contains(own.Resolve, record.Key) // which the next tick will find
		if !mended && !slices.ContainsFunc(found, func(a outbox.Alert) bool { return a.Key == record.Key }) {
			alert := v.alert(record.Alert)
			alert.Unsent = record.State == outbox.Waiting
			alerts = append(alerts, alert)
		}
	}
	return faults, alerts
}

func (v view) alert(a outbox.Alert) Alert {
	blank := v.Secrets.Blank
	return Alert{
		Key: a.Key, What: blank(a.What), Risk: blank(a.Risk), Fix: blank(a.Fix),
		Detail: a.Detail, Since: v.when(a.Since),
	}
}
