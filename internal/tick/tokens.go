package tick

import (
	"context"
	"time"

	"ulika/internal/agents/tokens"
	"ulika/internal/chat/outbox"
	"ulika/internal/wording"
	"ulika/throttle"
)

// Tokens counts what the agents use, and watches the day's budget.
type Tokens struct {
	Alerts
	Meter  tokens.Meter
	Budget int // 0 for none
}

func (t Tokens) count(_ context.Context, m moment) ([]action, error) {
	if !t.Meter.Behind() {
		return nil, nil
	}
	return []action{{do: func(ctx context.Context) error { return t.Meter.Count(ctx, m.now) }}}, nil
}

// budget raises one alert on a day that has used more than it may. Nothing resolves it.
func (t Tokens) budget(_ context.Context, m moment) ([]action, error) {
	if t.Budget == 0 {
		return nil, nil
	}
	totals := t.Meter.Totals()
	today := totals.Days(m.now, 1)
	if today.Total().Tokens <= t.Budget || totals.Alerted(m.now) {
		return nil, nil
	}
	data := wording.AlertTokensData{TokensData: tokensData(today), Day: m.now, Budget: t.Budget}
	alert := outbox.Compose(t.Write(), "tokens:"+m.now.Format(time.DateOnly), wording.AlertTokens, data)
	alert.Class, alert.Once = throttle.Daily, true
	return []action{act(func(ctx context.Context) error {
		if err := t.Box.Raise(ctx, alert); err != nil {
			return err
		}
		return t.Meter.NoteAlerted(ctx, m.now)
	}, "raise %s: %s", alert.Key, alert.What)}, nil
}

func tokensData(shares tokens.Shares) wording.TokensData {
	var projects []wording.TokenShare
	for _, share := range shares {
		projects = append(projects, wording.TokenShare(share))
	}
	return wording.TokensOf(projects)
}
