package chatlog

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"ulika/internal/chat"
	"ulika/internal/sys/disk"
	"ulika/ledger/proof"
	"ulika/schedule"
)

// Sent is a message that an agent sent, in one or more parts.
type Sent struct {
	Chat string
	IDs  []string
	Date time.Time
	Text string
}

// Ref names the message's first part.
func (s Sent) Ref() string { return s.Chat + "/" + s.IDs[0] }

// NoteSent files a message that an agent has sent, in the shape that Mila's hook writes.
func (l Log) NoteSent(sent Sent, session string) error {
	return l.Disk.AppendJSON(l.SentFile, map[string]any{
		"ts": sent.Date.Format(time.RFC3339), "chat_id": sent.Chat, "ids": sent.IDs, "text": sent.Text, "session": session,
	})
}

// EachSent visits the messages that agents sent since a time; the zero time means all.
func (l Log) EachSent(since time.Time, visit func(Sent)) error {
	var from int64
	if !since.IsZero() {
		from = max(0, disk.Size(l.SentFile)-8<<20)
	}
	err := disk.Records(l.SentFile, from, func(raw json.RawMessage, _ int64) error {
		line := gjson.ParseBytes(raw)
		sent := Sent{Chat: line.Get("chat_id").String(), Text: line.Get("text").Str}
		sent.Date, _ = schedule.ParseStamp(line.Get("ts").Str, l.Zone) // undated, it is newer than nothing
		for _, id := range line.Get("ids").Array() {
			sent.IDs = append(sent.IDs, id.String())
		}
		if len(sent.IDs) > 0 && !sent.Date.Before(since) {
			visit(sent)
		}
		return nil
	})
	return errors.Join(err, l.eachFile("sent", since, func(name string, data []byte) {
		m := gjson.GetBytes(data, "result")
		id, date := m.Get("message_id"), time.Unix(m.Get("date").Int(), 0)
		confirmed := strings.HasSuffix(name, ".result.json") && json.Valid(data) && gjson.GetBytes(data, "ok").Type != gjson.False
		if confirmed && id.Int() != 0 && !date.Before(since) {
			visit(Sent{m.Get("chat.id").String(), []string{id.String()}, date, cmp.Or(m.Get("text").Str, m.Get("caption").Str)})
		}
	}))
}

// Sent implements proof.Chat.
func (l Log) Sent(ref string) (found *proof.FiledMessage, err error) {
	to, id, _ := proof.SplitMessage(ref)
	err = l.EachSent(time.Time{}, func(sent Sent) {
		if sent.Chat == to && slices.Contains(sent.IDs, id) {
			found = &proof.FiledMessage{Text: sent.Text, Date: sent.Date}
		}
	})
	if found != nil {
		found.Failed, err = l.failed(found.Text)
	}
	return found, err
}

// failed reports whether a text is among the failed sends: as a whole string of
// a JSON file, or anywhere in any other file.
func (l Log) failed(text string) (failed bool, err error) {
	if text = strings.TrimSpace(text); text == "" {
		return false, nil
	}
	err = l.eachFile("failed", time.Time{}, func(_ string, data []byte) {
		if !json.Valid(data) {
			failed = failed || strings.Contains(string(data), text)
			return
		}
		tokens := json.NewDecoder(strings.NewReader(string(data)))
		for token, err := tokens.Token(); err == nil; token, err = tokens.Token() {
			value, _ := token.(string)
			failed = failed || strings.TrimSpace(value) == text
		}
	})
	return failed, err
}

func (l Log) eachFile(folder string, since time.Time, visit func(name string, data []byte)) error {
	folder = filepath.Join(l.StateDir, folder)
	entries, err := os.ReadDir(folder)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, entry := range entries {
		if info, err := entry.Info(); err != nil || !info.Mode().IsRegular() || info.ModTime().Before(since) {
			continue
		}
		if data, err := disk.Text(filepath.Join(folder, entry.Name())); err == nil {
			visit(entry.Name(), data)
		}
	}
	return err
}

// Received implements proof.Chat, with a message as it was last edited.
func (l Log) Received(ref string) (found *proof.FiledMessage, err error) {
	err = disk.Records(l.Journal(), 0, func(message chat.Message, _ int64) error {
		if message.Ref() == ref && message.Attached != chat.Reaction {
			found = &proof.FiledMessage{Text: message.Text, Date: message.Date, Bot: message.From.Bot()}
			found.Sender = proof.Sender{ID: message.From.ID, Username: message.From.Username, Name: message.From.Name}
		}
		return nil
	})
	return found, err
}

// A Delivery is a message that ulika itself sent to the owner.
type Delivery struct {
	At  time.Time `json:"ts"`
	Msg string    `json:"msg"`
	IDs []string  `json:"ids,omitzero"` // the ledger ids in its text
	// Mentions are those of IDs that it only names in passing: asks that it does not put to the owner.
	Mentions []string `json:"mentions,omitzero"`
	// Buttons are the labels under it, which say what a word in reply to it can mean.
	Buttons []string `json:"buttons,omitzero"`
	// Agent is set if it passes on an agent's own words.
	Agent *AgentsWords `json:"agent,omitzero"`
}

// AgentsWords says whose words a message passes on. Whatever the owner replies to it is for that agent.
type AgentsWords struct {
	Project  string `json:"project,omitzero"`
	Question string `json:"question,omitzero"` // on which they end
	// OnCard is set if they are one line among ulika's own. Only a digit is then taken to be for the agent.
	OnCard bool `json:"on_card,omitzero"`
}

// NoteDelivery records a message of ulika's, so that a reply to it can be understood.
// It is not filed as sent, where it could pass for an agent's proof.
func (l Log) NoteDelivery(message Delivery) error {
	return l.Disk.AppendJSON(l.path("ours.jsonl"), message)
}

// Deliveries returns ulika's latest messages: some thousands, oldest first.
func (l Log) Deliveries() []Delivery {
	messages, _ := disk.Tail[Delivery](l.path("ours.jsonl"), 512<<10) // unread, they are unknown
	return messages
}

// HasDelivered reports whether ulika has ever delivered a message from this clone.
func (l Log) HasDelivered() bool { return disk.Exists(l.path("ours.jsonl")) }

// NoteMoved records that a group has become a supergroup, with a new id.
func (l Log) NoteMoved(from, to int64) error {
	return l.Disk.Save(l.path(fmt.Sprint("moved/", from)), to)
}

// Follow returns the id that a chat has now.
func (l Log) Follow(chat int64) int64 {
	if chat >= 0 { // only a group moves
		return chat
	}
	return cmp.Or(disk.Load[int64](l.path(fmt.Sprint("moved/", chat))), chat)
}

// NoteUnsure records the ids in a message that may have arrived, although no receipt came.
func (l Log) NoteUnsure(at time.Time, ids []string) error {
	return l.Disk.AppendJSON(l.path("unsure.jsonl"), Delivery{At: at, IDs: ids})
}

// Unsure returns the ids that were noted so in the two days before a time.
func (l Log) Unsure(before time.Time) (ids []string) {
	messages, _ := disk.Tail[Delivery](l.path("unsure.jsonl"), 64<<10) // unread, they are unknown
	for _, message := range messages {
		if age := before.Sub(message.At); age >= 0 && age < 48*time.Hour {
			ids = append(ids, message.IDs...)
		}
	}
	return ids
}
