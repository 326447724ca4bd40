// Package outbox is the only sender. It holds messages through quiet hours,
// throttles and batches alerts, and retries what failed.
package outbox

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"time"

	"ulika/internal/app"
	"ulika/internal/disk"
	"ulika/internal/telegram"
	"ulika/throttle"
)

// lockWait outlasts one send, so racing processes wait for its outcome.
const lockWait = telegram.Timeout + 5*time.Second

// A Box sends for one process. It is not safe for concurrent use.
type Box struct {
	app *app.App
	// Rehearsal is set when there is no token and never was. Messages are then
	// printed, and remembered apart, so that printing silences no real alert.
	Rehearsal bool

	wait    time.Duration
	down    error             // why Telegram is not worth another try in this process
	unfiled map[string]letter // waiting messages that the disk refused

	glanced   memory
	glancedAt []byte
}

// memory is data/outbox.json.
type memory struct {
	NotBefore time.Time                  `json:"not_before,omitzero"`
	Retries   map[string]retry           `json:"retries,omitempty"`
	Alerts    map[string]*Live           `json:"alerts,omitempty"`
	Lapsed    []Live                     `json:"lapsed,omitempty"`
	Rationed  []time.Time                `json:"rationed,omitempty"` // sends while data/ was unwritable
	Unstored  map[string]throttle.Record `json:"unstored,omitempty"` // records that alert-state.json refused
}

// New returns the workspace's outbox.
func New(a *app.App) *Box {
	b := &Box{app: a, wait: lockWait, unfiled: map[string]letter{}}
	b.Rehearsal = a.Chat == nil && a.BadToken == nil && !a.Chatlog.HasOurs()
	return b
}

func (b *Box) state(name string) string {
	if b.Rehearsal {
		return b.app.State(filepath.Join("rehearsal", name))
	}
	return b.app.State(name)
}

func (b *Box) recall() memory {
	m := disk.Load[memory](b.state("outbox.json"))
	m.Retries, m.Alerts, m.Unstored = disk.OrEmpty(m.Retries), disk.OrEmpty(m.Alerts), disk.OrEmpty(m.Unstored)
	return m
}

// glance is recall for looking only. It is called many times in a tick, so it
// parses the file again only when that has changed.
func (b *Box) glance() memory {
	data, _ := os.ReadFile(b.state("outbox.json")) // as recall does, without it nothing is remembered
	if b.glanced.Alerts == nil || !bytes.Equal(data, b.glancedAt) {
		b.glanced, b.glancedAt = b.recall(), data
	}
	return b.glanced
}

// ChatID returns the owner's chat, following a group that became a supergroup.
func (b *Box) ChatID() int64 { return b.app.Chatlog.Follow(b.app.ChatID) }

// A session is the outbox under its lock, which is that of alert-state.json.
type session struct {
	*Box
	memory
	throttle *throttle.File
	now      time.Time
	saved    []byte
}

func (b *Box) locked(work func(*session) error) error {
	s := &session{Box: b, throttle: throttle.Open(b.state("alert-state.json"), b.wait)}
	defer s.throttle.Close()
	if !s.throttle.Locked() {
		b.wait = 0 // a stuck lock is waited for once
	}
	s.memory, s.now = b.recall(), b.app.Now() // read after the wait, so the winner's record is not in the future
	s.saved, _ = disk.Line(s.memory)
	err := work(s)
	s.prune()
	if unsaved := s.save(); b.app.Unwritable == nil {
		err = errors.Join(err, unsaved)
	}
	return err
}

func (s *session) save() error {
	data, err := disk.Line(s.memory)
	if err != nil || bytes.Equal(data, s.saved) {
		return err
	}
	s.saved = data
	return s.app.Disk.Write(s.state("outbox.json"), data, disk.Private)
}

// record returns what was last said on a key.
func (s *session) record(key string) throttle.Record {
	if record, ok := s.Unstored[key]; ok {
		return record
	}
	return s.throttle.Get(key)
}

// setRecord stores a record, or with the zero one forgets the key. What the file
// refuses is kept here instead, so that failing open is no flood.
func (s *session) setRecord(key string, record throttle.Record) {
	err := s.app.Disk.Allow(s.state("alert-state.json"))
	if err == nil && record == (throttle.Record{}) {
		err = s.throttle.Forget(key)
	} else if err == nil {
		err = s.throttle.Set(key, record)
	}
	if delete(s.Unstored, key); err != nil {
		s.Unstored[key] = record
		s.app.Logf("alert-state.json: %v", err)
	}
}
