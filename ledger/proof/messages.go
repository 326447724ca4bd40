package proof

import (
	"slices"
	"strings"
	"time"

	"ulika/internal/sys/text"
	"ulika/ledger"
)

// A FiledMessage is a message on file.
type FiledMessage struct {
	Text   string
	Date   time.Time
	Failed bool // the same text is among the failed sends
	Bot    bool // a bot wrote it
	Sender Sender
}

// A Chat finds messages by "<chat>/<id>". It returns nil for one that is not on file.
type Chat interface {
	Sent(ref string) (*FiledMessage, error)
	Received(ref string) (*FiledMessage, error)
}

func (c Checker) sent(it *ledger.Item, p Proof) Finding {
	message, err := c.Chat.Sent(p.Target)
	var words string // blanked before they are shortened
	if message != nil {
		words = c.Runner.Secrets.Blank(message.Text)
	}
	switch chat, _, _ := SplitMessage(p.Target); {
	case it.Origin().ChatID != "" && chat != it.Origin().ChatID:
		return found(Fail, "", "the message is not in chat %s, where %s belongs", it.Origin().ChatID, it.Label)
	case err != nil:
		return found(Unknown, "", "the sent messages cannot be read: %v", err)
	case message == nil:
		return found(Unknown, "", "message %s is not on file as sent", p.Target)
	case message.Failed:
		return found(Fail, words, "the same text is among the failed sends")
	case it.Type == ledger.Promise && message.Date.Before(it.Origin().TS):
		return found(Fail, words, "the message is older than the promise")
	}
	finding := found(OK, words, "sent at %s", message.Date.Format(time.RFC3339))
	finding.Date = message.Date
	return finding
}

func (c Checker) received(p Proof) Finding {
	message, err := c.Chat.Received(p.Target)
	switch {
	case err != nil:
		return found(Unknown, "", "the received messages cannot be read: %v", err)
	case message == nil:
		finding := found(OK, c.Runner.Secrets.Blank(p.Extra), "message %s is not on file, so the quote is taken on word", p.Target)
		finding.OnWord = true
		return finding
	}
	secrets := c.Runner.Secrets.And(message.Text)
	words, quote := secrets.Blank(message.Text), secrets.Blank(p.Extra)
	switch {
	case message.Bot:
		return found(Fail, words, "a bot wrote that message, not a person")
	case !text.Quotes(message.Text, p.Extra) && !text.Quotes(words, p.Extra):
		return found(Fail, words, "the quote is not in that message")
	}
	finding := found(OK, words, "a person wrote it at %s", message.Date.Format(time.RFC3339))
	finding.Detail = sentence(words, quote)
	finding.Date = message.Date
	finding.Sender = message.Sender
	return finding
}

// sentence returns the whole sentences of a message that a quote is from, since "done" is also in "this is not done".
// Of a long one it keeps what stands around the quote.
func sentence(message, quote string) string {
	var parts []string
	for line := range strings.Lines(message) {
		parts = append(parts, strings.SplitAfter(strings.NewReplacer("! ", "!\n", "? ", "?\n", ". ", ".\n").Replace(text.OneLine(line)), "\n")...)
	}
	whole := text.OneLine(message)
	if i := slices.IndexFunc(parts, func(part string) bool { return text.Quotes(part, quote) }); i >= 0 && text.Width(whole) > maxDetail/2 {
		whole = text.OneLine(parts[i])
	}
	words := strings.Fields(whole)
	for text.Width(whole) > maxDetail && len(words) > 10 && text.Quotes(strings.Join(words[10:], " "), quote) {
		words = words[1:]
		whole = "…" + strings.Join(words, " ")
	}
	return text.Cut(whole, maxDetail)
}
