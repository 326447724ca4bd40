package tick

import (
	"context"
	"errors"
	"strconv"
	"strings"

	"ulika/cards"
	"ulika/internal/outbox"
	"ulika/ledger"
)

const promisePrefix = "promise:"

// lapses notes what time has done: promises that broke and tasks that stalled.
func (t *tick) lapses(ctx context.Context) error {
	state, err := t.state()
	if err != nil {
		return errors.Join(err, t.urgentAlerts(ctx))
	}
	// The alert is filed first. After a crash here, the throttle stops a second.
	errs := []error{t.promiseAlerts(state)}
	lapses := state.Lapses(t.Now())
	for _, e := range lapses {
		t.will("note %s as %s", e.ID, e.Ev)
	}
	if len(lapses) > 0 && !t.Dry {
		_, err := t.update(ledger.Scope{}, func(state *ledger.State) ([]ledger.Event, error) { return state.Lapses(t.Now()), nil })
		errs = append(errs, err)
	}
	return errors.Join(append(errs, t.urgentAlerts(ctx))...)
}

// promiseAlerts wakes the owner for each broken promise to a client that no card
// has told, and takes the alert back once the promise has ended.
func (t *tick) promiseAlerts(state *ledger.State) error {
	now := t.Now()
	open := map[string]bool{}
	var alerts []outbox.Alert
	for _, promise := range state.Open(ledger.Promise) {
		key, brokenAt := promisePrefix+promise.ID+":"+promise.Key(), promise.BrokenAt(now)
		open[key] = true
		toClient := promise.Src == "client" && (promise.Made.Src != "" || promise.Made.ChatID != strconv.FormatInt(t.Owner, 10))
		if brokenAt.IsZero() || !toClient || promise.Last("broken") != nil && !promise.ToldAt(promise.Made).IsZero() {
			continue
		}
		data := cards.Describe(promise)
		data["BrokenAt"] = brokenAt
		alert := outbox.Compose(t.Write(), key, "alert-promise", data)
		alert.Tags, alert.Once = append([]string{"client-promise"}, promise.Made.Tags...), true
		alerts = append(alerts, alert)
	}
	errs := []error{t.post(alerts...)}
	for _, live := range t.box.Live() {
		if strings.HasPrefix(live.Key, promisePrefix) && live.Essence == "alert-promise" && !open[live.Key] && !t.Dry {
			errs = append(errs, t.box.Forget(live.Key))
		}
	}
	return errors.Join(errs...)
}
