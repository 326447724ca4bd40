// Package sessions knows what each agent is doing, from the facts that its hooks and its transcript report.
// A session is one conversation of an agent program.
package sessions

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"ulika/internal/agents/facts"
	"ulika/internal/sys/disk"
)

const (
	// Renew is how often a session that only calls tools says that it is still at work.
	Renew = 2 * time.Minute
	// Patience is how long an agent may wait for its owner before that is worth a word.
	Patience = 5 * time.Minute
	// SilentAfter is how long a session at work is believed, since one that is killed does not sign off.
	SilentAfter = 30 * time.Minute
	// waitBelieved is how long a wait is believed where the program's process cannot be seen.
	waitBelieved = 7 * 24 * time.Hour
	// sameMoment is how far a hook and the transcript may differ about the time of one thing.
	sameMoment = 5 * time.Second
)

// A State is what a session is doing.
type State string

// The states. Waiting and Silent are never stored; see Session.Now.
const (
	Working State = "working"
	Waiting State = "waiting" // for a permission
	Silent  State = "silent"
	Idle    State = "idle" // its turn is over
	CutOff  State = "cut-off"
	Halted  State = "halted" // by the owner's stop
	Ended   State = "ended"
)

// A Session is all that is known of one conversation.
type Session struct {
	ID         string  `json:"id"`
	Program    Program `json:"program"`
	Provider   string  `json:"provider"`
	Account    string  `json:"account,omitzero"` // tells one login from another, and reveals neither
	Project    string  `json:"project,omitzero"`
	Agent      string  `json:"agent,omitzero"` // the name under which it takes tasks
	Transcript string  `json:"transcript,omitzero"`
	Folder     string  `json:"folder,omitzero"` // where its program has it work
	Run        string  `json:"run,omitzero"`    // by which ulika woke it
	Temp       string  `json:"temp,omitzero"`   // its temporary folder, where some programs report an error

	State     State           `json:"state"`
	Since     time.Time       `json:"since"`
	Began     time.Time       `json:"began"`
	Heard     time.Time       `json:"heard"`             // its latest sign of life, to within Renew
	Answered  time.Time       `json:"answered,omitzero"` // its model has worked at this time or later
	Paused    bool            `json:"paused,omitzero"`   // its turn is over, but something in the background will start the next
	Waits     map[string]Wait `json:"waits,omitempty"`   // by sub-agent
	Failure   facts.Failure   `json:"failure,omitzero"`  // until its model works again
	LastWords string          `json:"last_words,omitzero"`
	Refusals  []string        `json:"refusals,omitempty"` // what its program refused it in that run, with nobody to ask

	Turn     time.Time            `json:"turn,omitzero"`     // when the turn under way began
	Question string               `json:"question,omitzero"` // on which its last turn ended
	Commits  map[string]time.Time `json:"commits,omitempty"` // made in its checkout during its turns

	Took         map[string]time.Time `json:"took,omitempty"`          // when it was seen to take each task
	SentBack     []string             `json:"sent_back,omitempty"`     // the keys of the tasks for which it was
	SentBackWith string               `json:"sent_back_with,omitzero"` // the words, when it last was
	Announces    bool                 `json:"announces,omitzero"`      // its hooks run before a tool too
	JustSentBack bool                 `json:"just_sent_back,omitzero"`
	Raised       time.Time            `json:"raised,omitzero"` // the time of the last Failure that became an alert
	Read         disk.Stamp           `json:"read,omitzero"`   // of the transcript, when its end was last read
	Last         Call                 `json:"last,omitzero"`
}

const standInPrefix = "run-"

// StandInFor returns the id of the session that ulika itself keeps for a woken command, which may have no hooks.
func StandInFor(run string) string { return standInPrefix + run }

// StandsIn reports whether the session is such a one.
func (s Session) StandsIn() bool { return s.Run != "" && s.ID == StandInFor(s.Run) }

// NoteRefusal notes what a woken agent was refused.
func (s *Session) NoteRefusal(what string) {
	const most = 5
	if what != "" && len(s.Refusals) < most && !slices.Contains(s.Refusals, what) {
		s.Refusals = append(s.Refusals, what)
	}
}

// A Wait is a permission that was asked for.
type Wait struct {
	What  string        `json:"what,omitzero"`
	Since time.Time     `json:"since"`
	Asker facts.Process `json:"asker,omitzero"`
	Seen  bool          `json:"seen,omitzero"` // a tick has seen the Asker alive, and so will see it end
}

// A Call is one run of a hook. Where a workspace and the user both have hooks, each comes twice.
type Call struct {
	Payload string    `json:"payload"` // a hash
	At      time.Time `json:"at"`
}

// Repeats reports whether a call is for the same event as an earlier one.
func (c Call) Repeats(earlier Call) bool {
	return c.Payload == earlier.Payload && c.At.Sub(earlier.At).Abs() < sameMoment
}

// Note moves a session on by one fact.
func (s *Session) Note(f facts.Fact) {
	s.Began = cmp.Or(s.Began, f.At)
	if f.SubAgent == "" && (f.Kind == facts.Called || f.Kind == facts.Calling || f.Kind == facts.Asked) {
		// The model asked for this tool after the last sign, but the tool may have run for long.
		s.answered(cmp.Or(s.Heard, f.At))
	}
	if f.Kind == facts.Prompted && f.SubAgent == "" {
		s.Turn = f.At
		s.Question = ""
	} else if f.Kind == facts.Started || f.Kind == facts.Calling || f.Kind == facts.Called {
		s.Turn = cmp.Or(s.Turn, f.At)
	}
	s.Heard = f.At
	s.Announces = s.Announces || f.Kind == facts.Calling
	s.noteWait(f)
	for _, id := range f.Took {
		s.Took = disk.OrEmpty(s.Took)
		s.Took[id] = f.At
	}
	if f.SubAgent == "" && f.Kind != facts.Interrupted {
		s.Paused = f.Background.Any()
	}
	switch {
	case f.SubAgent != "" && s.State != "": // a sub-agent does not change what its session is doing
	case f.Kind == facts.Stopped:
		s.answered(f.At)
		s.LastWords = cmp.Or(f.Text, s.LastWords)
		if !s.Paused && s.State != Halted {
			s.Become(Idle, f.At)
		}
	case f.Kind == facts.Interrupted:
		if s.State == Working && !s.Paused || s.State == "" {
			s.Become(Idle, f.At)
		}
	case f.Kind == facts.Failed:
		s.Failure = f.Failure
		s.Become(CutOff, f.At)
	case f.Kind == facts.Closed && (s.State == CutOff || s.State == Halted): // those say more than Ended
	case f.Kind == facts.Closed:
		s.Become(Ended, f.At)
	default:
		s.Become(Working, f.At)
	}
}

// noteWait begins or ends a wait. No hook says that a permission was given, so whatever the asker does next ends it.
func (s *Session) noteWait(f facts.Fact) {
	if f.Killed != "" {
		delete(s.Waits, f.Killed)
	}
	wait := s.Waits[f.SubAgent]
	startedWithIt := f.Kind == facts.Calling && f.At.After(wait.Since) && f.At.Sub(wait.Since) < time.Second
	endedMeanwhile := f.Kind == facts.Called && s.Announces // a later step would have been announced first
	switch {
	case f.Text != wait.What && (startedWithIt || endedMeanwhile):
		// Another tool of the same batch, which needed no permission.
	case f.Kind == facts.Asked && f.Text == "" && len(s.Waits) > 0: // a vaguer report of the same
	case f.Kind == facts.Asked:
		s.Waits = disk.OrEmpty(s.Waits)
		s.Waits[f.SubAgent] = Wait{What: f.Text, Since: f.At, Asker: f.Asker}
	case f.SubAgent == "" && (f.Kind == facts.Closed || f.Kind == facts.Started):
		s.Waits = nil
	case f.SubAgent == "" && f.Kind == facts.Stopped:
		maps.DeleteFunc(s.Waits, func(asker string, _ Wait) bool {
			return asker == "" || !f.Background.Unlisted && !slices.Contains(f.Background.SubAgents, asker)
		})
	default:
		delete(s.Waits, f.SubAgent)
	}
}

// NoteAsker takes in what the process list shows of one that waits: whether its program lives, and runs the command.
// No hook fires between a permission and the end of its command, nor when a program is killed.
func (s *Session) NoteAsker(subAgent string, alive, granted bool) {
	wait := s.Waits[subAgent]
	switch {
	case granted:
		delete(s.Waits, subAgent)
	case alive:
		wait.Seen = true
		s.Waits[subAgent] = wait
	case wait.Seen:
		s.Waits = nil
		s.Become(Ended, s.Heard)
	}
}

// Become puts a session in a state.
func (s *Session) Become(state State, at time.Time) {
	if s.State != state {
		s.State = state
		s.Since = at
	}
}

func (s *Session) answered(at time.Time) {
	s.Answered = latest(s.Answered, at)
	if !s.Answered.Before(s.Failure.At) {
		s.Failure = facts.Failure{}
	}
}

// NoteEnding takes in what the transcript shows and no hook has said.
func (s *Session) NoteEnding(e facts.Ending, now time.Time) {
	believed := func(at time.Time) bool { return !at.IsZero() && !at.After(now.Add(sameMoment)) }
	if believed(e.Moved) {
		s.Heard = latest(s.Heard, e.Moved)
	}
	thisTurn := latest(s.Since, s.Wait().Since).Add(-time.Second)
	if believed(e.Interrupted) && s.State == Working && !e.Interrupted.Before(thisTurn) {
		s.Waits = nil
		s.Become(Idle, e.Interrupted)
	}
	if believed(e.Answered) {
		if e.Answered.Sub(s.Waits[""].Since) > time.Minute { // the rest of the answer that asked may come in a little later
			delete(s.Waits, "")
		}
		s.answered(e.Answered)
	}
	s.LastWords = cmp.Or(e.LastWords, s.LastWords)
	failure := e.Failure
	if !believed(failure.At) {
		failure.At = s.Heard
	}
	s.noteFailure(failure)
}

// noteFailure takes in the failure with which the transcript ends, if there is one.
func (s *Session) noteFailure(failure facts.Failure) {
	switch {
	case failure.Cause == "" || failure.At.Before(s.Answered) || failure.At.Before(s.Began.Add(-sameMoment)): // of an earlier run
	case failure.At.Sub(s.Failure.At).Abs() <= sameMoment: // the hook said so too, with less detail
		failure.At = s.Failure.At
		if failure.Unzoned { // a hook read it first, in the program's own zone
			failure.Resets = cmp.Or(s.Failure.Resets, failure.Resets)
		}
		if failure.Lasting() {
			s.Failure = failure
		}
	case failure.At.After(s.Failure.At):
		s.Failure = failure
		if s.State != Working || s.Heard.Sub(failure.At) <= sameMoment {
			s.Waits = nil
			s.Become(CutOff, failure.At)
		}
	}
}

// Wait returns the oldest permission that the session waits for, or the zero Wait.
func (s Session) Wait() (oldest Wait) {
	for _, wait := range s.Waits {
		if oldest.Since.IsZero() || wait.Since.Before(oldest.Since) {
			oldest = wait
		}
	}
	return oldest
}

// Now returns what the session is doing, and since when.
func (s Session) Now(now time.Time) (State, time.Time) {
	switch wait := s.Wait(); {
	case !wait.Since.IsZero() && (wait.Seen || now.Sub(wait.Since) < waitBelieved):
		return Waiting, wait.Since
	case s.State == Working && now.Sub(s.Heard) >= SilentAfter:
		return Silent, s.Heard
	}
	return s.State, s.Since
}

func latest(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
