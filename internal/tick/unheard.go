package tick

import (
	"fmt"
	"slices"

	"ulika/internal/outbox"
	"ulika/internal/telegram"
	"ulika/templates"
)

const notApplied = "not applied"

func acceptanceKey(chat int64) string { return fmt.Sprint("telegram-acceptance:", chat) }

// unheard tells the owner, once, that a message had no effect.
func (t *tick) unheard(message telegram.Message) error {
	at := message.Date
	if at.Unix() <= 0 {
		at = t.Now()
	}
	alert := outbox.Compose(t.Write(), acceptanceKey(message.Chat), "alert-unheard", templates.Data{"At": at, "Garbled": message.Garbled})
	if alert.Of, alert.Once = message.Key(), message.Garbled; !message.Garbled {
		alert.Essence = notApplied
	}
	if slices.ContainsFunc(t.box.Live(), func(l outbox.Live) bool { return l.Key == alert.Key && l.Of == alert.Of }) {
		return nil
	}
	return t.post(alert)
}

// newestUnheard is unheard for the last of the owner's messages that the tick has not applied.
func (t *tick) newestUnheard() error {
	var newest *telegram.Message
	err := t.Chatlog.Peek(reader, func(message telegram.Message) {
		if _, ours := t.understand(message); ours {
			newest = &message
		}
	})
	if newest == nil {
		return err
	}
	return t.unheard(*newest)
}

// heardAgain ends that alert once the message has been applied. Its own answer says so.
func (t *tick) heardAgain() error {
	for _, live := range t.box.Live() {
		if live.Key == acceptanceKey(t.box.ChatID()) && live.Essence == notApplied && live.End.IsZero() {
			return t.box.Forget(live.Key)
		}
	}
	return nil
}
