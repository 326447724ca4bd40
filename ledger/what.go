package ledger

import "cmp"

// The stored field "what" means something else for each kind of event. This file has a reader for each meaning,
// which gives the zero value for any other kind.

// The fixed words of "what".
const (
	whatQueue   = "queue"   // of a resumed event
	whatUnbegun = "unbegun" // of an undone event
	whatMore    = "more"    // of a told event
	whatRequest = "request" // of a said event
	whatThanks  = "thanks"  // likewise
)

// Why a closure could not be re-verified, as WhyUnchecked returns it.
const (
	NoProject  = "no-project"  // this machine has no checkout of its project
	NoCheckout = "no-checkout" // it has not landed, and no checkout has its work
	TooSlow    = "too-slow"    // its proof takes longer than a tick may
	Rewritten  = "rewritten"   // the main branch no longer has the commit that it landed with
	NoFolder   = "no-folder"   // its proof's subfolder is gone, or a worktree that the proof names
	NeedsTrust = "needs-trust" // its proof passed outside the sandbox, and cannot run or pass in it
	NotInCopy  = "not-in-copy" // its proof fails for what ulika's copy lacks, or for want of a folder to write to

	NotInstalled = "not-installed" // the code now needs a dependency that is not installed
	Uncommitted  = "uncommitted"   // it fails in a folder with uncommitted work, which may be anyone's
	FailsAnyway  = "fails-anyway"  // it fails here at the commit that closed it too
	Renamed      = "renamed"       // its tests are gone, and no longer fit the code
	OthersFail   = "others-fail"   // the suite fails, and not by a test of this task's own
)

// ExplainUnchecked gives one of those reasons in English.
func ExplainUnchecked(why string) string {
	switch why {
	case NoProject:
		return "its project has no checkout on this machine"
	case NoCheckout:
		return "its work is not merged, and no branch or checkout has it"
	case TooSlow:
		return "it takes over three minutes, which is too long to be run again unasked"
	case Rewritten:
		return "the main branch no longer has the commit that it landed with"
	case NoFolder:
		return "a folder that its proof needs is gone"
	case NeedsTrust:
		return "it was closed outside the sandbox, and nothing shows that it can pass in there"
	case NotInCopy:
		return "here it cannot write to, or lacks, files that it had when it was closed"
	case NotInstalled:
		return "it needs something that is not installed in the checkout"
	case Uncommitted:
		return "its work is not committed, and the folder may hold somebody's unfinished edits"
	case FailsAnyway:
		return "it fails here at the commit that closed it too"
	case Renamed:
		return "its tests are gone, and as they were they no longer fit the code"
	case OthersFail:
		return "none of those tests was this task's own"
	}
	return "nothing shows that the work is the cause"
}

func (e *Event) whatOf(kinds ...EventType) string {
	if !e.Is(kinds...) {
		return ""
	}
	return e.What
}

// Promised returns what a promise event promises.
func (e *Event) Promised() string { return e.whatOf(EvPromise) }

// AskBranch returns "a", "b" or BranchUndo: the part of an ask that a running or ran event
// is about, or that the task of a new event carries out.
func (e *Event) AskBranch() string {
	if e.Is(EvNew) && e.Ask != "" {
		return e.What
	}
	return e.whatOf(EvRunning, EvRan)
}

// RollsBack reports whether the event's AskBranch is the undo.
func (e *Event) RollsBack() bool { return e.AskBranch() == BranchUndo }

// Requeues reports whether a resumed event sends its task back to the queue, since other work has its place.
func (e *Event) Requeues() bool { return e.whatOf(EvResumed) == whatQueue }

// NothingToRollBack reports whether an undone event reverses a decision that nobody had begun to carry out.
func (e *Event) NothingToRollBack() bool { return e.whatOf(EvUndone) == whatUnbegun }

// ContinuesCard reports whether a told event records an answer to "more", and not a card's first message.
func (e *Event) ContinuesCard() bool { return e.whatOf(EvTold) == whatMore }

// IsRequest reports whether a said event stays in the inbox until an agent deals with it.
// Any other is handed to an agent once.
func (e *Event) IsRequest() bool { return e.whatOf(EvSaid) == whatRequest }

// WhyUnchecked returns why a checked event has no verdict, such as NeedsTrust, or "".
func (e *Event) WhyUnchecked() string { return e.whatOf(EvChecked) }

// SetWhyUnchecked records on a checked event why it has no verdict.
func (e *Event) SetWhyUnchecked(reason string) { e.What = reason }

// NewToldMore returns the told event of a message that continues a card.
func NewToldMore(msg, card string, events []string) Event {
	told := NewTold(msg, card, events)
	told.What = whatMore
	return told
}

// itemTitle returns the title of the item that the event creates. Another program may have put it in any of these fields.
func (e *Event) itemTitle() string { return cmp.Or(e.Promised(), e.Title, e.What, e.Text, e.ID) }
