package wording

import (
	"time"

	"ulika/templates"
)

// The answers to the words with which the owner steers the work.
const (
	PutFirst     Template[PutFirstData] = "put-first"
	PutOff       Template[PutOffData]   = "put-off"
	BadTime      Template[BadTimeData]  = "bad-time"
	PromiseEnded Template[Item]         = "promise-ended"

	List        Word                      = "list"
	ListEmpty   Template[None]            = "list-empty"
	Week        Word                      = "last-week"
	WeekCounts  Template[WeekCountsData]  = "week-counts"
	WeekDecided Template[WeekDecidedData] = "week-decided"
)

// Their data.
type (
	PutFirstData struct {
		Item
		Waits templates.Text
	}
	PutOffData struct {
		Item
		Until                     time.Time
		WholeDay, Capped, PastDue bool
	}
	BadTimeData struct {
		ID   templates.Text
		Text string
		Past bool
	}
	WeekCountsData  struct{ Closed, Fell, NotMerged, Decided, Broken int }
	WeekDecidedData struct {
		Item
		Choice string
		By     templates.Text
	}
)
