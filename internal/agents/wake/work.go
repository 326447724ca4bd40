package wake

import (
	"cmp"
	"slices"
	"time"

	"ulika/ledger"
)

// A Reason is why some work waits for an agent.
type Reason string

// The reasons.
const (
	Request  Reason = "request"
	NewTask  Reason = "task"
	Decided  Reason = "decided"  // it carries out a decision
	Answered Reason = "answered" // the question that held it up is settled
	Rejected Reason = "rejected"
	Fell     Reason = "fell"
	HalfWay  Reason = "half-way"
)

// A Work is one thing that came from the owner or a client, and that an agent could do now.
type Work struct {
	// Key changes when the owner's word or a fall makes it new work.
	Key     string
	Reason  Reason
	Project string
	Folder  string // the plain folder, if it has one in place of a project
	Title   string
	Task    *ledger.Item // nil for a request
	Written time.Time    // when a request came into the ledger
}

// place is "" for work that could be meant for anywhere.
func (w Work) place() string { return cmp.Or(w.Project, w.Folder) }

// OwnersWork returns the work for which an agent may be started unasked: requests first, and then tasks.
// What an agent found for itself is never among it. The state must be read with ledger.Recent.
func OwnersWork(state *ledger.State, now time.Time) (all []Work) {
	for _, request := range state.Inbox() {
		said := request.Said
		all = append(all, Work{
			Key: said.Key(), Reason: Request, Project: said.Project, Folder: said.Folder, Title: said.Text, Written: said.TS,
		})
	}
	for _, task := range state.Open(ledger.Task) {
		if isOwners(task) && !isMadeUp(state, task) && CanBeDone(state, task, now) {
			all = append(all, WorkOf(task))
		}
	}
	return all
}

// isOwners leaves out a task that only the agent says the owner asked for, or an agent could wake itself.
func isOwners(task *ledger.Item) bool {
	origin := task.Origin()
	retold := origin.Said != "" && !origin.Heard
	return task.Src == ledger.SrcClient || task.Src == ledger.SrcOwner && !retold || isTakenUp(task)
}

// isTakenUp reports whether the owner has rejected a task or put it first, or has answered its question.
// A default on an agent's own task is nobody's word.
func isTakenUp(task *ledger.Item) bool {
	decided := slices.ContainsFunc(task.History, func(e *ledger.Event) bool { return e.Is(ledger.EvResumed) && e.By == ledger.ByOwner })
	return decided || task.Rejection != nil || !task.First.IsZero()
}

// isMadeUp reports whether a woken agent made a task out of no message of the owner's, and the owner has not taken it up.
// Nobody else was there to ask for it.
func isMadeUp(state *ledger.State, task *ledger.Item) bool {
	return task.Origin().Woken && state.Request(task.Origin().Source()) == nil && !isTakenUp(task)
}

// CanBeDone reports whether a task is open, and waits for nothing but an agent.
func CanBeDone(state *ledger.State, task *ledger.Item, now time.Time) bool {
	return slices.Contains([]ledger.Status{ledger.StatusOpen, ledger.StatusInWork, ledger.StatusStalled}, state.Status(task, now))
}

// WorkOf returns a task as work.
func WorkOf(task *ledger.Item) Work {
	work := Work{Key: task.Key(), Reason: NewTask, Project: task.Project(), Folder: task.PlainFolder(), Title: task.Title, Task: task}
	if task.Origin().Ask != "" {
		work.Reason = Decided
	}
	for _, e := range task.History {
		switch {
		case e.Is(ledger.EvTake):
			work.Reason = HalfWay
		case e.Is(ledger.EvResumed):
			work.Key, work.Reason = e.Key(), Answered
		case e.Is(ledger.EvUndone):
			work.Key, work.Reason = e.Key(), Rejected
		case e.Is(ledger.EvLater, ledger.EvFirst): // the owner has said when, so work that was given up is tried anew
			work.Key = e.Key()
		case e == task.Reopened:
			work.Key, work.Reason = e.Key(), Fell
		}
	}
	return work
}

// prompt is what a woken agent is told. It has none of the owner's words, which come through the inbox.
func prompt(work Work) string {
	why := "the owner asked for an agent here"
	switch work.Reason {
	case Request:
		why = "the owner has written, and the message is in the inbox"
	case NewTask:
		why = work.Task.Label + " waits"
	case Decided:
		why = "a question was decided, and " + work.Task.Label + " carries that out"
	case Answered:
		why = "the question that held " + work.Task.Label + " up is settled"
	case Rejected:
		why = "the owner rejected the closure of " + work.Task.Label
	case Fell:
		why = work.Task.Label + " no longer passes its check"
	case HalfWay:
		why = work.Task.Label + " was left half way"
	}
	return "ulika woke you: " + why + ". Start with ulika's `open`, and use `show` for a task. " +
		"Do what came from the owner or a client, close each task with `done`, and then stop.\n" +
		"Nobody is at the terminal. Answer a message with `reply`, and put a question with `ask`. " +
		"If a permission is denied, `note` where the task stands and take other work.\n"
}
