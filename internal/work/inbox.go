package work

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"ulika/internal/sys/advice"
	"ulika/internal/sys/text"
	"ulika/internal/work/store"
	"ulika/ledger"
)

const (
	maxReplies    = 3    // to one message
	maxReplyWidth = 3000 // so that it is one Telegram message
	maxReplyLines = 30
	maxListed     = 20
)

// howToDeal follows the owner's words wherever an agent is handed them.
func howToDeal() advice.Text {
	return advice.Say("%s, or %s",
		advice.Run("new", advice.Operand("title", "TITLE"), advice.Switch("take"), advice.Flag("src", "owner"),
			advice.Flag("anchor", "msg:CHAT/ID"), advice.Flag("check", "TEXT"), advice.Flag("verify", "COMMAND")),
		advice.Run("reply", advice.Operand("msg", "msg:CHAT/ID"), advice.Operand("text", "TEXT")))
}

// Requests has the verbs for what the owner wrote.
type Requests struct {
	store.Store
	Here
	Attacher Attacher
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
	ReplyTo string    `json:"reply_to,omitzero"` // the line or the message that it answers
	Thanks  bool      `json:"thanks,omitzero"`   // it needs no answer
}

func (i Inbox) String() string { return i.Word(advice.CommandLine{}) }

// Word implements advice.Wordable.
func (i Inbox) Word(style advice.Style) string {
	if len(i.Messages) == 0 {
		return "The inbox is empty."
	}
	var lines []advice.Text
	for _, m := range i.Messages[:min(len(i.Messages), maxListed)] {
		heading := m.Msg + " · " + clock(m.At)
		if m.Project != "" {
			heading += " · " + m.Project
		}
		lines = append(lines, advice.Say("%s · %s%s%s", heading, excerpt(m.Msg, m.Text, 1000),
			inReplyTo(m.ReplyTo, 1000), text.If(m.Thanks, " (it needs no answer)")))
	}
	if hidden := len(i.Messages) - maxListed; hidden > 0 {
		lines = append(lines, advice.Say("%d more come after these.", hidden))
	}
	if slices.ContainsFunc(i.Messages, func(m Message) bool { return !m.Thanks }) {
		lines = append(lines, advice.Say("Deal with each: %s.", howToDeal()))
	}
	return advice.Join(lines, "\n").Word(style)
}

func inReplyTo(quoted string, width int) string {
	return text.If(quoted != "", ` (in reply to: "`+text.Short(quoted, width)+`")`)
}

// excerpt cuts a message's words to a width, and says where the rest is.
func excerpt(msg, words string, width int) advice.Text {
	short := text.Short(words, width)
	if short == text.OneLine(words) {
		return advice.Plain(short)
	}
	return advice.Say("%s (%s has the rest)", short, advice.Run("show", advice.ID(msg)))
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
	for _, request := range state.Requests() {
		said := request.Said
		freshThanks := request.IsThanks() && len(request.Replies)+len(request.Tasks) == 0 && r.Now().Sub(said.TS) < 12*time.Hour
		if !request.Open() && !freshThanks {
			continue
		}
		at := cmp.Or(said.Date, said.TS).In(r.Now().Location())
		message := Message{Msg: request.Msg, At: at, Project: said.Project, Text: r.OwnersWords(said), ReplyTo: said.Detail, Thanks: freshThanks}
		inbox.Messages = append(inbox.Messages, message)
	}
	return inbox, nil
}

// ReplyInput is an answer to a message of the owner's.
type ReplyInput struct {
	Msg  string   `json:"msg" jsonschema:"CHAT/ID" arg:"first"`
	Text string   `json:"text,omitempty" jsonschema:"none marks it seen" arg:"rest"`
	File []string `json:"file,omitempty" jsonschema:"paths to send" help:"a {path} in your checkout to send with it; may be repeated"`
}

// Reply deals with a message by answering it, or with no text by a reaction. The tick sends either.
func (r Requests) Reply(ctx context.Context, in ReplyInput) (result Result, _ error) {
	files, err := r.Attacher.read(in.File)
	if err != nil {
		return result, err
	}
	if blank(in.Text) && len(files) > 0 {
		in.Text = files[0].name
	}
	err = r.Attacher.sendWith(files, func(refs []string) (err error) {
		result, err = r.reply(ctx, in, refs)
		return err
	})
	return result, err
}

func (r Requests) reply(ctx context.Context, in ReplyInput, files []string) (Result, error) {
	msg := messageRef(in.Msg)
	words := ""
	if !blank(in.Text) {
		words = r.Vault.Secrets.Blank(strings.TrimSpace(in.Text)) // as an earlier reply was, to which it is compared
	}
	if text.Width(words) > maxReplyWidth || len(text.Lines(words)) > maxReplyLines {
		return Result{}, ledger.Refuse("a reply has at most %d characters in %d lines; the owner reads it on a phone, so shorten it",
			maxReplyWidth, maxReplyLines)
	}
	isRepeat := func(earlier *ledger.Event) bool { return words == "" || earlier.Text == words && len(files) == 0 }
	var result Result
	_, err := r.Update(ctx, ledger.Recent(r.Now()), func(state *ledger.State) ([]ledger.Event, error) {
		request := state.Request(msg)
		switch {
		case request == nil || !request.Said.Own():
			return nil, ledger.Refuse("%s is no message that the owner wrote in the last 30 days; %s lists those that wait",
				text.Short(msg, 40), advice.Run("inbox"))
		case !request.Open() && slices.ContainsFunc(request.Replies, isRepeat):
			result = resultOf("%s has its answer already, so nothing more is sent.", request.Msg)
			return nil, nil
		case !request.Open() && len(request.Replies) >= maxReplies:
			return nil, ledger.Refuse("%s has had %d replies, which is the most; the cards tell the owner of your work, "+
				"and %s puts a question", request.Msg, maxReplies, advice.Run("ask"))
		}
		sent := "your reply"
		if words == "" {
			sent = "a reaction: seen, and nothing to do"
		}
		result = resultOf("%s is dealt with. The next tick sends the owner %s.", request.Msg, sent)
		result.say("%s", dealtWith(request, nil))
		replied := ledger.NewReplied(request.Msg, words)
		replied.Files = files
		replied.Agent = r.Caller.Agent
		replied.Woken = r.Caller.Woken
		replied.Project = r.Caller.Project
		return []ledger.Event{replied}, nil
	})
	return result, err
}

// dealtWith says what was done about a message before, leaving out the caller's new tasks, or is "".
func dealtWith(request *ledger.Request, newTasks []string) string {
	var done []string
	for _, task := range request.Tasks {
		if slices.Contains(newTasks, task.ID) {
			continue
		}
		name := task.Label + " " + text.Short(task.Title, 60)
		if !task.Open() {
			name += " (ended)"
		}
		done = append(done, name)
	}
	for _, reply := range request.Replies {
		if reply.Text == "" {
			done = append(done, "a reaction")
		} else {
			done = append(done, fmt.Sprintf("the reply %q", text.Short(reply.Text, 60)))
		}
	}
	if len(done) == 0 {
		return ""
	}
	return "That message already has: " + strings.Join(done, "; ") + "."
}

// requestBehind returns the owner's message that a task was made from, or nil.
// A failure to read it is no error, since the task is already on record.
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
