package telegram

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"ulika/internal/chat"
	"ulika/internal/sys/text"
)

type wireMessage struct {
	ID            int64 `json:"message_id"`
	Date          int64 `json:"date"`
	EditDate      int64 `json:"edit_date"`
	Chat          struct{ ID int64 }
	From          chat.User
	SenderChat    *struct{}    `json:"sender_chat"`
	Text, Caption string       // wordsOf reads them, and here a wrong type shows
	Album         string       `json:"media_group_id"`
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
		Reacted json.RawMessage `json:"message_reaction"`
	}
	if err := json.Unmarshal(raw, &update); err != nil {
		return chat.Message{}, err
	} else if update.Reacted != nil {
		return parseReaction(update.Reacted)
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
	message := chat.Message{
		Chat: wire.Chat.ID, ID: wire.ID, From: wire.From, Text: wordsOf(gjson.ParseBytes(body)), Album: wire.Album,
		Date:   dateOf(max(wire.Date, wire.EditDate)),
		Edited: update.Message == nil, Forward: wire.ForwardDate != 0 || wire.ForwardOrigin != nil, Garbled: err != nil,
	}
	if wire.SenderChat != nil { // a person who writes as the group comes under a stand-in bot's name
		message.From.IsBot = new(false)
	}
	if to := wire.ReplyTo; to != nil && to.TopicCreated == nil { // every message in a topic "replies" to its first
		message.Reply = &chat.Reply{ID: to.ID, From: to.From, Text: wordsOf(gjson.GetBytes(body, "reply_to_message"))}
	}
	if quote := wordsOf(gjson.GetBytes(body, "quote")); quote != "" { // which may be from another chat
		message.Reply = cmp.Or(message.Reply, &chat.Reply{})
		message.Reply.Quote = quote
	}
	var file gjson.Result
	message.Attached, file = attachment(body)
	message.FileID, message.FileName = file.Get("file_id").Str, file.Get("file_name").Str
	if message.Text == "" && message.Attached == "" && !message.Garbled {
		if message.Attached = otherKind(body); message.Attached == "" {
			return chat.Message{}, chat.ErrNoMessage
		}
	}
	return message, nil
}

func dateOf(seconds int64) time.Time {
	const year9999 = 253370764800
	return time.Unix(min(max(seconds, 0), year9999), 0).UTC()
}

func attachment(body []byte) (kind string, file gjson.Result) {
	const kinds = "voice video_note photo sticker animation video audio document contact location poll dice story"
	for kind := range strings.FieldsSeq(kinds) {
		if sizes := gjson.GetBytes(body, kind).Array(); len(sizes) > 0 { // a photo comes in several sizes, the largest last
			return kind, sizes[len(sizes)-1]
		}
	}
	return "", gjson.Result{}
}

// otherKind names a message of a kind that ulika does not know, by the field that
// holds its content. It returns "" for Telegram's own notes, which nobody wrote.
func otherKind(body []byte) string {
	notes := strings.Fields("new_chat_ left_chat_ delete_chat_ group_chat_ supergroup_chat_ pinned_message forum_topic_ " +
		"general_forum_topic_ video_chat_ message_auto_delete_ chat_background_ boost_added write_access_")
	envelope := strings.Fields("from chat sender_chat via_bot forward_origin forward_from forward_from_chat " +
		"reply_to_message reply_to_story external_reply quote reply_markup link_preview_options")
	kind := ""
	for key, value := range gjson.ParseBytes(body).ForEach {
		if slices.ContainsFunc(notes, func(note string) bool { return strings.HasPrefix(key.Str, note) }) {
			return ""
		} else if value.IsObject() && !slices.Contains(envelope, key.Str) {
			kind = cmp.Or(kind, text.Short(key.Str, 40))
		}
	}
	return cmp.Or(kind, "message")
}

// parseReaction returns the reactions that a person has just added. Taking one back says nothing.
func parseReaction(body []byte) (chat.Message, error) {
	type reaction struct{ Emoji string } // empty for a custom or paid one
	var wire struct {
		ID   int64 `json:"message_id"`
		Date int64
		Chat struct{ ID int64 }
		User chat.User
		Old  []reaction `json:"old_reaction"`
		New  []reaction `json:"new_reaction"`
	}
	if err := json.Unmarshal(body, &wire); err != nil {
		return chat.Message{}, err
	}
	added := slices.DeleteFunc(wire.New, func(r reaction) bool { return slices.Contains(wire.Old, r) })
	if len(added) == 0 || wire.Chat.ID == 0 || wire.User.ID == 0 {
		return chat.Message{}, chat.ErrNoMessage
	}
	message := chat.Message{
		Chat: wire.Chat.ID, ID: wire.ID, From: wire.User, Date: dateOf(wire.Date), Attached: chat.Reaction, Edited: true,
	}
	for _, r := range added {
		message.Text += r.Emoji
	}
	return message, nil
}
