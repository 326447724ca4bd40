package ledger

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
)

func TestWhatEventsDoToATask(t *testing.T) {
	old, failed := when(-day, NewTake()), NewChecked("fail", "", "")
	for _, c := range []struct {
		history []Event
		want    string
	}{
		{nil, "open"},
		{[]Event{NewTake()}, "open working"},
		{[]Event{{Ev: "take", ProofResult: "ok"}, NewTake()}, "open working passed"},
		{[]Event{when(-day+time.Second, NewTake())}, "open working"},
		{[]Event{old}, "open stalled lapses"},
		{[]Event{old, NewStalled("")}, "open stalled"},
		{[]Event{old, NewStalled(""), NewTake()}, "open working"},
		{[]Event{old, NewNote("")}, "open working"},
		{[]Event{old, newResumed("")}, "open working"},
		{[]Event{old, {Ev: "resumed", What: "queue"}}, "open"},
		{[]Event{old, question(aboutTask)}, "open"},
		{[]Event{old, question(aboutTask), on("A-1", NewDrop("", ""))}, "open stalled lapses"},
		{[]Event{old, question(aboutTask, func(e *Event) { e.Of = uid(1) })}, "open"},
		{[]Event{old, question(aboutTask, func(e *Event) { e.Of = "a twin" })}, "open stalled lapses"},
		{[]Event{{Ev: "amend", Check: "c", Due: noon()}}, "open"},
		{[]Event{{Ev: "amend", Check: "x"}, NewAmend("")}, "open changed"},
		{[]Event{{Ev: "amend", Verify: "x"}}, "open changed"},
		{[]Event{{Ev: "amend", Expect: "x"}}, "open changed"},
		{[]Event{old, NewDone()}, "closed"},
		{[]Event{NewDrop("", ""), NewDone(), failed}, ""},
		{[]Event{NewDone(), NewChecked("unknown", "", "")}, "closed"},
		{[]Event{NewTake(), NewDone(), failed}, "open reopened"},
		{[]Event{NewDone(), {Ev: "checked", Result: "fail", Of: uid(2)}}, "open reopened"},
		{[]Event{NewDone(), {Ev: "checked", Result: "fail", Of: "an earlier closure"}}, "closed"},
		{[]Event{NewDrop("", ""), NewUndone("")}, "open reopened"},
		{[]Event{NewDone(), failed, NewDone()}, "closed"},
	} {
		s, it := itemOf(t, when(-2*day, Event{Ev: "new", ID: "M-1", Check: "c"}), c.history...)
		equal(t, brief(c.history), flags(
			"open", it.Open(), "closed", it.Closed(), "working", s.InWork(it, noon()), "stalled", s.Stalled(it, noon()),
			"lapses", brief(s.Lapses(noon())) == "stalled M-0001", "passed", it.PassedBefore, "changed", it.CheckChanged,
			"reopened", it.Reopened != nil,
		), c.want)
	}
}

func TestTheLimitsOnWork(t *testing.T) {
	finished := func(d time.Duration) []Event {
		return []Event{when(-2*day, build("M-2")), when(d, on("M-2", NewTake())), on("M-2", NewDone())}
	}
	for name, c := range map[string]struct {
		task    Event
		others  []Event
		refusal string
	}{
		"a third": {task("M-1"), inWork(task("M-2"), build("M-3")), ""},
		"a fourth": {task("M-1"), inWork(task("M-2"), task("M-3"), task("M-4")),
			"three tasks are in work (M-0002, M-0003, M-0004)"},
		"one of the three again": {task("M-1"), append(inWork(task("M-2"), task("M-3")), NewTake()), ""},
		"a build beside a move":  {build("M-1"), inWork(task("M-2")), ""},
		"a second build": {build("M-1"), inWork(build("M-2")),
			"one build at a time, and M-0002 is in work; close it with `ulika done M-0002`"},
		"the same build again":  {build("M-1"), []Event{NewTake()}, ""},
		"today's build is done": {build("M-1"), finished(-12 * time.Hour), "one build a day"},
		"a move after it":       {task("M-1"), finished(-12 * time.Hour), ""},
		"yesterday's is done":   {build("M-1"), finished(-12*time.Hour - time.Second), ""},
	} {
		s, it := itemOf(t, c.task, c.others...)
		if err := s.MayTake(it, noon()); (err == nil) != (c.refusal == "") || err != nil &&
			!strings.HasPrefix(err.Error(), c.refusal) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestWhenAPromiseBreaksAndBurns(t *testing.T) {
	var never time.Time
	due := func(d time.Duration) Event { return when(-day, Event{Ev: "promise", ID: "P-1", Due: at(d)}) }
	guess := due(-2 * time.Hour)
	guess.Auto = true
	moved := Event{Ev: "amend", Due: at(day)}
	for name, c := range map[string]struct {
		promise Event
		history []Event // an hour before noon
		broke   time.Time
		want    string
	}{
		"due in over an hour":  {due(time.Hour + time.Second), nil, never, ""},
		"due in an hour":       {due(time.Hour), nil, never, "burning"},
		"no due":               {Event{Ev: "promise", ID: "P-1"}, nil, never, "burning"},
		"no due, kept":         {Event{Ev: "promise", ID: "P-1"}, []Event{NewKeep("")}, never, ""},
		"due now":              {due(0), nil, noon(), "burning lapses"},
		"and noted":            {due(0), []Event{NewBroken("")}, noon(), "burning"},
		"kept at its due":      {due(-time.Hour), []Event{NewKeep("")}, never, ""},
		"kept late":            {due(-2 * time.Hour), []Event{NewKeep("")}, at(-2 * time.Hour), ""},
		"recorded late":        {due(-2 * time.Hour), []Event{{Ev: "keep", Date: at(-3 * time.Hour)}}, never, ""},
		"moved in time":        {due(0), []Event{moved}, never, ""},
		"moved late":           {due(-2 * time.Hour), []Event{moved}, at(-2 * time.Hour), "burning lapses"},
		"admitted early":       {due(day), []Event{NewBroken("ill")}, at(-time.Hour), "burning"},
		"admitted late":        {due(-2 * time.Hour), []Event{NewBroken("ill")}, at(-2 * time.Hour), "burning"},
		"admitted after keep":  {due(day), []Event{NewKeep(""), NewBroken("ill")}, never, ""},
		"a scanner's guess":    {guess, []Event{NewBroken("ill"), NewAmend("")}, never, ""},
		"a task is no promise": {Event{Ev: "new", ID: "M-1", Due: at(-day)}, nil, never, ""},
	} {
		s, it := itemOf(t, c.promise, c.history...)
		equal(t, name, it.BrokenAt(noon()), c.broke)
		equal(t, name, flags("burning", it.Burning(noon()), "lapses", brief(s.Lapses(noon())) == "broken P-0001"), c.want)
	}
}

func TestAnItemsTitleSourceAndTags(t *testing.T) {
	for want, e := range map[string]Event{
		"task t  move":           {Ev: "new", Title: "t", What: "w"},
		"task M-0001 self build": {Ev: "new", Src: SrcSelf, Kind: KindBuild},
		"promise w client move":  {Ev: "promise", Title: "t", What: "w"},
		"suspect x  move":        {Ev: "suspect", Text: "x"},
	} {
		_, it := itemOf(t, on("M-1", e))
		equal(t, "item", fmt.Sprint(it.Type, " ", it.Title, " ", it.Src, " ", it.Kind()), want)
	}
	_, it := itemOf(t, Event{Ev: "new", ID: "M-1", Tags: []string{"Money", "ui", "legal"}})
	equal(t, "red", it.RedTag([]string{"legal", "money"}), "money")
	equal(t, "not red", it.RedTag([]string{"prod"}), "")
}

func TestTheEstimateIsAMedian(t *testing.T) {
	closures := func(costs ...[2]int) (events []Event) {
		for i, cost := range costs {
			id := fmt.Sprint("M-", i+2)
			events = append(events, task(id), Event{Ev: "done", ID: id, Minutes: cost[0], Tokens: cost[1]})
		}
		return events
	}
	timed := []Event{when(-day, task("M-9")), when(-80*time.Minute, on("M-9", NewTake())), on("M-9", NewDone())}
	three := closures([2]int{50, 0}, [2]int{10, 7}, [2]int{20, 0})
	for name, c := range map[string]struct {
		item   Event
		others []Event
		want   Estimate
	}{
		"two closures":    {task("M-1"), three[:4], Estimate{}},
		"three":           {task("M-1"), three, Estimate{20, 7}},
		"four":            {task("M-1"), closures([2]int{90, 0}, [2]int{10, 0}, [2]int{20, 0}, [2]int{40, 0}), Estimate{30, 0}},
		"timed from take": {task("M-1"), slices.Concat(three[:4], timed), Estimate{20, 7}},
		"of another kind": {build("M-1"), three, Estimate{}},
		"not a task":      {question(), three, Estimate{}},
	} {
		s, it := itemOf(t, c.item, c.others...)
		equal(t, name, s.Estimate(it), c.want)
	}
}

func TestHowLongWorkIsIdle(t *testing.T) {
	note := func(d time.Duration) Event { return when(d, on("M-1", NewNote(""))) }
	began := when(-5*day, task("M-1"))
	for name, c := range map[string]struct {
		events []Event
		want   time.Duration
	}{
		"an empty ledger":      {nil, 0},
		"no work yet":          {[]Event{on("M-1", NewTake()), began}, 5 * day},
		"a day":                {[]Event{began, note(-3 * day), note(-day), note(-day - time.Hour)}, day},
		"under a day":          {[]Event{began, note(-day - time.Hour), note(-day + time.Second)}, 0},
		"a closure":            {[]Event{began, when(-2*day, on("M-1", NewDone()))}, 2 * day},
		"a note in the future": {[]Event{began, note(9 * day), note(-2 * day)}, 2 * day},
	} {
		equal(t, name, stateOf(t, c.events...).Idle(noon()), c.want)
	}
}
