package wording

import (
	"cmp"
	"time"

	"ulika/ledger"
	"ulika/ledger/proof"
	"ulika/templates"
)

// The answers to the owner's messages.
const (
	Kept      Template[KeptData]     = "kept"
	Decided   Template[DecidedData]  = "decided"
	Undone    Template[UndoneData]   = "undone"
	Confirmed Template[StandingData] = "confirmed"
	Rejected  Template[StandingData] = "rejected"
	Dropped   Template[StandingData] = "dropped"
	HandsDone Template[StandingData] = "hands-done"
	Unchanged Template[StandingData] = "unchanged"
	Recorded  Template[RecordedData] = "recorded"
	Which     Template[WhichData]    = "which"
	About     Template[AboutData]    = "about"
	Menu      Template[MenuData]     = "menu"
	// NotDecided says that a word went to an agent, and names an ask that it could have been for.
	NotDecided Template[Item] = "not-decided"

	// A command that fits no item.
	NoSuch          Template[IDData] = "no-such"
	NothingToUndo   Template[IDData] = "nothing-to-undo"
	NothingToAnswer Template[IDData] = "nothing-to-answer"
	NothingForHands Template[IDData] = "nothing-for-hands"
	DropWhat        Template[IDData] = "drop-what"

	Help        Word = "help"
	NothingMore Word = "nothing-more"
	MoreFailed  Word = "more-failed"
	Language    Word = "language"
)

// The data of the answers.
type (
	IDData       struct{ ID templates.Text }
	WhichData    struct{ Items []StandingData }
	StandingData struct {
		Item
		Unmerged
		Grade
		Reason                                     string // for which the owner rejects it
		Choice                                     string
		Question, Hands, Promise, Decided, Dropped bool
	}
	KeptData struct {
		Stopped        bool
		Auto           bool           // auto will start an agent for it
		StartsAt       time.Time      // when, if not at once
		Hold           templates.Text // why auto, though it is on, will not
		Waits          bool           // an agent that would be handed it waits for a permission
		Permits        []PermitData   // those of its requests that the owner can answer from the phone
		Thanks         bool           // it asks for nothing
		CanWake, Which bool           // an agent could be woken, and for which project is unclear
		Project        string         // whose agents alone are handed the message
		Running        bool           // such an agent is at work
		Waiting, Taken []StandingData
		Restarted      []RestartData
	}
	RestartData struct {
		ID       templates.Text
		Title    string
		Deadline time.Time
	}
	DecidedData struct {
		StandingData
		AfterUndo bool
	}
	UndoneData struct {
		StandingData
		Command, Task bool
		Held          bool // the owner's stop holds the command
		Then          string
	}
	RecordedData struct {
		At time.Time
		ID templates.Text
	}
	AboutData struct {
		StandingData
		Changes
		Check, A, B, Said string
		History           []HistoryData
		Earlier           int // how many events came before those
		Proof             []string
		ProofHeading      string
	}
	MenuData struct {
		Flipped      string
		On, Language bool
	}
)

// Standing returns the data of an item and of how it stands.
func Standing(it *ledger.Item, proofs proof.Files) StandingData {
	end := cmp.Or(it.End, &ledger.Event{})
	choice := it.Branch(end.Choice)
	return StandingData{
		Item: Of(it), Unmerged: Whereabouts(it),
		Question: it.Decision(), Hands: it.Type == ledger.Ask && it.Open() && !it.Decision(),
		Promise: it.Type == ledger.Promise, Choice: choice, Decided: choice != "", Dropped: end.Is(ledger.EvDrop),
		Grade: gradeOf(it, proofs),
	}
}
