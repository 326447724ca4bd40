package ledger

import (
	"slices"
	"testing"
)

func task(id string) Event  { return Event{Ev: "new", ID: id} }
func build(id string) Event { return Event{Ev: "new", ID: id, Kind: KindBuild} }

// inWork returns the tasks, each with a take.
func inWork(tasks ...Event) (events []Event) {
	for _, e := range tasks {
		events = append(events, e, on(e.ID, NewTake()))
	}
	return events
}

func TestWhatADecisionWrites(t *testing.T) {
	const resumed = "decide A-0001 a owner; resumed M-0001 A-0001"
	const queued = "decide A-0001 a owner; resumed M-0001 queue A-0001"
	waiting := question(withCommands, aboutTask)
	for name, c := range map[string]struct {
		ask    Event
		others []Event
		choice string
		want   string
	}{
		"a command":           {question(withCommands), nil, "a", "decide A-0001 a owner"},
		"no command":          {question(), nil, "b", "decide A-0001 b owner; new M-0001 b A-0001"},
		"no branch":           {question(), nil, "done", "decide A-0001 done owner"},
		"a task waits":        {waiting, inWork(task("M-1"), task("M-2"), build("M-3")), "a", resumed},
		"the task has ended":  {waiting, []Event{task("M-1"), on("M-1", NewDone())}, "a", "decide A-0001 a owner"},
		"three are in work":   {waiting, inWork(task("M-1"), task("M-2"), task("M-3"), task("M-4")), "a", queued},
		"three are not taken": {waiting, []Event{task("M-1"), task("M-2"), task("M-3"), task("M-4")}, "a", resumed},
		"another build":       {waiting, inWork(build("M-1"), build("M-2")), "a", queued},
		"a build and a move":  {waiting, inWork(build("M-1"), task("M-2")), "a", resumed},
		"drop it": {question(dropsTask), []Event{task("M-1")}, "a",
			"decide A-0001 a owner; drop M-0001 owner A-0001 stale"},
		"keep it":             {question(dropsTask), []Event{task("M-1")}, "b", "decide A-0001 b owner; resumed M-0001 A-0001"},
		"drop a missing task": {question(dropsTask), nil, "a", "decide A-0001 a owner"},
		"an undo is to run": {
			question(withCommands), []Event{decided("a", ByDefault), NewRunning("a"), ran("a", "ok"), NewUndone("")}, "b",
			"chosen A-0001 b owner",
		},
	} {
		s, ask := itemOf(t, c.ask, c.others...)
		equal(t, name, brief(s.Decide(ask, decided(c.choice, ByOwner))), c.want)
	}
}

func TestAFollowupNamesItsAsk(t *testing.T) {
	s, ask := itemOf(t, question())
	e := s.Decide(ask, decided("b", ByOwner))[1]
	equal(t, "fields", [6]string{e.Title, e.Check, e.Src, e.Kind, e.Anchor, e.Of},
		[6]string{"Q → right", "A-0001: right", SrcOwner, KindMove, "ask:A-0001", uid(1)})
}

func TestWhatAnUndoWrites(t *testing.T) {
	const undone = "undone A-0001 a 1/9"
	done := []Event{NewRunning("a"), ran("a", "ok")}
	followup := func(id, what, of string) Event { return Event{Ev: "new", ID: id, Ask: "A-0001", Of: of, What: what} }
	dropped := func(ask string) []Event { return []Event{task("M-1"), {Ev: "drop", ID: "M-1", Ask: ask}} }
	for name, c := range map[string]struct {
		ask        Event
		after      []Event
		then, want string
	}{
		"nothing began":           {question(withCommands), nil, "", undone},
		"nothing began, then b":   {question(withCommands), nil, "b", undone + "; decide A-0001 b owner 1/9"},
		"the command ran":         {question(withCommands), done, "", undone},
		"the command ran, then b": {question(withCommands), done, "b", undone + "; chosen A-0001 b owner 1/9"},
		"no commands":             {question(), nil, "", undone + "; new M-0001 undo A-0001"},
		"no commands, then b": {
			question(), nil, "b", undone + "; new M-0001 undo A-0001; decide A-0001 b owner 1/9; new M-0002 b A-0001",
		},
		"follow-ups are open": {
			question(), []Event{followup("M-1", "a", uid(1)), followup("M-2", BranchUndo, uid(1)), followup("M-3", "a", "other")},
			"",
			"undone A-0001 a unbegun 1/9; drop M-0001 ulika A-0001 A-0001 was undone",
		},
		"it dropped a task":        {question(dropsTask), dropped("A-0001"), "", undone + "; undone M-0001 1/9"},
		"another dropped the task": {question(dropsTask), dropped(""), "", undone},
		"the task is open":         {question(dropsTask), []Event{task("M-1")}, "", undone},
		"the task is missing":      {question(dropsTask), nil, "", undone},
	} {
		s, ask := itemOf(t, c.ask, slices.Concat([]Event{decided("a", ByDefault)}, c.after)...)
		equal(t, name, brief(s.Undo(ask, "1/9", c.then)), c.want)
	}
}

func TestWhatADropWrites(t *testing.T) {
	s := stateOf(t, task("M-1"), task("M-2"), question(dropsTask), on("A-2", question(aboutTask)))
	for id, want := range map[string]string{
		"M-1": "drop M-0001 why; drop A-0001 ulika M-0001 has ended",
		"M-2": "drop M-0002 why",
		"A-2": "drop A-0002 why; resumed M-0001 A-0002",
	} {
		equal(t, id, brief(s.Drop(find(t, s, id), NewDrop("", "why"))), want)
	}
}
