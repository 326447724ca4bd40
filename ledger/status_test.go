package ledger

import (
	"slices"
	"testing"
	"time"
)

func TestTheTransitionsOfATask(t *testing.T) {
	doneInCheckout := Event{Ev: "done", Commit: "abc"}
	histories := map[Status][]Event{
		StatusOpen:      nil,
		StatusInWork:    {NewTake()},
		StatusStalled:   {NewTake(), NewStalled("")},
		StatusWaiting:   {NewTake(), question(aboutTask)},
		StatusPutOff:    {NewLater("", at(day))},
		StatusNotMerged: {doneInCheckout},
		StatusClosed:    {NewDone()},
		StatusDropped:   {NewDrop(ByOwner, "")},
	}
	notEnded := []Status{StatusOpen, StatusInWork, StatusStalled, StatusWaiting, StatusPutOff}
	otherAsk := question(aboutTask)
	otherAsk.ID = "A-2"
	for name, c := range map[string]struct {
		event Event
		from  []Status // any other status stays as it is
		to    Status
	}{
		"take":               {NewTake(), []Status{StatusOpen, StatusStalled}, StatusInWork},
		"note":               {NewNote(""), nil, ""},
		"stalled":            {NewStalled(""), []Status{StatusOpen, StatusInWork}, StatusStalled},
		"ask":                {otherAsk, []Status{StatusOpen, StatusInWork, StatusStalled}, StatusWaiting},
		"the ask ends":       {on("A-1", NewDrop("", "")), []Status{StatusWaiting}, StatusInWork},
		"its place is taken": {Event{Ev: "resumed", What: whatQueue}, []Status{StatusInWork}, StatusOpen},
		"later":              {NewLater("", at(day)), notEnded, StatusPutOff},
		"first":              {NewFirst(""), []Status{StatusPutOff}, StatusOpen},
		"done":               {NewDone(), notEnded, StatusClosed},
		"done in a checkout": {doneInCheckout, notEnded, StatusNotMerged},
		"landed":             {NewLanded("abc"), []Status{StatusNotMerged}, StatusClosed},
		"drop":               {NewDrop(ByOwner, ""), append(notEnded, StatusNotMerged), StatusDropped},
		"a passed re-check":  {NewChecked("ok", "", ""), nil, ""},
		"a failed re-check":  {NewChecked("fail", "", ""), []Status{StatusClosed, StatusNotMerged}, StatusOpen},
		"undone":             {NewUndone(""), []Status{StatusClosed, StatusNotMerged, StatusDropped}, StatusOpen},
	} {
		for from, history := range histories {
			want := from
			if slices.Contains(c.from, from) {
				want = c.to
			}
			s, it := itemOf(t, task("M-1"), append(slices.Clone(history), c.event)...)
			equal(t, string(from)+", then "+name, s.Status(it, noon()), want)
		}
	}
}

func TestWhatTimeDoesToAStatus(t *testing.T) {
	for name, c := range map[string]struct {
		history []Event // an hour before noon
		now     time.Time
		want    Status
	}{
		"just short of a day": {[]Event{NewTake()}, at(23*time.Hour - time.Second), StatusInWork},
		"a day with no note":  {[]Event{NewTake()}, at(23 * time.Hour), StatusStalled},
		"no stall in a wait":  {[]Event{NewTake(), question(aboutTask)}, at(9 * day), StatusWaiting},
		"still put off":       {[]Event{NewTake(), NewLater("", at(day))}, at(day - time.Second), StatusPutOff},
		"back, in no hands":   {[]Event{NewTake(), NewLater("", at(day))}, at(day), StatusOpen},
		"back, and held up":   {[]Event{question(aboutTask), NewLater("", at(day))}, at(day), StatusWaiting},
	} {
		s, it := itemOf(t, task("M-1"), c.history...)
		equal(t, name, s.Status(it, c.now), c.want)
	}
}

func TestWhatIsReadOnlyForItsOwnKind(t *testing.T) {
	for _, c := range []struct {
		event Event
		want  string
	}{
		{NewPromise("", "undo"), "promised"},
		{NewRunning("a"), "branch"},
		{NewRan(BranchUndo, "ok", "", ""), "branch rolls-back"},
		{Event{Ev: "new", Ask: "A-0001", What: "undo"}, "branch rolls-back"},
		{Event{Ev: "new", What: "undo"}, ""},
		{Event{Ev: "resumed", What: "queue"}, "requeues"},
		{Event{Ev: "note", What: "queue"}, ""},
		{Event{Ev: "undone", What: "unbegun"}, "unbegun"},
		{NewToldMore("", "", nil), "continues"},
		{NewTold("", "", nil), ""},
		{NewRequest("", "", noon(), ""), "request"},
		{Event{Ev: "checked", What: NeedsTrust}, "unchecked"},
	} {
		e := &c.event
		equal(t, e.Ev+" "+e.What, flags(
			"promised", e.Promised() != "", "branch", e.AskBranch() != "", "rolls-back", e.RollsBack(), "requeues", e.Requeues(),
			"unbegun", e.NothingToRollBack(), "continues", e.ContinuesCard(), "request", e.IsRequest(),
			"unchecked", e.WhyUnchecked() != "",
		), c.want)
	}
}
