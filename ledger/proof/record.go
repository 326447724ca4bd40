package proof

import (
	"context"
	"strings"
	"time"

	"ulika/internal/git"
	"ulika/internal/text"
	"ulika/ledger"
)

// A FiledMessage is a message on file.
type FiledMessage struct {
	Text   string
	Date   time.Time
	Failed bool // the same text is among the failed sends
	Bot    bool // a bot wrote it
}

// A Chat finds messages by "<chat>/<id>". It returns nil for one that is not on file.
type Chat interface {
	Sent(ref string) (*FiledMessage, error)
	Received(ref string) (*FiledMessage, error)
}

func wrongChat(it *ledger.Item, p Proof) bool {
	chat, _, _ := SplitMessage(p.Target)
	return it.Origin().ChatID != "" && chat != it.Origin().ChatID
}

func (c Checker) sent(it *ledger.Item, p Proof) Finding {
	message, err := c.Chat.Sent(p.Target)
	switch {
	case wrongChat(it, p):
		return found(Fail, "", "the message is not in chat %s, where %s belongs", it.Origin().ChatID, it.Label)
	case err != nil:
		return found(Unknown, "", "the sent messages cannot be read: %v", err)
	case message == nil:
		return found(Unknown, "", "message %s is not on file as sent", p.Target)
	case message.Failed:
		return found(Fail, message.Text, "the same text is among the failed sends")
	case it.Type == ledger.Promise && message.Date.Before(it.Origin().TS):
		return found(Fail, message.Text, "the message is older than the promise")
	}
	finding := found(OK, message.Text, "sent at %s", message.Date.Format(time.RFC3339))
	finding.Date = message.Date
	return finding
}

func (c Checker) received(p Proof) Finding {
	message, err := c.Chat.Received(p.Target)
	fold := func(s string) string { return strings.ToLower(text.OneLine(s)) }
	switch {
	case err != nil:
		return found(Unknown, "", "the received messages cannot be read: %v", err)
	case message == nil:
		finding := found(OK, p.Extra, "message %s is not on file, so the quote is taken on word", p.Target)
		finding.OnWord = true
		return finding
	case message.Bot:
		return found(Fail, message.Text, "a bot wrote that message, not a person")
	case !text.Holds(fold(message.Text), fold(p.Extra)):
		return found(Fail, message.Text, "the quote is not in that message")
	}
	finding := found(OK, message.Text, "a person wrote it at %s", message.Date.Format(time.RFC3339))
	finding.Detail, finding.Date = text.Short(p.Extra, 120), message.Date
	return finding
}

func (c Checker) commit(ctx context.Context, p Proof) Finding {
	pushed, err := git.At(c.Runner, p.Extra).OnOrigin(ctx, p.Target)
	switch {
	case err == nil && !pushed:
		return found(Fail, "", "commit %s is not on origin; push it", p.Target)
	case err != nil:
		return found(Unknown, "", "%v", err)
	}
	return found(OK, "", "commit %s is on origin", p.Target)
}
