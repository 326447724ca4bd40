// Package chat is what ulika needs of the place where it reaches the owner: a
// sender, an inbox, and the messages that pass through them.
package chat

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"strings"
	"time"

	"ulika/templates"
)

// SendTime is the longest that one Send takes, unless it has a file.
const SendTime = 10 * time.Second

// A Sender delivers messages to the owner.
type Sender interface {
	Send(ctx context.Context, message Outgoing) (Receipt, error)
}

// A Prober asks, with no message, whether a chat would take one.
type Prober interface {
	Probe(ctx context.Context, chat, thread int64) error
}

// An Inbox holds what people have written to ulika.
type Inbox interface {
	// Fetch hands keep all that waits, a page at a time, and lets a page go only
	// once keep has taken it. It returns the service's clock.
	Fetch(ctx context.Context, keep func([]Message) error) (time.Time, error)
	// Wait waits a while, and reports whether there is something to fetch.
	Wait(ctx context.Context) (bool, error)
	Me(ctx context.Context) (Bot, error)
}

// Files hands out what people have attached to their messages.
type Files interface {
	// Download returns a file, and the service's name for it.
	Download(ctx context.Context, fileID string) (name string, data []byte, err error)
}

// A Menu is the list of commands that the service offers a user in a chat.
type Menu interface {
	SetCommands(ctx context.Context, chat, user int64, commands []Command) error
}

// A Command is a line of a Menu. Its name has no slash.
type Command struct {
	Name        string `json:"command"`
	Description string `json:"description"`
}

// Outgoing is a message to send.
type Outgoing struct {
	Chat, Thread int64
	Text         templates.Text
	Buttons      [][]string // nil leaves those that are on screen
	ReplyTo      int64      // the message that it answers
	Reaction     string     // goes on that message in place of the Text, where the chat allows it
	File         string     // the path of a document, of which the Text is the caption
}

// A Receipt confirms a delivery. The zero Receipt says that no message was made: it was only printed, or a reaction.
type Receipt struct {
	Ref  string    // as the ledger names the message
	Date time.Time // by the service's clock
}

// A Bot is the account that ulika writes from.
type Bot struct {
	ID       int64     `json:"id"`
	Username string    `json:"username"`
	Clock    time.Time `json:"-"` // the service's
	// ReadsGroups is false in privacy mode, where a bot that is no admin gets only commands and replies to itself.
	ReadsGroups bool `json:"can_read_all_group_messages,omitzero"`
}

// A Terminal is the Sender of a workspace with no bot. Printing is no delivery.
type Terminal struct{ Out io.Writer }

// Send implements Sender.
func (t Terminal) Send(_ context.Context, message Outgoing) (Receipt, error) {
	_, err := fmt.Fprintf(t.Out, "%s\n\n", message.Text.Plain())
	return Receipt{}, err
}

// A Class says what may be assumed after a failed call.
type Class int

// The classes. Only after Unknown may the message have arrived.
const (
	Unknown     Class = iota // a timeout, a 5xx or a reply that is not the service's
	Unreachable              // no connection was made
	Limited                  // wait for RetryAfter
	Moved                    // the group is now MovedTo
	NoChat                   // the chat takes no message: blocked, kicked, never started, no such topic
	Conflict                 // another program reads the inbox
	BadToken
	Refused // this one message
)

// Lasting reports whether a later try would fail too, unless a person acts.
func (c Class) Lasting() bool { return c == NoChat || c == BadToken || c == Refused }

// An Error is a failed call.
type Error struct {
	Class      Class
	Text, Fix  string
	RetryAfter time.Duration
	MovedTo    int64
}

func (e *Error) Error() string { return strings.TrimSuffix(e.Text+"; "+e.Fix, "; ") }

// Parts returns what went wrong and, if that is known, what to do.
func Parts(err error) (cause, fix string) {
	if failed, ok := errors.AsType[*Error](err); ok {
		return failed.Text, failed.Fix
	}
	return err.Error(), ""
}

// ClassOf returns the class of any error from a Sender or an Inbox.
func ClassOf(err error) Class {
	if failed, ok := errors.AsType[*Error](err); ok {
		return failed.Class
	}
	return Unknown
}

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
	FileName string    `json:"file_name,omitzero"` // as the sender gave it
	Image    string    `json:"image_path,omitzero"`
	Reply    *Reply    `json:"reply_to,omitzero"`
	Album    string    `json:"album,omitzero"` // the same for files that were sent together
	// Parts are the messages that this one was joined from, if it was.
	Parts []Message `json:"-"`
	// MovedTo is set in the service's own note that the group Chat has a new id.
	MovedTo int64 `json:"-"`
}

// Reaction is what a reaction has as Attached. It has the ID of the message that it is on, and counts as Edited.
const Reaction = "reaction"

// A User is a sender. IsBot is nil where the source does not say.
type User struct {
	ID       int64  `json:"id"`
	Username string `json:"username,omitzero"`
	Name     string `json:"first_name,omitzero"`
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
	// Quote is the part of it that was picked out.
	Quote string `json:"quote,omitzero"`
}

// Ref returns the message as the ledger names it.
func (m Message) Ref() string { return Ref(m.Chat, m.ID) }

// Key is the same for every delivery of one message, and differs for an edit.
func (m Message) Key() string {
	if m.Edited || m.ID == 0 {
		content := fmt.Append(nil, m.Date.UnixMilli(), m.From.ID, m.From.Username, m.Text)
		for _, part := range m.Parts {
			content = fmt.Append(content, part.Key())
		}
		return fmt.Sprintf("%s@%08x", m.Ref(), crc32.ChecksumIEEE(content))
	}
	return m.Ref()
}

// ErrNoMessage marks a valid update that carries nothing anyone wrote.
var ErrNoMessage = errors.New("not a message")

// Ref names a message as "<chat>/<id>".
func Ref(chat, id int64) string { return fmt.Sprintf("%d/%d", chat, id) }
