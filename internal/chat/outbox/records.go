package outbox

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"ulika/cards"
	"ulika/throttle"
)

// forgetAfter is how long an alert that nobody raises or resolves stands.
const forgetAfter = 30 * 24 * time.Hour

// apply moves an alert on by one event.
func (s *session) apply(e event, alert Alert) Record {
	before := s.lastSaid(alert.Key)
	record, said := s.Records[alert.Key].after(e, alert, before, s.now)
	if e == delivered {
		record.Printed = s.Printing
	}
	s.Records[alert.Key] = record
	if said != before {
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
func (f stored) sorted(wanted func(Record) bool, at func(Record) time.Time) []Record {
	records := slices.DeleteFunc(slices.Collect(maps.Values(f.Records)), func(r Record) bool { return !wanted(r) })
	slices.SortFunc(records, func(x, y Record) int { return cmp.Or(at(x).Compare(at(y)), strings.Compare(x.Key, y.Key)) })
	return records
}

func (f stored) unsent() []Record {
	return f.sorted(Record.unsent, func(r Record) time.Time { return r.Queued })
}

// Standing returns the alerts that stand now, oldest first. One that nothing will resolve stands for a day.
func (b *Box) Standing() []Record {
	now := b.Now()
	return b.load().sorted(func(r Record) bool {
		return r.stands() && now.Sub(r.Raised) <= forgetAfter && (!r.Once || now.Sub(r.Raised) < 24*time.Hour)
	}, func(r Record) time.Time { return r.Since })
}

// Missed returns the alerts that came and went before the owner could be told.
func (b *Box) Missed() (missed []cards.Alert) {
	wasMissed := func(r Record) bool { return r.Missed != nil }
	for _, record := range b.load().sorted(wasMissed, func(r Record) time.Time { return r.Missed.End }) {
		missed = append(missed, *record.Missed)
	}
	return missed
}
