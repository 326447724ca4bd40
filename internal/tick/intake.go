package tick

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"ulika/internal/telegram"
)

// maxPages bounds one tick's reading, at 100 updates a page.
const maxPages = 50

// intake brings the journal up to date, or in feed mode learns how fresh it is.
func (t *tick) intake(ctx context.Context) error {
	if t.Chat == nil || t.Dry {
		return nil
	}
	if err := t.Chatlog.Begin(t.Now()); err != nil {
		return err
	}
	if !t.Feed {
		return t.poll(ctx)
	}
	if t.Chatlog.FeedAlive() {
		return t.Chatlog.NoteRead(t.Now(), time.Time{})
	}
	return nil
}

// poll pages until Telegram has nothing left. No offset is ever stored: asking
// from zero gives what is unconfirmed, even after update ids have started again.
// Only the next request confirms a page, and by then it is on disk.
func (t *tick) poll(ctx context.Context) error {
	var offset int64
	for range maxPages {
		asked := t.Now()
		batch, err := t.Chat.Updates(ctx, offset, 0)
		if err != nil {
			return err
		}
		if len(batch.Updates) == 0 {
			t.telegramClock = batch.Clock
			return t.Chatlog.NoteRead(asked, batch.Clock)
		}
		var messages []telegram.Message
		for _, raw := range batch.Updates {
			if message, err := telegram.ParseUpdate(raw); err == nil {
				messages = append(messages, message)
			} else if !errors.Is(err, telegram.ErrNoMessage) {
				t.Logf("skipped an update: %v", err)
			}
		}
		if err := t.Chatlog.Add(messages); err != nil {
			return errors.Join(fmt.Errorf("cannot keep what came in: %w; check the disk and channels/", err), t.unjournaled(messages))
		}
		offset = batch.Next
	}
	return errors.New("more updates wait than one tick reads; the next tick goes on")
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
