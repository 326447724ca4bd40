package tick

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"ulika/internal/chat/chatlog"
	"ulika/internal/chat/outbox"
	"ulika/internal/wording"
	"ulika/ledger"
	"ulika/schedule"
	"ulika/throttle"
)

// cursor names the tick's place in the journal.
const cursor = "tick"

// Hearing is what the replies step learnt of how far the owner has been heard.
type Hearing struct {
	chatlog.Reading
	Connected bool      // there is a bot
	Feed      bool      // another program fills the journal
	Unpolled  error     // why some replies may not be in the journal
	Unread    error     // that, or why some have not been applied
	ChatClock time.Time // the service's, as of this tick
}

// readPast reports whether replies have been read up to an ask's deadline.
func (h Hearing) readPast(ask *ledger.Item, now time.Time) bool {
	return ask.Expired(h.Through, h.Through.Add(24*time.Hour)) && schedule.Believable(h.Through, now)
}

// wholeSince returns from when nothing that the owner wrote can have been lost.
// While reading is broken off, the length of that gap is not known yet.
func (h Hearing) wholeSince(now time.Time) time.Time {
	if h.Unpolled != nil || schedule.Elapsed(h.Through, chatlog.Retention, now) {
		return now
	}
	return h.Since
}

// assume returns what a poll that found nothing would learn.
func (r Replies) assume(now time.Time) Hearing {
	heard := Hearing{
		Reading:   r.Receiver.Reading(),
		Connected: r.Receiver.Inbox != nil,
		Feed:      r.Workspace.Feed,
		ChatClock: now.Add(24 * time.Hour),
	}
	if !heard.Feed {
		heard.Through = now
	}
	return heard
}

// fetch brings the journal up to date, or with a feed learns how fresh it is.
func (r Replies) fetch(heard *Hearing) plan {
	fetch := func(ctx context.Context) error {
		now := r.Store.Now()
		if err := r.Receiver.Begin(ctx, now); err != nil {
			return err
		} else if heard.Feed && r.Receiver.FeedAlive() {
			return r.Receiver.NoteRead(ctx, now, time.Time{})
		} else if heard.Feed {
			return nil
		}
		clock, unkept, err := r.Receiver.Poll(ctx)
		heard.ChatClock = clock
		return errors.Join(err, r.unheard(ctx, r.understood(unkept)))
	}
	return func(context.Context, moment) ([]action, error) {
		return []action{{do: func(ctx context.Context) error {
			heard.Connected = r.Receiver.Inbox != nil
			heard.Feed = r.Workspace.Feed
			if heard.Connected {
				heard.Unpolled = fetch(ctx)
			}
			heard.Reading = r.Receiver.Reading() // before applying, so that all it vouches for is applied
			return heard.Unpolled
		}}}, nil
	}
}

// askClock gets the service's clock, which a feed does not bring, when a default is about to need it.
func (r Replies) askClock(heard *Hearing) plan {
	return func(_ context.Context, m moment) ([]action, error) {
		past := func(ask *ledger.Item) bool { return heard.readPast(ask, m.now) }
		if m.state == nil || !heard.Feed || !heard.Connected || !slices.ContainsFunc(ticking(m.state), past) {
			return nil, nil
		}
		return []action{{do: func(ctx context.Context) error {
			bot, err := r.Receiver.Inbox.Me(ctx)
			heard.ChatClock = bot.Clock
			return err
		}}}, nil
	}
}

const notApplied = "not applied"

func unheardKey(chat int64) string { return fmt.Sprint(throttle.UnheardPrefix, chat) }

// unheard tells the owner, once, that the last of some messages had no effect.
func (r Replies) unheard(ctx context.Context, messages []request) error {
	if len(messages) == 0 {
		return nil
	}
	message := messages[len(messages)-1]
	at := message.Date
	if at.Unix() <= 0 {
		at = r.Store.Now()
	}
	data := wording.AlertUnheardData{At: at, Garbled: message.Garbled}
	alert := outbox.Compose(r.Write(), unheardKey(message.Chat), wording.AlertUnheard, data)
	alert.Of = message.Key()
	alert.Once = message.Garbled
	if !message.Garbled {
		alert.Essence = notApplied
	}
	if slices.ContainsFunc(r.Box.Standing(), func(s outbox.Record) bool { return s.Key == alert.Key && s.Of == alert.Of }) {
		return nil
	}
	return r.Box.Raise(ctx, alert)
}

// heardAgain ends that alert once the message has been applied. Its own answer says so.
func (r Replies) heardAgain(ctx context.Context) error {
	key := unheardKey(r.Receiver.Follow(r.Workspace.ChatID))
	if slices.ContainsFunc(r.Box.Standing(), func(s outbox.Record) bool { return s.Key == key && s.Essence == notApplied }) {
		return r.Box.Post(ctx, outbox.Changes{Withdraw: []string{key}})
	}
	return nil
}
