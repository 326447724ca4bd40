package tick

import (
	"context"
	"time"

	"golang.org/x/sync/errgroup"

	"ulika/cards"
	"ulika/internal/app"
	"ulika/internal/outbox"
	"ulika/internal/run"
	"ulika/internal/text"
	"ulika/ledger"
)

// Cost commands run side by side, and all of them have this long.
const (
	costTime    = 15 * time.Second
	costsAtOnce = 8
)

// Input gathers what a card is made from, as things stand. It records nothing,
// but runs the cost commands of the asks that the card may show.
func Input(ctx context.Context, a *app.App, kind cards.Kind) (cards.Input, error) {
	in, err := InputAtRest(a)
	if err != nil || !a.MayRun() {
		return in, err
	}
	ctx, cancel := context.WithTimeout(ctx, costTime)
	defer cancel()
	asks := in.State.Open(ledger.Ask)
	results := make([]run.Result, len(asks))
	var group errgroup.Group
	group.SetLimit(costsAtOnce)
	for i, ask := range asks {
		if ask.Made.CostCmd != "" && (kind == cards.Morning || kind == cards.Status || ask.Shown == nil) {
			group.Go(func() error { results[i] = a.Runner.Shell(ctx, ask.Made.CostCmd); return nil })
		}
	}
	_ = group.Wait() // a command that fails shows as "cost not checked"
	for i, result := range results {
		if result.Outcome == run.OK {
			in.Costs[asks[i].Key()] = text.FirstLine(result.Stdout)
		}
	}
	return in, nil
}

// InputAtRest is Input with no command run, so costs show as not checked.
func InputAtRest(a *app.App) (cards.Input, error) {
	now := a.Now()
	state, err := a.Ledger.Read(ledger.Recent(now))
	in := cards.Input{
		State: state, Now: now, Words: a.Words, Proofs: a.Proofs, Quiet: a.Quiet, RedTags: a.RedTags,
		Bot: a.KnownBot().Username, Shared: a.Shared(), NoCards: len(a.SureCards()) == 0, Costs: map[string]string{},
	}
	box := outbox.New(a)
	for _, live := range box.Live() {
		in.Alerts = append(in.Alerts, cards.Alert{Key: live.Key, What: live.What, Since: live.Since, End: live.End, Times: live.Times})
	}
	if printed := a.LastRuns().Printed; box.Rehearsal {
		for _, kind := range cards.Daily() {
			if at := printed[string(kind)].At; at.After(in.LastCard) && !at.After(now) {
				in.LastCard = at
			}
		}
	}
	return in, err
}

func (t *tick) input(ctx context.Context, kind cards.Kind) (cards.Input, error) {
	if t.Dry {
		return InputAtRest(t.App)
	}
	t.Bot(ctx) // its name makes the links to proofs
	return Input(ctx, t.App, kind)
}
