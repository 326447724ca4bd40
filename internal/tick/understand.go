package tick

import (
	"cmp"
	"slices"
	"strings"

	"ulika/internal/chat"
	"ulika/internal/chat/chatlog"
	"ulika/internal/chat/outbox"
	"ulika/internal/chat/replies"
	"ulika/internal/sys/text"
	"ulika/ledger"
	"ulika/templates"
)

// A request is a message that is meant for ulika.
type request struct {
	chat.Message
	command replies.Command
	replied []string // the ids in the message of ulika's that it answers
	// quoted is the line that it picks out of that message, else all of it. agent is set if those are an agent's words.
	quoted string
	agent  *chatlog.AgentsWords
	tap    tap
	chat   int64 // where to answer, if not in the owner's usual chat
}

func (q request) answer(text templates.Text, buttons [][]string) outbox.Message {
	return outbox.Message{Key: "answer:" + q.Key(), Text: text, Buttons: buttons, Chat: q.chat}
}

// understand picks out what the owner meant for ulika.
func (r Replies) understand(message chat.Message) (q request, forUlika bool) {
	w := r.Workspace
	q.Message = message
	private := message.Chat == w.Owner
	fromOwner := w.Owner != 0 && (message.From.ID == w.Owner || private && message.From.ID == 0)
	tooOld := !message.Garbled && r.Store.Now().Sub(message.Date) > ledger.Memory
	if !fromOwner || chatlog.PairingCode(message.Text) != "" || tooOld {
		return q, false
	}
	if !message.Edited && !message.Forward && !message.Garbled && message.Attached == "" {
		q.command = replies.Parse(message.Text, r.Receiver.KnownBot())
		if q.tap = r.tapOf(message.Text); q.tap != (tap{}) {
			q.command = replies.Command{Verb: replies.Menu, Direct: true}
		}
	}
	if message.Chat != w.ChatID && message.Chat != r.Receiver.Follow(w.ChatID) {
		q.chat = message.Chat
		return q, private && q.command.Direct // a link to a proof opens the private chat
	}
	toUlika := false
	if message.Attached == chat.Reaction {
		message.Reply = &chat.Reply{ID: message.ID}
	}
	if to := message.Reply; to != nil {
		sent := r.Receiver.Deliveries()
		if i := slices.IndexFunc(sent, func(d chatlog.Delivery) bool { return d.Msg == chat.Ref(message.Chat, to.ID) }); i >= 0 {
			q.replied, q.agent, toUlika = sent[i].IDs, sent[i].Agent, true
		} else if !w.Feed && to.From.ID != 0 && to.From.ID == r.Receiver.BotID { // one whose receipt was lost
			q.replied, toUlika = ledger.FindIDs(to.Text), true
		}
		q.quoted = quotedIn(*to)
		if ids := ledger.FindIDs(q.quoted); toUlika && to.Quote != "" && len(ids) > 0 {
			q.replied = ids
		}
		if q.agent != nil { // an agent that mentions a question does not put it
			q.replied = slices.DeleteFunc(slices.Clone(q.replied), isAsk)
		}
	}
	if message.Attached == chat.Reaction {
		return q, slices.ContainsFunc(q.replied, isAsk)
	}
	namesAsk := slices.ContainsFunc(ledger.FindIDs(message.Text), isAsk)
	return q, !w.Shared() || toUlika || namesAsk || q.command.Direct || q.command.Verb == replies.Undo && q.command.ID == ""
}

// quotedIn returns the whole lines that a reply picks out, since those name the item and the project, or else the message.
func quotedIn(to chat.Reply) string {
	const longest = 1000
	from := strings.Index(to.Text, to.Quote)
	if to.Quote == "" || from < 0 {
		return text.Short(cmp.Or(to.Quote, to.Text), longest)
	}
	rest, _, _ := strings.Cut(to.Text[from+len(to.Quote):], "\n")
	return text.Short(to.Text[strings.LastIndex(to.Text[:from], "\n")+1:from]+to.Quote+rest, longest)
}

// agentAsked returns the agent's question that was ulika's last message before the owner wrote, or nil.
func (r Replies) agentAsked(q request) *chatlog.AgentsWords {
	for _, sent := range slices.Backward(r.Receiver.Deliveries()) {
		if sent.At.After(q.Date) {
			continue
		}
		if sent.Agent != nil && sent.Agent.Question != "" {
			return sent.Agent
		}
		break
	}
	return nil
}

func isAsk(id string) bool { return strings.HasPrefix(id, "A-") }

func (r Replies) understood(messages []chat.Message) (requests []request) {
	for _, message := range messages {
		if q, forUlika := r.understand(message); forUlika {
			requests = append(requests, q)
		}
	}
	return requests
}
