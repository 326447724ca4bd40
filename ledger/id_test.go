package ledger

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

func TestIDsAsPeopleTypeThem(t *testing.T) {
	for typed, want := range map[string]string{
		"m142": "M-0142", " М–142 ": "M-0142", "р7": "P-0007", "а--3": "A-0003", "s0": "S-0000", "M-1234": "M-1234",
		"M-012345":    "M-12345",
		"M-536870911": "M-536870911", "m1-9F3A": "M-0001-9f3a",
		"": "", "M": "", "M-": "", "X-1": "", "142": "", "M-1x": "", "M+1": "", "M-536870912": "", "M-1-9f3": "", "M-1-9f3g": "",
		"M-1x9f3a": "", "-9f3a": "", "X-1-9f3a": "",
	} {
		got, ok := ParseID(typed)
		equal(t, typed, fmt.Sprint(got, ok), fmt.Sprint(want, want != ""))
		if ok {
			short, _, _ := strings.Cut(want[2:], "-")
			equal(t, typed+" in a line", stateOf(t, task(typed)).All("")[0].ID, want[:2]+short)
		}
	}
	for _, typed := range []string{"M-00142", "m-0142", "M00142", "M--142"} {
		equal(t, typed+" in a line", stateOf(t, task(typed)).All("")[0].ID, "M-0142")
	}
	equal(t, "FindIDs", fmt.Sprint(FindIDs("m1, (A-3) —p2— M-0001 am4 a5b M-7-9f3a")), "[M-0001 A-0003 P-0002 M-0007-9f3a]")
}

func TestWhichEventsAreOwn(t *testing.T) {
	for uid, want := range map[string]bool{
		"0123456789abcdef": true, "": false, "0123456789abcde": false, "0123456789abcdeg": false, "0123456789abcdeF": false,
	} {
		e := Event{UID: uid, hash: 255}
		equal(t, uid, e.Own(), want)
		equal(t, uid, e.Key(), map[bool]string{true: uid, false: "hff"}[want])
	}
}

func TestFindRefusesWithWhatToDo(t *testing.T) {
	s := stateOf(t, Event{Ev: "new", ID: "M-1", Title: "ours"}, when(0, Event{Ev: "new", ID: "M-1", Title: "theirs"}))
	twins := s.All(Task)
	for id, want := range map[string]string{
		"x":  `"x" is not an id`,
		"m2": "there is no M-0002",
		"m1": fmt.Sprintf("M-0001 was made in more than one clone; say which: %s (ours) or %s (theirs)", twins[0].Label,
			twins[1].Label),
	} {
		if it, err := s.Find(id); it != nil || !strings.HasPrefix(fmt.Sprint(err), want) {
			t.Errorf("%s: %v", id, err)
		}
	}
	for _, it := range twins {
		equal(t, "by label", find(t, s, it.Label), it)
		equal(t, "Same", s.Same(it), it)
	}
}

func TestWhichTwinAnEventBelongsTo(t *testing.T) {
	ours, theirs := when(-3*time.Hour, Event{Ev: "new", ID: "M-1", Title: "ours"}),
		when(-2*time.Hour, Event{Ev: "new", ID: "M-1", Title: "theirs"})
	done := func(item string) Event { return Event{Ev: "done", ID: "M-1", Item: item} }
	for name, c := range map[string]struct {
		events []Event
		want   string
	}{
		"the one it names":       {[]Event{ours, theirs, done(uid(1))}, "ours"},
		"the nearest above":      {[]Event{ours, theirs, done("")}, "theirs"},
		"and not one below":      {[]Event{ours, foreign(done("")), theirs}, "ours"},
		"one that existed":       {[]Event{ours, theirs, when(-150*time.Minute, done(""))}, "ours"},
		"even if it is below":    {[]Event{theirs, when(-150*time.Minute, done("")), ours}, "ours"},
		"a missing item":         {[]Event{ours, foreign(theirs), done(uid(9))}, "M-0001"},
		"an edited foreign line": {[]Event{foreign(ours), theirs, done("h1")}, "ours"},
		"a foreign line's guess": {[]Event{ours, foreign(done(uid(9)))}, "ours"},
		"no item at all":         {[]Event{done("")}, "M-0001"},
	} {
		s := stateOf(t, c.events...)
		got := s.Orphans()
		for _, it := range filter(s.All(Task), (*Item).Closed) {
			got = append(got, it.Title)
		}
		equal(t, name, strings.Join(got, " "), c.want)
	}
}

func TestTheOrderOfAHistory(t *testing.T) {
	note := func(text string, seq int) Event { return Event{Ev: "note", Text: text, Seq: seq} }
	doubled, late := note("x", 1), when(-day, note("late", 4))
	doubled.UID, late.After = uid(99), at(-time.Hour)
	_, it := itemOf(t, task("M-1"), note("third", 3), foreign(note("foreign", 0)), foreign(note("foreign", 0)), late,
		note("second", 2),
		doubled, doubled, when(-2*time.Hour, note("early", 0)))
	var texts []string
	for _, e := range it.History {
		texts = append(texts, e.Text)
	}
	equal(t, "order", strings.Join(texts, " "), "early x second third foreign late")
	equal(t, "the next", it.Event(NewDone()).Seq, 5)
}
