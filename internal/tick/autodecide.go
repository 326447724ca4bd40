package tick

import (
	"context"
	"errors"
	"slices"
	"time"

	"ulika/internal/outbox"
	"ulika/internal/telegram"
	"ulika/ledger"
	"ulika/schedule"
	"ulika/templates"
)

// How long replies may be unreadable before the owner hears of it: past a
// default's deadline, and with no default waiting.
const (
	heldPatience = 15 * time.Minute
	deafPatience = 6 * time.Hour
)

// autodecide takes the defaults whose time is up. It never signs for the owner:
// any doubt about what the owner may have written holds the default.
func (t *tick) autodecide(ctx context.Context) error {
	state, err := t.state()
	if err != nil {
		return err
	}
	ticking := slices.DeleteFunc(state.Open(ledger.Ask), func(ask *ledger.Item) bool { return !ask.Ticking() })
	errs := []error{t.repliesAlert(ticking)}
	if t.Feed && !t.Dry && t.Chat != nil && slices.ContainsFunc(ticking, func(ask *ledger.Item) bool { return t.readPast(ask) }) {
		bot, err := t.Chat.Me(ctx)
		t.telegramClock, errs = bot.Clock, append(errs, err)
	}
	for _, ask := range ticking {
		if events, why := t.judge(state, ask); why == "" || !t.will("%s: %s", ask.Label, why) || len(events) == 0 {
			continue
		}
		written, err := t.update(ledger.Scope{}, func(state *ledger.State) (events []ledger.Event, _ error) {
			if ask := state.Same(ask); ask != nil && ask.Ticking() {
				events, _ = t.judge(state, ask)
			}
			return events, nil
		})
		t.decided, errs = t.decided || len(written) > 0 && written[0].Ev == "decide", append(errs, err)
	}
	return errors.Join(errs...)
}

// judge returns what is to become of a Ticking ask now, and why. With no reason
// it simply goes on ticking; with a reason and no events it is held.
func (t *tick) judge(state *ledger.State, ask *ledger.Item) (events []ledger.Event, why string) {
	now := t.Now()
	hold := func(reason string) ([]ledger.Event, string) {
		if !t.Dry {
			return nil, "" // or every tick would log it
		}
		return nil, "hold its default: " + reason
	}
	switch interrupt := ask.Interrupt(t.reading.Since, now); {
	case t.Chatlog.Claimed(answered(ask.Key())) && t.unread == nil:
		return []ledger.Event{ask.Event(ledger.Event{Ev: "no-default", By: ledger.ByUlika, Why: "the owner has spoken on it"})}, "take its default away: the owner has spoken on it"
	case interrupt != nil:
		return interrupt, "ask again: Telegram may have dropped an answer"
	case !ask.Expired(now, now):
		return nil, ""
	case t.Quiet.Holds(now):
		return hold("quiet hours")
	case now.Before(t.runs.Unsure) && schedule.Believable(t.runs.Unsure, now):
		return hold("the owner was asked which question a letter meant")
	case t.Broken != nil:
		return hold("the settings are broken")
	case state.Doubtful(ask):
		return hold("an unreadable ledger line names it")
	case t.Chat == nil || t.unread != nil || t.Chatlog.Unread(reader) || !t.readPast(ask) && (t.Feed || !t.Dry):
		return hold("the owner's replies have not all been read")
	case !t.Dry && !ask.Expired(now, t.telegramClock):
		return hold("Telegram's clock has not reached the deadline")
	}
	why = "take its default, " + ask.Default
	if ask.Command(ask.Default) != "" {
		why += ", and run its command"
	}
	return state.Decide(ask, ledger.Event{Choice: ask.Default, By: ledger.ByDefault}), why + ": the time is up and nobody answered"
}

// readPast reports whether replies have been read up to an ask's deadline.
func (t *tick) readPast(ask *ledger.Item) bool {
	return ask.Expired(t.reading.Through, t.reading.Through.Add(24*time.Hour)) && schedule.Believable(t.reading.Through, t.Now())
}

// repliesAlert speaks when replies cannot be read and that has begun to cost something.
func (t *tick) repliesAlert(ticking []*ledger.Item) error {
	now := t.Now()
	conflict := t.unpolled != nil && telegram.ClassOf(t.unpolled) == telegram.Conflict
	held := slices.ContainsFunc(ticking, func(ask *ledger.Item) bool {
		waited := now.Sub(t.Quiet.Awake(ask.Shown.Deadline))
		return (t.unpolled != nil || t.Feed && !t.readPast(ask)) && (waited >= heldPatience || conflict && waited >= 0)
	})
	failing := t.runs.Jobs["replies"].Failing
	switch {
	case t.Chat == nil || t.Dry:
		return nil
	case held || t.unpolled != nil && !failing.IsZero() && now.Sub(failing) >= deafPatience:
		return t.post(outbox.Compose(t.Write(), keyReplies, "alert-replies", templates.Data{"Conflict": conflict, "Feed": t.Feed}))
	case t.unpolled == nil:
		return t.clear(keyReplies)
	}
	return nil
}
