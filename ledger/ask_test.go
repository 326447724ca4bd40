package ledger

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"ulika/schedule"
)

// question is a reversible decision with a default, after some changes.
func question(changes ...func(*Event)) Event {
	e := Event{Ev: "ask", ID: "A-0001", Title: "Q", A: "left", B: "right", Undo: "back", Default: "a",
		Deadline: at(2 * time.Hour)}
	for _, change := range changes {
		change(&e)
	}
	return e
}

func withCommands(e *Event)           { e.RunA, e.RunB, e.RunUndo = "run-a", "run-b", "run-undo" }
func aboutTask(e *Event)              { e.Task = "M-0001" }
func dropsTask(e *Event)              { e.Task, e.Drops, e.Why = "M-0001", true, "stale" }
func shown() Event                    { return newDelivered("1/1", time.Time{}, at(time.Hour)) }
func decided(choice, by string) Event { return NewDecide(choice, by, "", "") }
func ran(what, result string) Event   { return NewRan(what, result, "", "") }

func foreign(e Event) Event {
	e.UID = "-"
	return e
}

func on(id string, e Event) Event {
	e.ID = id
	return e
}

func when(d time.Duration, e Event) Event {
	e.TS = at(d)
	return e
}

func TestWhichAskMayHaveADefault(t *testing.T) {
	for name, c := range map[string]struct {
		change   func(*Event)
		decision bool
		want     string
	}{
		"a reversible decision": {func(*Event) {}, true, "a"},
		"a named need":          {func(e *Event) { e.Need, e.Default = NeedDecision, "Б" }, true, "b"},
		"only branch a":         {func(e *Event) { e.B = "" }, true, "a"},
		"only branch b":         {func(e *Event) { e.A = "" }, true, "a"},
		"irreversible":          {func(e *Event) { e.Irreversible = true }, true, ""},
		"no deadline":           {func(e *Event) { e.Deadline = time.Time{} }, true, ""},
		"no such branch":        {func(e *Event) { e.Default = "c" }, true, ""},
		"no branches":           {func(e *Event) { e.A, e.B = "", "" }, false, ""},
		"access":                {func(e *Event) { e.Need = NeedAccess }, false, ""},
		"hands":                 {func(e *Event) { e.Need = NeedHands }, false, ""},
		"not an ask":            {func(e *Event) { e.Ev = "new" }, false, ""},
	} {
		s, ask := itemOf(t, question(c.change), shown())
		equal(t, name+": default", ask.Default, c.want)
		equal(t, name+": expired", ask.Expired(at(day), at(day)), c.want != "")
		equal(t, name+": decision", ask.Decision(), c.decision)
		equal(t, name+": counts as a question", len(s.Questions()) == 1, c.decision)
	}
	s, _ := itemOf(t, question(dropsTask))
	equal(t, "a request to drop is no question", len(s.Questions()), 0)
}

func TestWhatEventsDoToAnAsk(t *testing.T) {
	byDefault, undone := decided("a", ByDefault), NewUndone("")
	for _, c := range []struct {
		history     []Event
		want, steps string
	}{
		{nil, "open", ""},
		{[]Event{shown()}, "open ticking", ""},
		{[]Event{foreign(shown())}, "open", ""},
		{[]Event{shown(), NewPaused("words", "")}, "open paused", ""},
		{[]Event{shown(), NewPaused(whyGap, "")}, "open paused interrupted", ""},
		{[]Event{shown(), NewPaused(whyGap, ""), shown()}, "open ticking", ""},
		{[]Event{shown(), NewNoDefault("")}, "open", ""},
		{[]Event{NewConfirmed("a", "")}, "open", ""},
		{[]Event{undone}, "open", ""},
		{[]Event{NewDrop("", "")}, "", ""},
		{[]Event{shown(), decided("b", ByOwner)}, "unstarted", "b0 waits"},
		{[]Event{byDefault}, "undoable unstarted", "a0 waits"},
		{[]Event{foreign(byDefault)}, "undoable", ""},
		{[]Event{byDefault, NewConfirmed("a", "")}, "undoable confirmed unstarted", "a0 waits"},
		{[]Event{byDefault, decided("b", ByOwner)}, "undoable unstarted", "a0 waits"},
		{[]Event{byDefault, newChosen("b", "")}, "undoable unstarted", "a0 waits"},
		{[]Event{decided("a", ByRelay), decided("b", ByOwner)}, "unstarted", "b0 waits"},
		{[]Event{decided("a", ByRelay), decided("b", ByRelay)}, "undoable unstarted", "a0 waits"},
		{[]Event{decided("a", ByRelay), NewRunning("a"), decided("b", ByOwner)}, "undoable", "a0 runs"},
		{[]Event{byDefault, NewRunning("a"), ran("a", "ok")}, "undoable", "a0 ok"},
		{[]Event{byDefault, NewRunning("a"), NewRunning("a"), ran("a", "ok"), ran("a", "fail")}, "undoable", "a0 ok, a0 fail"},
		{[]Event{byDefault, NewRunning("b")}, "undoable", "a0 waits, b0 runs"},
		{[]Event{shown(), byDefault, NewConfirmed("a", ""), undone}, "open", ""},
		{[]Event{byDefault, undone, decided("b", ByOwner)}, "unstarted", "b1 waits"},
		{[]Event{byDefault, NewRunning("a"), undone}, "open", "a0 runs, undo0 waits"},
		{[]Event{byDefault, NewRunning("a"), undone, newChosen("b", ""), ran("undo", "ok")}, "open chosen", "a0 runs, undo0 ok"},
		{[]Event{byDefault, NewRunning("a"), undone, newChosen("b", ""), ran("undo", "fail")}, "open", "a0 runs, undo0 fail"},
		{[]Event{byDefault, NewRunning("a"), undone, newChosen("b", ""), ran("a", "fail")}, "open chosen",
			"a0 fail, undo0 waits"},
	} {
		_, ask := itemOf(t, question(withCommands), c.history...)
		equal(t, brief(c.history), flags(
			"open", ask.Open(), "ticking", ask.Ticking(), "paused", ask.Paused != nil, "interrupted", ask.Interrupted(),
			"undoable", ask.Undoable(), "confirmed", ask.Confirmed, "unstarted", ask.Unstarted(), "chosen", ask.Chosen != nil,
		), c.want)
		var steps []string
		for _, step := range ask.Steps {
			status := "waits"
			if step.Ran != nil {
				status = step.Ran.Result
			} else if step.Running != nil {
				status = "runs"
			}
			equal(t, "command", step.Command, "run-"+step.What)
			steps = append(steps, fmt.Sprint(step.What, step.Round, " ", status))
		}
		equal(t, brief(c.history), strings.Join(steps, ", "), c.steps)
	}
}

func TestAnAskExpiresByBothClocks(t *testing.T) {
	for name, c := range map[string]struct {
		date, deadline time.Time // of a delivery an hour before noon
		now, chatNow   time.Duration
		want           bool
	}{
		"both at the deadline":      {time.Time{}, noon(), 0, 0, true},
		"ours before it":            {time.Time{}, noon(), -1, day, false},
		"the chat's before it":      {time.Time{}, noon(), day, -1, false},
		"the card stated none":      {time.Time{}, time.Time{}, day, day, false},
		"the chat's is ahead":       {at(-50 * time.Minute), noon(), 0, 10*time.Minute - 1, false},
		"and has counted as much":   {at(-50 * time.Minute), noon(), 0, 10 * time.Minute, true},
		"ahead by under a minute":   {at(-time.Hour + 59*time.Second), noon(), 0, 0, true},
		"the chat's is behind ours": {at(-2 * time.Hour), noon(), 0, -1, false},
	} {
		_, ask := itemOf(t, question(), newDelivered("1/1", c.date, c.deadline))
		equal(t, name, ask.Expired(at(c.now), at(c.chatNow)), c.want)
	}
}

func TestAnAsksClock(t *testing.T) {
	s, ask := itemOf(t, question(), shown())
	equal(t, "read since it was shown", brief(ask.Interrupt(at(-time.Hour), noon())), "")
	equal(t, "a gap in reading", brief(ask.Interrupt(at(-time.Hour+1), noon())), "paused A-0001 gap")
	equal(t, "shown in the future", brief(ask.Interrupt(at(-9*day), at(-2*day))), "paused A-0001 gap")
	equal(t, "delivered twice", brief(s.Deliver(ask, "1/2", noon(), at(day))), "")
	equal(t, "delivered but gone", brief(stateOf(t).Deliver(ask, "1/2", noon(), at(day))), "")
	s, ask = itemOf(t, question(), NewDrop("", ""))
	equal(t, "delivered but ended", brief(s.Deliver(ask, "1/2", noon(), at(day))), "")
	s, ask = itemOf(t, question())
	equal(t, "delivered", brief(s.Deliver(ask, "1/2", noon(), at(day))), "delivered A-0001 1/2")
	equal(t, "not ticking", brief(ask.Interrupt(noon(), noon())), "")

	night, err := schedule.ParseQuiet("22:00-08:00", time.UTC)
	must(t, err)
	equal(t, "the three hours given", ask.DeadlineFrom(noon(), night), at(3*time.Hour))
	equal(t, "an hour awake", ask.DeadlineFrom(at(11*time.Hour), night), at(21*time.Hour))

	_, ask = itemOf(t, question(), NewNote(""), shown(), shown(), foreign(shown()), decided("a", ByDefault))
	h := ask.History
	equal(t, "first shown", ask.FirstShown, h[1])
	for i, want := range []*Event{nil, h[1], h[2], h[2], h[2]} {
		equal(t, fmt.Sprint("shown before ", i), ask.ShownBefore(h[i]), want)
	}
}

func TestWhenACommandIsBlocked(t *testing.T) {
	relayed := decided("a", ByRelay)
	told := NewTold("", "", []string{"A-0001:" + uid(2)})
	followup := func(what string) Event { return Event{Ev: "new", ID: "M-1", Ask: "A-0001", Of: uid(1), What: what} }
	for name, c := range map[string]struct {
		history []Event
		want    bool
	}{
		"no command":                {nil, false},
		"the owner's answer":        {[]Event{decided("a", ByOwner)}, false},
		"relayed and not told":      {[]Event{relayed}, true},
		"relayed and told":          {[]Event{relayed, told}, false},
		"relayed and confirmed":     {[]Event{relayed, NewConfirmed("a", "")}, false},
		"already running":           {[]Event{relayed, NewRunning("a")}, false},
		"a rollback task is open":   {[]Event{decided("a", ByOwner), followup(BranchUndo)}, true},
		"another follow-up is open": {[]Event{decided("a", ByOwner), followup("b")}, false},
		"an undo never waits": {[]Event{relayed, NewRunning("a"), ran("a", "ok"), NewUndone(""), followup(BranchUndo)},
			false},
	} {
		s, ask := itemOf(t, question(withCommands), c.history...)
		equal(t, name, s.Blocked(ask), c.want)
	}
}
