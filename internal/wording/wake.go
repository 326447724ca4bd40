package wording

import (
	"time"

	"ulika/templates"
)

// Waking agents, and their requests for permission.
const (
	Woken         Template[WakeData]     = "woken"
	NotWoken      Template[WakeData]     = "not-woken"
	WakeWhich     Template[ProjectsData] = "wake-which"
	WakeTooOld    Template[RecordedData] = "wake-too-old"
	NothingToWake Template[IDData]       = "nothing-to-wake"
	RunEnded      Template[RunEndedData] = "run-ended"

	AutoOn      Template[AutoData] = "auto-on"
	AutoState   Template[AutoData] = "auto-state"
	AutoOff     Word               = "auto-off"
	AutoStillOn Word               = "auto-still-on"
	AutoWhen    Word               = "auto-when"

	Permit          Template[PermitData]      = "permit"
	Permitted       Template[PermitData]      = "permitted"
	PermitWhich     Template[PermitWhichData] = "permit-which"
	OnlyDeny        Word                      = "only-deny"
	NothingToPermit Word                      = "nothing-to-permit"

	WordWake  Word = "word-wake"
	WordAllow Word = "word-allow"
	WordDeny  Word = "word-deny"
)

// Their data.
type (
	WakeData struct {
		Program, Project string
		Title            string // of the work
		ID               templates.Text
		Hold             templates.Text // why none was started
		Asked, Resumes   bool
		Failed           bool // the program of the last try did
	}
	RunEndedData struct {
		Program, Project string
		Cause            templates.Text
		Reason           string // how its program ended, in English
		Resets           time.Time
		Closed           []ClosureData
		Others           int
		Asked            []Item
		LastWords        []string
		Refusals         []string
	}
	AutoData struct {
		Until                  time.Time // zero once it has ended
		Starts, PerDay, Tokens int
		Failed                 int // of Starts
		LastDay                bool
		Stopped                bool   // the owner's stop holds it
		StoppedIn              string // the projects, unless that is everywhere
	}
	PermitData struct {
		Unconfined                 bool // it would run outside its sandbox
		Who, Tool, Folder, What    string
		Number                     templates.Text
		Until                      time.Time
		Whole, AtTerminal, Allowed bool
	}
	PermitWhichData struct{ Items []PermitData }
)
