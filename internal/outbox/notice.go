package outbox

import (
	"context"
	"errors"

	"ulika/templates"
)

// Queue files a message for the next Flush, in place of any other under its key.
func (b *Box) Queue(message Message) { b.put(letter{Message: message, At: b.app.Now()}) }

func (b *Box) noticeKey(key string) string {
	if b.Rehearsal {
		return "printed-notice:" + key
	}
	return "notice:" + key
}

// Noticed reports whether a one-time notice has had its one chance.
func (b *Box) Noticed(key string) bool { return b.app.Chatlog.Claimed(b.noticeKey(key)) }

// Notice sends a text once for ever. It is claimed before it is sent: here a
// duplicate is worse than a loss, the opposite of an alert.
func (b *Box) Notice(ctx context.Context, key string, text templates.Text) (status Status, err error) {
	if err := b.Ready(); err != nil {
		return "", err
	}
	key = b.noticeKey(key)
	if first, err := b.app.Chatlog.Claim(key); err != nil {
		return "", err
	} else if !first {
		return Repeated, nil
	}
	err = b.locked(func(s *session) error {
		s.put(letter{Message: Message{Key: key, Text: text}, At: s.now, Notice: true})
		if status, err = s.flushKey(ctx, key); err != nil && s.get(key).Key == "" {
			status = Lost
		}
		return err
	})
	return status, errors.Join(err, b.Unkept())
}
