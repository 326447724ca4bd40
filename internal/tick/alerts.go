package tick

import (
	"context"
	"slices"

	"ulika/internal/outbox"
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

// sendUrgent sends early if something red waits, so that no slow command
// delays it. Other alerts wait for the watches, to share a message with theirs.
func (a Alerts) sendUrgent(context.Context, moment) ([]action, error) {
	if slices.ContainsFunc(a.Box.Unsent(), func(u outbox.Unsent) bool { return u.Urgent }) {
		return []action{{do: a.Box.Flush}}, nil
	}
	return nil, nil
}
