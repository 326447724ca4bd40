package tick

import (
	"context"
	"time"

	"golang.org/x/sync/errgroup"

	"ulika/cards"
	"ulika/internal/run"
	"ulika/internal/text"
	"ulika/ledger"
)

// Cost commands run side by side, and all of them have this long.
const costTime, costsAtOnce = 15 * time.Second, 8

// Gather returns what a card is made from, as things stand. It runs no command, so costs show as not checked.
func (c Cards) Gather(ctx context.Context) (cards.Input, error) {
	w, now := c.Workspace, c.Store.Now()
	state, err := c.Store.Recent(ctx)
	in := cards.Input{
		State: state, Now: now, Words: c.Words(), Proofs: c.Store.Proofs, Quiet: w.Quiet, RedTags: w.RedTags,
		Bot: c.Receiver.KnownBot(), Shared: w.Shared(), NoCards: len(w.SureCards()) == 0, Costs: map[string]string{},
	}
	for _, record := range c.Box.Standing() {
		in.Alerts = append(in.Alerts, cards.Alert{Key: record.Key, What: record.What, Since: record.Since})
	}
	in.Alerts = append(in.Alerts, c.Box.Missed()...)
	for _, kind := range cards.Daily() {
		if at := c.Memory.Printed[string(kind)].At; c.Memory.Printing && at.After(in.LastCard) && !at.After(now) {
			in.LastCard = at
		}
	}
	return in, err
}

// Measure runs the cost commands of the asks that a card may show, and reports whether any gave a cost.
func (c Cards) Measure(ctx context.Context, in *cards.Input, kind cards.Kind) bool {
	ctx, cancel := context.WithTimeout(ctx, costTime)
	defer cancel()
	asks := in.State.Open(ledger.Ask)
	results := make([]run.Result, len(asks))
	var group errgroup.Group
	group.SetLimit(costsAtOnce)
	for i, ask := range asks {
		command := ask.Origin().CostCmd
		if command != "" && c.Workspace.MayRun() && (kind == cards.Morning || kind == cards.Status || ask.Shown == nil) {
			group.Go(func() error { results[i] = c.Runner.Shell(ctx, command); return nil })
		}
	}
	_ = group.Wait() // a command that fails shows as "cost not checked"
	for i, result := range results {
		if result.Outcome == run.OK {
			in.Costs[asks[i].Key()] = text.FirstLine(result.Stdout)
		}
	}
	return len(in.Costs) > 0
}

// Build makes a card as it stands, with its costs. It sends and records nothing.
func (c Cards) Build(ctx context.Context, kind cards.Kind) (cards.Card, error) {
	in, err := c.Gather(ctx)
	if err != nil {
		return cards.Card{}, err
	}
	c.Measure(ctx, &in, kind)
	return cards.Build(kind, in), nil
}

// complete makes a card again if the costs, or the bot's name for the links to proofs, add to it.
func (c Cards) complete(ctx context.Context, card cards.Card, in cards.Input) cards.Card {
	known := in.Bot
	if in.Bot = c.Receiver.Bot(ctx); c.Measure(ctx, &in, card.Kind) || in.Bot != known {
		return cards.Build(card.Kind, in)
	}
	return card
}
