package tick

import (
	"context"
	"errors"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"ulika/internal/outbox"
	"ulika/internal/watch"
	"ulika/templates"
)

const (
	watchPrefix = "watch:"
	certPrefix  = "certificate:"
	certWarning = 14 * 24 * time.Hour
)

// watches runs the probes that are due, listens for heartbeats, and raises or
// resolves an alert for each watch.
func (t *tick) watches(ctx context.Context) error {
	if !t.MayRun() {
		return nil
	}
	now, states := t.Now(), t.WatchStates()
	before := maps.Clone(states)
	maps.DeleteFunc(states, func(name string, _ watch.State) bool { return t.Watch(name) == nil })
	for _, w := range t.Watches {
		if w.Heartbeat() {
			states.Listen(w, t.Beats().Get(w.Name), t.lastTick, now)
		}
	}
	due := states.Due(t.Watches, now)
	for i, w := range due {
		if w.File != "" {
			due[i].File = t.Path(w.File)
		}
		if t.Dry {
			t.will("probe %s", w.Name)
		}
	}
	if len(due) > 0 && !t.Dry {
		ctx, cancel := t.slow(ctx)
		defer cancel()
		states.Record(t.Watches, watch.Probe(ctx, t.Runner, due, now), now)
	}
	var unsaved error
	if !t.Dry && !reflect.DeepEqual(states, before) {
		unsaved = t.SaveWatchStates(states)
	}
	return errors.Join(unsaved, t.watchAlerts(states))
}

func (t *tick) watchAlerts(states watch.States) error {
	var raise []outbox.Alert
	var resolve []string
	for _, w := range t.Watches {
		state := states[w.Name]
		switch {
		case state.Status.Bad() && !states.Silenced(w, t.Watches):
			alert := t.watchAlert(w, watchPrefix, "watch", t.DescribeWatch(w, state))
			alert.Essence, alert.Since, alert.Detail = string(state.Status), state.Since, state.Sample.Output
			raise = append(raise, alert)
		case state.Status == watch.OK:
			resolve = append(resolve, watchPrefix+w.Name)
		}
		// A certificate that has ended takes the probe down, which is then the one alert.
		if left := state.CertEnd.Sub(t.Now()); left > certWarning {
			resolve = append(resolve, certPrefix+w.Name)
		} else if state.Status == watch.OK && !state.CertEnd.IsZero() {
			alert := t.watchAlert(w, certPrefix, "certificate", templates.Data{"Name": w.Name, "End": state.CertEnd})
			alert.Essence, alert.Fix = state.CertEnd.UTC().Format(time.DateOnly), t.Write().Word("certificate-fix")
			raise = append(raise, alert)
		}
	}
	errs := []error{t.post(raise...), t.clear(resolve...)}
	for _, live := range t.box.Live() {
		ours := strings.HasPrefix(live.Key, watchPrefix) || strings.HasPrefix(live.Key, certPrefix)
		if ours && live.Of != "" && live.End.IsZero() && t.Watch(live.Of) == nil && !t.Dry {
			errs = append(errs, t.box.Forget(live.Key)) // the watch was removed, which is no recovery
		}
	}
	return errors.Join(errs...)
}

func (t *tick) watchAlert(w watch.Watch, prefix, template string, data templates.Data) outbox.Alert {
	return outbox.Alert{
		Key: prefix + w.Name, Of: w.Name, What: t.Write().Line(template, data).Plain(), Over: t.Write().Line(template+"-over", data).Plain(),
		Risk: w.Risk, Fix: w.Fix, Class: w.Class, Tags: slices.Clone(w.Tags),
	}
}
