package outbox

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"ulika/internal/chat"
	"ulika/internal/wording"
	"ulika/templates"
)

// maxApart is how many alerts go out one by one; more share a message.
const maxApart = 3

// An Unsent is a message that has not gone out yet.
type Unsent struct {
	Key  string
	Held bool // by quiet hours
}

// Unsent lists the messages and alerts that wait.
func (b *Box) Unsent() (all []Unsent) {
	now := b.Now()
	for _, q := range b.queue() {
		all = append(all, Unsent{Key: q.Key, Held: b.holds(q, now)})
	}
	for _, r := range b.load().unsent() {
		all = append(all, Unsent{r.retryKey(), r.held(b.Quiet, b.RedTags, now)})
	}
	return all
}

// Due returns the alerts that stand, and whose messages wait and are not held.
func (b *Box) Due() []Record {
	return slices.DeleteFunc(b.load().unsent(), func(r Record) bool {
		return r.State != Waiting || r.held(b.Quiet, b.RedTags, b.Now())
	})
}

// FlushUrgent sends the queued messages, and those of the chosen alerts that would pass quiet hours.
// With no such alert it does nothing.
func (b *Box) FlushUrgent(ctx context.Context, chosen func(Record) bool) error {
	urgent := func(r Record) bool { return r.urgent(b.RedTags) && chosen(r) }
	if !slices.ContainsFunc(b.Due(), urgent) {
		return nil
	}
	return b.flush(ctx, urgent)
}

// Flush sends all that waits and is not held.
func (b *Box) Flush(ctx context.Context) error {
	if !slices.ContainsFunc(b.Unsent(), func(u Unsent) bool { return !u.Held }) {
		return nil
	}
	return b.flush(ctx, func(Record) bool { return true })
}

func (b *Box) flush(ctx context.Context, chosen func(Record) bool) error {
	return b.locked(ctx, func(s *session) error {
		unsent := s.sendQueue(ctx, "")
		var due []Record
		for _, record := range s.unsent() {
			if record.State == Waiting { // it may have been sent just before a crash, or by another program
				record = s.apply(raised, record.Alert)
			}
			if chosen(record) && record.unsent() && !record.held(s.Quiet, s.RedTags, s.now) && !record.settling(s.now) {
				due = append(due, record)
			}
		}
		return Distinct(unsent, s.sendAlerts(ctx, due))
	})
}

// Distinct joins errors, each text once: one cause fails many things.
func Distinct(errs ...error) error {
	seen := map[string]bool{}
	return errors.Join(slices.DeleteFunc(errs, func(err error) bool {
		again := err == nil || seen[err.Error()]
		if !again {
			seen[err.Error()] = true
		}
		return again
	})...)
}

func (s *session) sendAlerts(ctx context.Context, records []Record) error {
	failed := map[string]error{}
	var open []Record
	for _, record := range records {
		if err := s.barred(record.retryKey()); err != nil {
			failed[record.Key] = err
		} else if record.Key == OutageKey && record.State == Waiting {
			failed[record.Key] = errNotForChat
		} else {
			open = append(open, record)
		}
	}
	maps.Copy(failed, s.tell(open, func(text templates.Text, keys []string, delivered func()) error {
		return s.send(ctx, Message{Text: text}, keys, func(chat.Receipt) error { delivered(); return nil })
	}))
	s.fallBack(ctx, records, failed)
	var errs []error
	for _, record := range records {
		errs = append(errs, failed[record.Key])
	}
	return Distinct(errs...)
}

// A way sends one message that stands for some keys, and calls delivered once it is confirmed.
type way func(text templates.Text, keys []string, delivered func()) error

// tell sends some alerts one way, and returns the errors by their keys.
func (s *session) tell(records []Record, send way) map[string]error {
	failed := map[string]error{}
	try := func(text templates.Text, told, waiting []Record) {
		var keys []string
		for _, record := range told {
			keys = append(keys, record.retryKey())
		}
		if err := send(text, keys, func() {
			for _, record := range told {
				s.apply(delivered, record.Alert)
			}
		}); err != nil {
			for _, record := range waiting {
				failed[record.Key] = err
			}
		}
	}
	if len(records) > maxApart {
		text, told := storm(s.Write(), records, s.now)
		try(text, records[:told], records)
		return failed
	}
	for one := range slices.Chunk(records, 1) {
		try(one[0].render(s.Write(), templates.MessageWidth, s.now), one, one)
	}
	return failed
}

// Text returns the alert's whole message.
func (a Alert) Text(write templates.Writer) templates.Text {
	return wording.Alert.Block(write, a.data())
}

func (a Alert) data() wording.AlertData {
	return wording.AlertData{What: a.What, Risk: a.Risk, Fix: a.Fix, Detail: a.Detail}
}

// render gives an alert in full at the width of a message, and else on one line.
func (r Record) render(write templates.Writer, width int, now time.Time) templates.Text {
	alert := r.Alert
	switch {
	case r.flapping(now):
		alert = Compose(write, r.Key, wording.AlertUnstable, r.data())
	case r.State == Ending && r.Over != "":
		return wording.Recovered.Fit(write, wording.RecoveredData{Text: r.Over}, width)
	case r.State == Ending:
		return wording.Over.Fit(write, r.data(), width)
	}
	if width < templates.MessageWidth {
		return wording.AlertBrief.Fit(write, alert.data(), width)
	}
	return alert.Text(write)
}

// storm puts many alerts in one message, as fully as they fit, and returns how
// many it tells. The rest stay for the next tick.
func storm(write templates.Writer, records []Record, now time.Time) (templates.Text, int) {
	const room = templates.MessageWidth - 2*templates.LineWidth
	var parts []templates.Text
	for _, width := range []int{templates.MessageWidth, templates.LineWidth, templates.LineWidth / 2} {
		used := 0
		parts = []templates.Text{wording.Storm.Line(write, wording.CountData{Count: len(records)})}
		for _, record := range records {
			part := record.render(write, width, now)
			if used += part.Width() + 1; used > room {
				break
			}
			parts = append(parts, part)
		}
		if len(parts) > len(records) {
			return templates.Join(parts...), len(records)
		}
	}
	told := len(parts) - 1
	return templates.Join(append(parts, wording.StormRest.Line(write, wording.CountData{Count: len(records) - told}))...), told
}
