package wording

import (
	"time"

	"ulika/templates"
)

// The Markdown files.
const (
	DecisionRecord  Template[DecisionRecordData]  = "decision-record"
	ChangelogRecord Template[ChangelogRecordData] = "changelog-record"
	OpenSection     Template[OpenSectionData]     = "open-section"
	OpenItem        Template[OpenItemData]        = "open-item"
	NowRest         Template[CountData]           = "now-rest"
	DecisionsTitle  Word                          = "decisions-title"
	ChangelogTitle  Word                          = "changelog-title"
	OpenTitle       Word                          = "open-title"
	OpenNote        Word                          = "open-note"
)

// The page. It shows the subject of an item in the queue, and of one that has ended.
const (
	Page          Word                   = "page"
	QueueSubject  Template[QueueData]    = "subject"
	QueueReason   Template[QueueData]    = "reason"
	EndedSubject                         = Template[StandingData](QueueSubject)
	EndedStanding Template[StandingData] = "standing"
)

// What the agent's commands write for the owner or for a resumed run.
const (
	Receipt      Template[ReceiptData]      = "receipt"
	DropQuestion Template[DropQuestionData] = "drop-question"
	Resume       Template[ResumeData]       = "resume"
	DropIt       Word                       = "drop-it"
	KeepIt       Word                       = "keep-it"
	ResumeReport Word                       = "resume-report"
)

// Their data.
type (
	OpenSectionData    struct{ Type templates.Text }
	ReceiptData        struct{ Items []ReceiptItem }
	ResumeData         struct{ Key string }
	DecisionRecordData struct {
		ID                                               templates.Text
		Title, Msg, Letter, Choice, Quote, Undo, ShownIn string
		At, Shown                                        time.Time
		Silence                                          time.Duration
		Undone, Hands, ByDefault, Relayed                bool
	}
	ChangelogRecordData struct {
		ClosureData
		At time.Time
	}
	OpenItemData struct {
		Item
		TaskStatus
		Check         string
		Build, Broken bool
	}
	QueueData struct {
		Item
		TaskStatus
		Reason              templates.Text
		Bleed               string
		Ask, Guess, Promise bool
	}
	ReceiptItem struct {
		ID    templates.Text
		Title string
	}
	DropQuestionData struct {
		ID         templates.Text
		Title, Why string
	}
)
