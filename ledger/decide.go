package ledger

import (
	"cmp"
	"slices"
)

// Followups returns the open tasks that carry out or roll back an ask's decision.
func (s *State) Followups(ask *Item) []*Item {
	var tasks []*Item
	for _, task := range s.Open(Task) {
		if task.Origin().Ask != "" && task.Origin().Of == ask.Key() {
			tasks = append(tasks, task)
		}
	}
	return tasks
}

// Decide returns the events that settle an open ask with the given Choice, By,
// Msg and Text. A branch with no command becomes a task for the agent. While an
// undo is still to run, the choice is only noted: it holds if the undo works.
func (s *State) Decide(ask *Item, decision Event) []Event {
	if step := ask.NextStep(); step != nil && step.What == BranchUndo {
		decision.Ev = string(EvChosen)
		return []Event{ask.Event(decision)}
	}
	decision.Ev = string(EvDecide)
	events := []Event{ask.Event(decision)}
	if task := s.Subject(ask); task != nil && ask.Origin().Drops && decision.Choice == "a" {
		return append(events, task.Event(Event{Ev: "drop", Why: ask.Origin().Why, By: decision.By, Ask: ask.ID}))
	}
	events = append(events, s.resume(ask)...)
	if Letter(decision.Choice) != "" && ask.Command(decision.Choice) == "" && !ask.Origin().Drops {
		events = append(events, s.followup(ask, decision.Choice))
	}
	return events
}

// Undo returns the events that reverse an Undoable ask on the owner's word in
// msg. If then is a letter, that branch is taken once the undo has worked.
func (s *State) Undo(ask *Item, msg, then string) []Event {
	events := []Event{ask.Event(Event{Ev: "undone", Msg: msg, Choice: ask.End.Choice})}
	for _, task := range s.Followups(ask) {
		if task.Origin().What != BranchUndo {
			events = append(events, task.Event(Event{Ev: "drop", By: ByUlika, Why: ask.Label + " was undone", Ask: ask.ID}))
		}
	}
	choice := newChosen(then, msg)
	switch task := s.Subject(ask); {
	case ask.Origin().Drops:
		if task != nil && !task.Open() && task.End.Ask == ask.ID {
			events = append(events, task.Event(NewUndone(msg)))
		}
	case ask.Unstarted():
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

// Drop returns the events that end an item without a result. A question of
// whether to drop a task ends with the task.
func (s *State) Drop(it *Item, drop Event) []Event {
	drop.Ev = string(EvDrop)
	return slices.Concat([]Event{it.Event(drop)}, s.resume(it), s.WithdrawDropRequests(it))
}

// WithdrawDropRequests returns the events that withdraw a request to drop a task that is ending anyway.
func (s *State) WithdrawDropRequests(task *Item) []Event {
	var events []Event
	for _, ask := range s.Open(Ask) {
		if ask.Origin().Drops && ask.names(task) {
			events = append(events, ask.Event(NewDrop(ByUlika, task.Label+" has ended")))
		}
	}
	return events
}

// Subject returns the task that an ask was made about, if the State has it.
func (s *State) Subject(ask *Item) *Item {
	for _, task := range s.Matches(ask.Origin().Task) {
		if ask.names(task) {
			return task
		}
	}
	return nil
}

// resume gives a task that waited on the ask a fresh day before it stalls. If other
// work has taken its place meanwhile, it goes back to the queue.
func (s *State) resume(ask *Item) []Event {
	task := s.Subject(ask)
	if task == nil || !task.Open() {
		return nil
	}
	resumed := newResumed(ask.ID)
	working := slices.DeleteFunc(s.Open(Task), func(other *Item) bool { return other.Taken.IsZero() || s.WaitsOn(other) != nil })
	if len(working) >= MaxInWork || task.Build && slices.ContainsFunc(working, func(other *Item) bool { return other.Build }) {
		resumed.What = "queue"
	}
	return []Event{task.Event(resumed)}
}

func (s *State) followup(ask *Item, what string) Event {
	branch := cmp.Or(ask.Branch(what), "↩")
	return s.Create(Event{
		Ev: "new", Title: branch + " (" + ask.Title + ")", Check: ask.Label + ": " + branch, Src: "owner", Kind: "move",
		Anchor: "ask:" + ask.Label, Ask: ask.ID, Of: ask.Key(), What: what,
	})
}
