package chat

import (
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
	// MovedTo is set in the service's own note that the group Chat has a new id.
	MovedTo int64 `json:"-"`
}

// A User is a sender. IsBot is nil where the source does not say.
type User struct {
	ID       int64  `json:"id"`
	Username string `json:"username,omitzero"`
	IsBot    *bool  `json:"is_bot,omitzero"`
}

// Bot reports whether the user is a bot. The name decides only where the service's flag is absent.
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

// Ref names a message as "<chat>/<id>".
func Ref(chat, id int64) string { return fmt.Sprintf("%d/%d", chat, id) }
