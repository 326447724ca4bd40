package tick

import (
	"context"
	"time"

	"ulika/cards"
	"ulika/schedule"
)

// Next returns when a timer that starts now sends its first daily card, or the zero time if none is to come.
// That is in its first minute if a card's slot has passed and the card is still due.
func (c Cards) Next(ctx context.Context) time.Time {
	w := c.Workspace
	first := w.Quiet.Awake(c.Store.Now().Truncate(time.Minute).Add(time.Minute))
	in, err := c.Gather(ctx)
	if err != nil || in.State.Absent() {
		return time.Time{}
	}
	for _, kind := range cards.Daily() {
		occurrence, stands := turnOf(c.Memory.Jobs[string(kind)], w.CardSlot(kind), w.Quiet, first, c.slotsOn()...)
		sendable := stands == due && w.Choices.On(string(kind)) && !sentSince(in.State, kind, occurrence, in.Now)
		if sendable && len(cards.Build(kind, in).Lines) > 0 {
			return first
		}
	}
	return w.NextCard(first)
}

// slotsOn returns the slots of the daily cards that are switched on.
func (c Cards) slotsOn() (slots []schedule.Slot) {
	for _, kind := range cards.Daily() {
		if c.Workspace.Choices.On(string(kind)) {
			slots = append(slots, c.Workspace.CardSlot(kind))
		}
	}
	return slots
}
