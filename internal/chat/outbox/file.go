package outbox

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"ulika/internal/sys/disk"
	"ulika/throttle"
)

// stored is the content of the AlertsFile: all that the outbox knows, but for the queue's messages and the throttle.
type stored struct {
	Format  int               `json:"format"`  // see migrate
	Version int               `json:"version"` // counts the saves
	Records map[string]Record `json:"alerts"`
	limits
}

// limits is what keeps sending from becoming a flood.
type limits struct {
	NotBefore time.Time                  `json:"not_before,omitzero"`
	Retries   map[string]retry           `json:"retries,omitempty"`
	Rationed  []time.Time                `json:"rationed,omitempty"` // sends while data/ was unwritable
	Unstored  map[string]throttle.Record `json:"unstored,omitempty"` // what the ThrottleFile has not taken yet
	Outage    Outage                     `json:"outage,omitzero"`
}

func (b *Box) alertsPath() string { return filepath.Join(b.Dir, AlertsFile) }

// load reads the AlertsFile. It lies in Dir, and moves to StateDir for as long as Dir refuses writes.
func (b *Box) load() stored {
	file := disk.Load[stored](b.alertsPath())
	if moved := disk.Load[stored](b.state(AlertsFile)); moved.Version > file.Version {
		file = moved
	}
	if file.Format == 0 {
		file = b.migrate(file)
	}
	file.Records = disk.OrEmpty(file.Records)
	file.Retries = disk.OrEmpty(file.Retries)
	file.Unstored = disk.OrEmpty(file.Unstored)
	return file
}

// save writes what has changed.
func (s *session) save() error {
	if !s.lock.held() {
		return errNotLocked
	}
	s.saveThrottle()
	migrated := s.Format == 0 && (len(s.Records) > 0 || disk.Exists(s.state(oldLimitsFile)))
	if !migrated && bytes.Equal(s.encode(), s.saved) {
		return nil
	}
	s.Format = currentFormat
	s.Version++
	data := s.encode()
	err := s.Disk.Write(s.alertsPath(), data, disk.Private)
	if err != nil {
		err = s.Disk.Write(s.state(AlertsFile), data, disk.Private)
	} else if s.StateDir != s.Dir && disk.Exists(s.state(AlertsFile)) {
		_ = s.Disk.Remove(s.state(AlertsFile)) // if it stays, its version is the lower one
	}
	if err != nil {
		return fmt.Errorf("the alerts could not be kept: %w; free some disk space or mend its permissions", err)
	}
	s.saved = data
	if migrated {
		s.removeOldFiles()
	}
	return nil
}

func (f stored) encode() []byte {
	data, _ := disk.Line(f) // it is plain data
	return data
}

// saveThrottle leaves in Unstored what the ThrottleFile refuses, so that failing open is no flood.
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

// DamagedSuffix ends the name under which a corrupt AlertsFile is kept.
const DamagedSuffix = ".damaged"

// RecordsDamaged reports whether the AlertsFile is corrupt, or was and has been set aside.
func (b *Box) RecordsDamaged() bool {
	return corrupt(b.alertsPath()) || disk.Exists(b.alertsPath()+DamagedSuffix)
}

func corrupt(path string) bool {
	data, err := os.ReadFile(path)
	return err == nil && json.Unmarshal(data, new(stored)) != nil
}

// setDamagedAside keeps the next save from hiding that records were lost.
func (b *Box) setDamagedAside() {
	if path := b.alertsPath(); corrupt(path) {
		_ = b.Disk.Move(path, path+DamagedSuffix) // where it cannot be moved, it cannot be replaced either
	}
}
