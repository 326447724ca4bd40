package ledger

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
)

func places(entries ...Entry) string {
	var all []string
	for _, e := range entries {
		all = append(all, strings.TrimSpace(fmt.Sprint(e.ID, " ", e.Reason)))
	}
	return strings.Join(all, ", ")
}

func TestTheReasonForAPlace(t *testing.T) {
	const midnight = 12 * time.Hour
	for _, c := range []struct {
		want Reason
		rank int
		e    Event
	}{
		{PromiseBroken, 0, Event{Ev: "promise", Due: noon()}},
		{PromiseBurning, 0, Event{Ev: "promise", Due: at(time.Hour)}},
		{Oldest, 5, Event{Ev: "promise", Due: at(2 * time.Hour), Bleed: "1", Paid: true, Src: SrcOwner}},
		{RollsBack, 2, Event{Ev: "new", Ask: "A-1", What: BranchUndo}},
		{CarriesOut, 2, Event{Ev: "new", Ask: "A-1", What: "a"}},
		{Bleeding, 2, Event{Ev: "new", Bleed: "60/day", Due: noon()}},
		{Overdue, 2, Event{Ev: "new", Due: noon()}},
		{DueToday, 2, Event{Ev: "new", Due: at(midnight - time.Second), Paid: true}},
		{Paid, 2, Event{Ev: "new", Due: at(midnight), Paid: true}},
		{TodaysBuild, 2, Event{Ev: "new", Kind: KindBuild}},
		{Paid, 2, Event{Ev: "new", Kind: KindBuild, Paid: true}},
		{SaidToday, 3, Event{Ev: "new", Src: SrcOwner, TS: at(-midnight)}},
		{Oldest, 5, Event{Ev: "new", Src: SrcOwner, TS: at(-midnight - time.Second)}},
		{Oldest, 5, Event{Ev: "new", Src: SrcOwner, TS: at(midnight)}},
		{Oldest, 5, Event{Ev: "new", What: BranchUndo, TS: at(-10 * day)}},
		{Forgotten, 4, Event{Ev: "new", TS: at(-10*day - time.Second)}},
	} {
		entry := stateOf(t, on("M-1", c.e)).Queue(noon())[0]
		equal(t, c.want, fmt.Sprint(entry.Reason, entry.rank), fmt.Sprint(c.want, c.rank))
	}
}

func TestTheOrderOfTheQueue(t *testing.T) {
	from := func(id, src string, paid bool) Event {
		return when(-day, Event{Ev: "new", ID: id, Src: src, Paid: paid})
	}
	for name, c := range map[string]struct {
		events []Event
		want   string
	}{
		"oldest first": {[]Event{task("M-2"), task("M-1"), when(-day, task("M-3"))},
			"M-0003 oldest, M-0001 oldest, M-0002 oldest"},
		"reopened": {[]Event{task("M-1"), task("M-2"), on("M-2", NewDone()), on("M-2", NewUndone(""))},
			"M-0002 reopened, M-0001 oldest"},
		"the agent's own work yields to the owner's": {
			[]Event{from("M-1", SrcSelf, true), from("M-2", SrcClient, false), from("M-3", SrcOwner, false),
				from("M-4", SrcClient, false)},
			"M-0002 oldest, M-0003 oldest, M-0001 paid, M-0004 oldest",
		},
		"unless it has a measured loss": {
			[]Event{from("M-1", SrcOwner, false), {Ev: "new", ID: "M-2", Src: SrcSelf, Bleed: "1"}},
			"M-0002 bleeding, M-0001 oldest",
		},
		"and not to a promise": {
			[]Event{from("M-1", SrcSelf, false), {Ev: "promise", ID: "P-1", Src: SrcOwner, Due: at(day)}},
			"M-0001 oldest, P-0001 oldest",
		},
		"the day's build follows what is pressing": {
			[]Event{task("M-1"), build("M-2"), build("M-3"), from("M-4", "", true)},
			"M-0004 paid, M-0002 todays-build, M-0001 oldest, M-0003 oldest",
		},
		"until one is taken": {append(inWork(build("M-2")), task("M-1")), "M-0001 oldest, M-0002 oldest"},
		"what is left out comes last": {
			[]Event{
				task("M-1"), question(aboutTask), task("M-2"), {Ev: "promise", ID: "P-1", Auto: true}, {Ev: "suspect", ID: "S-1"},
				task("M-3"), on("M-3", NewDone()),
			},
			"M-0002 oldest, M-0001, P-0001, A-0001",
		},
	} {
		equal(t, name, places(stateOf(t, c.events...).Agenda(noon())...), c.want)
	}
}

func TestThePlanOfADay(t *testing.T) {
	moves := []Event{{Ev: "promise", ID: "P-1"}, task("M-3"), task("M-4"), task("M-5"), task("M-6")}
	for want, events := range map[string][]Event{
		"":                    moves,
		"M-0001 todays-build": append([]Event{build("M-1"), build("M-2")}, moves...),
		"M-0002 oldest":       slices.Concat([]Event{build("M-1")}, inWork(build("M-2")), moves),
	} {
		build, moves := stateOf(t, events...).Plan(noon())
		equal(t, "moves", places(moves...), "M-0003 oldest, M-0004 oldest, M-0005 oldest")
		if (build == nil) != (want == "") || build != nil && places(*build) != want {
			t.Errorf("the build is %v, want %q", build, want)
		}
	}
	first, _ := stateOf(t, slices.Concat(inWork(build("M-1")), []Event{build("M-2")})...).Plan(noon())
	equal(t, "a build at the head", places(*first), "M-0001 oldest")
}
