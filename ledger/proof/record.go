package proof

import (
	"context"
	"strings"
	"time"

	"ulika/internal/git"
	"ulika/internal/text"
	"ulika/ledger"
)

// A Letter is a message on file.
type Letter struct {
	Text   string
	Date   time.Time
	Failed bool // the same text is among the failed sends
	Bot    bool // a bot wrote it
}

// A Chat finds messages by "<chat>/<id>". It returns nil for one that is not on file.
type Chat interface {
	Sent(ref string) (*Letter, error)
	Received(ref string) (*Letter, error)
}

func wrongChat(it *ledger.Item, p Proof) bool {
	chat, _, _ := SplitMessage(p.Target)
	return it.Made.ChatID != "" && chat != it.Made.ChatID
}

func (c Checker) sent(it *ledger.Item, p Proof) Finding {
	letter, err := c.Chat.Sent(p.Target)
	switch {
	case wrongChat(it, p):
		return found(Fail, "", "the message is not in chat %s, where %s belongs", it.Made.ChatID, it.Label)
	case err != nil:
		return found(Unknown, "", "the sent messages cannot be read: %v", err)
	case letter == nil:
		return found(Unknown, "", "message %s is not on file as sent", p.Target)
	case letter.Failed:
		return found(Fail, letter.Text, "the same text is among the failed sends")
	case it.Type == ledger.Promise && letter.Date.Before(it.Made.TS):
		return found(Fail, letter.Text, "the message is older than the promise")
	}
	finding := found(OK, letter.Text, "sent at %s", letter.Date.Format(time.RFC3339))
	finding.Date = letter.Date
	return finding
}

func (c Checker) received(p Proof) Finding {
	letter, err := c.Chat.Received(p.Target)
	fold := func(s string) string { return strings.ToLower(text.OneLine(s)) }
	switch {
	case err != nil:
		return found(Unknown, "", "the received messages cannot be read: %v", err)
	case letter == nil:
		finding := found(OK, p.Extra, "message %s is not on file, so the quote is taken on word", p.Target)
		finding.OnWord = true
		return finding
	case letter.Bot:
		return found(Fail, letter.Text, "a bot wrote that message, not a person")
	case !text.Holds(fold(letter.Text), fold(p.Extra)):
		return found(Fail, letter.Text, "the quote is not in that message")
	}
	finding := found(OK, letter.Text, "a person wrote it at %s", letter.Date.Format(time.RFC3339))
	finding.Detail, finding.Date = text.Short(p.Extra, 120), letter.Date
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
