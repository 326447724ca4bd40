package tick

import (
	"context"
	"errors"
	"slices"
	"time"

	"ulika/internal/telegram"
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

// unjournaled tells the owner if a message of theirs is among those that could not be kept.
func (t *tick) unjournaled(messages []telegram.Message) error {
	for _, message := range slices.Backward(messages) {
		if _, ours := t.understand(message); ours {
			return t.unheard(message)
		}
	}
	return nil
}
