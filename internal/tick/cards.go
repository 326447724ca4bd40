package tick

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"ulika/cards"
	"ulika/internal/outbox"
	"ulika/internal/telegram"
	"ulika/ledger"
	"ulika/schedule"
)

// cards sends the daily card that is due, and then whatever cannot wait for one.
func (t *tick) cards(ctx context.Context) error {
	choices := t.Choices()
	kinds := slices.DeleteFunc(cards.Daily(), func(kind cards.Kind) bool { return !choices.On(string(kind)) })
	var rivals []schedule.Slot
	for _, kind := range kinds {
		rivals = append(rivals, t.CardSlot(kind))
	}
	var errs []error
	for _, kind := range cards.Daily() {
		job := string(kind)
		if !slices.Contains(kinds, kind) {
			t.passOver(job, t.CardSlot(kind))
		} else if occurrence, due := t.due(t.slots(), job, t.CardSlot(kind), rivals...); due && !t.Quiet.Holds(t.Now()) {
			err := t.daily(ctx, kind, occurrence)
			t.slots()[job], errs = t.slots()[job].Ended(t.Now(), err), append(errs, err)
		}
	}
	if err := errors.Join(errs...); err != nil {
		return err // the card would have carried the rest
	}
	return t.alone(ctx)
}

func (t *tick) daily(ctx context.Context, kind cards.Kind, occurrence time.Time) error {
	in, err := t.input(ctx, kind)
	if err != nil {
		return err
	}
	served := func() error { return t.served(t.slots(), string(kind), occurrence) }
	card := cards.Build(kind, in)
	sentBefore := slices.ContainsFunc(in.State.Loose("told"), func(e *ledger.Event) bool { // and data/ has forgotten it
		return e.Own() && e.Card == string(kind) && e.What == "" && !e.TS.Before(occurrence) && !e.TS.After(in.Now)
	})
	if len(card.Lines) == 0 || sentBefore {
		if t.will("send no %s card: there is nothing new", kind) {
			return served()
		}
		return nil
	}
	if !t.will("send the %s card: the slot of %s is due", kind, occurrence.Format("15:04")) {
		return nil
	}
	return t.sendCard(ctx, outbox.Message{Key: "card:" + string(kind)}, card, func() error {
		t.remember(card, nil)
		return served()
	})
}

// alone sends what cannot wait for a card: a question asked with --now or asked
// again, the echo of a relayed answer, and with the cards off a question or a default.
func (t *tick) alone(ctx context.Context) error {
	for range 2 * ledger.MaxQuestions {
		state, err := t.state()
		if err != nil || t.Quiet.Holds(t.Now()) {
			return err
		}
		noCards, lapsed := len(t.SureCards()) == 0, func(l outbox.Live) bool { return !l.End.IsZero() }
		if !cards.Urgent(state, t.Now(), noCards) && (!noCards || !slices.ContainsFunc(t.box.Live(), lapsed)) {
			return nil
		}
		in, err := t.input(ctx, cards.Alone)
		if err != nil {
			return err
		}
		card := cards.Build(cards.Alone, in)
		printed := "alone:" + strings.Join(card.Shown, ",")
		if _, again := t.runs.Printed[printed]; len(card.Lines) == 0 || again && t.box.Rehearsal || !t.will("send what cannot wait for a card") {
			return nil
		}
		if err := t.sendCard(ctx, outbox.Message{Key: "card:alone"}, card, func() error {
			maps.DeleteFunc(t.runs.Printed, func(job string, _ schedule.Run) bool { return strings.HasPrefix(job, "alone:") })
			if t.remember(card, nil); t.box.Rehearsal {
				t.runs.Printed[printed] = schedule.Run{At: t.Now()}
			}
			return nil
		}); err != nil {
			return err
		}
	}
	return nil
}

// remember keeps what the reply "more" continues. A status or a lone question
// that hides nothing leaves the last card's rest within reach.
func (t *tick) remember(card cards.Card, before []string) {
	if card.Hidden > 0 || before != nil || slices.Contains(cards.Daily(), card.Kind) {
		last := &t.runs.LastCard
		last.Kind, last.Shown, last.Hidden = card.Kind, slices.Concat(before, card.Shown), card.Hidden > 0
	}
}

func (t *tick) sendCard(ctx context.Context, envelope outbox.Message, card cards.Card, sent func() error) error {
	envelope.Text, envelope.Buttons = card.Text(), card.Buttons
	if err := t.deliver(ctx, envelope, sent, func(state *ledger.State, sent telegram.Sent) []ledger.Event {
		return card.Receipts(state, sent.Ref(), sent.Date)
	}); err != nil {
		return err
	}
	return t.box.Told(card.Lapsed)
}

// deliver sends a message and, once Telegram has confirmed it, calls sent and
// writes its receipts. Printing is no delivery, so it has none.
func (t *tick) deliver(ctx context.Context, message outbox.Message, sent func() error, receipts func(*ledger.State, telegram.Sent) []ledger.Event) error {
	var unrecorded error
	err := t.box.Send(ctx, message, func(confirmed telegram.Sent) (err error) {
		if sent != nil {
			err = sent()
		}
		if !t.box.Rehearsal {
			t.live = nil // not t.update: its alert would need the outbox, which is locked
			_, unrecorded = t.Update(ledger.Scope{}, func(state *ledger.State) ([]ledger.Event, error) { return receipts(state, confirmed), nil })
		}
		return errors.Join(err, unrecorded)
	})
	if unrecorded != nil || err == nil {
		err = errors.Join(err, t.noteWrite(unrecorded))
	}
	return err
}
