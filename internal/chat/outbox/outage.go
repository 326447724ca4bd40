package outbox

import (
	"cmp"
	"context"
	"time"

	"ulika/internal/chat"
	"ulika/internal/sys/text"
)

// OutageKey is the alert that says that the chat does not reach the owner. Only the fallback is given it.
const OutageKey = OwnPrefix + "telegram"

// An Outage is a run of failed messages to the owner's chat. The first that arrives ends it. The zero Outage is none.
type Outage struct {
	Since   time.Time `json:"since,omitzero"`
	Last    time.Time `json:"last,omitzero"`
	Cause   string    `json:"cause"` // of the last failure
	Fix     string    `json:"fix,omitzero"`
	Lasting bool      `json:"lasting,omitzero"` // it needs a person
	// Refused is the key of the last message, if it was refused in words that do not concern the whole chat.
	Refused string `json:"refused,omitzero"`
}

// Stands reports whether there is an outage.
func (o Outage) Stands() bool { return !o.Since.IsZero() }

// after returns the outage after a message to the owner's chat, under a key, has ended with err.
func (o Outage) after(key string, err error, now time.Time) Outage {
	if err == nil {
		return Outage{}
	}
	cause, fix := chat.Parts(err)
	refused := ""
	if chat.ClassOf(err) == chat.Refused {
		// One refusal says nothing of the next message. Two in a row are about the chat, in words that ulika does not know.
		if cmp.Or(o.Refused, key) == key {
			o.Refused = key
			return o
		}
		refused, fix = key, "check [telegram] chat and thread, and what the bot may do there"
	}
	if o.Since.After(now) {
		o.Since = now
	}
	return Outage{
		Since: cmp.Or(o.Since, now), Last: now, Cause: text.Short(cause, 300), Fix: fix,
		Lasting: chat.ClassOf(err).Lasting(), Refused: refused,
	}
}

// Outage returns the present outage.
func (b *Box) Outage() Outage { return b.load().Outage }

// Probe finds out, with no message, whether the chat now refuses ulika, and if so records an outage.
// It ends none, since a chat may take a probe and still refuse messages.
func (b *Box) Probe(ctx context.Context) error {
	prober, ok := b.Sender.(chat.Prober)
	if !ok || b.Unready != nil {
		return nil
	}
	refusal := prober.Probe(ctx, b.Chatlog.Follow(b.Chat), b.Thread)
	if class := chat.ClassOf(refusal); class != chat.NoChat && class != chat.BadToken {
		return nil
	}
	return b.locked(ctx, func(s *session) error {
		s.limits.Outage = s.limits.Outage.after("", refusal, s.now)
		return nil
	})
}
