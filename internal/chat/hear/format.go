package hear

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode"

	"github.com/tidwall/gjson"

	"ulika/internal/chat"
	"ulika/internal/sys/disk"
	"ulika/internal/sys/text"
)

const maxQuote = 3000

// Envelope returns a message as an agent reads it. No text in it can close the
// envelope or forge another.
func Envelope(m chat.Message) string {
	body := strings.TrimSpace(m.Text)
	if m.Image != "" {
		body += " [image: " + m.Image + "]"
	} else if m.FileID != "" {
		body += " [attachment_file_id: " + m.FileID + "]"
	} else if m.Attached != "" {
		body += " [" + m.Attached + "]"
	}
	if m.Reply != nil && m.Reply.Text != "" {
		quote := []rune(m.Reply.Text)
		body += " (replying to: " + string(quote[:min(len(quote), maxQuote)]) + ")"
	}
	body = strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return ' '
		}
		return r
	}, strings.TrimSpace(body))
	escape := strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", `"`, "&quot;").Replace
	user := cmp.Or(text.OneLine(m.From.Username), fmt.Sprint("id:", m.From.ID))
	return fmt.Sprintf(`<channel source="telegram" chat_id="%d" message_id="%d" user="%s" ts="%s">%s</channel>`,
		m.Chat, m.ID, escape(user), m.Date.UTC().Format(time.RFC3339), escape(body))
}

// parseLine reads a Bot API update, or a line of a Mila receiver's journal.
func (l *Listener) parseLine(raw disk.RawLine) (chat.Message, error) {
	line := bytes.TrimSpace(bytes.TrimPrefix(raw.Data, []byte("\ufeff")))
	method := gjson.GetBytes(line, "method").Str
	switch {
	case raw.TooLong():
		return chat.Message{}, errors.New("it is over 1 MiB")
	case len(line) > 0 && (method == "" || !json.Valid(line)):
		return l.ParseUpdate(line)
	case method != "notifications/claude/channel":
		return chat.Message{}, chat.ErrNoMessage
	}
	return fromMila(gjson.ParseBytes(line))
}

func fromMila(entry gjson.Result) (chat.Message, error) {
	field := entry.Get("params.meta").Get
	m := chat.Message{
		Chat: field("chat_id").Int(), ID: field("message_id").Int(), Text: entry.Get("params.content").Str,
		Date: cmp.Or(field("ts").Time(), time.UnixMilli(min(max(entry.Get("ts").Int(), 0), 2e14))).UTC(),
		From: chat.User{ID: field("user_id").Int(), Username: field("user").String()},
	}
	m.Image, m.FileID = field("image_path").Str, field("attachment_file_id").Str
	m.Attached = cmp.Or(field("attachment_kind").Str, text.If(m.Image != "", "photo"))
	if field("type").Str == "reaction" {
		m.Attached, m.Edited = chat.Reaction, true
	}
	to := chat.Reply{
		ID:   field("reply_to_message_id").Int(),
		From: chat.User{Username: field("reply_to_user").Str},
		Text: field("reply_quote").Str,
	}
	if to != (chat.Reply{}) {
		m.Reply = &to
	}
	if m.Chat == 0 {
		return m, errors.New("the message has no chat")
	}
	return m, nil
}
