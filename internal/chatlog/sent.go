package chatlog

import (
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"ulika/internal/disk"
	"ulika/internal/telegram"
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

// sentLine is a line of tasks/sent.jsonl, in the shape that Mila's hook writes.
type sentLine struct {
	TS   string        `json:"ts"`
	Chat json.Number   `json:"chat_id"` // a Number is read from a string too
	IDs  []json.Number `json:"ids"`
	Text string        `json:"text"`
}

// NoteSent files a message that an agent has sent.
func (l Log) NoteSent(sent Sent, session string) error {
	return l.Disk.AppendJSON(l.SentFile, map[string]any{"ts": sent.Date.Format(time.RFC3339), "chat_id": sent.Chat, "ids": sent.IDs, "text": sent.Text, "session": session})
}

// EachSent visits the messages that agents sent since a time; the zero time means all.
func (l Log) EachSent(since time.Time, zone *time.Location, visit func(Sent)) error {
	var from int64
	if !since.IsZero() {
		from = max(0, disk.Size(l.SentFile)-8<<20)
	}
	err := disk.Records(l.SentFile, from, func(line sentLine, _ int64) error {
		sent := Sent{Chat: line.Chat.String(), Text: line.Text}
		sent.Date, _ = schedule.ParseStamp(line.TS, zone) // undated, it is newer than nothing
		for _, id := range line.IDs {
			sent.IDs = append(sent.IDs, id.String())
		}
		if len(sent.IDs) > 0 && !sent.Date.Before(since) {
			visit(sent)
		}
		return nil
	})
	return errors.Join(err, l.eachFile("sent", since, func(name string, data []byte) {
		var reply struct {
			OK     *bool
			Result struct {
				ID            int64 `json:"message_id"`
				Chat          struct{ ID json.Number }
				Date          int64
				Text, Caption string
			}
		}
		if !strings.HasSuffix(name, ".result.json") || json.Unmarshal(data, &reply) != nil || reply.OK != nil && !*reply.OK {
			return
		}
		if m, date := reply.Result, time.Unix(reply.Result.Date, 0); m.ID != 0 && !date.Before(since) {
			visit(Sent{m.Chat.ID.String(), []string{strconv.FormatInt(m.ID, 10)}, date, cmp.Or(m.Text, m.Caption)})
		}
	}))
}

// Failed reports whether a text is among the failed sends: as a whole string of
// a JSON file, or anywhere in any other file.
func (l Log) Failed(text string) (failed bool, err error) {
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

// Received returns a message in the journal as it was last edited, or nil.
func (l Log) Received(ref string) (found *telegram.Message, err error) {
	err = disk.Records(l.Journal(), 0, func(message telegram.Message, _ int64) error {
		if message.Ref() == ref {
			found = &message
		}
		return nil
	})
	return found, err
}
