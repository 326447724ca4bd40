package work

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"ulika/internal/sys/text"
	"ulika/internal/work/store"
	"ulika/ledger"
)

const (
	maxReplies    = 3    // to one message
	maxReplyWidth = 3000 // so that it is one Telegram message
	maxReplyLines = 30
	maxListed     = 20
	// howToDeal follows the owner's words wherever an agent is handed them.
	howToDeal = "`ulika new --anchor msg:CHAT/ID`, or `ulika reply msg:CHAT/ID [TEXT]`"
)

// Requests has the verbs for what the owner wrote.
type Requests struct {
	store.Store
	Here
}

// An Inbox is the owner's messages that no agent has dealt with, oldest first.
type Inbox struct {
	Messages []Message `json:"messages"`
}

// A Message is one of the owner's.
type Message struct {
	Msg     string    `json:"msg"`
	At      time.Time `json:"at"`
	Project string    `json:"project,omitzero"`
	Text    string    `json:"text"`
}

func (i Inbox) String() string {
	if len(i.Messages) == 0 {
		return "The inbox is empty."
	}
	var lines []string
	for _, m := range i.Messages[:min(len(i.Messages), maxListed)] {
		lines = append(lines, fmt.Sprintf("%s · %s%s · %s", m.Msg, clock(m.At), text.If(m.Project != "", " · "+m.Project), excerpt(m.Msg, m.Text, 1000)))
	}
	if hidden := len(i.Messages) - maxListed; hidden > 0 {
		lines = append(lines, fmt.Sprintf("%d more come after these.", hidden))
	}
	return strings.Join(append(lines, "Deal with each: "+howToDeal+"."), "\n")
}

func excerpt(msg, words string, width int) string {
	short := text.Short(words, width)
	return short + text.If(short != text.OneLine(words), " (`ulika show "+msg+"` has the rest)")
}

// Inbox lists what the owner wrote for the caller's project, or for any.
func (r Requests) Inbox(ctx context.Context, in ProjectInput) (Inbox, error) {
	state, err := r.Recent(ctx)
	if err == nil {
		state, err = r.view(state, in.Project)
	}
	if err != nil {
		return Inbox{}, err
	}
	inbox := Inbox{Messages: []Message{}}
	for _, request := range state.Inbox() {
		said := request.Said
		at := cmp.Or(said.Date, said.TS).In(r.Now().Location())
		inbox.Messages = append(inbox.Messages, Message{request.Msg, at, said.Project, r.OwnersWords(said)})
	}
	return inbox, nil
}

// ReplyInput is an answer to a message of the owner's.
type ReplyInput struct {
	Msg  string `json:"msg" jsonschema:"CHAT/ID" arg:"first"`
	Text string `json:"text,omitempty" arg:"rest"`
}

// Reply deals with a message by answering it, or with no text by a reaction. The tick sends either.
func (r Requests) Reply(ctx context.Context, in ReplyInput) (result Result, err error) {
	msg, words := strings.TrimPrefix(strings.TrimSpace(in.Msg), "msg:"), text.If(!blank(in.Text), strings.TrimSpace(in.Text))
	words = r.Vault.Secrets.Blank(words) // as an earlier reply was, to which it is compared
	if text.Width(words) > maxReplyWidth || len(text.Lines(words)) > maxReplyLines {
		return result, ledger.Refuse("a reply has at most %d characters in %d lines; the owner reads it on a phone, so shorten it", maxReplyWidth, maxReplyLines)
	}
	_, err = r.Update(ctx, ledger.Recent(r.Now()), func(state *ledger.State) ([]ledger.Event, error) {
		request := state.Request(msg)
		switch {
		case request == nil || !request.Said.Own():
			return nil, ledger.Refuse("%s is no message that the owner wrote in the last 30 days; `ulika inbox` lists those that wait", text.Short(msg, 40))
		case !request.Open() && slices.ContainsFunc(request.Replies, func(e *ledger.Event) bool { return words == "" || e.Text == words }):
			result = Result{Text: request.Msg + " has its answer already, so nothing more is sent."}
			return nil, nil
		case !request.Open() && len(request.Replies) >= maxReplies:
			return nil, ledger.Refuse("%s has had %d replies, which is the most; the cards tell the owner of your work, and `ulika ask` puts a question", request.Msg, maxReplies)
		}
		result = Result{Text: request.Msg + " is dealt with. The next tick sends the owner " + cmp.Or(text.If(words != "", "your reply."), "a reaction: seen, and nothing to do.")}
		if before := dealtWith(request, nil); before != "" {
			result.say("%s", before)
		}
		replied := ledger.NewReplied(request.Msg, words)
		replied.Agent, replied.Project = r.Caller.Agent, r.Caller.Project
		return []ledger.Event{replied}, nil
	})
	return result, err
}

// dealtWith says what was done about a message before, leaving out the caller's new tasks, or is "".
func dealtWith(request *ledger.Request, own []string) string {
	var done []string
	for _, task := range request.Tasks {
		if !slices.Contains(own, task.ID) {
			done = append(done, task.Label+" "+text.Short(task.Title, 60)+text.If(!task.Open(), " (ended)"))
		}
	}
	for _, e := range request.Replies {
		done = append(done, cmp.Or(text.If(e.Text != "", fmt.Sprintf("the reply %q", text.Short(e.Text, 60))), "a reaction"))
	}
	return text.If(len(done) > 0, "That message already has: "+strings.Join(done, "; ")+".")
}

// requestBehind returns the owner's message that a task was made from, or nil. The task is on record whatever becomes of that.
func (t Tasks) requestBehind(ctx context.Context, made ledger.Event) *ledger.Request {
	if made.Source() == "" {
		return nil
	}
	state, err := t.Recent(ctx)
	if err != nil {
		return nil
	}
	return state.Request(made.Source())
}
