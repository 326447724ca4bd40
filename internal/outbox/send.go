package outbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"ulika/internal/chatlog"
	"ulika/internal/telegram"
	"ulika/ledger"
	"ulika/schedule"
	"ulika/templates"
)

const (
	maxBackoff = 30 * time.Minute
	// ration is how many messages go out in an hour while data/ is unwritable.
	ration = 6
)

// DataKey is the alert that says data/ is unwritable. The ration keeps room for it.
const DataKey = "ulika:data"

// ErrNoToken means that a workspace that has delivered before has lost its token.
var ErrNoToken = errors.New("there is no token, although this workspace has sent to Telegram before; run `ulika pair` or set ULIKA_TOKEN")

// A Message is text for the owner.
type Message struct {
	Key     string         `json:"key"` // the same for every try of one message
	Text    templates.Text `json:"text,omitzero"`
	Buttons [][]string     `json:"buttons,omitzero"`
	Chat    int64          `json:"chat,omitzero"` // if not the owner's usual one
}

type retry struct {
	Tries int       `json:"tries"`
	Next  time.Time `json:"next"`
}

// Send sends a message now, whatever the hour, and never queues it. Once it is
// confirmed, delivered is called to record that; in a rehearsal its Sent is zero.
// If delivered fails, the next try backs off as after an unknown outcome.
func (b *Box) Send(ctx context.Context, message Message, delivered func(telegram.Sent) error) error {
	return b.locked(func(s *session) error { return s.send(ctx, message, []string{message.Key}, delivered) })
}

// Ready says what is missing for any message to go out.
func (b *Box) Ready() error {
	switch {
	case b.Rehearsal:
		return nil
	case b.app.Chat == nil:
		return cmp.Or(b.app.BadToken, ErrNoToken)
	case b.app.ChatID == 0:
		return errors.New("the bot has no owner; run `ulika pair`, or set [telegram] owner")
	}
	return nil
}

// barred says why nothing under this key may be tried now.
func (s *session) barred(key string) error {
	waiting := func(until time.Time) bool { return s.now.Before(until) && schedule.Believable(until, s.now) }
	switch err := s.Ready(); {
	case s.Rehearsal || err != nil:
		return err
	case s.down != nil:
		return s.down
	case waiting(s.NotBefore):
		return fmt.Errorf("nothing is sent before %s, as Telegram asked", s.NotBefore.In(s.app.Zone).Format(time.TimeOnly))
	case waiting(s.Retries[key].Next) && s.Retries[key].Next.Sub(s.now) <= maxBackoff:
		return fmt.Errorf("the last try may have arrived, so the next waits until %s", s.Retries[key].Next.In(s.app.Zone).Format("15:04"))
	}
	return nil
}

// send sends one message that stands for all the keys.
func (s *session) send(ctx context.Context, message Message, keys []string, delivered func(telegram.Sent) error) error {
	if err := s.barred(keys[0]); err != nil {
		return err
	}
	if s.Rehearsal {
		if _, err := fmt.Fprintf(s.app.Terminal, "%s\n\n", message.Text.Plain()); err != nil {
			return err
		}
		return delivered(telegram.Sent{})
	}
	if err := s.spendRation(slices.Contains(keys, alertFile(DataKey))); err != nil {
		return err
	}
	// The backoff is written first, so that it also holds after a crash.
	tries := s.Retries[keys[0]].Tries
	for _, key := range keys {
		s.Retries[key] = retry{tries + 1, s.now.Truncate(time.Minute).Add(min(time.Minute<<min(max(tries, 0), 5), maxBackoff))}
	}
	_ = s.save() // failing open
	sent, err := s.post(ctx, message)
	if class := telegram.ClassOf(err); err != nil && (class == telegram.Unknown || class == telegram.Refused) {
		if ids := ledger.FindIDs(message.Text.Plain()); class == telegram.Unknown && len(ids) > 0 {
			_ = s.app.Chatlog.NoteUnsure(s.now, ids) // it only makes a later "which one?" fuller
		}
		return err
	} else if err == nil {
		if err := s.app.Chatlog.NoteOurs(chatlog.Ours{At: s.now, Msg: sent.Ref(), IDs: ledger.FindIDs(message.Text.Plain())}); err != nil {
			s.app.Logf("cannot note message %s: %v", sent.Ref(), err)
		}
		if err := delivered(sent); err != nil {
			return err
		}
	}
	for _, key := range keys {
		delete(s.Retries, key)
	}
	return err
}

func (s *session) spendRation(cause bool) error {
	if s.app.Unwritable == nil {
		s.Rationed = nil
		return nil
	}
	s.Rationed = slices.DeleteFunc(s.Rationed, func(at time.Time) bool { return schedule.Elapsed(at, time.Hour, s.now) })
	if left := ration - len(s.Rationed); left <= 0 || left == 1 && !cause && s.record(DataKey).LastSentAt == 0 {
		return fmt.Errorf("at most %d messages an hour are sent while data/ cannot be written", ration)
	}
	s.Rationed = append(s.Rationed, s.now)
	return nil
}

// post makes the request, and learns from its failure.
func (s *session) post(ctx context.Context, message Message) (telegram.Sent, error) {
	out := telegram.Outgoing{Chat: message.Chat, HTML: message.Text.HTML(), Plain: message.Text.Plain(), Buttons: message.Buttons}
	if out.Chat == 0 {
		out.Chat, out.Thread = s.ChatID(), s.app.Thread
	}
	sent, err := s.app.Chat.Send(ctx, out)
	if failed, ok := errors.AsType[*telegram.Error](err); ok && failed.Class == telegram.Migrated {
		_ = s.app.Chatlog.NoteMoved(out.Chat, failed.MigrateTo) // or the next send learns it again
		out.Chat = failed.MigrateTo
		s.app.Logf("chat %d is now the supergroup %d", s.app.ChatID, out.Chat)
		sent, err = s.app.Chat.Send(ctx, out)
	}
	if failed, ok := errors.AsType[*telegram.Error](err); ok && failed.Class == telegram.Limited {
		s.NotBefore = s.app.Now().Add(min(failed.RetryAfter, 24*time.Hour))
	}
	if err != nil && telegram.ClassOf(err) != telegram.Refused && message.Chat == 0 {
		s.down = err
	}
	return sent, err
}
