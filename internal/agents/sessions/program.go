package sessions

import (
	"ulika/internal/agents"
	"ulika/internal/agents/facts"
	"ulika/internal/agents/transcript"
)

// A Program is the name of an agent program, as a session stores it. A later release may have stored one that is not known.
type Program string

// Title returns the name by which people know the program.
func (p Program) Title() string {
	if known, ok := agents.Find(string(p)); ok {
		return known.Title()
	}
	return string(p)
}

// Under returns the program in whose shell a command runs, or "".
func Under(env func(string) string) Program {
	name, _ := agents.Under(env)
	return Program(name)
}

// Format returns the format of the session's transcript, if its program is known.
func (s Session) Format() (transcript.Format, bool) { return agents.Find(string(s.Program)) }

// ReadEnding returns what the end of the session's transcript shows.
func (s Session) ReadEnding() facts.Ending {
	format, known := s.Format()
	if !known {
		return facts.Ending{}
	}
	return transcript.Tail(format, s.Transcript, s.Temp)
}

// FailsOutsideTranscript reports whether a model's error may leave the session's transcript as it is.
func (s Session) FailsOutsideTranscript() bool {
	format, _ := s.Format()
	_, outside := format.(transcript.FailureFinder)
	return outside
}
