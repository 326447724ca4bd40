package outbox

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"ulika/cards"
	"ulika/internal/sys/disk"
	"ulika/throttle"
)

// forgetAfter is how long an alert that nobody raises or resolves stands.
const forgetAfter = 30 * 24 * time.Hour

// alerts is the AlertsFile. It lies in Dir, and while that refuses writes in
// StateDir. The copy with the higher version counts.
type alerts struct {
	Version int               `json:"version"`
	Records map[string]Record `json:"alerts"`
}

func (b *Box) loadAlerts() alerts {
	if b.unsavedAlerts != nil {
		return *b.unsavedAlerts
	}
	loaded := disk.Load[alerts](filepath.Join(b.Dir, AlertsFile))
	if spare := disk.Load[alerts](b.state(AlertsFile)); spare.Version > loaded.Version {
		loaded = spare
	}
	if loaded.Version == 0 {
		loaded.Records = b.firstFormat()
	}
	loaded.Records = disk.OrEmpty(loaded.Records)
	return loaded
}

// DamagedSuffix ends the name under which a corrupt AlertsFile is kept.
const DamagedSuffix = ".damaged"

// RecordsDamaged reports whether the AlertsFile is corrupt, or was and has been set aside. It is
// the real one that counts, also for a Box that only prints.
func (b *Box) RecordsDamaged() bool {
	path := filepath.Join(b.Chatlog.Dir, AlertsFile)
	return corrupt(path) || disk.Exists(path+DamagedSuffix)
}

func corrupt(path string) bool {
	data, err := os.ReadFile(path)
	return err == nil && json.Unmarshal(data, new(alerts)) != nil
}

// setDamagedAside keeps the next save from hiding that records were lost.
func (b *Box) setDamagedAside() {
	if path := filepath.Join(b.Chatlog.Dir, AlertsFile); corrupt(path) {
		_ = b.Disk.Move(path, path+DamagedSuffix) // where it cannot be moved, it cannot be replaced either
	}
}

// firstFormat reads the alerts where the first release kept them: in outbox.json,
// and each one that waited in a file of the queue.
func (b *Box) firstFormat() map[string]Record {
	old := disk.Load[struct {
		Alerts map[string]struct {
			Record
			End time.Time
		}
		Lapsed []cards.Alert
	}](b.state(limitsFile))
	records := map[string]Record{}
	for key, live := range old.Alerts {
		if live.State = Told; !live.End.IsZero() {
			live.State = Over
		}
		records[key] = live.Record
	}
	for _, missed := range old.Lapsed {
		record := records[missed.Key]
		record.Key, record.State, record.Missed, record.Raised = missed.Key, cmp.Or(record.State, Over), &missed, cmp.Or(record.Raised, missed.End)
		records[missed.Key] = record
	}
	for _, waiting := range b.queueFiles() {
		if waiting.Alert != nil {
			record := records[waiting.Alert.Key]
			if record.Alert, record.Queued, record.State = *waiting.Alert, waiting.At, Waiting; waiting.Over {
				record.State = Ending
			}
			records[record.Key] = record
		}
	}
	return records
}

func (s *session) saveAlerts() error {
	if data, _ := disk.Line(s.alerts); bytes.Equal(data, s.savedAlerts) || s.Version == 0 && len(s.Records) == 0 {
		return nil
	}
	s.adoptAlerts(s.loadAlerts())
	s.Version++
	s.savedAlerts, _ = disk.Line(s.alerts) // it is plain data
	s.unsavedAlerts = &s.alerts
	err := s.Disk.Write(filepath.Join(s.Dir, AlertsFile), s.savedAlerts, disk.Private)
	if err != nil {
		err = s.Disk.Write(s.state(AlertsFile), s.savedAlerts, disk.Private)
	}
	if err != nil {
		return err
	}
	s.unsavedAlerts = nil
	if s.Version == 1 { // firstFormat has taken these over from the queue
		for _, record := range s.Records {
			_ = s.Unqueue(record.retryKey())
		}
	}
	return nil
}

// adoptAlerts takes over what a process has written that could not wait for its turn, where this session has changed nothing.
func (s *session) adoptAlerts(stored alerts) {
	if stored.Version <= s.Version {
		return
	}
	var before alerts
	_ = json.Unmarshal(s.savedAlerts, &before) // with no file there were no records
	for key, record := range stored.Records {
		was, _ := disk.Line(before.Records[key])
		if is, _ := disk.Line(s.Records[key]); bytes.Equal(was, is) {
			s.Records[key] = record
		}
	}
	s.Version = stored.Version
}

// apply moves an alert on by one event.
func (s *session) apply(e event, alert Alert) Record {
	before := s.lastSaid(alert.Key)
	record, said := s.Records[alert.Key].after(e, alert, before, s.now)
	if s.Records[alert.Key] = record; said != before {
		s.setSaid(alert.Key, said)
	}
	return record
}

// applyTo is apply for an alert that keeps its wording. One that another program raised has only its key.
func (s *session) applyTo(e event, key string) Record {
	if record, known := s.Records[key]; known {
		return s.apply(e, record.Alert)
	}
	return s.apply(e, Alert{Key: key, What: key})
}

// prune keeps the files from growing with age. Only keys that ulika raised are ever removed.
func (s *session) prune() {
	for key, record := range s.Records {
		keep := 24 * time.Hour
		if record.stands() || record.Missed != nil {
			keep = forgetAfter
		}
		if !record.unsent() && s.now.Sub(record.Raised) > keep {
			delete(s.Records, key)
			if s.now.Sub(time.UnixMilli(s.lastSaid(key).LastSentAt)) > forgetAfter {
				s.setSaid(key, throttle.Record{})
			}
		}
	}
	maps.DeleteFunc(s.Retries, func(_ string, r retry) bool { return s.now.Sub(r.Next).Abs() > 6*time.Hour })
}

// sorted returns the wanted records in the order of one of their times.
func (a alerts) sorted(wanted func(Record) bool, at func(Record) time.Time) []Record {
	records := slices.DeleteFunc(slices.Collect(maps.Values(a.Records)), func(r Record) bool { return !wanted(r) })
	slices.SortFunc(records, func(x, y Record) int { return cmp.Or(at(x).Compare(at(y)), strings.Compare(x.Key, y.Key)) })
	return records
}

func (a alerts) unsent() []Record {
	return a.sorted(Record.unsent, func(r Record) time.Time { return r.Queued })
}

// Standing returns the alerts that stand now, oldest first. One that nothing will resolve stands for a day.
func (b *Box) Standing() []Record {
	now := b.Now()
	return b.loadAlerts().sorted(func(r Record) bool {
		return r.stands() && now.Sub(r.Raised) <= forgetAfter && (!r.Once || now.Sub(r.Raised) < 24*time.Hour)
	}, func(r Record) time.Time { return r.Since })
}

// Missed returns the alerts that came and went before the owner could be told.
func (b *Box) Missed() (missed []cards.Alert) {
	for _, r := range b.loadAlerts().sorted(func(r Record) bool { return r.Missed != nil }, func(r Record) time.Time { return r.Missed.End }) {
		missed = append(missed, *r.Missed)
	}
	return missed
}
