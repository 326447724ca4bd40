package tick

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"ulika/cards"
	"ulika/internal/app"
	"ulika/internal/chatlog"
	"ulika/internal/outbox"
	"ulika/internal/replies"
	"ulika/internal/telegram"
	"ulika/ledger"
	"ulika/templates"
)

// reader is the tick's cursor in the journal.
const reader = "tick"

// replies reads what the owner wrote and acts on it, in order.
func (t *tick) replies(ctx context.Context) error {
	t.unread = errors.New("the replies step did not finish")
	t.unpolled = t.intake(ctx)
	t.reading = t.Chatlog.Reading() // before applying, so that all it vouches for is applied
	var sends []error
	applied := t.Chatlog.Read(reader, func(message telegram.Message) (bool, error) {
		heard, ours := t.understand(message)
		if !ours || !t.will("act on the owner's message %s", message.Ref()) {
			return false, nil
		}
		send, err := t.act(ctx, heard)
		if err != nil {
			return false, fmt.Errorf("message %s: %w", message.Ref(), err)
		}
		if send != nil {
			sends = append(sends, t.atOnce(ctx, heard, send))
		}
		return true, nil
	})
	if t.Dry {
		t.unread = nil
		return nil
	}
	if t.unread = errors.Join(t.unpolled, applied); t.unread == nil {
		sends = append(sends, t.heardAgain())
	} else if applied != nil {
		sends = append(sends, t.newestUnheard())
	}
	return errors.Join(t.unread, errors.Join(sends...), t.box.Flush(ctx, false))
}

// heard is a message that is meant for ulika.
type heard struct {
	telegram.Message
	replies.Command
	replied []string // the ids in the message of ulika's that it answers
	tap     tap
	chat    int64 // where to answer, if not in the owner's usual chat
}

// understand picks out what the owner meant for ulika.
func (t *tick) understand(message telegram.Message) (h heard, ours bool) {
	h.Message = message
	private := message.Chat == t.Owner
	fromOwner := t.Owner != 0 && (message.From.ID == t.Owner || private && message.From.ID == 0)
	if !fromOwner || app.PairingCode(message.Text) != "" || !message.Garbled && t.Now().Sub(message.Date) > ledger.Memory {
		return h, false
	}
	if !message.Edited && !message.Forward && !message.Garbled && message.Attached == "" {
		h.Command = replies.Parse(message.Text, t.KnownBot().Username)
		if tap, ok := t.tapOf(message.Text); ok {
			h.Command, h.tap = replies.Command{Verb: replies.Menu, Direct: true}, tap
		}
	}
	if message.Chat != t.ChatID && message.Chat != t.box.ChatID() {
		h.chat = message.Chat
		return h, private && h.Direct // a link to a proof opens the private chat
	}
	toUlika := false
	if message.Reply != nil {
		sent := t.Chatlog.Ours()
		ref := telegram.Ref(message.Chat, message.Reply.ID)
		if i := slices.IndexFunc(sent, func(o chatlog.Ours) bool { return o.Msg == ref }); i >= 0 {
			h.replied, toUlika = sent[i].IDs, true
		} else if !t.Feed && strings.HasPrefix(t.Token(), fmt.Sprint(message.Reply.From.ID, ":")) { // one whose confirmation was lost
			h.replied, toUlika = ledger.FindIDs(message.Reply.Text), true
		}
	}
	namesAsk := slices.ContainsFunc(ledger.FindIDs(message.Text), func(id string) bool { return strings.HasPrefix(id, "A-") })
	return h, !t.Shared() || toUlika || namesAsk || h.Direct || h.Verb == replies.Undo && h.Command.ID == ""
}

// answer queues the answer to a message. A second one takes the place of the first.
func (t *tick) answer(h heard, text templates.Text, buttons [][]string) {
	t.box.Answer(h.answer(text, buttons), h.Date, h.Message.ID)
}

func (h heard) answer(text templates.Text, buttons [][]string) outbox.Message {
	return outbox.Message{Key: "answer:" + h.Key(), Text: text, Buttons: buttons, Chat: h.chat}
}

// A prompt answer has receipts, so it is sent now or never. The answer that was
// queued stands in for it if that fails.
type prompt func(context.Context) error

func (t *tick) atOnce(ctx context.Context, h heard, send prompt) error {
	if !t.box.MayAnswer(h.Date) {
		return nil
	}
	key := h.answer("", nil).Key
	if err := t.box.FlushBefore(ctx, key); err != nil {
		return err
	}
	if err := send(ctx); err != nil {
		return err
	}
	return t.box.Withdraw(key)
}

// act carries out one message and queues its answer. An error means that it has
// had no effect, and must be tried again.
func (t *tick) act(ctx context.Context, h heard) (prompt, error) {
	switch h.Verb {
	case replies.Help:
		t.answer(h, t.Write().Block("help", nil), nil)
		return nil, nil
	case replies.Status:
		in, err := Input(ctx, t.App, cards.Status)
		if err == nil {
			card := cards.Build(cards.Status, in)
			t.answer(h, card.Text(), card.Buttons)
			t.remember(card, nil)
		}
		return nil, err
	case replies.Menu:
		return nil, t.menu(h)
	case replies.More:
		return t.more(ctx, h)
	default:
		return t.record(h)
	}
}

func (t *tick) more(ctx context.Context, h heard) (prompt, error) {
	last := t.runs.LastCard
	in, err := Input(ctx, t.App, last.Kind)
	if err != nil {
		return nil, err
	}
	card := cards.More(last.Kind, in, last.Shown)
	if len(card.Lines) == 0 || !last.Hidden {
		t.answer(h, t.Write().Line("nothing-more", nil), nil)
		return nil, nil
	}
	t.answer(h, t.Write().Line("more-failed", nil), nil)
	return func(ctx context.Context) error {
		return t.sendCard(ctx, h.answer("", nil), card, func() error {
			t.remember(card, last.Shown)
			return t.SaveLastRuns(t.runs)
		})
	}, nil
}

// record writes what a message does to the ledger.
func (t *tick) record(h heard) (prompt, error) {
	now := t.Now()
	scope := ledger.Recent(now)
	scope.IDs = slices.Concat(h.replied, ledger.FindIDs(h.Text), []string{h.Command.ID})
	var out replies.Outcome
	written, err := t.update(scope, func(state *ledger.State) ([]ledger.Event, error) {
		out = replies.Reply{
			Command: h.Command, Msg: h.Key(), Date: h.Date, Text: cmp.Or(h.Text, "["+cmp.Or(h.Attached, "?")+"]"), Replied: h.replied,
			Unconfirmed: t.Chatlog.Unsure(h.Date), ReadSince: t.readSince(), State: state, Now: now, Write: t.Write(), Quiet: t.Quiet, Proofs: t.Proofs,
		}.Act()
		for _, e := range out.Events {
			if strings.HasPrefix(e.ID, "A-") && e.Item != "" && e.Ev != "paused" {
				if _, err := t.Chatlog.Claim(answered(e.Item)); err != nil {
					return nil, err
				}
			}
		}
		return out.Events, nil
	})
	if len(written) < len(out.Events) || err != nil && len(written) == 0 {
		return nil, err
	}
	t.decided = t.decided || slices.ContainsFunc(written, func(e ledger.Event) bool { return e.Ev == "decide" || e.Ev == "undone" })
	if h.Garbled {
		return nil, t.unheard(h.Message) // the paused questions are shown again
	}
	if out.Unsure {
		t.runs.Unsure = t.Quiet.AfterAwake(now, time.Hour)
		if err := t.SaveLastRuns(t.runs); err != nil {
			return nil, err
		}
	}
	t.answer(h, out.Answer, out.Buttons)
	if len(out.Restarts) == 0 {
		return nil, nil
	}
	return func(ctx context.Context) error {
		return t.deliver(ctx, h.answer(out.RestartAnswer, nil), nil, func(state *ledger.State, sent telegram.Sent) (events []ledger.Event) {
			for _, restart := range out.Restarts {
				events = append(events, state.Deliver(restart.Ask, sent.Ref(), sent.Date, restart.Deadline)...)
			}
			return events
		})
	}, nil
}

// answered is the claim that the owner has spoken on an ask. It outlives a git
// command that takes the ledger's lines away, so no default can follow.
func answered(askKey string) string { return "answered-" + askKey }
