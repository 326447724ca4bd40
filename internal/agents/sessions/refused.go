package sessions

import (
	"slices"
	"time"
)

// WaitPrefix begins the key of each alert about a permission.
const WaitPrefix = "agent-waits:"

// Refused returns those of one provider's sessions whose model, for all that is known, still refuses.
// A later answer under the same login, or to a new session of the same agent, shows that it does not.
func Refused(all []Session, now time.Time) (refused []Session) {
	for _, s := range all {
		mends := func(other Session) bool {
			restarted := other.Agent == s.Agent && !other.Began.Before(s.Failure.At)
			return other.Answered.After(s.Failure.At) && (other.Account == s.Account || restarted)
		}
		if s.Failure.Lasting() && !s.LimitOver(now) && !slices.ContainsFunc(all, mends) {
			refused = append(refused, s)
		}
	}
	return refused
}

// LimitOver reports whether the session met a usage limit that has been reset since.
func (s Session) LimitOver(now time.Time) bool {
	return s.Failure.Resets.After(s.Failure.At) && !now.Before(s.Failure.Resets)
}
