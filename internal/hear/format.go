package hear

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode"

	"ulika/internal/disk"
	"ulika/internal/telegram"
	"ulika/internal/text"
)

const maxQuote = 3000

// Envelope returns a message as an agent reads it. No text in it can close the
// envelope or forge another.
func Envelope(m telegram.Message) string {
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
func parseLine(raw disk.RawLine) (telegram.Message, error) {
	line := bytes.TrimSpace(bytes.TrimPrefix(raw.Data, []byte("\ufeff")))
	var entry struct {
		TS     float64
		Method string
		Params struct {
			Content string
			Meta    map[string]any
		}
	}
	decoder := json.NewDecoder(bytes.NewReader(line))
	decoder.UseNumber()
	switch err := decoder.Decode(&entry); {
	case raw.TooLong():
		return telegram.Message{}, errors.New("it is over 1 MiB")
	case len(line) == 0:
		return telegram.Message{}, telegram.ErrNoMessage
	case entry.Method == "":
		return telegram.ParseUpdate(line)
	case entry.Method != "notifications/claude/channel":
		return telegram.Message{}, telegram.ErrNoMessage
	case err != nil:
		return telegram.Message{}, err
	}
	return fromMila(entry.Params.Content, entry.Params.Meta, time.UnixMilli(int64(min(max(entry.TS, 0), 2e14))))
}

func fromMila(content string, meta map[string]any, written time.Time) (telegram.Message, error) {
	field := func(name string) string { return fmt.Sprint(cmp.Or(scalar(meta[name]), any(""))) }
	number := func(name string) int64 {
		n, _ := strconv.ParseInt(field(name), 10, 64) // absent is zero
		return n
	}
	m := telegram.Message{
		Chat: number("chat_id"), ID: number("message_id"), Date: written.UTC(), Text: content,
		From: telegram.User{ID: number("user_id"), Username: field("user")}, Attached: field("attachment_kind"), FileID: field("attachment_file_id"), Image: field("image_path"),
	}
	if date, err := time.Parse(time.RFC3339, field("ts")); err == nil {
		m.Date = date.UTC()
	}
	if m.Image != "" {
		m.Attached = cmp.Or(m.Attached, "photo")
	}
	if field("type") == "reaction" { // it has the id of the message that it reacts to
		m.Attached, m.Edited = "reaction", true
	}
	if field("reply_to_message_id")+field("reply_to_user")+field("reply_quote") != "" {
		m.Reply = &telegram.Reply{ID: number("reply_to_message_id"), From: telegram.User{Username: field("reply_to_user")}, Text: field("reply_quote")}
	}
	if m.Chat == 0 {
		return m, errors.New("the message has no chat")
	}
	return m, nil
}

// scalar drops a list or an object, which no field of a message is.
func scalar(value any) any {
	switch value.(type) {
	case string, json.Number:
		return value
	}
	return nil
}
