package tick

import (
	"context"

	"ulika/internal/chat/outbox"
	"ulika/templates"
)

// Alerts is how the steps raise and end alerts, and the step that sends them.
type Alerts struct {
	Box   *outbox.Box
	Write func() templates.Writer
}

// post returns the actions that make some changes to the alerts.
func (a Alerts) post(changes outbox.Changes) (actions []action) {
	for i, verdict := range a.Box.Judge(changes.Raise) {
		if verdict.Send {
			actions = append(actions, routine("raise %s (%s): %s", changes.Raise[i].Key, verdict.Reason, changes.Raise[i].What))
		}
	}
	return append(actions, action{do: func(ctx context.Context) error { return a.Box.Post(ctx, changes) }})
}

// send sends whatever waits and is not held.
func (a Alerts) send(context.Context, moment) (actions []action, _ error) {
	for _, unsent := range a.Box.Unsent() {
		if unsent.Held {
			actions = append(actions, routine("hold %s: quiet hours", unsent.Key))
		} else {
			actions = append(actions, routine("send %s", unsent.Key))
		}
	}
	if len(actions) > 0 {
		actions = append(actions, action{do: a.Box.Flush})
	}
	return actions, nil
}

// sendUrgent sends what is red early, so that no slow command delays it. A watch's alert waits for its probe,
// and any other for the step that raised it: after an outage, it may be over by now.
func (a Alerts) sendUrgent(context.Context, moment) ([]action, error) {
	return []action{{do: func(ctx context.Context) error {
		return a.Box.FlushUrgent(ctx, func(record outbox.Record) bool { return !ofWatch(record) })
	}}}, nil
}
