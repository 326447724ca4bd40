package tick

import (
	"context"
	"fmt"
	"slices"
	"time"

	"ulika/internal/agents/sessions"
	"ulika/internal/chat"
	"ulika/internal/chat/chatlog"
	"ulika/internal/chat/outbox"
	"ulika/internal/sys/text"
	"ulika/internal/wording"
	"ulika/ledger"
	"ulika/templates"
)

const (
	// gatherFor is how long a receipt waits for more tasks from the same message.
	gatherFor = 2 * time.Minute
	// maxOnReceipt is how many tasks fit one receipt with their titles.
	maxOnReceipt = 30
	seenMark     = "👌"
)

// A response is a message that tells the owner what an agent did about a request.
type response struct {
	outbox.Message
	tells []string // the keys of its events
}

// respond sends what the ledger has for the owner's messages and no delivered message has told.
func (r Replies) respond(ctx context.Context, m moment) (actions []action, _ error) {
	if m.state == nil || !m.state.HasRequests(m.now) || r.Memory.Printing {
		return nil, nil
	}
	state, err := r.Store.Recent(ctx)
	if err != nil {
		return nil, err
	}
	told := state.Told()
	for _, request := range state.Requests() {
		if !r.Box.MayAnswer(chat.Message{Date: request.Said.Date}) {
			continue
		}
		for _, owed := range r.owed(request, told, m.now) {
			send := func(ctx context.Context) error {
				return r.Box.Send(ctx, r.addressed(owed.Message, request.Msg), func(receipt chat.Receipt) error {
					return r.Store.Append(context.WithoutCancel(ctx), ledger.NewTold(receipt.Ref, "reply", owed.tells))
				})
			}
			actions = append(actions, act(send, "tell the owner what became of the message %s", request.Msg))
		}
	}
	return actions, nil
}

// owed returns a request's untold receipt, and then its untold replies. With a feed, the agent sends its own receipt.
func (r Replies) owed(request *ledger.Request, told map[string]bool, now time.Time) (all []response) {
	add := func(words templates.Text, reaction string, tells ...string) {
		all = append(all, response{outbox.Message{Key: "response:" + tells[0], Text: words, Reaction: reaction}, tells})
	}
	replies := slices.DeleteFunc(slices.Clone(request.Replies), func(e *ledger.Event) bool { return told[e.Key()] })
	tasks := slices.DeleteFunc(slices.Clone(request.Tasks), func(task *ledger.Item) bool {
		return told[task.Key()] || now.Sub(task.Origin().TS) >= ledger.Memory // its receipt would be out of sight
	})
	justMade := func(task *ledger.Item) bool { return now.Sub(task.Origin().TS).Abs() < gatherFor }
	gathering := len(replies) == 0 && slices.ContainsFunc(tasks, justMade)
	if gathering || r.Workspace.Feed || !request.Tracked() {
		tasks = nil
	}
	for some := range slices.Chunk(tasks, maxOnReceipt) {
		var data wording.ReceiptData
		var keys []string
		for _, task := range some {
			data.Items = append(data.Items, wording.ReceiptItem{ID: wording.ID(task), Title: text.Short(task.Title, 80)})
			keys = append(keys, task.Key())
		}
		add(wording.Receipt.Fit(r.Write(), data, templates.MessageWidth), "", keys...)
	}
	for _, e := range replies {
		if e.Text == "" {
			add(wording.AgentSaw.Line(r.Write()), seenMark, e.Key())
		} else {
			data := wording.AgentReplyData{Project: e.Project, Lines: text.Lines(e.Text)}
			add(wording.AgentReply.Block(r.Write(), data), "", e.Key())
			all[len(all)-1].Agent = &chatlog.AgentsWords{Project: e.Project, Question: sessions.QuestionIn(e.Text)}
		}
	}
	return all
}

// addressed makes a message a reply to one of the owner's, unless that lies in a chat that ulika has left.
func (r Replies) addressed(message outbox.Message, to string) outbox.Message {
	var in, id int64
	_, _ = fmt.Sscanf(to, "%d/%d", &in, &id) // or it goes as a plain message
	switch in {
	case r.Receiver.Follow(r.Workspace.ChatID):
		message.ReplyTo = id
	case r.Workspace.Owner:
		message.Chat, message.ReplyTo = in, id
	}
	return message
}
