package tick

import (
	"context"
	"reflect"
	"slices"
	"strings"
	"time"

	"ulika/internal/chat/outbox"
	"ulika/internal/config"
	"ulika/internal/sys/command"
	"ulika/internal/watch"
	"ulika/internal/wording"
	"ulika/templates"
)

const (
	watchPrefix = "watch:"
	certPrefix  = "certificate:"
)

// Watches runs the probes that are due, listens for heartbeats, and raises or
// resolves an alert for each watch.
type Watches struct {
	Alerts
	Workspace *config.Workspace
	Files     watch.Files
	Runner    command.Runner
}

// plans returns two: the second judges the states that the first has brought up to date.
func (s Watches) plans(lastTick time.Time) []plan {
	all, states := s.Workspace.Watches, watch.States{}
	probe := func(_ context.Context, m moment) (actions []action, _ error) {
		before := s.Files.States()
		for _, w := range all {
			if state, known := before[w.Name]; known {
				states[w.Name] = state
			}
			if w.Heartbeat() {
				states.Listen(w, s.Files.Beat(w.Name), lastTick, m.now)
			}
		}
		probes := states.Due(withShorterInterval(all, s.Box.Due()), m.now)
		for i, w := range probes {
			actions = append(actions, routine("probe %s", w.Name))
			if w.File != "" {
				probes[i].File = s.Workspace.Path(w.File)
			}
		}
		return append(actions, action{slow: true, do: func(ctx context.Context) error {
			if len(probes) > 0 {
				states.Record(all, watch.Probe(ctx, s.Runner, probes, m.now), m.now)
			}
			if reflect.DeepEqual(states, before) {
				return nil
			}
			return s.Files.Save(states)
		}}), nil
	}
	if !s.Workspace.MayRun() {
		return nil
	}
	return []plan{probe, func(_ context.Context, m moment) ([]action, error) {
		return s.post(watchAlerts(all, states, s.Box.Standing(), m.now, s.Write())), nil
	}}
}

// withShorterInterval has the watches whose alerts wait to be sent probed often,
// so that an outage or a night does not end in a stale alarm.
func withShorterInterval(all []watch.Watch, unsent []outbox.Record) []watch.Watch {
	waiting := map[string]bool{}
	for _, record := range unsent {
		if ofWatch(record) {
			waiting[record.Of] = true
		}
	}
	all = slices.Clone(all)
	for i, w := range all {
		if waiting[w.Name] {
			all[i].Every = min(w.Every, 5*time.Minute)
		}
	}
	return all
}

func ofWatch(record outbox.Record) bool {
	return record.Of != "" && (strings.HasPrefix(record.Key, watchPrefix) || strings.HasPrefix(record.Key, certPrefix))
}

func watchAlerts(
	all []watch.Watch, states watch.States, standing []outbox.Record, now time.Time, write templates.Writer,
) (c outbox.Changes) {
	told := map[string]bool{}
	for _, record := range standing {
		told[record.Key] = record.Believed || record.State == outbox.Told
	}
	watched := map[string]bool{}
	for _, w := range all {
		state := states[w.Name]
		watched[w.Name] = true
		switch {
		case state.Mending() && !told[watchPrefix+w.Name]: // the alarm would be followed at once by its end
			c.Resolve = append(c.Resolve, watchPrefix+w.Name)
		case state.Status.Bad() && !states.Silenced(w):
			c.Raise = append(c.Raise, watchAlert(w, state, write))
		case state.Status == watch.OK:
			c.Resolve = append(c.Resolve, watchPrefix+w.Name)
		}
		// A certificate that has ended takes the probe down, which is then the one alert.
		certificate := command.Certificate{Start: state.CertStart, End: state.CertEnd}
		switch {
		case now.Before(certificate.Overdue()):
			c.Resolve = append(c.Resolve, certPrefix+w.Name)
		case state.Status == watch.OK && !state.CertEnd.IsZero():
			c.Raise = append(c.Raise, certificateAlert(w, state.CertEnd, write))
		}
	}
	for _, record := range standing {
		state := states[record.Of]
		removed := ofWatch(record) && !watched[record.Of]
		noCertificate := record.Key == certPrefix+record.Of && state.Status == watch.OK && state.CertEnd.IsZero()
		if removed || noCertificate { // neither is a recovery
			c.Withdraw = append(c.Withdraw, record.Key)
		}
	}
	return c
}

func watchAlert(w watch.Watch, state watch.State, write templates.Writer) outbox.Alert {
	data := w.Describe(state)
	return outbox.Alert{
		Key: watchPrefix + w.Name, Of: w.Name, Class: w.Class, Tags: w.Tags,
		What:    wording.Watch.Line(write, data).Plain(),
		Risk:    w.Risk,
		Fix:     w.Fix,
		Over:    wording.WatchOver.Line(write, data).Plain(),
		Essence: string(state.Status),
		Since:   state.Since,
		Detail:  state.Sample.Output,
	}
}

func certificateAlert(w watch.Watch, end time.Time, write templates.Writer) outbox.Alert {
	data := wording.CertificateData{Name: w.Name, End: end}
	return outbox.Alert{
		Key: certPrefix + w.Name, Of: w.Name, Class: w.Class, Tags: w.Tags,
		What:    wording.Certificate.Line(write, data).Plain(),
		Risk:    w.Risk,
		Fix:     wording.CertificateFix.Plain(write),
		Over:    wording.CertificateOver.Line(write, data).Plain(),
		Essence: end.UTC().Format(time.DateOnly),
	}
}
