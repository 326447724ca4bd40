package wake

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"ulika/internal/agents/facts"
	"ulika/internal/agents/sessions"
	"ulika/internal/config"
	"ulika/internal/sys/disk"
	"ulika/internal/sys/text"
	"ulika/ledger"
)

// An Outcome is what a run that has ended did.
type Outcome struct {
	Run
	Reason    string         // how its program ended, such as "exit 1"
	Closed    []*ledger.Item // tasks
	Asked     []*ledger.Item
	Replied   bool
	Committed bool
	LastWords []string
	Failure   facts.Failure // of its model, if that would refuse again
	Provider  string
	// Refusals are what it wanted permission for, where its program cannot wait for an answer.
	Refusals []string
}

// Outcome finds out what a run did. The state must be read with ledger.Recent.
func (w Waker) Outcome(ctx context.Context, run Run, state *ledger.State, now time.Time) Outcome {
	const lastLines = 8
	end, printed := w.Store.Ending(run)
	o := Outcome{Run: run, Reason: end.Reason}
	o.Ended = now
	o.Cause = end.Cause
	o.Unheard = true
	o.Left = w.uncommitted(ctx, run.Folder).sum
	o.Committed = w.commits(ctx, run.Folder) != run.Commits
	o.LastWords = text.Lines(w.Secrets.Blank(printed))
	o.LastWords = o.LastWords[max(0, len(o.LastWords)-lastLines):]
	for _, session := range w.sessionsOf(run) {
		if session.StandsIn() {
			continue
		}
		o.Unheard = false
		for _, refusal := range session.ReadEnding().Refusals {
			if !refusal.At.Before(run.Started) {
				session.NoteRefusal(facts.Redacted(w.Secrets, refusal.What))
			}
		}
		o.Refusals = append(o.Refusals, session.Refusals...)
		if session.LastWords != "" && o.Cause != Failed && !session.Answered.Before(run.Started) {
			o.LastWords = []string{session.LastWords}
		}
		if session.Failure.Lasting() {
			o.Failure = session.Failure
			o.Provider = session.Provider
		}
	}
	if o.Failure.Cause == facts.Limit {
		o.Cause = CutOff
	}
	w.readLedger(&o, state)
	showed := len(o.Closed)+len(o.Asked) > 0 || o.Replied || o.Committed
	o.Idle = !showed && o.Cause != Stopped && o.Cause != CutOff
	o.OnQuestion = o.Idle && o.Cause == Finished && sessions.QuestionIn(strings.Join(o.LastWords, "\n")) != ""
	return o
}

// readLedger notes what the run has written in its project since it began. It goes by the place in the file, not by clocks.
func (w Waker) readLedger(o *Outcome, state *ledger.State) {
	all := w.Sessions.List()
	// What cannot be read shows nothing.
	_ = disk.Records(w.Workspace.Path(config.LedgerPath), o.LedgerSize, func(e ledger.Event, _ int64) error {
		if !wrote(o.Run, e, all) {
			return nil
		}
		if e.Is(ledger.EvReplied) && (e.Project == o.Project || e.Project == "") {
			o.Replied = true
		}
		for _, it := range state.Matches(e.ID) {
			switch {
			case it.Project() != o.Project && (it.Project() != "" || it.PlainFolder() != ""):
			case e.Is(ledger.EvDone) && it.Closed() && e.By != ledger.ByOwner && !slices.Contains(o.Closed, it):
				o.Closed = append(o.Closed, it)
			case e.Is(ledger.EvAsk):
				o.Asked = append(o.Asked, it)
			}
		}
		return nil
	})
}

// wrote reports whether an event is a run's own. It says so itself, unless the run's variable was lost on the way, as in a
// container. Then it is the run's if it has that agent's name or none, and no other session that was there could have written it.
func wrote(run Run, e ledger.Event, all []sessions.Session) bool {
	if e.Woken {
		return true
	}
	named := e.Agent == ""
	for _, session := range all {
		couldHave := e.Agent == "" || e.Agent == session.Agent
		switch {
		case session.Run == run.ID:
			named = named || couldHave
		case couldHave && session.Project == run.Project && !session.Heard.Before(run.Started):
			return false
		}
	}
	return named
}

func (w Waker) sessionsOf(run Run) []sessions.Session {
	return slices.DeleteFunc(w.Sessions.List(), func(session sessions.Session) bool { return session.Run != run.ID })
}

// Watch keeps the session that stands in for a command alive, until the command's own hooks speak.
func (w Waker) Watch(ctx context.Context, run Run, now time.Time) error {
	all := w.sessionsOf(run)
	switch {
	case !slices.ContainsFunc(all, sessions.Session.StandsIn):
		return nil
	case len(all) > 1:
		return w.Sessions.Forget(sessions.StandInFor(run.ID))
	}
	return w.Sessions.Update(ctx, all[0].ID, func(session *sessions.Session) { session.Heard = now })
}

// Finish ends whatever is left of a run, and records it.
func (w Waker) Finish(ctx context.Context, o Outcome) error {
	var errs []error
	for _, session := range w.sessionsOf(o.Run) {
		errs = append(errs, w.Sessions.Update(ctx, session.ID, func(s *sessions.Session) {
			s.Waits = nil
			s.Refusals = nil
			s.Question = text.If(!o.ByOwner() && !o.OnQuestion, s.Question) // the message about its end has it
			if s.StandsIn() {
				s.Heard = o.Ended
				s.LastWords = facts.Redacted(w.Secrets, strings.Join(o.LastWords, " "))
			}
			switch {
			case o.Cause == Stopped:
				s.Become(sessions.Halted, o.Ended)
			case s.State != sessions.CutOff && s.State != sessions.Halted:
				s.Become(sessions.Ended, o.Ended)
			}
		}))
	}
	return errors.Join(append(errs, w.Store.Archive(o.Run))...)
}
