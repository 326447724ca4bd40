package sessions

import (
	"fmt"
	"strings"
	"testing"

	"ulika/internal/agents/facts"
	"ulika/internal/test/ledgertest"
)

// lived returns a session after some facts, each a time from noon and a kind: "-2h started; -1h asked".
func lived(id, history string) Session {
	kinds := map[string]facts.Kind{
		"started": facts.Started, "prompted": facts.Prompted, "calling": facts.Calling, "asked": facts.Asked,
		"called": facts.Called, "took": facts.Called, "other": facts.Called,
		"stopped": facts.Stopped, "busy": facts.Stopped,
		"interrupted": facts.Interrupted, "failed": facts.Failed, "closed": facts.Closed,
	}
	s := Session{ID: id, Program: "claude"}
	for fact := range strings.SplitSeq(history, "; ") {
		offset, kind, _ := strings.Cut(fact, " ")
		f := facts.Fact{Kind: kinds[kind], At: ledgertest.At(offset), Text: "make"}
		f.Failure = facts.Failure{Cause: facts.Credit, At: f.At}
		switch kind {
		case "took":
			f.Took = []string{"M-0001"}
		case "busy":
			f.Background.Commands = true
		case "other":
			f.Text = "Read"
		}
		s.Note(f)
	}
	return s
}

func TestWhatASessionIsDoing(t *testing.T) {
	for history, want := range map[string]string{
		"-2h started; -29m called":                  "working 10:00",
		"-2h started; -30m called":                  "silent 11:30",
		"-2h started; -1h asked":                    "waiting 11:00",
		"-73h asked":                                "waiting 11:00",
		"-169h asked":                               "silent 11:00",
		"-20m started; -10m busy; -9m interrupted":  "working 11:40",
		"-20m busy; -10m prompted; -9m interrupted": "idle 11:51",
		"-1h started; -30m busy":                    "silent 11:30",
		"-9m asked; -8m other":                      "working 11:51",
		"-9m calling; -9m asked; -8m other":         "waiting 11:51",
		"-9m asked; -8m59.9s called":                "working 11:51",
		"-9m asked; -8m interrupted":                "idle 11:52",
		"-2h started; -1h stopped":                  "idle 11:00",
		"-20m started; -10m busy":                   "working 11:40",
		"-1h failed; -59m interrupted":              "cut-off 11:00",
		"-1h failed; -59m closed":                   "cut-off 11:00",
		"-1h failed; -9m prompted":                  "working 11:51",
		"-2h started; -1h stopped; -59m closed":     "ended 11:01",
	} {
		if state, since := lived("a", history).Now(ledgertest.Noon()); string(state)+since.Format(" 15:04") != want {
			t.Errorf("%s: %s since %s, want %s", history, state, since, want)
		}
	}
}

func TestWhatATranscriptAdds(t *testing.T) {
	failure := func(at string) facts.Ending {
		return facts.Ending{Failure: facts.Failure{Cause: facts.Limit, At: ledgertest.At(at)}}
	}
	overload := facts.Ending{Failure: facts.Failure{Cause: facts.Passing, At: ledgertest.At("-8m")}}
	for _, c := range []struct {
		history string
		ending  facts.Ending
		want    string
	}{
		{"-9m prompted", failure("-8m"), "cut-off limit"},
		{"-9m prompted; -8m closed", failure("-8m1s"), "cut-off limit"},
		{"-9m prompted; -8m failed", failure("-8m1s"), "cut-off limit"},
		{"-9m prompted; -8m failed", overload, "cut-off credit"},
		{"-9m started", failure("-3h"), "working "},
		{"-9m prompted; -1m stopped", failure("-8m"), "idle "},
		{"-9m failed", facts.Ending{Answered: ledgertest.At("-1m")}, "cut-off "},
		{"-2h prompted", facts.Ending{Moved: ledgertest.At("-1m")}, "working "},
		{"-2h prompted", facts.Ending{Moved: ledgertest.At("+1h")}, "silent "},
		{"-9m asked", facts.Ending{Moved: ledgertest.At("-8m")}, "waiting "},
		{"-9m asked", facts.Ending{Interrupted: ledgertest.At("-8m59s")}, "idle "},
		{"-9m asked", facts.Ending{Interrupted: ledgertest.At("-10m")}, "waiting "},
		{"-9m asked", facts.Ending{Answered: ledgertest.At("-7m")}, "working "},
	} {
		s := lived("a", c.history)
		s.NoteEnding(c.ending, ledgertest.Noon())
		if state, _ := s.Now(ledgertest.Noon()); fmt.Sprint(state, " ", s.Failure.Cause) != c.want {
			t.Errorf("%s, then %+v: %s %s, want %s", c.history, c.ending, state, s.Failure.Cause, c.want)
		}
	}
}

func TestWhoHasLeftATaskHalfWay(t *testing.T) {
	state := ledgertest.Read(t, "-3h new M-0001 title=Fix; -2h take M-0001")
	for _, c := range [][3]string{ // the facts of a and of b, and who has left it
		{"-3h started", "-3h closed", "a"},
		{"-4h stopped", "-3h closed", ""},
		{"-3h started; -4m stopped", "-3h closed", ""},
		{"-3h started; -5m stopped", "-3h closed", "a"},
		{"-3h started; -1m closed", "-3h closed", "a"},
		{"-3h started; -1h asked", "-3h closed", ""},
		{"-3h started; -1h stopped", "-3h started; -1m called", ""},
		{"-2h took; -1h stopped", "-3h started; -1m called", "a"},
		{"-2h took; -1h stopped", "-9m started", "a"},
		{"-2h took; -1h closed", "-9m started", ""},
		{"-2h took", "-2h started; -1m called", "a"},
		{"-2h took; -1h closed", "-9m started; -8m failed", "a"},
		{"-2h took", "-110m started; -1m called", "a"},
	} {
		got := ""
		for _, row := range Overview([]Session{lived("b", c[1]), lived("a", c[0])}, state, ledgertest.Noon()) {
			got += strings.Repeat(row.Session.ID, len(row.HalfWay))
		}
		if got != c[2] {
			t.Errorf("%q: %q", c, got)
		}
	}
}

func TestWhenARefusalStillHolds(t *testing.T) {
	for history, holds := range map[string]bool{
		"-2h stopped": true, "-2h prompted; -9m called": true, "-9m prompted": true,
		"-9m stopped": false, "-10m prompted; -9m calling": false,
	} {
		if got := Refused([]Session{lived("a", "-1h failed"), lived("b", history)}, ledgertest.Noon()); (len(got) == 1) != holds {
			t.Errorf("%s: %d refused", history, len(got))
		}
	}
}

func TestAWaitLastsAsLongAsItsProgram(t *testing.T) {
	for _, c := range []struct {
		history string
		alive   []bool // at each tick
		want    State
	}{
		{"-400h asked", []bool{true, true}, Waiting},
		{"-1h asked", []bool{true, false}, Ended},
		{"-1h asked", []bool{false, false}, Waiting}, // it runs where the tick cannot see it
	} {
		s := lived("a", c.history)
		for _, alive := range c.alive {
			s.NoteAsker("", alive, false)
		}
		if state, _ := s.Now(ledgertest.Noon()); state != c.want {
			t.Errorf("%+v: %s", c, state)
		}
	}
}

func TestAResetWithNoZoneIsKeptAsTheHookReadIt(t *testing.T) {
	s := lived("a", "-9m prompted")
	for _, resets := range []string{"+2h", "+7h"} {
		limit := facts.Failure{Cause: facts.Limit, At: ledgertest.At("-8m"), Resets: ledgertest.At(resets), Unzoned: true}
		s.NoteEnding(facts.Ending{Failure: limit}, ledgertest.Noon())
	}
	if !s.Failure.Resets.Equal(ledgertest.At("+2h")) {
		t.Errorf("it resets at %v", s.Failure.Resets)
	}
}
