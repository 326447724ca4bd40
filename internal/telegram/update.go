package telegram

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"strings"
	"time"
)

// A Message is a received message, as ulika's journal keeps it.
type Message struct {
	Chat     int64     `json:"chat_id"`
	ID       int64     `json:"message_id"`
	Date     time.Time `json:"ts"`
	From     User      `json:"from"`
	Text     string    `json:"text"`
	Edited   bool      `json:"edited,omitzero"`
	Forward  bool      `json:"forward,omitzero"`
	Garbled  bool      `json:"garbled,omitzero"`    // a field of it could not be read
	Attached string    `json:"attachment,omitzero"` // voice, photo and so on
	FileID   string    `json:"file_id,omitzero"`
	Image    string    `json:"image_path,omitzero"`
	Reply    *Reply    `json:"reply_to,omitzero"`
	// MovedTo is set in Telegram's own note that the group Chat has become a supergroup.
	MovedTo int64 `json:"-"`
}

// A User is a sender. IsBot is nil where the source does not say.
type User struct {
	ID       int64  `json:"id"`
	Username string `json:"username,omitzero"`
	IsBot    *bool  `json:"is_bot,omitzero"`
}

// Bot reports whether the user is a bot. The name decides only where Telegram's flag is absent.
func (u User) Bot() bool {
	if u.IsBot != nil {
		return *u.IsBot
	}
	return strings.HasSuffix(strings.ToLower(u.Username), "bot")
}

// A Reply is the message that another one answers.
type Reply struct {
	ID   int64  `json:"message_id"`
	From User   `json:"from"`
	Text string `json:"text"`
}

// Ref returns the message as the ledger names it.
func (m Message) Ref() string { return Ref(m.Chat, m.ID) }

// Key is the same for every delivery of one message, and differs for an edit.
func (m Message) Key() string {
	if m.Edited || m.ID == 0 {
		return fmt.Sprintf("%s@%08x", m.Ref(), crc32.ChecksumIEEE(fmt.Append(nil, m.Date.UnixMilli(), m.From.ID, m.From.Username, m.Text)))
	}
	return m.Ref()
}

// ErrNoMessage marks a sound update that carries nothing anyone wrote.
var ErrNoMessage = errors.New("not a message")

type wireMessage struct {
	ID            int64 `json:"message_id"`
	Date          int64 `json:"date"`
	EditDate      int64 `json:"edit_date"`
	Chat          struct{ ID int64 }
	From          User
	SenderChat    *struct{} `json:"sender_chat"`
	Text, Caption string
	ForwardDate   int64        `json:"forward_date"`
	ForwardOrigin *struct{}    `json:"forward_origin"`
	MovedTo       int64        `json:"migrate_to_chat_id"`
	MovedFrom     int64        `json:"migrate_from_chat_id"`
	TopicCreated  *struct{}    `json:"forum_topic_created"`
	ReplyTo       *wireMessage `json:"reply_to_message"`
}

// ParseUpdate reads one Bot API update. A message with a mistyped field is
// still returned, as Garbled, if its chat is known: it is not silence.
func ParseUpdate(raw []byte) (Message, error) {
	var update struct {
		ID      *int64 `json:"update_id"`
		Message json.RawMessage
		Edited  json.RawMessage `json:"edited_message"`
	}
	if err := json.Unmarshal(raw, &update); err != nil {
		return Message{}, err
	}
	body := update.Message
	if body == nil {
		body = update.Edited
	}
	if body == nil && update.ID == nil {
		return Message{}, errors.New("it has neither update_id nor message")
	} else if body == nil {
		return Message{}, ErrNoMessage
	}
	var wire wireMessage
	err := json.Unmarshal(body, &wire)
	if wire.Chat.ID == 0 {
		return Message{}, cmp.Or(err, errors.New("the message has no chat"))
	}
	if wire.MovedTo != 0 || wire.MovedFrom != 0 {
		return Message{Chat: cmp.Or(wire.MovedFrom, wire.Chat.ID), MovedTo: cmp.Or(wire.MovedTo, wire.Chat.ID)}, nil
	}
	const year9999 = 253370764800
	message := Message{
		Chat: wire.Chat.ID, ID: wire.ID, From: wire.From, Text: cmp.Or(wire.Text, wire.Caption),
		Date:   time.Unix(min(max(wire.Date, wire.EditDate, 0), year9999), 0).UTC(),
		Edited: update.Message == nil, Forward: wire.ForwardDate != 0 || wire.ForwardOrigin != nil, Garbled: err != nil,
	}
	if wire.SenderChat != nil { // a person who writes as the group comes under a stand-in bot's name
		message.From.IsBot = new(false)
	}
	if to := wire.ReplyTo; to != nil && to.TopicCreated == nil { // every message in a topic "replies" to its first
		message.Reply = &Reply{to.ID, to.From, cmp.Or(to.Text, to.Caption)}
	}
	message.Attached, message.FileID = attachment(body)
	if message.Text == "" && message.Attached == "" && !message.Garbled {
		return Message{}, ErrNoMessage
	}
	return message, nil
}

func attachment(body []byte) (kind, fileID string) {
	var fields map[string]json.RawMessage
	_ = json.Unmarshal(body, &fields) // it was an object a moment ago
	type file struct {
		ID string `json:"file_id"`
	}
	for _, kind := range []string{"voice", "video_note", "photo", "sticker", "animation", "video", "audio", "document", "contact", "location", "poll", "dice", "story"} {
		if raw, ok := fields[kind]; ok {
			var one file
			var sizes []file
			if json.Unmarshal(raw, &one) != nil && json.Unmarshal(raw, &sizes) == nil && len(sizes) > 0 {
				one = sizes[len(sizes)-1]
			}
			return kind, one.ID
		}
	}
	return "", ""
}
