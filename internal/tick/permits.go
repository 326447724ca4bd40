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
	data := permitData(permit)
	if permit.Run != "" {
		data.Until = now.Add(wake.Silence)
	}
	message := outbox.Message{
		Key:     "permit:" + permit.ID,
		Text:    templates.Join(wording.Permit.Block(p.Write(), data), templates.Code(permit.Text)),
		Buttons: [][]string{permitButtons(p.Write(), permit, p.Bot())},
	}
	return p.Box.Send(ctx, message, func(receipt chat.Receipt) error {
		return p.Permits.NoteShown(permit, wake.Shown{Msg: cmp.Or(receipt.Ref, "printed"), Date: receipt.Date, At: now})
	})
}

func permitData(permit wake.Permit) wording.PermitData {
	return wording.PermitData{
		Who: permit.Who, Tool: permit.Tool, Folder: permit.Folder, What: text.Short(permit.Text, 80),
		Number: templates.Verbatim(permit.ID), Whole: permit.Whole, AtTerminal: permit.Run == "", Unconfined: permit.Unconfined,
	}
}

func permitButtons(write templates.Writer, permit wake.Permit, bot string) []string {
	deny := wording.Say(write, string(replies.Deny), permit.ID, bot)
	if !permit.Whole {
		return []string{deny}
	}
	return []string{wording.Say(write, string(replies.Allow), permit.ID, bot), deny}
}

// permit carries out the owner's "allow" or "deny".
func (r Replies) permit(ctx context.Context, q request) error {
	permits := wake.Permits{Runs: r.Cards.Runs}
	word := wake.Word{ID: q.command.Number, Msg: q.Ref(), Date: q.Date}
	if q.Reply != nil {
		word.ReplyTo = chat.Ref(q.Chat, q.Reply.ID)
	}
	waiting, _ := permits.Waiting(ctx)
	state, err := r.Store.Read(ctx, ledger.Summary())
	if err != nil {
		return err
	}
	meant := slices.DeleteFunc(wake.Meant(waiting, word), func(permit wake.Permit) bool {
		return permit.Expired(q.Date) || state.Stopped(permit.Project)
	})
	allows := q.command.Verb == replies.Allow
	switch {
	case len(meant) == 0:
		r.answer(q, wording.NothingToPermit.Line(r.Write()), nil)
	case len(meant) > 1:
		var data wording.PermitWhichData
		var buttons [][]string
		for _, permit := range meant {
			data.Items = append(data.Items, permitData(permit))
			buttons = append(buttons, permitButtons(r.Write(), permit, r.groupBot()))
		}
		r.answer(q, wording.PermitWhich.Block(r.Write(), data), buttons)
	case allows && !meant[0].Whole:
		r.answer(q, wording.OnlyDeny.Line(r.Write()), [][]string{permitButtons(r.Write(), meant[0], r.groupBot())})
	default:
		if err := permits.Answer(meant[0], wake.Answer(q.command.Verb)); err != nil {
			return err
		}
		data := permitData(meant[0])
		data.Allowed = allows
		r.answer(q, wording.Permitted.Line(r.Write(), data), [][]string{{cards.Button(r.Write(), "status", r.groupBot(), r.Workspace.Shared())}})
	}
	return nil
}

// groupBot returns the bot's name if the chat is a group, where a button must address it.
func (r Replies) groupBot() string { return text.If(r.Workspace.Group(), r.Receiver.KnownBot()) }
