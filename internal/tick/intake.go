package tick

import (
	"context"
	"errors"
	"slices"
	"time"

	"ulika/internal/chatlog"
	"ulika/internal/telegram"
	"ulika/schedule"
)

// intake brings the journal up to date, or in feed mode learns how fresh it is.
func (t *tick) intake(ctx context.Context) error {
	if t.Chat == nil || t.Dry {
		return nil
	}
	if err := t.Chatlog.Begin(t.Now()); err != nil {
		return err
	}
	if !t.Feed {
		polled, err := t.Poll(ctx)
		t.telegramClock = polled.Clock
		return errors.Join(err, t.unjournaled(polled.Unkept))
	}
	if t.Chatlog.FeedAlive() {
		return t.Chatlog.NoteRead(t.Now(), time.Time{})
	}
	return nil
}

// readSince returns from when nothing that the owner wrote can have been lost.
// While reading is broken off, the length of that gap is not known yet.
func (t *tick) readSince() time.Time {
	if now := t.Now(); t.unpolled != nil || schedule.Elapsed(t.reading.Through, chatlog.Retention, now) {
		return now
	}
	return t.reading.Since
}

// unjournaled tells the owner if a message of theirs is among those that could not be kept.
func (t *tick) unjournaled(messages []telegram.Message) error {
	for _, message := range slices.Backward(messages) {
		if _, ours := t.understand(message); ours {
			return t.unheard(message)
		}
	}
	return nil
}
