package outbox

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"ulika/internal/text"
	"ulika/ledger"
	"ulika/schedule"
	"ulika/templates"
	"ulika/throttle"
)

const (
	maxKey  = 200
	maxText = 1200
	// forgetAfter is how long an alert that nobody raises or resolves stays live.
	forgetAfter = 30 * 24 * time.Hour
	maxLapsed   = 100
)

// An Alert is a problem: what broke, what is at risk and what to do.
type Alert struct {
	Key     string         `json:"key"`
	What    string         `json:"what"`
	Risk    string         `json:"risk"`
	Fix     string         `json:"fix"`
	Detail  []string       `json:"detail,omitzero"` // the last lines of some output
	Essence string         `json:"essence,omitzero"`
	Class   throttle.Class `json:"class,omitzero"`
	Tags    []string       `json:"tags,omitzero"`
	// Over says that it has ended, if What would not do for that.
	Over string `json:"over,omitzero"`
	// Since is when it began, if before it was raised.
	Since time.Time `json:"since,omitzero"`
	// Of names what it is about, for a raiser that must know it again.
	Of string `json:"of,omitzero"`
	// Once marks an event, which nothing resolves, as opposed to a state.
	Once bool `json:"once,omitzero"`
	// Loud is until when it answers the owner, and so passes quiet hours.
	Loud time.Time `json:"loud,omitzero"`
}

// A Live is an alert that has been raised. With an End, it was over before the
// owner could be told.
type Live struct {
	Alert
	Raised   time.Time   `json:"raised,omitzero"`
	End      time.Time   `json:"end,omitzero"`
	Spoke    []time.Time `json:"spoke,omitzero"`    // its messages of the last hour
	Unstable time.Time   `json:"unstable,omitzero"` // when the owner was told that it is
	Changed  time.Time   `json:"changed,omitzero"`
	Times    int         `json:"times,omitzero"` // that it has ended unheard
	Told     bool        `json:"told,omitzero"`
}

// A Status is what became of an alert or a notice.
type Status string

// The statuses.
const (
	Sent      Status = "sent"
	Throttled Status = "throttled"
	Held      Status = "held"
	Queued    Status = "queued"
	// Repeated and Lost are a notice that has had its one chance before, and just now.
	Repeated Status = "repeated"
	Lost     Status = "lost"
)

// Compose makes one of ulika's own alerts from a template of three lines. Its
// essence is the template's name.
func Compose(write templates.Writer, key, template string, data templates.Data) Alert {
	lines := append(strings.Split(write.Block(template, data).Plain(), "\n"), "?", "?")
	return Alert{Key: key, What: lines[0], Risk: lines[1], Fix: lines[2], Essence: template}
}

// Check refuses an alert that lacks one of its three texts.
func (a Alert) Check() error {
	switch {
	case strings.TrimSpace(a.Key) == "" || len(a.Key) > maxKey:
		return ledger.Refuse("an alert needs a key of 1 to %d bytes, such as backup", maxKey)
	case text.OneLine(a.What) == "" || text.OneLine(a.Risk) == "" || text.OneLine(a.Fix) == "":
		return ledger.Refuse("an alert must say what broke, what is at risk and what to do; give --what, --risk and --fix")
	}
	return nil
}

func (a Alert) urgent(redTags []string) bool {
	return strings.HasPrefix(a.Key, "telegram-acceptance:") ||
		slices.ContainsFunc(a.Tags, func(tag string) bool { return slices.Contains(redTags, strings.ToLower(strings.TrimSpace(tag))) })
}

// Alert raises an alert and, unless it is throttled or held, sends it now.
func (b *Box) Alert(ctx context.Context, alert Alert) (status Status, err error) {
	if err := alert.Check(); err != nil {
		return "", err
	}
	err = b.locked(func(s *session) error {
		if !s.raise(alert) {
			status = Throttled
			return nil
		}
		status, err = s.flushKey(ctx, alertFile(alert.Key))
		return err
	})
	return status, errors.Join(err, b.Unkept())
}

// Resolve forgets a key and, if the owner had been told, says that it is over.
// The status is "" when there is nothing to say.
func (b *Box) Resolve(ctx context.Context, key string) (status Status, err error) {
	err = b.locked(func(s *session) error {
		if err := s.resolve(key); err != nil {
			return err
		}
		status, err = s.flushKey(ctx, alertFile(key))
		return err
	})
	return status, errors.Join(err, b.Unkept())
}

// Post raises some alerts and resolves those of the keys that are live. Nothing
// is sent before Flush.
func (b *Box) Post(raise []Alert, resolve []string) error {
	if live := b.glance().Alerts; len(raise) == 0 && !slices.ContainsFunc(resolve, func(key string) bool { return live[key].open() }) {
		return nil
	}
	return b.locked(func(s *session) (err error) {
		for _, alert := range raise {
			s.raise(alert)
		}
		for _, key := range resolve {
			if s.Alerts[key].open() {
				err = errors.Join(err, s.resolve(key))
			}
		}
		return err
	})
}

// Forget ends an alert without a word, for one whose end a card tells.
func (b *Box) Forget(key string) error {
	return b.locked(func(s *session) error {
		delete(s.Alerts, key)
		s.setRecord(key, throttle.Record{})
		return s.remove(alertFile(key))
	})
}

// Judge says what Post would make of an alert, and changes nothing.
func (b *Box) Judge(alert Alert) throttle.Verdict {
	s := &session{Box: b, memory: b.glance(), throttle: throttle.Read(b.state("alert-state.json")), now: b.app.Now()}
	return s.judge(alert)
}

func (s *session) judge(alert Alert) throttle.Verdict {
	return throttle.Decide(s.record(alert.Key), cmp.Or(alert.Essence, throttle.Essence(alert.What)), alert.Class.For(alert.Key), s.now)
}

func (l *Live) open() bool { return l != nil && l.End.IsZero() }

// raise reports whether the alert passed the throttle, and so is waiting.
func (s *session) raise(alert Alert) bool {
	alert.What, alert.Risk, alert.Fix = text.Short(alert.What, maxText), text.Short(alert.Risk, maxText), text.Short(alert.Fix, maxText)
	alert.Essence = cmp.Or(alert.Essence, throttle.Essence(alert.What))
	live := cmp.Or(s.Alerts[alert.Key], &Live{})
	if !live.open() || live.Essence != alert.Essence {
		live.Changed = s.now
	}
	if live.open() {
		alert.Since = cmp.Or(live.Since, alert.Since)
	}
	alert.Since = cmp.Or(alert.Since, s.now)
	if schedule.Elapsed(live.Raised, time.Hour, s.now) { // so that raising it every minute writes nothing
		live.Raised = s.now
	}
	live.Alert, live.End, s.Alerts[alert.Key] = alert, time.Time{}, live

	key := alertFile(alert.Key)
	waiting := s.get(key)
	if !s.judge(alert).Send {
		if waiting.Key != "" { // it is back to what the owner already knows
			_ = s.remove(key) // flush judges it again
		}
		return false
	}
	if waiting.Alert == nil || waiting.Over || !sameWords(*waiting.Alert, alert) {
		s.put(letter{Message: Message{Key: key}, At: cmp.Or(waiting.At, s.now), Alert: &alert, Loud: alert.Loud})
	}
	return true
}

func sameWords(a, b Alert) bool {
	return a.What == b.What && a.Risk == b.Risk && a.Fix == b.Fix && a.Essence == b.Essence && slices.Equal(a.Tags, b.Tags) && slices.Equal(a.Detail, b.Detail)
}

func (s *session) resolve(key string) error {
	record, waiting := s.record(key), s.get(alertFile(key))
	live := cmp.Or(s.Alerts[key], &Live{Alert: *cmp.Or(waiting.Alert, &Alert{Key: key, What: key})})
	switch {
	case record.LastSentAt > 0 || live.Told:
		s.put(letter{Message: Message{Key: alertFile(key)}, At: s.now, Alert: &live.Alert, Over: true})
	case waiting.Alert != nil && !waiting.Over:
		ended := Live{Alert: *waiting.Alert, End: s.now, Times: 1}
		if i := slices.IndexFunc(s.Lapsed, func(l Live) bool { return l.Key == key }); i >= 0 {
			ended.Since, ended.Times = s.Lapsed[i].Since, s.Lapsed[i].Times+1
			s.Lapsed = slices.Delete(s.Lapsed, i, i+1)
		}
		s.Lapsed = append(s.Lapsed[max(0, len(s.Lapsed)+1-maxLapsed):], ended)
		live.End, s.Alerts[key] = s.now, live
		if err := errors.Join(s.save(), s.remove(waiting.Key)); err != nil {
			return err
		}
	case !s.Alerts[key].open():
		s.setRecord(key, throttle.Record{})
		return nil
	}
	if live.End.IsZero() {
		live.Changed = s.now
	}
	live.End, live.Raised, s.Alerts[key] = s.now, s.now, live
	s.setRecord(key, throttle.Record{})
	return nil
}

// prune keeps the memory and alert-state.json from growing with age. Only keys
// that ulika raised are ever removed.
func (s *session) prune() {
	for key, live := range s.Alerts {
		keep := forgetAfter
		if live == nil || !live.open() {
			keep = 24 * time.Hour
		}
		if live == nil || s.now.Sub(live.Raised) > keep {
			delete(s.Alerts, key)
			if s.now.Sub(time.UnixMilli(s.record(key).LastSentAt)) > forgetAfter {
				s.setRecord(key, throttle.Record{})
			}
		}
	}
	maps.DeleteFunc(s.Retries, func(_ string, r retry) bool { return s.now.Sub(r.Next).Abs() > 6*time.Hour })
	if s.throttle.Locked() && s.app.Unwritable == nil {
		for key, record := range maps.Clone(s.Unstored) {
			s.setRecord(key, record)
		}
	}
}

// Live returns the alerts that stand now, oldest first, and then those that
// ended before the owner could be told.
func (b *Box) Live() []Live {
	m, now := b.glance(), b.app.Now()
	var all []Live
	for _, live := range m.Alerts {
		if live.open() && now.Sub(live.Raised) <= forgetAfter && (!live.Once || now.Sub(live.Raised) < 24*time.Hour) {
			all = append(all, *live)
		}
	}
	slices.SortFunc(all, func(x, y Live) int { return cmp.Or(x.Since.Compare(y.Since), strings.Compare(x.Key, y.Key)) })
	return append(all, m.Lapsed...)
}

// Told forgets the ended alerts that a card has told.
func (b *Box) Told(keys []string) error {
	if len(keys) == 0 {
		return nil
	}
	return b.locked(func(s *session) error {
		s.Lapsed = slices.DeleteFunc(s.Lapsed, func(l Live) bool { return slices.Contains(keys, l.Key) })
		return nil
	})
}
