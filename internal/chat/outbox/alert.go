package outbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"

	"ulika/internal/sys/secret"
	"ulika/internal/sys/text"
	"ulika/internal/wording"
	"ulika/ledger"
	"ulika/templates"
	"ulika/throttle"
)

const (
	maxKey  = 200
	maxText = 1200
	// maxEssence, in bytes, keeps the ThrottleFile small, which has other programs' records too.
	maxEssence = 256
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

// A Status is what became of an alert or a notice.
type Status string

// The statuses.
const (
	Sent      Status = "sent"
	Throttled Status = "throttled"
	Held      Status = "held"
	Queued    Status = "queued"
	Repeated  Status = "repeated" // a notice that was sent before
	Lost      Status = "lost"     // a notice that may or may not have arrived, and is not sent again
)

// Compose makes one of ulika's own alerts from its templates. Its
// essence is the template's name.
func Compose[T any](write templates.Writer, key string, template wording.Template[T], data T) Alert {
	parts := template.Alert(write, data)
	return Alert{Key: key, What: parts.What, Risk: parts.Risk, Fix: parts.Fix, Essence: string(template)}
}

// tidy returns the alert as it is stored. Secrets go first, since shortening could leave half of one.
func (a Alert) tidy(secrets secret.Set) Alert {
	a.What = text.Short(secrets.Blank(a.What), maxText)
	a.Risk = text.Short(secrets.Blank(a.Risk), maxText)
	a.Fix = text.Short(secrets.Blank(a.Fix), maxText)
	a.Over = secrets.Blank(a.Over)
	a.Detail = blankEach(secrets, a.Detail)
	a.Essence = shortEssence(cmp.Or(secrets.Blank(a.Essence), throttle.Essence(a.What)))
	return a
}

// shortEssence puts a digest in place of the end of a long essence, so that a change anywhere in it still counts.
func shortEssence(essence string) string {
	if len(essence) <= maxEssence {
		return essence
	}
	return fmt.Sprintf("%.50s… %016x", essence, xxhash.Sum64String(essence))
}

func (a Alert) judge(said throttle.Record, now time.Time) throttle.Verdict {
	return throttle.Decide(said, a.Essence, a.Class.For(a.Key), now)
}

// Alert raises an alert and, unless it is throttled or held, sends it now.
func (b *Box) Alert(ctx context.Context, alert Alert) (Status, error) {
	alert = alert.tidy(b.Secrets)
	switch {
	case strings.TrimSpace(alert.Key) == "" || len(alert.Key) > maxKey:
		return "", ledger.Refuse("an alert needs a key of 1 to %d bytes, such as backup", maxKey)
	case alert.What == "" || alert.Risk == "" || alert.Fix == "":
		return "", ledger.Refuse("an alert must say what broke, what is at risk and what to do; give --what, --risk and --fix")
	}
	return b.change(ctx, func(s *session) Record { return s.apply(raised, alert) })
}

// Resolve ends an alert and, if the owner had been told, says that it is over.
// The status is "" when there is nothing to say.
func (b *Box) Resolve(ctx context.Context, key string) (Status, error) {
	return b.change(ctx, func(s *session) Record { return s.applyTo(resolved, key) })
}

// change moves one alert on, and sends the message that this calls for.
func (b *Box) change(ctx context.Context, move func(*session) Record) (Status, error) {
	var status Status
	err := b.locked(ctx, func(s *session) error {
		record := move(s)
		var err error
		status, err = s.sendIfDue(ctx, record)
		if b.Stateless && (status == Held || status == Queued) {
			return errors.Join(err, b.errUnkept(record.retryKey()))
		}
		return err
	})
	return status, err
}

func (s *session) sendIfDue(ctx context.Context, record Record) (Status, error) {
	switch {
	case record.State == Over:
		return "", nil
	case record.unsent() && record.held(s.Quiet, s.RedTags, s.now):
		return Held, nil
	case record.State == Told || record.settling(s.now):
		return Throttled, nil
	}
	if err := s.sendAlerts(ctx, []Record{record}); err != nil {
		return Queued, err
	}
	return Sent, nil
}

// Changes are made to the alerts together. Nothing is sent before Flush.
type Changes struct {
	Raise     []Alert
	Resolve   []string // of these keys, those that stand and are not raised
	Withdraw  []string // these end without a word
	Mentioned []string // a card has told that these were missed
	// Logins says for some providers whether the login has failed, as Fact would.
	Logins map[string]bool
}

// Post makes the changes.
func (b *Box) Post(ctx context.Context, c Changes) error {
	if len(c.Raise)+len(c.Withdraw)+len(c.Mentioned)+len(c.Logins) == 0 {
		records := b.load().Records // most ticks have nothing to change, and take no lock
		if !slices.ContainsFunc(c.Resolve, func(key string) bool { return records[key].stands() }) {
			return nil
		}
	}
	return b.locked(ctx, func(s *session) error {
		for provider, failed := range c.Logins {
			s.noteLogin(provider, failed)
		}
		again := map[string]bool{}
		for _, alert := range c.Raise {
			again[s.apply(raised, alert.tidy(b.Secrets)).Key] = true
		}
		for _, key := range c.Resolve {
			if s.Records[key].stands() && !again[key] {
				s.applyTo(resolved, key)
			}
		}
		for _, key := range c.Withdraw {
			s.applyTo(withdrawn, key)
		}
		for _, key := range c.Mentioned {
			s.applyTo(mentioned, key)
		}
		return nil
	})
}

// Raise posts one alert.
func (b *Box) Raise(ctx context.Context, alert Alert) error {
	return b.Post(ctx, Changes{Raise: []Alert{alert}})
}

// Judge says for each alert whether the throttle would let it speak, and changes nothing.
func (b *Box) Judge(alerts []Alert) (verdicts []throttle.Verdict) {
	if len(alerts) == 0 {
		return nil
	}
	s := b.unlocked()
	for _, alert := range alerts {
		verdicts = append(verdicts, alert.tidy(b.Secrets).judge(s.lastSaid(alert.Key), s.now))
	}
	return verdicts
}

// A fact is kept in the ThrottleFile under factPrefix, with one of two essences.
const factPrefix, factFail, factOK = "model-auth-fact:", "fail", "ok"

// LoginAlert is the alert that the agent cannot log in to its model. Doctor uses the same words.
// who names the agents that were cut off, if that is known.
func LoginAlert(write templates.Writer, provider string, who ...string) Alert {
	data := wording.LoginData{Provider: provider, Who: strings.Join(who, ", ")}
	alert := Compose(write, throttle.LoginPrefix+provider, wording.AlertLogin, data)
	alert.Over = wording.LoginOver.Line(write, data).Plain()
	return alert
}

// Fact records how a call to a model ended, and raises or resolves the alert.
// told says that the owner has had a personal reply, which counts as the alert.
func (b *Box) Fact(ctx context.Context, key string, failed, told bool) (Status, error) {
	provider, ok := strings.CutPrefix(key, throttle.LoginPrefix)
	if !ok || strings.TrimSpace(provider) == "" || len(key) > maxKey {
		return "", ledger.Refuse("a fact's key is model-auth:<provider>, as in `ulika fact model-auth:anthropic fail`")
	}
	return b.change(ctx, func(s *session) Record {
		alert := LoginAlert(s.Write(), provider).tidy(b.Secrets)
		s.noteLogin(provider, failed)
		if !failed {
			return s.applyTo(resolved, key)
		} else if told {
			s.setSaid(key, throttle.Record{Essence: alert.Essence, LastSentAt: s.now.UnixMilli()})
		}
		return s.apply(raised, alert)
	})
}

func (s *session) noteLogin(provider string, failed bool) {
	fact := throttle.Record{Essence: factOK}
	if failed {
		fact.Essence = factFail
	}
	if s.lastSaid(factPrefix+provider) != fact {
		s.setSaid(factPrefix+provider, fact)
	}
}

// FailedLogins returns the providers whose last fact is a failure.
func (b *Box) FailedLogins() (providers []string) {
	file := throttle.Read(b.state(ThrottleFile))
	for _, key := range file.Keys() {
		if provider, ok := strings.CutPrefix(key, factPrefix); ok && file.Get(key).Essence == factFail {
			providers = append(providers, provider)
		}
	}
	slices.Sort(providers)
	return providers
}
