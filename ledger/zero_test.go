package ledger

import (
	"strings"
	"testing"
	"time"

	"ulika/schedule"
)

func TestAFileWithNoZoneIsInUTC(t *testing.T) {
	const line = `{"ts":"2026-08-04 12:00","ev":"new","id":"M-1"}` + "\n"
	f := fileOf(t, line)
	f.Zone = nil
	created, err := f.Create(noon().In(time.FixedZone("", 3600)), NewTask("t", "c", SrcSelf))
	must(t, err)
	equal(t, "written", created[0].TS, noon())
	equal(t, "read", read(t, f, Scope{}).Queue(noon())[0].Origin().TS, noon())
	missing, err := f.Missing(strings.NewReader(line))
	must(t, err)
	equal(t, "missing", missing, 0)
	equal(t, "a zero File", len(read(t, &File{}, Everything()).All("")), 0)
}

func TestAZeroStateAndItemAreEmpty(t *testing.T) {
	var s State
	var it Item
	build, moves := s.Plan(noon())
	equal(t, "what they hold", len(s.Agenda(noon()))+len(moves)+len(s.News(noon()))+len(s.Lapses(noon()))+len(s.Undo(&it, "",
		"a")), 0)
	equal(t, "what holds", flags(
		"open", it.Open(), "build", build != nil, "taken", s.BuildTaken(noon()), "idle", s.Idle(noon()) > 0, "same",
		s.Same(&it) != nil,
		"decision", it.Decision(), "undoable", it.Undoable(), "closed", it.Closed(), "told", it.ToldLongAgo(noon()),
		"client", it.ToClient(), "red", it.RedTag([]string{"money"}) != "", "blocked", s.Blocked(&it), "doubtful",
		s.Doubtful(&it),
	), "open")
	equal(t, "deadline", it.DeadlineFrom(noon(), schedule.Quiet{}), at(time.Hour))
	equal(t, "seq", it.Event(NewDone()).Seq, 1)
	equal(t, "first id", s.Create(NewTask("t", "c", SrcSelf)).ID, "M-0001")
}
