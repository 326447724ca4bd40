package outbox

import (
	"context"
	"slices"
	"strings"

	"ulika/internal/wording"
	"ulika/ledger"
	"ulika/templates"
	"ulika/throttle"
)

// A fact is kept in the ThrottleFile under factPrefix, with one of two essences.
const factPrefix, factFail, factOK = "model-auth-fact:", "fail", "ok"

// LoginAlert is the alert that the agent cannot log in to its model. Doctor uses the same words.
func LoginAlert(write templates.Writer, provider string) Alert {
	data := wording.LoginData{Provider: provider}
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
		fact, alert := throttle.Record{Essence: factOK}, LoginAlert(s.Write(), provider).tidy()
		if failed {
			fact.Essence = factFail
		}
		if s.lastSaid(factPrefix+provider) != fact {
			s.setSaid(factPrefix+provider, fact)
		}
		if !failed {
			return s.applyTo(resolved, key)
		} else if told {
			s.setSaid(key, throttle.Record{Essence: alert.Essence, LastSentAt: s.now.UnixMilli()})
		}
		return s.apply(raised, alert)
	})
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
