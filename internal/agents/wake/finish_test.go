package wake

import (
	"testing"
	"time"

	"ulika/internal/agents/sessions"
	"ulika/ledger"
)

func TestWhichEventsARunWrote(t *testing.T) {
	run := Run{ID: "r", Project: "shop", Started: time.Unix(100, 0)}
	own := sessions.Session{Run: "r", Project: "shop", Agent: "shop"}
	atDesk := sessions.Session{Project: "shop", Agent: "shop", Heard: time.Unix(200, 0)}
	gone := sessions.Session{Project: "shop", Agent: "shop", Heard: time.Unix(50, 0)}
	for _, test := range []struct {
		name  string
		event ledger.Event
		other sessions.Session
		want  bool
	}{
		{"marked, from a worktree that it made", ledger.Event{Woken: true, Agent: "shop/fix"}, atDesk, true},
		{"another checkout's", ledger.Event{Agent: "shop/desk"}, gone, false},
		{"unmarked, with nobody else there", ledger.Event{Agent: "shop"}, gone, true},
		{"unmarked, beside an agent of its name", ledger.Event{Agent: "shop"}, atDesk, false},
		{"an ask, with nobody else there", ledger.Event{}, gone, true},
		{"an ask, beside another agent", ledger.Event{}, atDesk, false},
	} {
		if got := wrote(run, test.event, []sessions.Session{own, test.other}); got != test.want {
			t.Errorf("%s: got %t", test.name, got)
		}
	}
}
