package telegram

import (
	"cmp"
	"encoding/json"
	"errors"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"ulika/internal/chat"
)

type wireMessage struct {
	ID            int64 `json:"message_id"`
	Date          int64 `json:"date"`
	EditDate      int64 `json:"edit_date"`
	Chat          struct{ ID int64 }
	From          chat.User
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
func ParseUpdate(raw []byte) (chat.Message, error) {
	var update struct {
		ID      *int64 `json:"update_id"`
		Message json.RawMessage
		Edited  json.RawMessage `json:"edited_message"`
	}
	if err := json.Unmarshal(raw, &update); err != nil {
		return chat.Message{}, err
	}
	body := update.Message
	if body == nil {
		body = update.Edited
	}
	if body == nil && update.ID == nil {
		return chat.Message{}, errors.New("it has neither update_id nor message")
	} else if body == nil {
		return chat.Message{}, chat.ErrNoMessage
	}
	var wire wireMessage
	err := json.Unmarshal(body, &wire)
	if wire.Chat.ID == 0 {
		return chat.Message{}, cmp.Or(err, errors.New("the message has no chat"))
	}
	if wire.MovedTo != 0 || wire.MovedFrom != 0 {
		return chat.Message{Chat: cmp.Or(wire.MovedFrom, wire.Chat.ID), MovedTo: cmp.Or(wire.MovedTo, wire.Chat.ID)}, nil
	}
	const year9999 = 253370764800
	message := chat.Message{
		Chat: wire.Chat.ID, ID: wire.ID, From: wire.From, Text: cmp.Or(wire.Text, wire.Caption),
		Date:   time.Unix(min(max(wire.Date, wire.EditDate, 0), year9999), 0).UTC(),
		Edited: update.Message == nil, Forward: wire.ForwardDate != 0 || wire.ForwardOrigin != nil, Garbled: err != nil,
	}
	if wire.SenderChat != nil { // a person who writes as the group comes under a stand-in bot's name
		message.From.IsBot = new(false)
	}
	if to := wire.ReplyTo; to != nil && to.TopicCreated == nil { // every message in a topic "replies" to its first
		message.Reply = &chat.Reply{ID: to.ID, From: to.From, Text: cmp.Or(to.Text, to.Caption)}
	}
	message.Attached, message.FileID = attachment(body)
	if message.Text == "" && message.Attached == "" && !message.Garbled {
		return chat.Message{}, chat.ErrNoMessage
	}
	return message, nil
}

func attachment(body []byte) (kind, fileID string) {
	for _, kind := range strings.Fields("voice video_note photo sticker animation video audio document contact location poll dice story") {
		if sizes := gjson.GetBytes(body, kind).Array(); len(sizes) > 0 { // a photo comes in several sizes, the largest last
			return kind, sizes[len(sizes)-1].Get("file_id").Str
		}
	}
	return "", ""
}
