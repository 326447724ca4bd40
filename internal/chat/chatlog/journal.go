// Package chatlog keeps the messages that came in and went out, how far the
// owner's replies have been read, and one-time claims. It all lives in
// channels/, so that deleting data/ repeats no decision.
package chatlog

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"ulika/internal/chat"
	"ulika/internal/sys/disk"
	"ulika/ledger"
)

const lockWait = 20 * time.Second

// A Log is the channels/ folder of a workspace.
type Log struct {
	Dir      string
	Disk     disk.Disk
	Zone     *time.Location
	StateDir string // holds sent/ and failed/, which an agent's sender fills
	SentFile string // tasks/sent.jsonl, which a hook fills
}

func (l Log) path(name string) string { return filepath.Join(l.Dir, "telegram", name) }

// Journal returns the path of the journal of received messages.
func (l Log) Journal() string { return l.path("received.jsonl") }

// Add puts messages in the journal, each once however often it comes. They are
// on disk when it returns.
func (l Log) Add(ctx context.Context, messages []chat.Message) error {
	for _, message := range messages {
		if message.MovedTo != 0 {
			if err := l.NoteMoved(message.Chat, message.MovedTo); err != nil {
				return err
			}
		}
	}
	messages = slices.DeleteFunc(slices.Clone(messages), func(m chat.Message) bool { return m.MovedTo != 0 })
	if len(messages) == 0 {
		return nil
	}
	unlock, err := l.Disk.Lock(ctx, l.Dir, lockWait)
	if err != nil {
		return err
	}
	defer unlock()
	if disk.Size(l.Journal()) == 0 { // a new journal: old cursors would skip into it
		if err := errors.Join(l.Disk.Allow(l.path("cursors")), os.RemoveAll(l.path("cursors"))); err != nil {
			return err
		}
	}
	oldest := slices.MinFunc(messages, func(a, b chat.Message) int { return a.Date.Compare(b.Date) }).Date
	if slices.ContainsFunc(messages, func(m chat.Message) bool { return m.Edited && m.Attached != chat.Reaction }) {
		oldest = oldest.Add(-ledger.Memory) // for what it was before
	}
	known, err := l.since(oldest)
	if err != nil {
		return err
	}
	seen := map[string]bool{}
	for _, message := range known {
		seen[message.Key()] = true
	}
	var lines []byte
	for _, message := range messages {
		if line, err := disk.Line(message); err == nil && !seen[message.Key()] && !changesNothing(message, known) {
			lines = append(lines, line...)
			seen[message.Key()] = true
			known = append(known, message)
		}
	}
	if len(lines) == 0 {
		return nil
	}
	return l.Disk.Append(l.Journal(), lines, disk.Private)
}

// since reads the journal from its end, back to a day before a time, so the cost does not grow with its age.
func (l Log) since(oldest time.Time) ([]chat.Message, error) {
	for size := int64(32 << 10); ; size *= 4 {
		known, err := disk.Tail[chat.Message](l.Journal(), size)
		if err != nil || size >= disk.Size(l.Journal()) || len(known) > 0 && known[0].Date.Before(oldest.Add(-24*time.Hour)) {
			return known, err
		}
	}
}

// Whole implements store.Journal. It reads from the end, where the messages that agents ask about are.
func (l Log) Whole(key, blanked string) string {
	for size := int64(32 << 10); ; size *= 8 {
		messages, err := disk.Tail[chat.Message](l.Journal(), size)
		wholes := wholesOf(messages)
		for _, message := range messages {
			if whole, _ := wholes.Of(message); whole.Key() == key {
				message = whole
			}
			if message.Key() != key || message.Attached == chat.Reaction {
				continue
			}
			if attachment := strings.Index(blanked, " ["+message.Attached); message.Attached != "" && attachment >= 0 {
				return strings.TrimSpace(message.Text + blanked[attachment:]) // only the ledger says where it was saved
			}
			return message.Text
		}
		if err != nil || size >= disk.Size(l.Journal()) {
			return blanked
		}
	}
}

// Unread reports whether the journal has grown past a reader's cursor.
func (l Log) Unread(reader string) bool { return l.cursor(reader) != disk.Size(l.Journal()) }

func (l Log) cursor(reader string) int64 {
	if at := disk.Load[int64](l.path("cursors/" + reader)); at >= 0 && at <= disk.Size(l.Journal()) {
		return at
	}
	return 0
}

// Peek visits the messages that a reader has not had, and moves no cursor.
func (l Log) Peek(reader string, visit func(chat.Message)) error {
	return disk.Records(l.Journal(), l.cursor(reader), func(message chat.Message, _ int64) error {
		visit(message)
		return nil
	})
}

// Read hands a reader the messages that it has not had, and stops at the first
// that it fails on. If each reports that it acted, the cursor is saved at once;
// after a crash only that one message can come again.
func (l Log) Read(ctx context.Context, reader string, each func(chat.Message) (acted bool, err error)) error {
	saved, end := l.cursor(reader), disk.Size(l.Journal())
	at := saved
	save := func() error {
		if at == saved {
			return nil
		}
		saved = at
		return l.Disk.Save(l.path("cursors/"+reader), at)
	}
	err := disk.Records(l.Journal(), at, func(message chat.Message, next int64) error {
		acted, err := each(message)
		if err != nil {
			return err
		}
		at = next
		if acted {
			return save()
		}
		return nil
	})
	if err == nil && at < end && l.settled(ctx, end) {
		at = end // past a line that a crash tore
	}
	return errors.Join(err, save())
}

// settled reports whether the journal has this size with no append under way.
func (l Log) settled(ctx context.Context, size int64) bool {
	unlock, err := disk.Lock(ctx, l.Dir, lockWait)
	if err != nil {
		return false
	}
	defer unlock()
	return disk.Size(l.Journal()) == size
}

// Claim takes a key for good, and reports whether this call took it. No git
// command can give it back.
func (l Log) Claim(key string) (bool, error) {
	return l.Disk.Create(l.claimPath(key), nil, disk.Private)
}

// Claimed reports whether a key has been taken.
func (l Log) Claimed(key string) bool { return disk.Exists(l.claimPath(key)) }

func (l Log) claimPath(key string) string { return filepath.Join(l.Dir, "claims", disk.Name(key)) }
