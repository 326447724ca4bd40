package tick

import (
	"context"
	"time"

	"ulika/cards"
	"ulika/internal/chat/outbox"
	"ulika/ledger"
)

// whileAbsent lets the daily cards pass, and sends the one that stands for them all when the absence is over.
func (c Cards) whileAbsent(_ context.Context, m moment) ([]action, error) {
	var actions []action
	for _, kind := range cards.Daily() {
		j := &job{name: string(kind), records: c.Memory.Jobs, memory: c.Memory}
		actions = append(actions, j.passOver(c.Workspace.CardSlot(kind), m.now))
	}
	said, until := m.state.Absence()
	wroteBack := !until.After(said)
	awake := !c.Workspace.Quiet.Holds(m.now) || wroteBack && m.now.Sub(said).Abs() < time.Hour
	if !awake || !wroteBack && m.now.Before(until) {
		return append(actions, routine("send no card: the owner is away until %s", until.Format("02.01 15:04"))), nil
	}
	return append(actions, act(c.welcomeBack, "say what happened while the owner was away")), nil
}

func (c Cards) welcomeBack(ctx context.Context) error {
	in, err := c.Gather(ctx)
	if err != nil {
		return err
	}
	card := c.complete(ctx, cards.Build(cards.Return, in), in)
	if err := c.send(ctx, outbox.Message{Key: "card:return"}, card, nil, func() error {
		_, err := c.Store.Update(context.WithoutCancel(ctx), ledger.Scope{}, func(state *ledger.State) ([]ledger.Event, error) {
			return []ledger.Event{state.Return()}, nil
		})
		return err
	}); err != nil {
		return err
	}
	return c.sendAlone(ctx) // the questions that the card had no room for
}
