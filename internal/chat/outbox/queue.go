package outbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"ulika/internal/chat"
	"ulika/internal/sys/disk"
	"ulika/templates"
)

// awakeFor is how long after writing the owner may be answered at any hour.
const awakeFor = 2*time.Hour + time.Minute

// AwakeUntil returns until when something that the owner wrote may be answered at any hour.
func AwakeUntil(written time.Time) time.Time { return written.Add(awakeFor) }

// A queued is an answer, a report or a notice that waits. It is one file under
// its key, so a newer wording replaces an older one.
type queued struct {
	Message
	At     time.Time `json:"at"`
	Order  int64     `json:"order,omitzero"`  // among those of one second
	Notice bool      `json:"notice,omitzero"` // it is not tried again once it may have arrived
	Loud   time.Time `json:"loud,omitzero"`   // until when it passes quiet hours

	// The first release queued alerts too; see firstFormat.
	Alert *Alert `json:"alert,omitzero"`
	Over  bool   `json:"over,omitzero"`
}

func (b *Box) file(key string) string { return filepath.Join(b.Dir, "outbox", disk.Name(key)+".json") }

func (b *Box) put(q queued) {
	q.Message = q.blanked(b.Secrets)
	delete(b.unsavedMessages, q.Key)
	if err := b.Disk.Save(b.file(q.Key), q); err != nil {
		b.Log.Error("cannot keep a message", "key", q.Key, "error", err)
		b.unsavedMessages = disk.OrEmpty(b.unsavedMessages)
		b.unsavedMessages[q.Key] = q
	}
}

// Unqueue takes a waiting message back.
func (b *Box) Unqueue(key string) error {
	delete(b.unsavedMessages, key)
	return b.Disk.Remove(b.file(key))
}

func (b *Box) queueFiles() (all []queued) {
	folder := filepath.Dir(b.file(""))
	entries, _ := os.ReadDir(folder) // no folder, no queue
	for _, entry := range entries {
		if q := disk.Load[queued](filepath.Join(folder, entry.Name())); q.Key != "" && !strings.HasPrefix(entry.Name(), ".") {
			all = append(all, q)
		}
	}
	return all
}

// queue returns all that waits, oldest first.
func (b *Box) queue() []queued {
	all := slices.DeleteFunc(b.queueFiles(), func(q queued) bool { return q.Alert != nil || b.unsavedMessages[q.Key].Key != "" })
	all = slices.AppendSeq(all, maps.Values(b.unsavedMessages))
	slices.SortFunc(all, func(x, y queued) int {
		return cmp.Or(x.At.Compare(y.At), cmp.Compare(x.Order, y.Order), strings.Compare(x.Key, y.Key))
	})
	return all
}

func (b *Box) holds(q queued, now time.Time) bool { return b.Quiet.Holds(now) && !now.Before(q.Loud) }

// Queue files a message for the next Flush.
func (b *Box) Queue(message Message) { b.put(queued{Message: message, At: b.Now()}) }

// Answer queues an answer to what the owner wrote. It passes quiet hours only
// while the owner can be taken to be awake.
func (b *Box) Answer(message Message, to chat.Message) {
	b.put(queued{Message: message, At: to.Date, Order: to.ID, Loud: AwakeUntil(to.Date)})
}

// MayAnswer reports whether a message of the owner's may be answered now.
func (b *Box) MayAnswer(to chat.Message) bool {
	return !b.holds(queued{Loud: AwakeUntil(to.Date)}, b.Now())
}

// FlushQueue sends the queued messages that are not held, except the one under a key. It sends no alert.
func (b *Box) FlushQueue(ctx context.Context, except string) error {
	if !slices.ContainsFunc(b.queue(), func(q queued) bool { return q.Key != except && !b.holds(q, b.Now()) }) {
		return nil
	}
	return b.locked(ctx, func(s *session) error { return s.sendQueue(ctx, except) })
}

func (s *session) sendQueue(ctx context.Context, except string) error {
	var errs []error
	for _, q := range s.queue() {
		if q.Key != except && !s.holds(q, s.now) {
			errs = append(errs, s.sendQueued(ctx, q))
		}
	}
	return Distinct(errs...)
}

var errLost = errors.New("the notice may have arrived, so it is not sent again")

func (s *session) sendQueued(ctx context.Context, q queued) error {
	err := s.barred(q.Key)
	if err == nil && q.Notice { // lost sooner than doubled
		err = s.Unqueue(q.Key)
	}
	if err != nil {
		return err
	}
	err = s.send(ctx, q.Message, []string{q.Key}, func(chat.Receipt) error { return s.Unqueue(q.Key) })
	if err != nil && q.Notice && mayHaveArrived(err) {
		cause, _ := chat.Parts(err)
		return fmt.Errorf("%s; %w", cause, errLost)
	} else if err != nil && q.Notice {
		s.put(q)
	}
	return err
}

// Noticed reports whether a notice has been taken on.
func (b *Box) Noticed(key string) bool { return b.Chatlog.Claimed(b.noticeKey(key)) }

// Notice sends a text once for ever. It is claimed before it is sent: here a
// duplicate is worse than a loss, the opposite of an alert.
func (b *Box) Notice(ctx context.Context, key string, text templates.Text) (Status, error) {
	if b.Unready != nil {
		return "", b.Unready
	}
	q := queued{Message: Message{Key: b.noticeKey(key), Text: text}, At: b.Now(), Notice: true}
	if first, err := b.Chatlog.Claim(q.Key); err != nil {
		return "", err
	} else if !first {
		return Repeated, nil
	}
	b.put(q)
	if b.holds(q, b.Now()) {
		return Held, b.Unkept()
	}
	status := Queued
	err := b.locked(ctx, func(s *session) error {
		if !slices.ContainsFunc(s.queue(), func(waiting queued) bool { return waiting.Key == q.Key }) {
			status = Sent // by a tick, while this process waited
			return nil
		}
		err := s.sendQueued(ctx, q)
		if err == nil {
			status = Sent
		} else if errors.Is(err, errLost) {
			status = Lost
		}
		return err
	})
	return status, errors.Join(err, b.Unkept())
}

// noticeKey names the claim of a notice. A printed one must not use up the only time that it is sent.
func (b *Box) noticeKey(key string) string {
	if b.Printing {
		return "printed-notice:" + key
	}
	return "notice:" + key
}
