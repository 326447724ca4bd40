package ledger

import "time"

// AutoUntil returns until when ulika may wake agents by itself, or the zero time if it may not now.
func (s *State) AutoUntil(now time.Time) time.Time {
	if until := s.time(s.summary.Auto.Until); s.summary.Auto.Until != 0 && now.Before(until) {
		return until
	}
	return time.Time{}
}

// Auto returns the event by which the owner lets ulika wake agents until some time. With now, it ends that.
func (s *State) Auto(msg string, until time.Time) Event {
	return Event{Ev: string(EvAuto), Msg: msg, Due: until, Seq: s.summary.Auto.Seq + 1}
}
