package tick

import (
	"cmp"
	"context"
	"os"
	"slices"
	"time"

	"ulika/cards"
	"ulika/internal/agents/sessions"
	"ulika/internal/agents/wake"
	"ulika/internal/chat"
	"ulika/internal/chat/outbox"
	"ulika/internal/chat/replies"
	"ulika/internal/sys/text"
	"ulika/internal/wording"
	"ulika/ledger"
	"ulika/templates"
)

// Permissions puts the agents' requests for permission to the owner, and denies those that get no word.
type Permissions struct {
	Alerts
	Permits wake.Permits
	Bot     func() string // the bot's name if the chat is a group
}

func (p Permissions) look(ctx context.Context, m moment) (actions []action, _ error) {
	waiting, dead := p.Permits.Waiting(ctx)
	for _, folder := range dead {
		actions = append(actions, action{do: func(context.Context) error { return os.RemoveAll(folder) }})
	}
	for _, permit := range waiting {
		deny := func(context.Context) error { return p.Permits.Answer(permit, wake.Deny) }
		switch {
		case m.state != nil && m.state.Stopped(permit.Project):
			actions = append(actions, act(deny, "deny request %s: %v", permit.ID, errStopped))
		case permit.Expired(m.now):
			actions = append(actions, act(deny, "deny request %s: it has had no answer", permit.ID))
		case permit.Shown.Msg != "":
		case permit.Run == "" && m.now.Sub(permit.Asked) < sessions.Patience: // its owner may be at the terminal
		case p.Box.MayAnswer(chat.Message{Date: p.Permits.Runs.Get(permit.Run).Order.Date}):
			actions = append(actions, act(func(ctx context.Context) error { return p.show(ctx, permit, m.now) },
				"ask the owner for permission: request %s", permit.ID))
		}
	}
	return actions, nil
}

// show puts the command last and untouched, so that nothing in it can pass for ulika's own words.
func (p Permissions) show(ctx context.Context, permit wake.Permit, now time.Time) error {
	data := replies.PermitData(permit)
	if permit.Run != "" {
		data.Until = now.Add(wake.Silence)
	}
	message := outbox.Message{
		Key:     "permit:" + permit.ID,
		Text:    templates.Join(wording.Permit.Block(p.Write(), data), templates.Code(permit.Text)),
		Buttons: replies.PermitButtons(p.Write(), p.Bot(), permit),
	}
	return p.Box.Send(ctx, message, func(receipt chat.Receipt) error {
		return p.Permits.NoteShown(permit, wake.Shown{Msg: cmp.Or(receipt.Ref, "printed"), Date: receipt.Date, At: now})
	})
}

// permits returns the requests that the owner has been shown, and can still answer.
func (r Replies) permits(ctx context.Context, state *ledger.State, at time.Time) []wake.Permit {
	waiting, _ := wake.Permits{Runs: r.Cards.Runs}.Waiting(ctx)
	return slices.DeleteFunc(waiting, func(permit wake.Permit) bool {
		return permit.Shown.Msg == "" || permit.Expired(at) || state.Stopped(permit.Project)
	})
}

// permit carries out the owner's "allow" or "deny".
func (r Replies) permit(ctx context.Context, q request) error {
	permits := wake.Permits{Runs: r.Cards.Runs}
	word := wake.Word{ID: q.command.Number, Msg: q.Ref(), Date: q.Date}
	if q.Reply != nil {
		word.ReplyTo = chat.Ref(q.Chat, q.Reply.ID)
	}
	for _, button := range r.offered(q.to, replies.Deny) { // every request has that one
		word.Offered = append(word.Offered, button.Number)
	}
	state, err := r.Store.Read(ctx, ledger.Summary())
	if err != nil {
		return err
	}
	meant := wake.Meant(r.permits(ctx, state, q.Date), word)
	allows := q.command.Verb == replies.Allow
	switch {
	case len(meant) == 0:
		r.answer(q, wording.NothingToPermit.Line(r.Write()), nil)
	case len(meant) > 1:
		var data wording.PermitWhichData
		for _, permit := range meant {
			data.Items = append(data.Items, replies.PermitData(permit))
		}
		r.answer(q, wording.PermitWhich.Block(r.Write(), data), replies.PermitButtons(r.Write(), r.groupBot(), meant...))
	case allows && !meant[0].Whole:
		r.answer(q, wording.OnlyDeny.Line(r.Write()), replies.PermitButtons(r.Write(), r.groupBot(), meant...))
	default:
		if err := permits.Answer(meant[0], wake.Answer(q.command.Verb)); err != nil {
			return err
		}
		data := replies.PermitData(meant[0])
		data.Allowed = allows
		r.answer(q, wording.Permitted.Line(r.Write(), data), [][]string{{cards.Button(r.Write(), "status", r.groupBot(), r.Workspace.Shared())}})
	}
	return nil
}

// groupBot returns the bot's name if the chat is a group, where a button must address it.
func (r Replies) groupBot() string { return text.If(r.Workspace.Group(), r.Receiver.KnownBot()) }
