package wake

import (
	"slices"
	"time"

	"ulika/schedule"
)

// A Hold is why no agent is started. The empty Hold is none.
type Hold string

// These pass by themselves.
const (
	Running     Hold = "running" // an agent that ulika started is at work there
	AtWork      Hold = "at-work" // so is another
	Halted      Hold = "stopped"
	BadSettings Hold = "settings"
	Quiet       Hold = "quiet"
	DayOff      Hold = "day-off"
	Limit       Hold = "limit"
	Refused     Hold = "refused" // the model refuses the login, of which the owner has had an alert
	NoAnswer    Hold = "answer"  // the last agent for this work ended on a question, which the owner has been sent
	NoStarts    Hold = "starts"
	NoTokens    Hold = "tokens"
)

// Only the owner can lift these, so the owner is told once.
const (
	WhichProject Hold = "which"
	NoCheckout   Hold = "no-checkout"
	NoProgram    Hold = "no-program"
	Uncommitted  Hold = "uncommitted"
	GaveUp       Hold = "gave-up"
)

// Ends is the hold of an Outlook in which auto is over before the quiet hours or the days off are.
const Ends Hold = "ends"

// NeedsOwner reports whether work waits until the owner does something.
func (h Hold) NeedsOwner() bool {
	return slices.Contains([]Hold{WhichProject, NoCheckout, NoProgram, Uncommitted, GaveUp}, h)
}

// Explain gives a hold in English, for a dry run and the log.
func (h Hold) Explain() string {
	switch h {
	case Running:
		return "an agent that ulika started is at work there"
	case AtWork:
		return "an agent is at work there"
	case Halted:
		return "the owner's stop is in force"
	case BadSettings:
		return "the settings cannot be read"
	case Quiet:
		return "it is quiet hours"
	case DayOff:
		return "it is a day off"
	case Limit:
		return "a usage limit is in force"
	case Refused:
		return "the model refuses the login or has no credit"
	case NoAnswer:
		return "the last agent for it ended on a question to the owner"
	case Ends:
		return "auto ends first"
	case NoStarts:
		return "the day's starts_per_day are used up"
	case NoTokens:
		return "the day's daily_tokens are spent"
	case WhichProject:
		return "it names no project"
	case NoCheckout:
		return "its checkout is gone"
	case NoProgram:
		return "the agent program is not installed"
	case Uncommitted:
		return "the checkout has uncommitted changes that are not the task's own"
	case GaveUp:
		return "the last two starts for it had nothing to show"
	}
	return string(h)
}

// maxIdleRuns is how many starts in a row may end with nothing to show.
const maxIdleRuns = 2

// A Situation is all that decides whether an agent starts for one piece of work.
type Situation struct {
	Asked bool // the owner said "wake", which passes over what only guards auto

	Stopped, BadSettings bool
	Unplaced             bool // it could be meant for several projects
	NoCheckout           bool
	NoProgram            bool
	Running, AtWork      bool

	Quiet, DayOff        bool
	Limited, Refused     bool
	Starts, StartsPerDay int
	Tokens, DailyTokens  int
	IdleRuns             int  // the latest starts for this work that had nothing to show
	OnQuestion           bool // the latest of them ended on a question
	Uncommitted          bool
}

// Decide is the whole rule for starting an agent. It returns why not, or "".
func Decide(s Situation) Hold {
	switch {
	case s.Stopped:
		return Halted
	case s.BadSettings:
		return BadSettings
	case s.Running:
		return Running
	case s.AtWork:
		return AtWork
	case !s.Asked && s.Quiet:
		return Quiet
	case !s.Asked && s.DayOff:
		return DayOff
	case s.Unplaced:
		return WhichProject
	case s.NoCheckout:
		return NoCheckout
	case s.NoProgram:
		return NoProgram
	case s.Asked:
		return ""
	case s.Limited:
		return Limit
	case s.Refused:
		return Refused
	case s.OnQuestion:
		return NoAnswer
	case s.IdleRuns >= maxIdleRuns:
		return GaveUp
	case s.Starts >= s.StartsPerDay:
		return NoStarts
	case s.DailyTokens > 0 && s.Tokens >= s.DailyTokens:
		return NoTokens
	case s.Uncommitted:
		return Uncommitted
	}
	return ""
}

// idleRuns counts the latest runs for some work that had nothing to show. One that was cut short counts neither way.
// Once auto has given the work up, what it achieves for other work there earns it no new tries.
// gaveUpAt is the id of the run that was the last try.
func idleRuns(runs []Run, work Work) (count int, gaveUpAt string) {
	for _, run := range runs {
		switch {
		case !slices.Contains(run.Work, work.Key) || run.Ended.IsZero():
		case run.Idle:
			count++
			if count == maxIdleRuns {
				gaveUpAt = run.ID
			}
		case run.Cause == Stopped || run.Cause == CutOff:
		case count < maxIdleRuns || run.ByOwner():
			count = 0
			gaveUpAt = ""
		}
	}
	return count, gaveUpAt
}

// StartsOn counts the runs that began on the day of some time.
func StartsOn(runs []Run, day time.Time) (count int) {
	for _, run := range runs {
		if schedule.Midnight(run.Started.In(day.Location())).Equal(schedule.Midnight(day)) {
			count++
		}
	}
	return count
}
