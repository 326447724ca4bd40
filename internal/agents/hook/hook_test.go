package hook

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"ulika/internal/agents/facts"
	"ulika/internal/agents/program"
	"ulika/internal/agents/sessions"
	"ulika/internal/sys/disk"
	"ulika/internal/test/ledgertest"
)

func TestWhichToolCallsAskForATask(t *testing.T) {
	bash := func(script string) string {
		return fmt.Sprintf(`"tool_name": "Bash", "tool_input": {"command": %q}`, script)
	}
	for fields, want := range map[string]string{
		bash("ulika take M-1"):                                         "[M-1] false",
		bash("cd a && '/my bin/ulika' --json take 'M-2'"):              "[M-2] false",
		bash("bash -lc 'ulika take M-1; ulika take M-2'"):              "[M-1 M-2] false",
		bash("ulika take $id"):                                         "[] true",
		bash("ulika next --take | head"):                               "[] true",
		bash("ulika next"):                                             "[] false",
		bash("echo 'ulika take M-1'"):                                  "[] false",
		bash("ulika note M-1 'I will take it' # take M-2"):             "[] false",
		`"tool_name": "mcp__ulika__take", "tool_input": {"id": "M-3"}`: "[M-3] false",
		`"tool_name": "mcp_ulika_next", "tool_input": {"take": true}`:  "[] true",
		`"tool_name": "mcp__other__take", "tool_input": {"id": "M-3"}`: "[] false",
	} {
		event, err := program.ReadEvent(strings.NewReader("{" + fields + "}"))
		if err != nil {
			t.Fatal(err)
		}
		takes := takesIn(event)
		if got := fmt.Sprint(takes.ids, takes.unnamed); got != want {
			t.Errorf("%s: got %s, want %s", fields, got, want)
		}
	}
}

func TestTheLedgerSaysWhetherATakeWorked(t *testing.T) {
	state := ledgertest.Read(t, "-3h new M-0001 title=Old; -3h new M-0002 title=New; -3h new M-0003 title=Free; "+
		"-1h take M-0001 agent=shop; -1m take M-0002 agent=shop")
	named := func(id string) takeCalls { return takeCalls{ids: []string{id}} }
	holder := sessions.Session{Agent: "shop"}
	taker := sessions.Session{Agent: "shop", Took: map[string]time.Time{"M-0002": ledgertest.At("-1m")}}
	for name, c := range map[string]struct {
		takes takeCalls
		agent string
		other sessions.Session
		want  string
	}{
		"held already":           {named("M-1"), "shop", holder, "M-0001"},
		"not taken":              {named("M-3"), "shop", holder, ""},
		"refused":                {named("M-2"), "blog", holder, ""},
		"from another folder":    {named("M-2"), "blog", sessions.Session{}, "M-0002"},
		"held with no hooks":     {named("M-1"), "blog", sessions.Session{}, ""},
		"the next":               {takeCalls{unnamed: true}, "shop", holder, "M-0002"},
		"the next was another's": {takeCalls{unnamed: true}, "shop", taker, ""},
	} {
		asker := sessions.Session{Agent: c.agent, Heard: ledgertest.At("-2m")}
		got := c.takes.granted(state, asker, []sessions.Session{c.other}, ledgertest.Noon())
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestWhatTheCacheCovers(t *testing.T) {
	old := skipCache{Cwd: "a", From: ledgertest.At("-1m"), Until: ledgertest.At("+1m")}
	newsDue := old
	newsDue.NewsDue = true
	now := skipCache{Cwd: "a", From: ledgertest.Noon()}
	for name, c := range map[string]struct {
		old, now skipCache
		kind     facts.Kind
		want     bool
	}{
		"a tool":              {old, now, facts.Called, true},
		"a prompt":            {old, now, facts.Prompted, false},
		"news, before a tool": {newsDue, now, facts.Calling, true},
		"news, after a tool":  {newsDue, now, facts.Called, false},
		"no cache":            {skipCache{}, now, facts.Called, false},
		"too late":            {old, skipCache{Cwd: "a", From: old.Until}, facts.Called, false},
		"the clock went back": {old, skipCache{Cwd: "a", From: ledgertest.At("-2m")}, facts.Called, false},
		"another folder":      {old, skipCache{Cwd: "b", From: now.From}, facts.Called, false},
		"the ledger changed":  {old, skipCache{Cwd: "a", From: now.From, Ledger: make([]disk.Stamp, 1)}, facts.Called, false},
		"the alerts changed":  {old, skipCache{Cwd: "a", From: now.From, Alerts: make([]disk.Stamp, 1)}, facts.Called, false},
	} {
		if got := c.old.covers(c.now, c.kind); got != c.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}
