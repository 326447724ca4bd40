package wake

import (
	"testing"
	"time"
)

func TestDecide(t *testing.T) {
	for _, test := range []struct {
		name        string
		change      func(*Situation)
		auto, asked Hold
	}{
		{"nothing in the way", func(*Situation) {}, "", ""},
		{"a stop", func(s *Situation) { s.Stopped = true }, Halted, Halted},
		{"bad settings", func(s *Situation) { s.BadSettings = true }, BadSettings, BadSettings},
		{"a run there", func(s *Situation) { s.Running = true }, Running, Running},
		{"another agent there", func(s *Situation) { s.AtWork = true }, AtWork, AtWork},
		{"several projects", func(s *Situation) { s.Unplaced = true }, WhichProject, WhichProject},
		{"no checkout", func(s *Situation) { s.NoCheckout = true }, NoCheckout, NoCheckout},
		{"no program", func(s *Situation) { s.NoProgram = true }, NoProgram, NoProgram},
		{"night", func(s *Situation) { s.Quiet = true }, Quiet, ""},
		{"night, which keeps a fault from the owner", func(s *Situation) { s.Quiet, s.NoProgram = true, true }, Quiet, NoProgram},
		{"a day off", func(s *Situation) { s.DayOff = true }, DayOff, ""},
		{"a usage limit", func(s *Situation) { s.Limited = true }, Limit, ""},
		{"a refused login", func(s *Situation) { s.Refused = true }, Refused, ""},
		{"one start left", func(s *Situation) { s.Starts = 9 }, "", ""},
		{"none left", func(s *Situation) { s.Starts = 10 }, NoStarts, ""},
		{"tokens with no budget", func(s *Situation) { s.Tokens = 1e9 }, "", ""},
		{"the budget spent", func(s *Situation) { s.Tokens, s.DailyTokens = 500, 500 }, NoTokens, ""},
		{"one idle run", func(s *Situation) { s.IdleRuns = 1 }, "", ""},
		{"two", func(s *Situation) { s.IdleRuns = 2 }, GaveUp, ""},
		{"somebody's changes", func(s *Situation) { s.Uncommitted = true }, Uncommitted, ""},
	} {
		s := Situation{StartsPerDay: 10}
		test.change(&s)
		auto := Decide(s)
		s.Asked = true
		if asked := Decide(s); auto != test.auto || asked != test.asked {
			t.Errorf("%s: auto gives %q and the word %q, want %q and %q", test.name, auto, asked, test.auto, test.asked)
		}
	}
}

func TestOnlyARunThatHadItsChanceCountsAsIdle(t *testing.T) {
	ended := func(cause Cause, idle bool, work string) Run {
		return Run{Work: []string{work}, Ended: time.Unix(1, 0), Cause: cause, Idle: idle}
	}
	idle, useful := ended(Finished, true, "w"), ended(Finished, false, "w")
	ordered := useful
	ordered.Order.Key = "wake"
	for name, test := range map[string]struct {
		runs []Run
		want int
	}{
		"a useful run begins the count again": {[]Run{idle, useful, idle, ended(Finished, true, "other")}, 1},
		"runs that were cut short":            {[]Run{idle, ended(Stopped, false, "w"), ended(CutOff, false, "w"), idle}, 2},
		"given up, and other work gets done":  {[]Run{idle, idle, useful}, 2},
		"given up, and the owner's run works": {[]Run{idle, idle, ordered}, 0},
	} {
		if got, _ := idleRuns(test.runs, Work{Key: "w"}); got != test.want {
			t.Errorf("%s: got %d, want %d", name, got, test.want)
		}
	}
}
