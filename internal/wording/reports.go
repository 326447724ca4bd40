package wording

import "time"

// Reports, notices and the messages of setup.
const (
	Report       Template[ReportData]       = "report"
	ReportFailed Template[ReportFailedData] = "report-failed"
	ReportName   Template[NameData]         = "report-name"
	WentSilent   Template[NameData]         = "went-silent"
	Weekly       Template[WeeklyData]       = "weekly"
	Notice       Template[NoticeData]       = "notice"
	TestMessage  Template[TestMessageData]  = "test-message"
	Paired       Word                       = "paired"
)

// Their data.
type (
	ReportFailedData struct{ Name, Detail string }
	NoticeData       struct{ Lines []string }
	ReportData       struct {
		Name   string
		Lines  []string
		Hidden int
	}
	WeeklyData struct {
		Start                                                             time.Time
		Closed, Proved, Settled, Defaults, Undone, Kept, Broken, Messages int
	}
	TestMessageData struct {
		Host string
		Next time.Time
	}
)
