package wording

import (
	"cmp"
	"slices"
	"time"

	"ulika/internal/sys/text"
	"ulika/internal/work/testrunner"
	"ulika/ledger"
	"ulika/ledger/proof"
	"ulika/templates"
)

// The headings of the cards, and the labels of the buttons.
const (
	Morning   Word = "morning"
	Midday    Word = "midday"
	Evening   Word = "evening"
	Status    Word = "status"
	Continued Word = "continued"

	WordA      Word = "word-a"
	WordB      Word = "word-b"
	WordUndo   Word = "word-undo"
	WordDone   Word = "word-done"
	WordDrop   Word = "word-drop"
	WordMore   Word = "word-more"
	WordStatus Word = "word-status"
)

// Button returns the label of the button that says a reply word, such as "undo".
func Button(word string) Word { return Word("word-" + word) }

// The lines of a card.
const (
	// Open work.
	Task        Template[TaskData]    = "task"
	Moves       Template[MovesData]   = "moves"
	Promise     Template[PromiseData] = "promise"
	RedItem     Template[RedItemData] = "red-item"
	NothingOpen Template[EmptyData]   = "nothing-open"

	// Open asks.
	Question     Template[AskData] = "question"
	Options      Template[AskData] = "options"
	OptionsAgain Template[AskData] = "options-again"
	Terms        Template[AskData] = "terms"
	OpenQuestion Template[AskData] = "open-question"
	Hands        Template[AskData] = "hands"
	NotShown     Template[AskData] = "not-shown"

	// News.
	Broken        Template[BrokenData]        = "broken"
	Fell          Template[FellData]          = "fell"
	KeptOnWord    Template[NewsData]          = "kept-on-word"
	Withdrawn     Template[NewsData]          = "withdrawn"
	Defaulted     Template[DecisionData]      = "defaulted"
	Relayed       Template[DecisionData]      = "relayed"
	Elsewhere     Template[ElsewhereData]     = "decided-elsewhere"
	CommandFailed Template[CommandFailedData] = "command-failed"
	Closure       Template[ClosureData]       = "closure"
	AlreadyTold   Template[AlreadyToldData]   = "already-told"
	NotMerged     Template[NotMergedData]     = "not-merged"
	Attempt       Template[AttemptData]       = "attempt"
	DueMoved      Template[DueMovedData]      = "due-moved"
	NotAsked      Template[NewsData]          = "not-asked"
	Opinion       Template[NewsData]          = "opinion"
	Reverified    Template[ReverifiedData]    = "reverified"
	Untasked      Template[UntaskedData]      = "untasked"
	MainRed       Template[MainRedData]       = "main-red"
	NothingClosed Template[EmptyData]         = "nothing-closed"

	// The workspace and the card itself.
	Idle           Template[IdleData]           = "idle"
	OpenCounts     Template[OpenCountsData]     = "open-counts"
	LiveAlert      Template[LiveAlertData]      = "live-alert"
	Lapsed         Template[LapsedData]         = "lapsed"
	TemplateBroken Template[TemplateBrokenData] = "template-broken"
	Hidden         Template[HiddenData]         = "hidden"
)

// The data of the lines.
type (
	MovesData          struct{ Moves []TaskData }
	EmptyData          struct{ Empty, NoAgent bool }
	IdleData           struct{ Idle time.Duration }
	OpenCountsData     struct{ Tasks, Promises, Asks, Alerts int }
	TemplateBrokenData struct{ File string }
	TaskData           struct {
		Item
		TaskStatus
		Holder                                string // of a task in work, unless that is the main checkout
		Reason                                string // for which the owner rejected its closure
		Bleed                                 string
		First                                 bool
		Left                                  bool // its agent has quit or gone silent
		Red, Build, Paid, Overdue, DueToday   bool
		CarriesOut, RollsBack, Fell, Rejected bool
	}
	PromiseData struct {
		Item
		Burning bool
	}
	RedItemData struct {
		Item
		Tag string
	}
	AskData struct {
		Item
		AsReply                                                  bool // in a group, where plain text may not reach the bot
		A, B, Default, Undo, Cost                                string
		Files                                                    string // that follow it
		Deadline                                                 time.Time
		Days                                                     int
		Irreversible, Repeat, Again, NameIt, Measured, Unchecked bool
		Overdue                                                  bool // the Deadline has passed, and the default is on hold
	}
	BrokenData struct {
		Item
		BrokenAt, KeptAt time.Time
		OnWord           bool // only the agent says that it was kept
	}
	NewsData struct {
		Item
		Link         templates.Text
		Detail, Text string
	}
	FellData struct {
		NewsData
		TestTakenBy string // the later task that took its test out
	}
	DecisionData struct {
		NewsData
		Choice, Quote                      string
		Undone, Confirmed, NameIt, Pending bool
		AsReply                            bool
		Shown                              time.Time
		Silence                            time.Duration
	}
	// ElsewhereData is a decision that another program wrote.
	ElsewhereData struct {
		DecisionData
		ByDefault, Undoable bool
	}
	CommandData struct {
		Item
		Choice        string
		Undo, Unknown bool
		NotRun        templates.Text // why it never started, if so: gone, no-sandbox, no-secret or no-start
		Task          bool           // an agent is left to finish it; set for the alert only
	}
	CommandFailedData struct {
		CommandData
		Link         templates.Text
		Detail, Text string
	}
	ClosureData struct {
		NewsData
		Unmerged
		Grade
		ClosedOn time.Time // unless that is today
	}
	UntaskedData struct {
		Project, Question string
		Commits           int
	}
	// Grade is what a closure's evidence is worth. PassedBefore is set beside any Shortfall,
	// so that an override which knows no others still withholds the plain mark.
	Grade struct {
		OnWord, OwnCheck, ExitOnly, PassedBefore, CheckChanged bool
		SeenFailing, RejectedBefore                            bool
		Shortfall                                              templates.Text
		Tests                                                  int
		Test                                                   string // that earned the mark, or that cost it
		Added, Removed                                         int    // lines
		Suite, Selected                                        bool
		Hindrance                                              string // why it was not tried without the work, in English
		// Party wrote its message, or for Sent got it. ByOwner is set in place of that for the owner.
		Party         string
		ByOwner, Sent bool
		PullRequest   templates.Text
		Shows         string // the names of the files that stand as its proof
		Doubt         string // the second reader's
		NotRead       bool
	}
	// Unmerged says where work is that has not reached the main branch.
	Unmerged struct {
		AwaitsMerge, Uncommitted bool
		Branch, Commit           string
		Origin
	}
	NotMergedData struct {
		Item
		Unmerged
		ClosedAt    time.Time
		PullRequest templates.Text
	}
	// Origin says that the forge could not be reached, and when it last was.
	Origin struct {
		Stale bool
		Seen  time.Time
	}
	MainRedData     struct{ Project, Failure string }
	AlreadyToldData struct {
		Closed []Item // the first few
		Others int
	}
	UncheckedItem struct {
		Item
		Why templates.Text // one of the ledger's reasons, or empty
	}
	AttemptData struct {
		NewsData
		Evidence bool
	}
	DueMovedData struct {
		NewsData
		MovedTo time.Time
	}
	ReverifiedData struct {
		Origin
		Count, Pool, Hold int
		Fell              []Item
		Unknown           []UncheckedItem
		Why               templates.Text // the reason that all the Unknown share, or ""
	}
	LiveAlertData struct {
		What  string
		Since time.Time
	}
	LapsedData struct {
		What     string
		Times    int
		From, To time.Time
		Old      bool
	}
	HiddenData struct {
		Count    int
		Shared   bool
		Projects string // each with its count
	}
)

// Asked returns the data of an open ask. measured is what its cost command printed, or "".
func Asked(ask *ledger.Item, measured string, now time.Time) AskData {
	origin := ask.Origin()
	data := AskData{
		Item: Of(ask), A: origin.A, B: origin.B, Default: ask.Default, Irreversible: origin.Irreversible, Cost: origin.Cost,
		Days: max(0, int(now.Sub(origin.TS)/(24*time.Hour))), Again: ask.Interrupted(), Undo: origin.Undo,
		Files: FileNames(origin.Files),
	}
	if ask.Ticking() {
		data.Deadline = ask.Shown.Deadline
		data.Overdue = ask.Expired(now, now)
	}
	if origin.CostCmd != "" {
		data.Cost = measured
		data.Measured = measured != ""
		data.Unchecked = measured == ""
	}
	return data
}

// Command returns the data of an ask's command that did not succeed.
func Command(ask *ledger.Item, ran *ledger.Event) CommandData {
	choice := ask.Branch(ran.AskBranch())
	return CommandData{
		Item: Of(ask), Choice: choice, Undo: ran.RollsBack(), Unknown: ran.Result != proof.Fail, NotRun: templates.Verbatim(ran.WhyNotRun()),
	}
}

// Graded returns the data of a closed task and the grade of its evidence, with no link.
func Graded(task *ledger.Item, proofs proof.Files) ClosureData {
	return ClosureData{
		NewsData: NewsData{Item: Of(task), Detail: task.End.Detail},
		Unmerged: Whereabouts(task),
		Grade:    gradeOf(task, proofs),
	}
}

// GradedForChat is Graded for a message. Where a second reader is set, it also tells a ✅ that still waits for it as not read.
func GradedForChat(task *ledger.Item, proofs proof.Files, hasReader bool) ClosureData {
	data := Graded(task, proofs)
	data.NotRead = data.NotRead || hasReader && proof.AwaitsReading(task)
	return data
}

func gradeOf(task *ledger.Item, proofs proof.Files) Grade {
	if !task.Closed() {
		return Grade{}
	}
	mark, done := proofs.Mark(task), task.End
	grade := Grade{
		OnWord:         mark == proof.OnWord,
		OwnCheck:       mark == proof.OwnCheck,
		ExitOnly:       mark == proof.ExitOnly,
		CheckChanged:   mark == proof.CheckChanged,
		SeenFailing:    mark == proof.Earned,
		RejectedBefore: task.Rejection != nil,
		Tests:          done.Tests,
		Added:          done.Added,
		Removed:        done.Removed,
		Suite:          done.Suite,
		Selected:       done.Selected,
		Party:          done.Who,
		ByOwner:        done.By == ledger.ByOwner && !done.ClosedByOwner(),
		PullRequest:    templates.Verbatim(task.Link()),
		Shows:          FileNames(done.Shows),
		Sent:           !slices.ContainsFunc(proof.Closing(task), func(p proof.Proof) bool { return p.Form == proof.Human }),
	}
	if !grade.SeenFailing && !grade.OnWord && !grade.OwnCheck && !grade.ExitOnly && !grade.CheckChanged {
		grade.PassedBefore = true
		grade.Shortfall = templates.Text(mark)
	}
	if slices.ContainsFunc(task.History, func(e *ledger.Event) bool { return e.Is(ledger.EvChecked) && e.Result == proof.Fail }) {
		grade.Added, grade.Removed = 0, 0 // they are counted from the task's first start, so after a fall they include others' work
	}
	if len(done.Names) > 0 {
		grade.Test = text.Short(testrunner.Title(done.Names[0]), 60)
	}
	if reading := task.Reading(); reading != nil {
		grade.Doubt = text.If(mark == proof.Doubted, reading.Text)
		grade.NotRead = reading.Result == proof.Unknown
	}
	if mark == proof.NoCopy {
		grade.Hindrance = done.Why
	}
	return grade
}

// Whereabouts returns where a closure's work is, unless that is the main branch.
func Whereabouts(task *ledger.Item) Unmerged {
	if !task.AwaitsMerge() {
		return Unmerged{}
	}
	done := task.End
	return Unmerged{
		AwaitsMerge: true, Uncommitted: done.Dirty, Commit: done.Commit[:min(len(done.Commit), 8)],
		Branch: cmp.Or(cmp.Or(task.Unmerged, done).Branch, done.Branch),
	}
}
