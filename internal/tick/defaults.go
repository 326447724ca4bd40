package tick

import (
	"context"
	"errors"
	"slices"
	"time"

	"ulika/internal/chat"
	"ulika/internal/chat/chatlog"
	"ulika/internal/chat/outbox"
	"ulika/internal/config"
	"ulika/internal/sys/text"
	"ulika/internal/tick/jobs"
	"ulika/internal/wording"
	"ulika/internal/work/store"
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

// Defaults takes the defaults whose time is up.
type Defaults struct {
	Alerts
	Store     store.Store
	Workspace *config.Workspace
	Chatlog   chatlog.Log
	Memory    *jobs.Memory
	Decisions func(context.Context) error // brings DECISIONS.md up to date
}

// circumstances is all that bears on a default, besides its ask and the time.
type circumstances struct {
	Hearing
	quiet          schedule.Quiet
	unsureUntil    time.Time // the owner was asked which question a letter meant
	away           bool
	stopped        bool
	brokenSettings bool
	outage         bool // the last message to the owner failed
	doubtful       bool // an unreadable ledger line names the ask
	spoken         bool // the owner has spoken on it, whatever the ledger says
	unapplied      bool // the journal has a message that the tick has not acted on
}

// A ruling is what is to become of an ask whose clock runs.
type ruling int

const (
	keepTicking ruling = iota
	hold
	loseDefault
	askAgain
	stopClock
	takeDefault
)

// rule never signs for the owner: any doubt about what the owner may have written holds the default.
func rule(ask *ledger.Item, now time.Time, c circumstances) (_ ruling, why string) {
	switch {
	case c.spoken && c.Unread == nil:
		return loseDefault, "take its default away: the owner has spoken on it"
	case c.away:
		return stopClock, "stop its clock: the owner is away"
	case ask.Interrupt(c.Since, now) != nil:
		return askAgain, "ask again: an answer may have been lost"
	case !ask.Expired(now, now):
		return keepTicking, ""
	case c.stopped:
		return hold, "the owner's stop is in force"
	case c.quiet.Holds(now):
		return hold, "quiet hours"
	case c.quiet.DaysOff.Holds(now):
		return hold, "a day off"
	case now.Before(c.unsureUntil) && schedule.Believable(c.unsureUntil, now):
		return hold, "the owner was asked which question a letter meant"
	case c.brokenSettings:
		return hold, "the settings are broken"
	case c.doubtful:
		return hold, "an unreadable ledger line names it"
	case !c.Connected || c.Unread != nil || c.unapplied || !c.readPast(ask, now):
		return hold, "the owner's replies have not all been read"
	case !ask.Expired(now, c.ChatClock):
		return hold, "the chat's clock has not reached the deadline"
	case c.outage:
		return hold, "the owner cannot be told"
	}
	command := text.If(ask.Command(ask.Default) != "", ", and run its command")
	return takeDefault, "take its default, " + ask.Default + command + ": the time is up and nobody answered"
}

func (d Defaults) rule(state *ledger.State, ask *ledger.Item, heard Hearing, outage bool) (ruling, string) {
	return rule(ask, d.Store.Now(), circumstances{
		Hearing: heard, outage: outage, away: state.Absent(), stopped: state.Stopped(ask.Project()),
		quiet: d.Workspace.Quiet, unsureUntil: d.Memory.Unsure, brokenSettings: d.Workspace.Broken != nil,
		doubtful: state.Doubtful(ask), spoken: d.Chatlog.Claimed(spokenClaim(ask.Key())), unapplied: d.Chatlog.Unread(cursor),
	})
}

func ticking(state *ledger.State) []*ledger.Item {
	return slices.DeleteFunc(state.Open(ledger.Ask), func(ask *ledger.Item) bool { return !ask.Ticking() })
}

func (d Defaults) take(heard *Hearing) plan {
	return func(_ context.Context, m moment) ([]action, error) {
		if m.state == nil {
			return nil, m.unreadable
		}
		actions := d.post(repliesAlert(m, *heard, d.Workspace.Quiet, d.Memory.Jobs[jobs.Replies].Failing, d.Write()))
		outage := d.Box.Outage().Stands()
		for _, ask := range ticking(m.state) {
			switch ruled, why := d.rule(m.state, ask, *heard, outage); ruled {
			case keepTicking:
			case hold:
				actions = append(actions, routine("%s: hold its default: %s", ask.Label, why))
			default:
				settle := func(ctx context.Context) error { return d.settle(ctx, ask, *heard) }
				actions = append(actions, act(settle, "%s: %s", ask.Label, why))
			}
		}
		return actions, nil
	}
}

// settle rules again under the ledger's lock, and writes the outcome.
func (d Defaults) settle(ctx context.Context, ask *ledger.Item, heard Hearing) error {
	written, err := d.Store.Revisit(ctx, ask, func(state *ledger.State, ask *ledger.Item) []ledger.Event {
		ruled, _ := d.rule(state, ask, heard, d.Box.Outage().Stands())
		switch {
		case !ask.Ticking():
		case ruled == loseDefault:
			lost := ask.Event(ledger.NewNoDefault(""))
			lost.By, lost.Why = ledger.ByUlika, "the owner has spoken on it"
			return []ledger.Event{lost}
		case ruled == askAgain:
			return ask.Interrupt(heard.Since, d.Store.Now())
		case ruled == stopClock:
			return []ledger.Event{ask.Event(ledger.NewPaused("away", ""))}
		case ruled == takeDefault:
			return state.Decide(ask, ledger.NewDecide(ask.Default, ledger.ByDefault, "", ""))
		}
		return nil
	})
	if len(written) > 0 {
		err = errors.Join(err, d.Decisions(ctx))
	}
	return err
}

// repliesAlert speaks when replies cannot be read and that has begun to cost something.
func repliesAlert(
	m moment, heard Hearing, quiet schedule.Quiet, failingSince time.Time, write templates.Writer,
) (c outbox.Changes) {
	pollFailed := heard.Unpolled != nil
	conflict := pollFailed && chat.ClassOf(heard.Unpolled) == chat.Conflict
	held := slices.ContainsFunc(ticking(m.state), func(ask *ledger.Item) bool {
		waited := m.now.Sub(quiet.Awake(ask.Shown.Deadline))
		return (pollFailed || heard.Feed && !heard.readPast(ask, m.now)) && (waited >= heldPatience || conflict && waited >= 0)
	})
	switch {
	case !heard.Connected:
	case held || pollFailed && !failingSince.IsZero() && m.now.Sub(failingSince) >= deafPatience:
		data := wording.AlertRepliesData{Conflict: conflict, Feed: heard.Feed}
		c.Raise = append(c.Raise, outbox.Compose(write, keyReplies, wording.AlertReplies, data))
	case !pollFailed:
		c.Resolve = append(c.Resolve, keyReplies)
	}
	return c
}
