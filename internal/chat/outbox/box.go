// Package outbox is the only sender. It holds messages through quiet hours,
// throttles and batches alerts, and retries what failed.
package outbox

import (
	"bytes"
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
	limitsFile = "outbox.json"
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

	Dir        string // for what waits, which must outlive data/
	StateDir   string // for the throttle and the limits
	Unwritable bool   // data/ refuses writes, so messages are rationed
	Stateless  bool   // and so does StateDir, so the ration is kept in the times of one of the TallyFiles
	TallyFiles []string
	// NoticePrefix begins the claim of a notice, so that a printed one does not use up the real one.
	NoticePrefix string

	Disk    disk.Disk
	Chatlog chatlog.Log
	Write   func() templates.Writer
	Now     func() time.Time
	Log     *slog.Logger

	turnStuck, throttleStuck bool  // that lock was not to be had, and is not waited for again
	down                     error // why the sender is not worth another try in this process
	// What the disk refused can still be sent by this process.
	unsavedMessages map[string]queued
	unsavedAlerts   *alerts
}

// limits is what keeps sending from becoming a flood.
type limits struct {
	NotBefore time.Time                  `json:"not_before,omitzero"`
	Retries   map[string]retry           `json:"retries,omitempty"`
	Rationed  []time.Time                `json:"rationed,omitempty"` // sends while data/ was unwritable
	Unstored  map[string]throttle.Record `json:"unstored,omitempty"` // records that are not in the ThrottleFile yet
	Outage    Outage                     `json:"outage,omitzero"`
}

// A session is the outbox under its locks.
type session struct {
	*Box
	limits
	alerts
	throttle                 *throttle.File
	now                      time.Time
	savedLimits, savedAlerts []byte
}

func (b *Box) state(name string) string { return filepath.Join(b.StateDir, name) }

// read makes a session of the files as they are now.
func (b *Box) read(file *throttle.File) *session {
	s := &session{Box: b, limits: disk.Load[limits](b.state(limitsFile)), alerts: b.loadAlerts(), throttle: file, now: b.Now()}
	s.Retries, s.Unstored = disk.OrEmpty(s.Retries), disk.OrEmpty(s.Unstored)
	return s
}

// unlocked is a session for looking only.
func (b *Box) unlocked() *session { return b.read(throttle.Read(b.state(ThrottleFile))) }

func (b *Box) locked(ctx context.Context, work func(*session) error) error {
	asked := b.Now()
	file, unlock := b.lock(ctx)
	defer unlock()
	b.setDamagedAside()
	s := b.read(file) // after the wait, so that the winner's record is not in the future
	if o := s.limits.Outage; !o.Lasting && o.Last.After(asked) && !o.Last.After(s.now) {
		b.down = &chat.Error{Text: o.Cause, Fix: o.Fix} // or each of a crowd would wait out the same timeout in turn
	}
	if s.savedLimits, _ = disk.Line(s.limits); b.unsavedAlerts == nil && s.Version > 0 {
		s.savedAlerts, _ = disk.Line(s.alerts)
	}
	err := work(s)
	s.prune()
	if unsaved := s.save(); !b.Unwritable {
		err = errors.Join(err, unsaved)
	}
	return err
}

// save writes what has changed. The alerts go before the limits, in whose file the first release kept them.
func (s *session) save() error {
	s.saveThrottle()
	if err := s.saveAlerts(); err != nil {
		s.Log.Error("cannot keep the alerts", "error", err)
	}
	data, err := disk.Line(s.limits)
	if err != nil || bytes.Equal(data, s.savedLimits) {
		return err
	}
	s.savedLimits = data
	return s.Disk.Write(s.state(limitsFile), data, disk.Private)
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

// saveThrottle leaves what its file refuses among the limits, so that failing open is no flood.
func (s *session) saveThrottle() {
	if len(s.Unstored) == 0 {
		return
	}
	err := s.Disk.Allow(s.state(ThrottleFile))
	if err == nil {
		err = s.throttle.Update(s.Unstored)
	}
	if err != nil {
		s.Log.Error("cannot write "+ThrottleFile, "error", err)
		return
	}
	clear(s.Unstored)
}

// Unkept reports the messages that are neither sent nor on disk, and so end with this process.
func (b *Box) Unkept() (err error) {
	keys := slices.Collect(maps.Keys(b.unsavedMessages))
	if b.unsavedAlerts != nil {
		for _, record := range b.unsavedAlerts.unsent() {
			keys = append(keys, record.retryKey())
		}
	}
	if len(keys) > 0 {
		err = fmt.Errorf("%s could not be kept in %s; free some disk space or mend its permissions", strings.Join(keys, ", "), b.Dir)
	}
	return err
}
