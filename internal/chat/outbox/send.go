package outbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"ulika/internal/chat"
	"ulika/internal/chat/chatlog"
	"ulika/internal/sys/secret"
	"ulika/internal/wording"
	"ulika/ledger"
	"ulika/schedule"
	"ulika/templates"
)

const maxBackoff = 30 * time.Minute

const (
	// OwnPrefix begins the keys of ulika's alerts about itself.
	OwnPrefix = "ulika:"
	// DataKey is the alert that says data/ is unwritable. The ration keeps room for it.
	DataKey = OwnPrefix + "data"
)

// A Message is text for the owner.
type Message struct {
	Key      string         `json:"key"` // the same for every try of one message
	Text     templates.Text `json:"text,omitzero"`
	Buttons  [][]string     `json:"buttons,omitzero"`
	Chat     int64          `json:"chat,omitzero"` // if not the owner's usual one
	ReplyTo  int64          `json:"reply_to,omitzero"`
	Reaction string         `json:"reaction,omitzero"` // see chat.Outgoing
	File     string         `json:"file,omitzero"`     // likewise

	Agent *chatlog.AgentsWords `json:"agent,omitzero"`
}

// blanked returns the message without secrets. The addresses of links are part of its Text.
func (m Message) blanked(secrets secret.Set) Message {
	m.Text, m.Buttons = templates.Text(secrets.Blank(string(m.Text))), slices.Clone(m.Buttons)
	for i, row := range m.Buttons {
		m.Buttons[i] = blankEach(secrets, row)
	}
	return m
}

// delivery returns what is remembered of the message. It puts an ask to the owner if it has a button for it,
// or is that ask's file, which follows the buttons.
func (m Message) delivery(ref string, at time.Time) chatlog.Delivery {
	sent := chatlog.Delivery{At: at, Msg: ref, IDs: ledger.FindIDs(m.Text.Plain()), Buttons: slices.Concat(m.Buttons...), Agent: m.Agent}
	withButton := ledger.FindIDs(strings.Join(sent.Buttons, " "))
	for _, id := range sent.IDs {
		if strings.HasPrefix(id, "A-") && m.File == "" && !slices.Contains(withButton, id) {
			sent.Mentions = append(sent.Mentions, id)
		}
	}
	return sent
}

func blankEach(secrets secret.Set, texts []string) []string {
	texts = slices.Clone(texts)
	for i, text := range texts {
		texts[i] = secrets.Blank(text)
	}
	return texts
}

type retry struct {
	Tries int       `json:"tries"`
	Next  time.Time `json:"next"`
}

// Send sends a message now, whatever the hour, and never queues it. Once it is
// confirmed, delivered, which may be nil, is called to record that. If that
// fails, the next try backs off as after an unknown outcome.
func (b *Box) Send(ctx context.Context, message Message, delivered func(chat.Receipt) error) error {
	return b.locked(ctx, func(s *session) error { return s.send(ctx, message, []string{message.Key}, delivered) })
}

// barred says why nothing under this key may be tried now.
func (s *session) barred(key string) error {
	until, waits := s.backingOff(key)
	switch {
	case s.Unready != nil || s.down != nil:
		return cmp.Or(s.Unready, s.down)
	case s.now.Before(s.NotBefore) && schedule.Believable(s.NotBefore, s.now):
		notBefore := s.NotBefore.In(s.now.Location()).Format(time.TimeOnly)
		return fmt.Errorf("nothing is sent before %s, as the chat service asked", notBefore)
	case waits:
		return errors.New("the last try failed or may have arrived, so the next waits until " + until)
	}
	return nil
}

// backingOff reports whether the next try under a key must wait, and until what time of day.
func (s *session) backingOff(key string) (until string, waits bool) {
	next := s.Retries[key].Next
	return next.In(s.now.Location()).Format("15:04"), s.now.Before(next) && next.Sub(s.now) <= maxBackoff
}

// backOff is written before a try, so that it also holds after a crash.
func (s *session) backOff(keys ...string) {
	tries := s.Retries[keys[0]].Tries
	doublings := min(max(tries, 0), 5)
	pause := min(time.Minute<<doublings, maxBackoff)
	for _, key := range keys {
		s.Retries[key] = retry{Tries: tries + 1, Next: s.now.Truncate(time.Minute).Add(pause)}
	}
	if !s.Stateless {
		_ = s.save() // the message goes out all the same
	}
}

// mayHaveArrived reports whether a message may have reached the owner although its send failed.
func mayHaveArrived(err error) bool {
	return chat.ClassOf(err) == chat.Unknown && !errors.Is(err, errRationed)
}

// send sends one message that stands for all the keys.
func (s *session) send(ctx context.Context, message Message, keys []string, delivered func(chat.Receipt) error) error {
	if err := s.barred(keys[0]); err != nil {
		return err
	}
	refund, err := s.spendRation(keys)
	if err != nil {
		return err
	}
	s.backOff(keys...)
	receipt, err := s.post(ctx, keys[0], message.blanked(s.Secrets))
	if err != nil && !mayHaveArrived(err) {
		refund()
	}
	if class := chat.ClassOf(err); err != nil && (class == chat.Unknown || class == chat.Refused) {
		if ids := ledger.FindIDs(message.Text.Plain()); class == chat.Unknown && len(ids) > 0 {
			_ = s.Chatlog.NoteUnsure(s.now, ids) // it only makes a later "which one?" fuller
		}
		return err
	}
	if err == nil && receipt.Ref != "" {
		if err := s.Chatlog.NoteDelivery(message.blanked(s.Secrets).delivery(receipt.Ref, s.now)); err != nil {
			s.Log.Error("cannot note a delivery", "message", receipt.Ref, "error", err)
		}
	}
	if err == nil && delivered != nil {
		if err := delivered(receipt); err != nil {
			return err
		}
	}
	for _, key := range keys {
		delete(s.Retries, key)
	}
	return err
}

// post makes the request, and learns from its failure.
func (s *session) post(ctx context.Context, key string, message Message) (chat.Receipt, error) {
	out := chat.Outgoing{
		Chat: message.Chat, Text: message.Text, Buttons: message.Buttons, ReplyTo: message.ReplyTo, Reaction: message.Reaction,
		File: message.File,
	}
	if out.Chat == 0 {
		out.Chat, out.Thread = s.Chatlog.Follow(s.Chat), s.Thread
	}
	sent, err := s.Sender.Send(ctx, out)
	if failed, ok := errors.AsType[*chat.Error](err); ok && failed.Class == chat.Moved {
		_ = s.Chatlog.NoteMoved(out.Chat, failed.MovedTo) // or the next send learns it again
		out.Chat, out.ReplyTo = failed.MovedTo, 0
		s.Log.Info("the group has a new id", "old", s.Chat, "new", out.Chat)
		sent, err = s.Sender.Send(ctx, out)
	}
	if failed, ok := errors.AsType[*chat.Error](err); ok && failed.Class == chat.Limited {
		s.NotBefore = s.Now().Add(min(failed.RetryAfter, 24*time.Hour))
	}
	if err != nil && message.File != "" && chat.ClassOf(err) == chat.Refused {
		message.Text, message.File = templates.Join(wording.FileRefused.Line(s.Write()), message.Text), ""
		return s.post(ctx, key, message)
	}
	if err != nil && message.File != "" { // a line that is too slow for a file may still carry a card
		return sent, err
	}
	if err != nil && chat.ClassOf(err) != chat.Refused && message.Chat == 0 {
		s.down = err
	}
	if message.Chat == 0 && !s.Printing && (err == nil || ctx.Err() == nil) {
		s.limits.Outage = s.limits.Outage.after(key, err, s.Now())
	}
	return sent, err
}
