package outbox

import (
	"fmt"
	"slices"
	"time"

	"ulika/schedule"
)

// ration is how many messages go out in an hour while data/ is unwritable.
const ration = 6

var errRationed = fmt.Errorf("at most %d messages an hour are sent while data/ cannot be written", ration)

// spendRation counts a message that is about to go, or refuses it. Call refund if it certainly did not arrive.
func (s *session) spendRation(keys []string) (refund func(), err error) {
	if !s.Unwritable || s.Stateless {
		s.Rationed = nil
		return func() {}, nil
	}
	allowed := ration
	if !slices.Contains(keys, retryPrefix+DataKey) && s.lastSaid(DataKey).LastSentAt == 0 {
		allowed-- // the last is kept for the message that names the cause
	}
	s.Rationed = slices.DeleteFunc(s.Rationed, func(at time.Time) bool { return schedule.Elapsed(at, time.Hour, s.now) })
	if len(s.Rationed) >= allowed {
		return nil, errRationed
	}
	s.Rationed = append(s.Rationed, s.now)
	return func() { s.Rationed = s.Rationed[:len(s.Rationed)-1] }, nil
}
