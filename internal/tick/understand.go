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
	// mentioned are those of replied that the message, or the part that is quoted, does not put as questions.
	mentioned []string
	// quoted is the entry that it picks out of that message, else all of it. agent is set if those are an agent's words.
	quoted string
	agent  *chatlog.AgentsWords
	to     chatlog.Delivery // that message, if its delivery is on record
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
			q.to = sent[i]
			q.replied, toUlika = q.to.IDs, true
		} else if !w.Feed && to.From.ID != 0 && to.From.ID == r.Receiver.BotID { // one whose receipt was lost
			q.replied, toUlika = ledger.FindIDs(to.Text), true
		}
		q.quoted = quotedIn(*to)
		if toUlika {
			q.narrow(to.Quote != "")
		}
	}
	if message.Attached == chat.Reaction {
		return q, slices.ContainsFunc(q.replied, isAsk)
	}
	namesAsk := slices.ContainsFunc(ledger.FindIDs(message.Text), isAsk)
	return q, !w.Shared() || toUlika || namesAsk || q.command.Direct || q.command.Verb == replies.Undo && q.command.ID == ""
}

// narrow works out which part of ulika's message a reply is about.
func (q *request) narrow(quotes bool) {
	q.mentioned = q.to.Mentions
	ids := ledger.FindIDs(q.quoted)
	picksItem := quotes && len(ids) > 0
	if picksItem {
		q.replied = ids
	} else if quotes {
		q.mentioned = q.replied
	}
	if agent := q.to.Agent; agent != nil && (!agent.OnCard || q.isDigit() && !picksItem) {
		q.agent = agent
		q.replied = slices.DeleteFunc(slices.Clone(q.replied), isAsk) // an agent that mentions a question does not put it
	}
}

// isDigit reports whether the message is a choice by number. ulika's own questions ask for a letter.
func (q request) isDigit() bool {
	isChoice := q.command.Verb == replies.A || q.command.Verb == replies.B
	return isChoice && q.command.ID == "" && strings.ContainsAny(q.Text, "12")
}

// quotedIn returns the whole entry that a reply picks out, since its first line names the item and the project, or else the message.
func quotedIn(to chat.Reply) string {
	const longest = 1000
	from := strings.Index(to.Text, to.Quote)
	if to.Quote == "" || from < 0 {
		return text.Short(cmp.Or(to.Quote, to.Text), longest)
	}
	start := strings.LastIndex(to.Text[:from], "\n") + 1
	for start > 0 && strings.HasPrefix(to.Text[start:], " ") { // a card indents an entry's further lines
		start = strings.LastIndex(to.Text[:start-1], "\n") + 1
	}
	rest, _, _ := strings.Cut(to.Text[from+len(to.Quote):], "\n")
	return text.Short(to.Text[start:from]+to.Quote+rest, longest)
}

// lastBefore returns ulika's last message before the owner wrote, or the zero one.
func (r Replies) lastBefore(q request) chatlog.Delivery {
	for _, sent := range slices.Backward(r.Receiver.Deliveries()) {
		if !sent.At.After(q.Date) {
			return sent
		}
	}
	return chatlog.Delivery{}
}

// agentAsked returns the agent's question that was in that message, or nil.
func (r Replies) agentAsked(q request) *chatlog.AgentsWords {
	agent := r.lastBefore(q).Agent
	if agent == nil || agent.Question == "" || agent.OnCard && !q.isDigit() {
		return nil
	}
	return agent
}

// offered returns what the buttons of a message say with some verb.
func (r Replies) offered(sent chatlog.Delivery, verb replies.Verb) (buttons []replies.Command) {
	for _, label := range sent.Buttons {
		if button := replies.Parse(label, r.Receiver.KnownBot()); button.Verb == verb {
			buttons = append(buttons, button)
		}
	}
	return buttons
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
