package wording

import (
	"time"

	"ulika/templates"
)

// The Today page. The lines of a template of facts read "label = value".
const (
	TodayWords Word = "today-words"

	FaultTimer Template[FaultData]     = "fault-timer"
	FaultJob   Template[FaultData]     = "fault-job"
	FaultNoBot Template[None]          = "fault-no-bot"
	AskFacts   Template[AskFactsData]  = "ask-facts"
	TakenFacts Template[TakenData]     = "taken-facts"
	ItemFacts  Template[ItemFactsData] = "item-facts"
	Mark       Template[ClosureData]   = "mark"
	Closed     Template[ClosedData]    = "closed"
	InTrouble  Template[TroubleData]   = "in-trouble"
	Aftermath  Template[AftermathData] = "aftermath"
	AgentState Template[Doing]         = "agent-state"
	When       Template[WhenData]      = "when"
)

// Its data.
type (
	WhenData  struct{ At time.Time }
	FaultData struct {
		Since      time.Time
		Job, Error string
	}
	AskFactsData struct {
		AskData
		Question   bool
		MeasuredAt time.Time
	}
	// TakenData is a decision that was taken without the owner.
	TakenData struct {
		Item
		Choice, Undo, Quote string
		Relayed, Elsewhere  bool
		At                  time.Time
	}
	// AftermathData is how a decision's last command went wrong. With neither Failed nor Unknown, it is not yet carried out.
	AftermathData struct{ Failed, Unknown, NotRun, Undo bool }
	ItemFactsData struct {
		Item
		Check, Verify, Said, Holder, A, B string
	}
	ClosedData struct {
		ClosureData
		At time.Time
	}
	TroubleData struct {
		Unmerged
		Trouble templates.Text // fell, half-way or not-merged
		At      time.Time
		Text    string
	}
)
