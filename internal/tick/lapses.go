package tick

import (
	"context"
	"strings"
	"time"

	"ulika/internal/chat/outbox"
	"ulika/internal/wording"
	"ulika/internal/work/projects"
	"ulika/internal/work/store"
	"ulika/ledger"
	"ulika/templates"
)

const promisePrefix = "promise:"

// Lapses notes what time has done: promises that broke and tasks that stalled.
type Lapses struct {
	Alerts
	Store      store.Store
	Projects   projects.Projects
	OwnerChats []int64
}

func (l Lapses) note(ctx context.Context, m moment) ([]action, error) {
	if m.state == nil {
		return nil, m.unreadable
	}
	// The alert is filed first. After a crash here, the throttle stops a second.
	actions := l.post(promiseAlerts(m, l.Box.Standing(), l.OwnerChats, l.Write()))
	lapses := l.lapses(ctx, m.state, m.now)
	for _, e := range lapses {
		actions = append(actions, act(nil, "note %s as %s", e.ID, e.Type()))
	}
	if len(lapses) > 0 {
		actions = append(actions, action{do: func(ctx context.Context) error {
			_, err := l.Store.Update(ctx, ledger.Scope{}, func(state *ledger.State) ([]ledger.Event, error) {
				return l.lapses(ctx, state, l.Store.Now()), nil
			})
			return err
		}})
	}
	return actions, nil
}

func (l Lapses) lapses(ctx context.Context, state *ledger.State, now time.Time) []ledger.Event {
	return append(state.Lapses(now), l.Projects.Abandoned(ctx, state, now)...)
}

// promiseAlerts wakes the owner for each broken promise to a client that no card
// has told, and takes the alert back once the promise has ended.
func promiseAlerts(m moment, standing []outbox.Record, ownerChats []int64, write templates.Writer) (c outbox.Changes) {
	open := map[string]bool{}
	for _, promise := range m.state.Open(ledger.Promise) {
		key := promisePrefix + promise.ID + ":" + promise.Key()
		brokenAt := promise.BrokenAt(m.now)
		open[key] = true
		told := promise.Latest(ledger.EvBroken) != nil && !promise.ToldAt(promise.Origin()).IsZero()
		if !brokenAt.IsZero() && promise.ToClient(ownerChats...) && !told {
			data := wording.AlertPromiseData{Item: wording.Of(promise), BrokenAt: brokenAt}
			alert := outbox.Compose(write, key, wording.AlertPromise, data)
			alert.Tags = append([]string{"client-promise"}, promise.Origin().Tags...)
			alert.Once = true
			c.Raise = append(c.Raise, alert)
		}
	}
	for _, record := range standing {
		if strings.HasPrefix(record.Key, promisePrefix) && record.Essence == string(wording.AlertPromise) && !open[record.Key] {
			c.Withdraw = append(c.Withdraw, record.Key)
		}
	}
	return c
}
