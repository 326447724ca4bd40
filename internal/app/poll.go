package app

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"ulika/internal/telegram"
)

// maxPages bounds one Poll, at 100 updates a page.
const maxPages = 50

// Polled is what a Poll learnt.
type Polled struct {
	Clock  time.Time          // Telegram's, once all was read
	Unkept []telegram.Message // those that the journal refused
}

// Poll puts all that Telegram holds into the journal. No offset is ever stored:
// asking from zero gives what is unconfirmed, even after update ids have started
// again. Only the next request confirms a page, and by then it is on disk.
func (a *App) Poll(ctx context.Context) (Polled, error) {
	var offset int64
	for range maxPages {
		asked := a.Now()
		batch, err := a.Chat.Updates(ctx, offset, 0)
		if err != nil {
			return Polled{}, err
		}
		if len(batch.Updates) == 0 {
			return Polled{Clock: batch.Clock}, a.Chatlog.NoteRead(asked, batch.Clock)
		}
		var messages []telegram.Message
		for _, raw := range batch.Updates {
			if message, err := telegram.ParseUpdate(raw); err == nil {
				messages = append(messages, message)
			} else if !errors.Is(err, telegram.ErrNoMessage) {
				a.Logf("skipped an update: %v", err)
			}
		}
		if err := a.Chatlog.Add(messages); err != nil {
			return Polled{Unkept: messages}, fmt.Errorf("cannot keep what came in: %w; check the disk and channels/", err)
		}
		offset = batch.Next
	}
	return Polled{}, errors.New("more updates wait than one tick reads; the next tick goes on")
}

// PairingPrefix begins the code in the link that `ulika pair` prints.
const PairingPrefix = "pair-"

// PairingCode returns the code of a message that such a link sent, or "".
func PairingCode(message string) string {
	if words := strings.Fields(message); len(words) == 2 && strings.HasPrefix(words[0], "/start") && strings.HasPrefix(words[1], PairingPrefix) {
		return words[1]
	}
	return ""
}
