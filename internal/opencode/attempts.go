package opencode

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"ulika/internal/sys/text"
)

// quietAfter is how long a run may be idle with no end before it counts as quiet.
const quietAfter = 10 * time.Second

// A step is what one message says of how its session stands. The server has no status of its own.
type step struct {
	prompt, answer bool
	completed      bool
	end            Attempt // if the model's work is over with it
	at             int64
}

func stepOf(m message) step {
	info := m.Info
	s := step{
		prompt: m.isPrompt(), answer: info.Role == "assistant", completed: info.Time.Completed != 0,
		at: max(info.Time.Created, info.Time.Completed),
	}
	// A person's shell command is stored as an answer with no finish too, but it has a part, and no model began it.
	byModel := len(m.Parts) == 0 || slices.ContainsFunc(m.Parts, func(p part) bool { return p.Type == "step-start" })
	switch {
	case info.Error != nil && info.Error.Name == "MessageAbortedError":
		s.end = Attempt{Status: Aborted}
	case info.Error != nil:
		s.end = Attempt{Status: Error, Error: text.Short(cmp.Or(info.Error.Data.Message, info.Error.Name), 1000)}
	case !s.answer || !s.completed || info.Finish == "tool-calls":
	case info.Finish == "" && byModel: // an abort between two tries of the model leaves no error
		s.end = Attempt{Status: Aborted}
	default:
		s.end = Attempt{Status: Completed}
	}
	return s
}

func (s *snapshot) lastStep() step {
	if len(s.steps) == 0 {
		return step{}
	}
	return s.steps[len(s.steps)-1]
}

// latestAttempt says how the session stands now.
func (s *snapshot) latestAttempt(now time.Time) Attempt {
	last := s.lastStep()
	switch {
	case s.activity.Type == "retry":
		return Attempt{Status: Running, Retrying: true, RetryCause: text.Short(s.activity.Message, 1000)}
	case s.busy:
		return Attempt{Status: Running}
	case last.end.ended():
		return last.end
	}
	lastActive := time.UnixMilli(max(s.Time.Updated, last.at))
	return Attempt{Status: Running, Quiet: now.Sub(lastActive).Abs() >= quietAfter}
}

// firstAttempt says how the first attempt was left when a later one began. It returns nothing if there is no
// later one, or if the later prompt joined work that was under way, so that the two have one end.
func (s *snapshot) firstAttempt() Attempt {
	for i, answer := range s.steps {
		later := s.steps[i+1:]
		switch {
		case !answer.answer || len(later) == 0 || !later[0].prompt:
		case answer.end.ended():
			return answer.end
		case !answer.completed && slices.ContainsFunc(later, func(next step) bool { return next.answer }):
			return Attempt{Status: Running, Quiet: true} // the server was stopped in the middle of it
		}
	}
	return Attempt{}
}

// attempt says how the parent saw its call end. A call in the background is
// complete at once, which says nothing.
func (c call) attempt() Attempt {
	switch {
	case c.Status == "completed" && !c.Metadata.Background:
		return Attempt{Status: Completed}
	case c.Status == "error" && (c.Metadata.Interrupted || c.Error == "Task cancelled" || c.Error == "Tool execution aborted"):
		return Attempt{Status: Aborted}
	case c.Status == "error":
		cause := c.Error
		if _, rest, ok := strings.Cut(cause, "): "); ok && strings.HasPrefix(cause, "Subagent failed (") {
			cause = rest
		}
		return Attempt{Status: Error, Error: text.Short(cause, 1000)}
	}
	return Attempt{Status: Running}
}
