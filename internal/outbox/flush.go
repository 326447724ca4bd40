package outbox

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"ulika/internal/telegram"
	"ulika/schedule"
	"ulika/templates"
	"ulika/throttle"
)

const (
	// maxApart is how many alerts go out one by one; more share a message.
	maxApart = 3
	// maxPerHour is how many messages one key gets before it counts as unstable.
	maxPerHour = 6
)

// A Waiting is a message that has not gone out yet.
type Waiting struct {
	Key    string
	Held   bool // by quiet hours
	Urgent bool // it would pass them
}

// Waiting lists the messages that wait.
func (b *Box) Waiting() []Waiting {
	var all []Waiting
	for _, l := range b.letters() {
		all = append(all, Waiting{l.Key, b.held(l, b.app.Now()), l.Alert != nil && !l.Over && l.Alert.urgent(b.app.RedTags)})
	}
	return all
}

// Flush sends what waits and is not held: answers and notices, and the alerts
// too if asked.
func (b *Box) Flush(ctx context.Context, alerts bool) error {
	return b.flushIf(ctx, func(l letter) bool { return alerts || l.Alert == nil })
}

// FlushBefore sends the answers that wait, except the one under a key.
func (b *Box) FlushBefore(ctx context.Context, key string) error {
	return b.flushIf(ctx, func(l letter) bool { return l.Alert == nil && l.Key != key })
}

func (b *Box) flushIf(ctx context.Context, chosen func(letter) bool) error {
	wanted := func(l letter) bool { return chosen(l) && !b.held(l, b.app.Now()) }
	if !slices.ContainsFunc(b.letters(), wanted) {
		return nil
	}
	return b.locked(func(s *session) error {
		return s.flush(ctx, slices.DeleteFunc(s.letters(), func(l letter) bool { return !wanted(l) }))
	})
}

// flushKey sends the letter under one key, and says what became of it.
func (s *session) flushKey(ctx context.Context, key string) (Status, error) {
	l := s.get(key)
	switch {
	case l.Key == "":
		return "", nil
	case s.held(l, s.now):
		return Held, nil
	case s.settling(l):
		return Throttled, nil
	}
	if err := s.flush(ctx, []letter{l}); err != nil {
		return Queued, err
	}
	return Sent, nil
}

func (s *session) flush(ctx context.Context, letters []letter) error {
	var errs []error
	fail := func(err error) {
		if err != nil && !slices.ContainsFunc(errs, func(old error) bool { return old.Error() == err.Error() }) {
			errs = append(errs, err)
		}
	}
	var alerts []letter
	for _, l := range letters {
		switch barred := s.barred(l.Key); {
		case l.Alert != nil && !l.Over && !s.judge(*l.Alert).Send: // sent just before a crash
			fail(s.remove(l.Key))
		case s.settling(l):
		case barred != nil:
			fail(barred)
		case l.Alert != nil:
			alerts = append(alerts, l)
		case l.Notice: // lost sooner than doubled
			err := s.remove(l.Key)
			if err == nil {
				err = s.send(ctx, l.Message, []string{l.Key}, func(telegram.Sent) error { return nil })
			}
			fail(err)
		default:
			fail(s.send(ctx, l.Message, []string{l.Key}, func(telegram.Sent) error { return s.remove(l.Key) }))
		}
	}
	if len(alerts) > maxApart {
		text, told := s.storm(alerts)
		fail(s.sendAlerts(ctx, text, alerts[:told]))
	} else {
		for _, l := range alerts {
			fail(s.sendAlerts(ctx, s.render(l, templates.MessageWidth), []letter{l}))
		}
	}
	return errors.Join(errs...)
}

// settling reports whether a key was called unstable and has not been steady
// for an hour since. Its newest letter waits until then, or for its class's period.
func (s *session) settling(l letter) bool {
	if l.Alert == nil {
		return false
	}
	live := s.Alerts[l.Alert.Key]
	return live != nil && !schedule.Elapsed(live.Changed, time.Hour, s.now) &&
		!schedule.Elapsed(live.Unstable, max(time.Hour, l.Alert.Class.For(live.Key).Period()), s.now)
}

// flapping reports whether a letter would be one too many on its key this hour.
func (s *session) flapping(l letter) bool {
	live := s.Alerts[l.Alert.Key]
	if live == nil {
		return false
	}
	live.Spoke = slices.DeleteFunc(live.Spoke, func(at time.Time) bool { return schedule.Elapsed(at, time.Hour, s.now) })
	return len(live.Spoke) >= maxPerHour
}

func (s *session) sendAlerts(ctx context.Context, text templates.Text, letters []letter) error {
	var keys []string
	for _, l := range letters {
		keys = append(keys, l.Key)
	}
	return s.send(ctx, Message{Text: text}, keys, func(telegram.Sent) (err error) {
		for _, l := range letters {
			unstable := s.flapping(l)
			live := cmp.Or(s.Alerts[l.Alert.Key], &Live{Alert: *l.Alert, Raised: s.now})
			live.Spoke, live.Told, live.Unstable = append(live.Spoke, s.now), unstable || !l.Over, time.Time{}
			if unstable { // the letter stays, to say how it ended
				live.Unstable, live.Changed = s.now, s.now
				s.setRecord(live.Key, throttle.Record{Essence: "unstable", LastSentAt: s.now.UnixMilli()})
			} else if l.Over {
				live.End = cmp.Or(live.End, s.now)
				s.setRecord(live.Key, throttle.Record{})
			} else {
				s.setRecord(live.Key, throttle.Record{Essence: l.Alert.Essence, LastSentAt: s.now.UnixMilli()})
			}
			if s.Alerts[live.Key] = live; !unstable {
				err = errors.Join(err, s.remove(l.Key))
			}
		}
		return err
	})
}

// render gives an alert in full at the width of a message, and else on one line.
func (s *session) render(l letter, width int) templates.Text {
	write, alert := s.app.Words.At(s.now), *l.Alert
	data := func() templates.Data {
		return templates.Data{"What": alert.What, "Risk": alert.Risk, "Fix": alert.Fix, "Detail": alert.Detail}
	}
	switch {
	case s.flapping(l):
		alert = Compose(write, alert.Key, "alert-unstable", data())
	case l.Over && alert.Over != "":
		return write.Fit("recovered", templates.Data{"Text": alert.Over}, width)
	case l.Over:
		return write.Fit("over", data(), width)
	}
	if width < templates.MessageWidth {
		return write.Fit("alert-brief", data(), width)
	}
	return write.Block("alert", data())
}

// storm puts many alerts in one message, as fully as they fit, and returns how
// many it tells. The rest stay for the next tick.
func (s *session) storm(letters []letter) (templates.Text, int) {
	const room = templates.MessageWidth - 2*templates.LineWidth
	write := s.app.Words.At(s.now)
	var parts []templates.Text
	for _, width := range []int{templates.MessageWidth, templates.LineWidth, templates.LineWidth / 2} {
		used := 0
		parts = []templates.Text{write.Line("storm", templates.Data{"Count": len(letters)})}
		for _, l := range letters {
			part := s.render(l, width)
			if used += part.Width() + 1; used > room {
				break
			}
			parts = append(parts, part)
		}
		if len(parts) > len(letters) {
			return templates.Join(parts...), len(letters)
		}
	}
	told := len(parts) - 1
	return templates.Join(append(parts, write.Line("storm-rest", templates.Data{"Count": len(letters) - told}))...), told
}
