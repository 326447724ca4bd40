package ledger

import (
	"cmp"
	"slices"

	"ulika/internal/sys/text"
)

// maxCopied is how much of an ask's text an event that follows from it repeats, so that it stays within MaxEvent.
const maxCopied = 2000

// maxBeforeAdvice is how much of a branch a check repeats if advice follows, so that a shortened check still has that.
const maxBeforeAdvice = 120

// Followups returns the open tasks that carry out or roll back an ask's decision.
func (s *State) Followups(ask *Item) []*Item {
	return slices.Clone(s.followups[ask.Key()])
}

// Pending reports whether an ask has a command that has not ended, or an open task that carries it out or rolls it back.
func (s *State) Pending(ask *Item) bool {
	return ask.NextStep() != nil || len(s.Followups(ask)) > 0 || s.Carrier(ask) != nil
}

// Carrier returns the open task that waited on an ask and now goes on with its decision, or nil.
func (s *State) Carrier(ask *Item) *Item {
	if task := s.Subject(ask); task != nil && task.Open() && sinceDecision(task, ask) != nil {
		return task
	}
	return nil
}

// sinceDecision returns a task's history from the event that handed it an ask's standing decision, or nil.
func sinceDecision(task, ask *Item) []*Event {
	if ask.Open() {
		return nil
	}
	for i, e := range slices.Backward(task.History) {
		if e.Is(EvResumed) && e.Ask == ask.ID && e.Choice != "" && e.Choice == ask.End.Choice {
			return task.History[i:]
		}
	}
	return nil
}

// Unbegun reports whether an ask's decision is a task that nobody has taken, noted or
// tried to close, so that there is nothing to roll back. A command that failed may have done half its work.
func (s *State) Unbegun(ask *Item) bool {
	if ask.commandBegan() {
		return false
	}
	work := func(e *Event) bool { return e.Is(EvTake, EvNote, EvRefused, EvDone) }
	if task := s.Carrier(ask); task != nil {
		return !slices.ContainsFunc(sinceDecision(task, ask), work)
	}
	return !ask.Open() && slices.ContainsFunc(s.Followups(ask), func(task *Item) bool {
		return task.Origin().AskBranch() == ask.End.Choice && !slices.ContainsFunc(task.History, work)
	})
}

// Decide returns the events that settle an open ask with the given Choice, By,
// Msg and Text. A branch with no command goes to the task that waited on it, or else becomes one. While an
// undo is still to run, the choice is only noted: it holds if the undo works.
func (s *State) Decide(ask *Item, decision Event) []Event {
	if ask.undoPending() {
		decision.Ev = string(EvChosen)
		return []Event{ask.Event(decision)}
	}
	decision.Ev = string(EvDecide)
	events := []Event{ask.Event(decision)}
	if task := s.Subject(ask); task != nil && ask.Origin().Drops && decision.Choice == "a" {
		return append(events, task.dropFor(ask, decision.By, ask.Origin().Why))
	}
	resumed := s.resume(ask)
	switch {
	case Letter(decision.Choice) == "" || ask.Command(decision.Choice) != "" || ask.Origin().Drops:
	case len(resumed) > 0:
		resumed[0].Choice = decision.Choice
		resumed[0].By = decision.By
		resumed[0].Text = ask.Label + ": " + text.Cut(ask.Branch(decision.Choice), maxCopied)
	default:
		events = append(events, s.followup(ask, decision.Choice))
	}
	return append(events, resumed...)
}

// Undo returns the events that reverse an Undoable ask at the owner's request in
// msg. If then is a letter, that branch is taken once the undo has worked.
func (s *State) Undo(ask *Item, msg, then string) []Event {
	if ask.Open() {
		return nil
	}
	undone := NewUndone(msg)
	undone.Choice = ask.End.Choice
	if s.Unbegun(ask) {
		undone.What = whatUnbegun
	}
	events := []Event{ask.Event(undone)}
	for _, task := range s.Followups(ask) {
		if !task.Origin().RollsBack() {
			events = append(events, task.dropFor(ask, ByUlika, ask.Label+" was undone"))
		}
	}
	choice := newChosen(then, msg)
	task := s.Subject(ask)
	switch {
	case ask.Origin().Drops:
		if task != nil && !task.Open() && task.End.Ask == ask.ID {
			events = append(events, task.Event(NewUndone(msg)))
		}
	case ask.Unstarted(), s.Unbegun(ask):
	case ask.Command(BranchUndo) == "":
		events = append(events, s.followup(ask, BranchUndo))
	case then != "":
		return append(events, ask.Event(choice))
	}
	if then != "" {
		events = append(events, s.Decide(ask, choice)...)
	}
	return events
}

// Ran returns the events that record how an ask's command ended. One that did not
// succeed is never run again, so its branch or undo becomes a task for the agent.
func (s *State) Ran(ask *Item, ran Event) []Event {
	events := []Event{ask.Event(ran)}
	step := ask.NextStep()
	if ran.Result == "ok" || step == nil || step.What != ran.AskBranch() || !ask.Wants(step) {
		return events
	}
	task := s.followup(ask, ran.AskBranch())
	branch := text.Cut(cmp.Or(ask.Branch(ran.AskBranch()), "↩"), maxBeforeAdvice)
	task.Check = ask.Label + ": " + branch + ". " + adviceAfter(ask, ran)
	return append(events, task)
}

// adviceAfter tells the agent what became of a command. It has no quotes and no equals sign,
// which in a check would name what a proof must print.
func adviceAfter(ask *Item, ran Event) string {
	if why := ran.WhyNotRun(); why != "" {
		return "Its command was not run, since " + explainNotRun(why) + ". None of the work is done (ulika show " + ask.Label + ")."
	}
	advice := "Its command failed, and may have done part of the work: do only what is left."
	if ran.Result != "fail" {
		advice = "Its command failed to start or to report back, and may have done all of the work: " +
			"find out before you repeat any of it."
	}
	if ran.ProofFile == "" {
		return advice + " No output was kept."
	}
	return advice + " The output is in " + ran.ProofFile + " (ulika show " + ask.Label + ")."
}

// Drop returns the events that end an item without a result. A question of
// whether to drop a task ends with the task.
func (s *State) Drop(it *Item, drop Event) []Event {
	drop.Ev = string(EvDrop)
	return slices.Concat([]Event{it.Event(drop)}, s.resume(it), s.WithdrawDropRequests(it))
}

// WithdrawDropRequests returns the events that withdraw a request to drop a task that is ending anyway.
func (s *State) WithdrawDropRequests(task *Item) (events []Event) {
	for _, ask := range s.Open(Ask) {
		if ask.Origin().Drops && ask.isAbout(task) {
			events = append(events, ask.Event(NewDrop(ByUlika, task.Label+" has ended")))
		}
	}
	return events
}

// Subject returns the task that an ask was made about, if the State has it.
func (s *State) Subject(ask *Item) *Item { return first(s.Matches(ask.Origin().Task), ask.isAbout) }

// resume gives a task that waited on the ask a fresh day before it stalls. If other
// work has taken its place meanwhile, it goes back to the queue.
func (s *State) resume(ask *Item) []Event {
	task := s.Subject(ask)
	if task == nil || !task.Open() {
		return nil
	}
	resumed := newResumed(ask.ID)
	working := filter(s.Open(Task), func(other *Item) bool {
		return !other.Taken.IsZero() && other.Holder == task.Holder && s.WaitsOn(other) == nil
	})
	secondBuild := task.Build && slices.ContainsFunc(working, func(other *Item) bool { return other.Build })
	if len(working) >= s.limits.inHand() || secondBuild {
		resumed.What = whatQueue
	}
	return []Event{task.Event(resumed)}
}

// followup returns the task for a branch or an undo that no command carries out.
func (s *State) followup(ask *Item, name string) Event {
	branch := text.Cut(cmp.Or(ask.Branch(name), "↩"), maxCopied)
	task := NewTask(text.Cut(ask.Title, maxCopied)+" → "+branch, ask.Label+": "+branch, SrcOwner)
	task.Kind = KindMove
	task.Anchor = "ask:" + ask.Label
	task.Ask = ask.ID
	task.Of = ask.Key()
	task.What = name
	task.Project = ask.Project()
	task.Folder = ask.PlainFolder()
	return s.Create(task)
}

// dropFor returns the event that drops a task as a result of an ask.
func (it *Item) dropFor(ask *Item, by, why string) Event {
	drop := NewDrop(by, text.Cut(why, maxCopied))
	drop.Ask = ask.ID
	return it.Event(drop)
}
