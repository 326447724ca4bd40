package outbox

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"ulika/cards"
	"ulika/schedule"
	"ulika/throttle"
)

// maxPerHour is how many messages one key gets before it counts as unstable.
const maxPerHour = 6

// A State is where an alert stands.
type State string

// The states. An alert goes round them in this order, and may skip any.
const (
	Waiting State = "waiting" // it stands, and its message has not gone out
	Told    State = "told"    // it stands, and the owner has had it
	Ending  State = "ending"  // it is over, and the message that says so has not gone out
	Over    State = "over"
)

// A Record is all that is known of one alert.
type Record struct {
	Alert
	State State `json:"state"`
	// Believed says that the owner's last message about it called it standing.
	Believed bool        `json:"told,omitzero"`
	Queued   time.Time   `json:"queued,omitzero"`   // since when its message waits
	Failing  time.Time   `json:"failing,omitzero"`  // since when the chat fails that message, if there is a fallback
	Raised   time.Time   `json:"raised,omitzero"`   // last, to within an hour
	Changed  time.Time   `json:"changed,omitzero"`  // when it last began, ended or changed its essence
	Unstable time.Time   `json:"unstable,omitzero"` // when the owner was told that it keeps changing
	Spoke    []time.Time `json:"spoke,omitzero"`    // its messages of the last hour
	// Printed says that its last message went to a terminal, for want of a bot.
	Printed bool `json:"printed,omitzero"`
	// Missed says that it came and went before the owner could be told. A card tells that.
	Missed *cards.Alert `json:"missed,omitzero"`
}

func (r Record) stands() bool { return r.State == Waiting || r.State == Told }
func (r Record) unsent() bool { return r.State == Waiting || r.State == Ending }

// An event is something that happens to an alert.
type event int

const (
	raised    event = iota
	resolved        // the trouble is over
	withdrawn       // it ends without a word
	delivered       // its message has arrived
	mentioned       // a card has told that it was Missed
)

// after is the one transition. It returns the record and the throttle's record after
// an event, in which alert is how the alert is worded now.
func (r Record) after(e event, alert Alert, said throttle.Record, now time.Time) (Record, throttle.Record) {
	was := r
	r.Alert = alert
	switch e {
	case raised:
		r.raise(was, alert.judge(said, now).Send, now)
	case resolved:
		r.resolve(said.LastSentAt > 0 || r.Believed, now)
		said = throttle.Record{}
	case withdrawn:
		r = Record{Alert: alert, State: Over, Missed: r.Missed, Raised: now}
		said = throttle.Record{}
	case mentioned:
		r.Missed = nil
	case delivered:
		said = r.deliver(now)
	}
	if r.stands() != was.stands() || r.stands() && r.Essence != was.Essence {
		r.Changed = now
	}
	if r.unsent() && !was.unsent() {
		r.Queued, r.Failing = now, time.Time{}
	}
	return r, said
}

func (r *Record) raise(was Record, mayRepeat bool, now time.Time) {
	r.Since = cmp.Or(r.Since, now)
	if was.stands() {
		r.Since = cmp.Or(was.Since, r.Since)
	}
	r.State = Told
	if mayRepeat {
		r.State = Waiting
	}
	if schedule.Elapsed(r.Raised, time.Hour, now) { // so that raising it every minute writes nothing
		r.Raised = now
	}
}

func (r *Record) resolve(ownerKnows bool, now time.Time) {
	switch {
	case ownerKnows:
		r.State = Ending
		r.Queued = now
		r.Raised = now
	case r.State == Waiting:
		earlier := cmp.Or(r.Missed, &cards.Alert{Since: r.Since})
		r.Missed = &cards.Alert{Key: r.Key, What: r.What, Since: earlier.Since, End: now, Times: earlier.Times + 1}
		r.State = Over
		r.Raised = now
	default:
		r.State = Over
	}
}

// deliver notes that the alert's message has arrived, and returns what the throttle should remember.
func (r *Record) deliver(now time.Time) throttle.Record {
	calledUnstable := r.flapping(now)
	r.Spoke = append(r.lastHour(now), now)
	r.Failing = time.Time{}
	r.Unstable = time.Time{}
	r.Believed = calledUnstable || r.State == Waiting
	switch {
	case calledUnstable: // its own message still waits, to say how it ended
		r.Unstable = now
		r.Changed = now
		return throttle.Record{Essence: "unstable", LastSentAt: now.UnixMilli()}
	case r.State == Waiting:
		r.State = Told
		return throttle.Record{Essence: r.Essence, LastSentAt: now.UnixMilli()}
	}
	r.State = Over
	return throttle.Record{}
}

func (r Record) lastHour(now time.Time) []time.Time {
	return slices.DeleteFunc(slices.Clone(r.Spoke), func(at time.Time) bool { return schedule.Elapsed(at, time.Hour, now) })
}

// flapping reports whether another message would be one too many on its key this hour.
func (r Record) flapping(now time.Time) bool { return len(r.lastHour(now)) >= maxPerHour }

// settling reports whether it was called unstable and has not been steady for an
// hour since. Its message waits until then, or for its class's period.
func (r Record) settling(now time.Time) bool {
	steady := schedule.Elapsed(r.Changed, time.Hour, now)
	period := max(time.Hour, r.Class.For(r.Key).Period())
	return !steady && !schedule.Elapsed(r.Unstable, period, now)
}

// urgent reports whether its message passes quiet hours at any time.
func (r Record) urgent(redTags []string) bool {
	red := func(tag string) bool { return slices.Contains(redTags, strings.ToLower(strings.TrimSpace(tag))) }
	return r.State == Waiting && (strings.HasPrefix(r.Key, throttle.UnheardPrefix) || slices.ContainsFunc(r.Tags, red))
}

// held reports whether quiet hours hold its message.
func (r Record) held(quiet schedule.Quiet, redTags []string, now time.Time) bool {
	answersOwner := r.State == Waiting && now.Before(r.Loud)
	return quiet.Holds(now) && !r.urgent(redTags) && !answersOwner
}

const retryPrefix = "alert:"

func (r Record) retryKey() string { return retryPrefix + r.Key }
