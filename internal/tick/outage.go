package tick

import (
	"context"
	"strings"
	"time"

	"ulika/internal/chat/outbox"
	"ulika/internal/wording"
	"ulika/templates"
	"ulika/throttle"
)

// outagePatience is how long messages must have gone on failing before the fallback is told of that too.
const outagePatience = time.Hour

// probe finds out whether the owner could be told, when a default is about to be taken.
func (d Defaults) probe(heard *Hearing) plan {
	return func(_ context.Context, m moment) ([]action, error) {
		if len(d.due(m, *heard, d.Box.Outage().Stands())) == 0 {
			return nil, nil
		}
		return []action{{do: d.Box.Probe}}, nil
	}
}

// due returns the labels of the asks whose defaults would be taken now.
func (d Defaults) due(m moment, heard Hearing, outage bool) (labels []string) {
	if m.state == nil {
		return nil
	}
	for _, ask := range ticking(m.state) {
		if ask.Expired(m.now, m.now) {
			if ruled, _ := d.rule(m.state, ask, heard, outage); ruled == takeDefault {
				labels = append(labels, ask.Label)
			}
		}
	}
	return labels
}

// reach ends the tick's sending. Only a message that arrives ends an outage, so if defaults wait
// for that and nothing else is being tried, it sends one that says so.
func (d Defaults) reach(heard *Hearing) plan {
	return func(_ context.Context, m moment) ([]action, error) {
		outage := d.Box.Outage()
		actions := d.post(outageAlert(outage, d.Box.Fallback != nil, m.now, d.Write()))
		if held := d.due(m, *heard, false); outage.Stands() && len(held) > 0 {
			data := wording.ReachedData{Since: outage.Since, Asks: strings.Join(held, ", ")}
			message := outbox.Message{Key: "reached", Text: wording.Reached.Block(d.Write(), data)}
			send := routine("say that defaults have waited for a message to arrive")
			send.do = func(ctx context.Context) error { return d.Box.Send(ctx, message, nil) }
			actions = append(actions, send)
		}
		return actions, nil
	}
}

// outageAlert has the fallback say why the cards do not come.
func outageAlert(outage outbox.Outage, fallback bool, now time.Time, write templates.Writer) (c outbox.Changes) {
	switch {
	case !outage.Stands():
		c.Resolve = []string{outbox.OutageKey}
	case fallback && outage.Last.Sub(outage.Since) >= outagePatience && now.Sub(outage.Last) < outagePatience:
		data := wording.AlertOutageData{Since: outage.Since, Cause: outage.Cause, Lasting: outage.Lasting}
		alert := outbox.Compose(write, outbox.OutageKey, wording.AlertOutage, data)
		alert.Class, alert.Since, alert.Over = throttle.Daily, outage.Since, wording.OutageOver.Plain(write)
		c.Raise = append(c.Raise, alert)
	}
	return c
}
