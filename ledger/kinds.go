package ledger

import "time"

// An EventType is a kind of event, as the "ev" of its line spells it.
type EventType string

// The kinds of event. docs/ledger.md lists the fields of each.
const (
	EvNew           EventType = "new" // creates a task
	EvTake          EventType = "take"
	EvNote          EventType = "note"
	EvStalled       EventType = "stalled"
	EvResumed       EventType = "resumed" // the ask that held a task up has ended
	EvAmend         EventType = "amend"
	EvFirst         EventType = "first" // the owner wants a task next
	EvLater         EventType = "later" // the owner put a task off until its due
	EvDone          EventType = "done"
	EvRefused       EventType = "refused"  // a done or a keep whose proof did not pass
	EvChecked       EventType = "checked"  // a closed task was verified again
	EvTried         EventType = "tried"    // a task's verify was run before the work
	EvLanded        EventType = "landed"   // a closure's work is in the main branch
	EvUnmerged      EventType = "unmerged" // it is not, after MergeWithin
	EvRead          EventType = "read"     // a second reader has read a closure's patch
	EvLinked        EventType = "linked"   // a closure has a pull request
	EvDrop          EventType = "drop"
	EvPromise       EventType = "promise"
	EvKeep          EventType = "keep"
	EvBroken        EventType = "broken"
	EvAsk           EventType = "ask"
	EvDelivered     EventType = "delivered" // the owner was shown an ask, and its clock starts
	EvPaused        EventType = "paused"    // an ask's clock stops until it is shown again
	EvNoDefault     EventType = "no-default"
	EvDecide        EventType = "decide"
	EvConfirmed     EventType = "confirmed" // the owner agreed with a default or a relayed answer
	EvUndone        EventType = "undone"
	EvChosen        EventType = "chosen" // a choice that holds once an undo has worked
	EvRunning       EventType = "running"
	EvRan           EventType = "ran"
	EvSuspect       EventType = "suspect" // a sent message sounds like a promise
	EvMark          EventType = "mark"    // says whether a suspect is a promise
	EvTold          EventType = "told"    // a message to the owner reported some events
	EvSaid          EventType = "said"    // the owner's words for the agent
	EvReplied       EventType = "replied" // an agent answered them
	EvSent          EventType = "sent"    // an agent sent a message
	EvAskRefused    EventType = "ask-refused"
	EvOpinion       EventType = "opinion"
	EvSessionClosed EventType = "session-closed"
	EvAway          EventType = "away" // the owner is away until its due
	EvBack          EventType = "back" // the owner has been told what happened meanwhile
	EvAuto          EventType = "auto" // ulika may wake agents until its due
	EvStop          EventType = "stop" // the owner halts the agents of a project, or all
	EvGo            EventType = "go"   // and lets them go on
)

// A role is what a kind of event does to the state.
type role int

const (
	ignored role = iota // an unknown kind, which is kept in the file and skipped
	createsItem
	changesItem
	standalone // belongs to no item
)

// spec is the table of kinds: the role of each, and the field without which it means nothing.
// Every kind also requires a time, and one that creates or changes an item requires an id.
func (t EventType) spec() (_ role, required string) {
	switch t {
	case EvNew, EvPromise, EvAsk, EvSuspect:
		return createsItem, ""
	case EvTake, EvNote, EvStalled, EvResumed, EvAmend, EvDone, EvChecked, EvDrop, EvKeep, EvBroken, EvMark,
		EvDelivered, EvPaused, EvNoDefault, EvDecide, EvConfirmed, EvUndone, EvChosen, EvTried, EvLanded, EvUnmerged,
		EvFirst, EvLater, EvLinked, EvRead, EvRefused:
		return changesItem, ""
	case EvRunning, EvRan:
		return changesItem, "what"
	case EvTold, EvSaid, EvAskRefused, EvOpinion, EvSessionClosed, EvBack, EvStop, EvGo:
		return standalone, ""
	case EvAway, EvAuto:
		return standalone, "due"
	case EvSent, EvReplied:
		return standalone, "msg"
	}
	return ignored, ""
}

// Each constructor takes the essential fields of its kind, and the caller sets the optional
// ones on the result. State.Create gives a new item its id, Item.Event addresses a change to
// its item, and the write stamps the time.

func NewTask(title, check, src string) Event {
	return Event{Ev: string(EvNew), Title: title, Check: check, Src: src}
}
func NewTake() Event                { return Event{Ev: string(EvTake)} }
func NewNote(text string) Event     { return Event{Ev: string(EvNote), Text: text} }
func NewAmend(why string) Event     { return Event{Ev: string(EvAmend), Why: why} }
func NewDone() Event                { return Event{Ev: string(EvDone)} }
func NewDrop(by, why string) Event  { return Event{Ev: string(EvDrop), By: by, Why: why} }
func NewStalled(why string) Event   { return Event{Ev: string(EvStalled), Why: why} }
func NewTried() Event               { return Event{Ev: string(EvTried)} }
func NewLanded(commit string) Event { return Event{Ev: string(EvLanded), Commit: commit} }
func NewLinked(link string) Event   { return Event{Ev: string(EvLinked), Link: link} }
func NewUnmerged() Event            { return Event{Ev: string(EvUnmerged)} }
func newResumed(ask string) Event   { return Event{Ev: string(EvResumed), Ask: ask} }
func NewRefused(result, proofFile, detail string) Event {
	return Event{Ev: string(EvRefused), Result: result, ProofFile: proofFile, Detail: detail}
}
func NewChecked(result, proofFile, detail string) Event {
	return Event{Ev: string(EvChecked), Result: result, ProofFile: proofFile, Detail: detail}
}

func NewPromise(chat, what string) Event {
	return Event{Ev: string(EvPromise), ChatID: chat, What: what}
}
func NewKeep(msg string) Event       { return Event{Ev: string(EvKeep), Msg: msg} }
func NewBroken(why string) Event     { return Event{Ev: string(EvBroken), Why: why} }
func NewMark(msg, text string) Event { return Event{Ev: string(EvMark), Msg: msg, Text: text} }
func NewSuspect(msg, text string, date time.Time) Event {
	return Event{Ev: string(EvSuspect), Msg: msg, Text: text, Date: date}
}

func NewAsk(title, need string) Event { return Event{Ev: string(EvAsk), Title: title, Need: need} }
func NewPaused(why, msg string) Event { return Event{Ev: string(EvPaused), Why: why, Msg: msg} }
func NewNoDefault(msg string) Event   { return Event{Ev: string(EvNoDefault), Msg: msg} }
func NewUndone(msg string) Event      { return Event{Ev: string(EvUndone), Msg: msg} }
func NewRunning(branch string) Event  { return Event{Ev: string(EvRunning), What: branch} }
func NewRan(branch, result, proofFile, detail string) Event {
	return Event{Ev: string(EvRan), What: branch, Result: result, ProofFile: proofFile, Detail: detail}
}
func NewDecide(choice, by, msg, text string) Event {
	return Event{Ev: string(EvDecide), Choice: choice, By: by, Msg: msg, Text: text}
}
func NewConfirmed(choice, msg string) Event {
	return Event{Ev: string(EvConfirmed), Choice: choice, Msg: msg}
}
func newChosen(choice, msg string) Event {
	return Event{Ev: string(EvChosen), Choice: choice, By: ByOwner, Msg: msg}
}
func newDelivered(msg string, date, deadline time.Time) Event {
	return Event{Ev: string(EvDelivered), Msg: msg, Date: date, Deadline: deadline}
}

func NewSent(msg string) Event     { return Event{Ev: string(EvSent), Msg: msg} }
func NewOpinion(text string) Event { return Event{Ev: string(EvOpinion), Text: text} }
func NewSessionClosed() Event      { return Event{Ev: string(EvSessionClosed)} }
func NewTold(msg, card string, events []string) Event {
	return Event{Ev: string(EvTold), Msg: msg, Card: card, Events: events}
}
func NewSaid(msg, text string, date time.Time) Event {
	return Event{Ev: string(EvSaid), Msg: msg, Text: text, Date: date}
}
func NewReplied(msg, text string) Event {
	return Event{Ev: string(EvReplied), Msg: msg, Text: text}
}
func NewAskRefused(title, anchor string) Event {
	return Event{Ev: string(EvAskRefused), Title: title, Anchor: anchor}
}
