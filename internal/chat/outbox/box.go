// Package outbox is the only sender. It holds messages through quiet hours,
// throttles and batches alerts, and retries what failed.
package outbox

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"ulika/internal/chat"
	"ulika/internal/chat/chatlog"
	"ulika/internal/sys/disk"
	"ulika/internal/sys/secret"
	"ulika/schedule"
	"ulika/templates"
	"ulika/throttle"
)

// The outbox's files.
const (
	// ThrottleFile is shared with other programs, and so has a public shape.
	ThrottleFile = "alert-state.json"
	// AlertsFile has the record of each alert.
	AlertsFile = "alerts.json"
)

// A Box sends for one process. It is not safe for concurrent use.
type Box struct {
	Sender       chat.Sender
	Unready      error // why nothing can be sent, such as a lost token
	Chat, Thread int64 // the owner's
	Quiet        schedule.Quiet
	RedTags      []string
	Secrets      secret.Set // are blanked out of all that is kept or sent

	// Fallback, if set, is a second way to the owner, for the alerts that the Sender fails.
	Fallback func(ctx context.Context, text string) error

	Dir        string // for the AlertsFile and the queue, which must outlive data/
	StateDir   string // for the throttle
	Unwritable bool   // data/ refuses writes, so messages are rationed
	Stateless  bool   // and so does every spare folder, so nothing is remembered
	Printing   bool   // the Sender is a terminal, and what it takes has not reached the owner

	Disk    disk.Disk
	Chatlog chatlog.Log
	Write   func() templates.Writer
	Now     func() time.Time
	Log     *slog.Logger

	down            error             // why the sender is not worth another try in this process
	unsavedMessages map[string]queued // what the queue's folder refused can still be sent by this process
}

// A session is the outbox as it was read at one moment. Only one that holds the lock can save.
type session struct {
	*Box
	stored
	lock     lock
	throttle *throttle.File
	now      time.Time
	saved    []byte // the stored part, as it is on disk
}

func (b *Box) state(name string) string { return filepath.Join(b.StateDir, name) }

// read makes a session of the files as they are now.
func (b *Box) read(file *throttle.File) *session {
	return &session{Box: b, stored: b.load(), throttle: file, now: b.Now()}
}

// unlocked is a session for looking only.
func (b *Box) unlocked() *session {
	s := b.read(throttle.Read(b.state(ThrottleFile)))
	s.forgetPrinted()
	return s
}

// locked is the one way to change the outbox: it takes the lock, reads, calls work and saves.
func (b *Box) locked(ctx context.Context, work func(*session) error) error {
	asked := b.Now()
	lock, err := b.lock(ctx)
	if err != nil {
		return err
	}
	defer lock.release()
	b.setDamagedAside()
	s := b.read(lock.throttle) // after the wait, so that the last holder's record is not in the future
	s.lock = lock
	s.saved = s.encode()
	s.forgetPrinted()
	if outage := s.limits.Outage; !outage.Lasting && outage.Last.After(asked) && !outage.Last.After(s.now) {
		// The chat failed while this process waited. Each of a crowd would else wait out the same timeout in turn.
		b.down = &chat.Error{Text: outage.Cause, Fix: outage.Fix}
	}
	err = work(s)
	if b.Stateless {
		return err
	}
	s.prune()
	return errors.Join(err, s.save())
}

// forgetPrinted lets the alerts that were only printed speak again, once there is a bot.
func (s *session) forgetPrinted() {
	if s.Printing {
		return
	}
	for key, record := range s.Records {
		if record.Printed {
			record.Printed = false
			record.Believed = false
			s.Records[key] = record
			s.setSaid(key, throttle.Record{})
		}
	}
}

// lastSaid returns the throttle's record of a key.
func (s *session) lastSaid(key string) throttle.Record {
	record, unstored := s.Unstored[key]
	if !unstored {
		record = s.throttle.Get(key)
	}
	record.Essence = shortEssence(record.Essence)
	return record
}

// setSaid changes the throttle's record, or with the zero one forgets the key.
func (s *session) setSaid(key string, record throttle.Record) { s.Unstored[key] = record }

// Unkept reports the messages that are neither sent nor on disk, and so end with this process.
func (b *Box) Unkept() error {
	if len(b.unsavedMessages) == 0 {
		return nil
	}
	return b.errUnkept(slices.Sorted(maps.Keys(b.unsavedMessages))...)
}

func (b *Box) errUnkept(keys ...string) error {
	return fmt.Errorf("%s could not be kept in %s; free some disk space or mend its permissions", strings.Join(keys, ", "), b.Dir)
}
