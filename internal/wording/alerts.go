package wording

import (
	"time"

	"ulika/templates"
)

// How any alert is shown.
const (
	Alert      Template[AlertData]     = "alert"
	AlertBrief Template[AlertData]     = "alert-brief"
	Over       Template[AlertData]     = "over"
	Recovered  Template[RecoveredData] = "recovered"
	Storm      Template[CountData]     = "storm"
	StormRest  Template[CountData]     = "storm-rest"
)

// Alert renders the three parts of an alert. The template itself says what broke, and two more
// that take the same data, NAME-risk and NAME-fix, say the rest.
func (t Template[T]) Alert(w templates.Writer, data T) AlertData {
	part := func(suffix Template[T]) string { return (t + suffix).Fit(w, data, templates.MessageWidth).Plain() }
	return AlertData{What: part(""), Risk: part("-risk"), Fix: part("-fix")}
}

// ulika's own alerts. Each is three templates; see Template.Alert.
const (
	AlertUnstable   Template[AlertData]         = "alert-unstable"
	AlertPromise    Template[AlertPromiseData]  = "alert-promise"
	AlertCommand    Template[CommandData]       = "alert-command"
	AlertLedger     Template[AlertLedgerData]   = "alert-ledger"
	AlertLines      Template[AlertLinesData]    = "alert-lines"
	AlertSettings   Template[AlertSettingsData] = "alert-settings"
	AlertDataFolder Template[None]              = "alert-data"
	AlertNowhere    Template[None]              = "alert-nowhere"
	AlertReplies    Template[AlertRepliesData]  = "alert-replies"
	AlertUnheard    Template[AlertUnheardData]  = "alert-unheard"
	AlertOutage     Template[AlertOutageData]   = "alert-outage"
	OutageOver      Word                        = "outage-over"
	Reached         Template[ReachedData]       = "reached"
	AlertStuck      Template[AlertStuckData]    = "alert-stuck"
	AlertLost       Template[CountData]         = "alert-lost"
	AlertGone       Template[AlertGoneData]     = "alert-gone"
	AlertRecords    Template[AlertRecordsData]  = "alert-records"
	AlertLogin      Template[LoginData]         = "alert-login"
	AlertLoop       Template[AlertLoopData]     = "alert-loop"
)

// The parts of the alerts about a login, a watch and a certificate.
const (
	LoginOver       Template[LoginData]       = "login-over"
	Watch           Template[WatchData]       = "watch"
	WatchOver       Template[WatchData]       = "watch-over"
	Certificate     Template[CertificateData] = "certificate"
	CertificateOver Template[CertificateData] = "certificate-over"
	CertificateFix  Word                      = "certificate-fix"
)

// The data of the alerts.
type (
	AlertData struct {
		What, Risk, Fix string
		Detail          []string
	}
	RecoveredData    struct{ Text string }
	AlertLedgerData  struct{ Write bool }
	AlertRecordsData struct{ File, Aside string }
	AlertRepliesData struct{ Conflict, Feed bool }
	LoginData        struct{ Provider, Who string }
	AlertPromiseData struct {
		Item
		BrokenAt time.Time
	}
	AlertGoneData struct {
		Seen    time.Time
		Witness string // the file that remembers that
	}
	AlertLinesData struct {
		Count int
		Lines string
	}
	AlertSettingsData struct {
		Line     int
		Key      string
		LastGood bool
	}
	AlertUnheardData struct {
		At      time.Time
		Garbled bool
	}
	AlertOutageData struct {
		Since   time.Time
		Cause   string
		Lasting bool
	}
	ReachedData struct {
		Since time.Time
		Asks  string
	}
	AlertStuckData struct {
		Since time.Time
		PID   int
	}
	AlertLoopData struct {
		Name  string
		Limit int
	}
	WatchData struct {
		Name, Expect       string
		Elsewhere          string // the host that it redirects to
		Status, Cause      templates.Text
		Since              time.Time
		Job, HTTP          bool
		Code               int
		Age, MaxAge, Grace time.Duration
	}
	CertificateData struct {
		Name string
		End  time.Time
	}
)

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
		Tokens                                                            templates.Text // a whole line, or none
	}
	TestMessageData struct {
		Host string
		Next time.Time
	}
)
