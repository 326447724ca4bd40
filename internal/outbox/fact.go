package outbox

import (
	"context"
	"errors"
	"slices"
	"strings"

	"ulika/ledger"
	"ulika/templates"
	"ulika/throttle"
)

const (
	authPrefix = "model-auth:"
	factPrefix = "model-auth-fact:"
)

// LoginAlert is the alert that the agent cannot log in to its model. Doctor uses the same words.
func LoginAlert(write templates.Writer, provider string) Alert {
	alert := Compose(write, authPrefix+provider, "alert-login", templates.Data{"Provider": provider})
	alert.Over = write.Line("login-over", templates.Data{"Provider": provider}).Plain()
	return alert
}

// Fact records how a call to a model ended, and raises or resolves the alert.
// told says that the owner has had a personal reply, which counts as the alert.
func (b *Box) Fact(ctx context.Context, key string, failed, told bool) (status Status, err error) {
	provider, ok := strings.CutPrefix(key, authPrefix)
	if !ok || strings.TrimSpace(provider) == "" || len(key) > maxKey {
		return "", ledger.Refuse("a fact's key is model-auth:<provider>, as in `ulika fact model-auth:anthropic fail`")
	}
	err = b.locked(func(s *session) error {
		if fact := (throttle.Record{Essence: map[bool]string{true: "fail", false: "ok"}[failed]}); s.record(factPrefix+provider) != fact {
			s.setRecord(factPrefix+provider, fact)
		}
		alert := LoginAlert(s.app.Write(), provider)
		switch {
		case !failed:
			if err := s.resolve(key); err != nil {
				return err
			}
		case told:
			s.setRecord(key, throttle.Record{Essence: alert.Essence, LastSentAt: s.now.UnixMilli()})
			fallthrough
		default:
			if !s.raise(alert) {
				status = Throttled
				return nil
			}
		}
		status, err = s.flushKey(ctx, alertFile(key))
		return err
	})
	return status, errors.Join(err, b.Unkept())
}

// FailedLogins returns the providers whose last fact is a failure.
func (b *Box) FailedLogins() (providers []string) {
	file := throttle.Read(b.state("alert-state.json"))
	for _, key := range file.Keys() {
		if provider, ok := strings.CutPrefix(key, factPrefix); ok && file.Get(key).Essence == "fail" {
			providers = append(providers, provider)
		}
	}
	slices.Sort(providers)
	return providers
}
