package setup

import (
	"encoding/json"
	"os"
	"os/exec"
	"reflect"
	"strings"
	"testing"
	"time"

	"ulika/internal/chat/telegram/telegramtest"
	"ulika/internal/sys/disk"
	"ulika/internal/sys/host"
	"ulika/schedule"
)

func TestWhatDoctorSaysOfTheTimer(t *testing.T) {
	now := time.Date(2026, 8, 4, 12, 0, 0, 0, time.UTC)
	ticked := func(minutes time.Duration) schedule.Pulse {
		return schedule.Pulse{Last: now.Add(-minutes * time.Minute)}
	}
	started := func(minutes time.Duration) timerRecord {
		return timerRecord{"systemd", now.Add(-minutes * time.Minute)}
	}
	on := timerState{name: "x.timer", log: "see its log"}
	const here = "box (aaa)"
	for _, c := range []struct {
		why   string
		facts timerFacts
		want  string
	}{
		{"all is well", timerFacts{timer: on, record: started(60), pulse: ticked(1), tickHost: here}, "ok the last tick was at 04.08 11:59"},
		{"just set up", timerFacts{timer: on, record: started(0), tickHost: here}, "ok x.timer is on"},
		{"just mended", timerFacts{timer: on, record: started(0), pulse: ticked(600), tickHost: here}, "ok x.timer is on"},
		{"packaged and new", timerFacts{timer: on}, "ok x.timer is on"},
		{"it never fired", timerFacts{timer: on, record: started(3), tickHost: here}, "red the tick has not run since the timer was"},
		{"it went silent", timerFacts{timer: on, record: started(60), pulse: ticked(15)}, "red the tick has not run since Tue 04.08 11:45"},
		{"just stopped", timerFacts{timer: timerState{name: "x", fault: "x is stopped"}, pulse: ticked(0)}, "red x is stopped"},
		{"just removed", timerFacts{record: started(60), pulse: ticked(0), tickHost: here}, "red the timer that was given to systemd is gone"},
		{"uninstalled", timerFacts{pulse: ticked(0), tickHost: here}, "warn no timer is installed"},
		{"ulika run", timerFacts{pulse: ticked(0)}, "ok the last tick"},
		{"nothing yet", timerFacts{}, "warn the tick has never run"},
		{"an old timer", timerFacts{timer: timerState{name: "x", outdated: true}, pulse: ticked(0)}, "warn the timer was written by another"},
		{"another clone", timerFacts{tickHost: "server (bbb)"}, "ok it runs on server"},
		{"renamed", timerFacts{timer: on, pulse: ticked(0), tickHost: "old-name (aaa)"}, "ok the last tick"},
		{"known by name alone", timerFacts{timer: on, pulse: ticked(0), tickHost: "box"}, "warn tick_host is only a host name"},
		{"and then renamed", timerFacts{timer: on, pulse: ticked(0), tickHost: "old-name"}, "red this machine has a timer, but every tick"},
	} {
		c.facts.this = host.Parse(here)
		level, what, fix := c.facts.judge(now)
		if !strings.HasPrefix(level+" "+what, c.want) || level == fine && fix != "" {
			t.Errorf("%s: %s %s; fix: %s", c.why, level, what, fix)
		}
	}
}

// paired returns a machine whose home has a bot and no timer, and the timer for it.
func paired(t *testing.T) (*machine, Timer) {
	t.Helper()
	m := newMachine(t)
	m.vars["ULIKA_TOKEN"], m.vars["ULIKA_OWNER"] = telegramtest.Token, "1001"
	m.setup(HomeInput{Program: "/usr/bin/ulika", NoTimer: true, Zone: "UTC", Language: "en"})
	timer := NewTimer(m.open(m.root+"/.ulika"), "/usr/bin/ulika")
	timer.root = m.root
	return m, timer
}

func TestTheTestMessageNamesTheTimeOfTheFirstCard(t *testing.T) {
	for _, c := range []struct {
		installed time.Duration
		card      string
	}{
		{8 * time.Hour, "08:30"},
		{10 * time.Hour, "10:01"},
		{15 * time.Hour, "21:30"},
		{21*time.Hour + 40*time.Minute, "21:41"},
		{23 * time.Hour, "08:30"},
	} {
		m, timer := paired(t)
		m.now = m.now.Truncate(24 * time.Hour).Add(c.installed)
		_, err := Install(t.Context(), m.open(timer.Dir), timer, true)
		must(t, err)
		if said := m.telegram.Sent()[0].Text; !strings.Contains(said, c.card) {
			t.Errorf("installed at %s, want %s in: %s", c.installed, c.card, said)
		}
		for len(m.telegram.Sent()) == 1 { // the first minute, and then each half hour
			if m.open(timer.Dir).Memory().Pulse.Last.IsZero() {
				m.now = m.now.Add(time.Minute)
			} else {
				m.now = m.now.Add(30 * time.Minute).Truncate(30 * time.Minute)
			}
			_, err := m.open(timer.Dir).RunTick(t.Context())
			must(t, err)
		}
		if came := m.now.Format("15:04"); came != c.card {
			t.Errorf("installed at %s, the card came at %s and not %s", c.installed, came, c.card)
		}
	}
}

func TestCronIsAskedAboutItsLineAndItsDaemon(t *testing.T) {
	m, timer := paired(t)
	m.write("proc/1/comm", "init\n")
	log, err := Install(t.Context(), m.open(timer.Dir), timer, false)
	must(t, err)
	if !strings.Contains(log.String(), "no cron daemon runs") {
		t.Errorf("install said:\n%s", log)
	}
	m.write("proc/77/comm", "crond\n")
	if state := timer.state(t.Context()); !state.installed() || state.fault != "" || state.outdated {
		t.Errorf("with a daemon: %+v", state)
	}
	m.write("table", "#"+m.read("table"))
	if state := timer.state(t.Context()); !strings.Contains(state.fault, "commented out") {
		t.Errorf("commented out: %+v", state)
	}
}

func TestARealParserReadsTheLaunchdAgent(t *testing.T) {
	if _, err := exec.LookPath("python3"); err != nil {
		t.Skip("python3 is not installed")
	}
	timer := awkward(t)
	timer.mac = true
	plan, err := timer.Plan(false)
	must(t, err)
	parser := exec.CommandContext(t.Context(), "python3", "-c",
		"import json, plistlib, sys; json.dump(plistlib.loads(sys.stdin.buffer.read()), sys.stdout)")
	parser.Stdin = strings.NewReader(plan.Units[0].Text)
	out, err := parser.Output()
	must(t, err)
	var got map[string]any
	must(t, json.Unmarshal(out, &got))
	want := map[string]any{
		"Label": "local." + timer.Name(), "ProgramArguments": []any{timer.Program, "-C", timer.Dir, "tick"},
		"StartInterval": 60.0, "AbandonProcessGroup": true,
	}
	if !reflect.DeepEqual(got, want) || !strings.HasSuffix(plan.Units[0].Path, "/Library/LaunchAgents/local."+timer.Name()+".plist") {
		t.Errorf("%s holds %v", plan.Units[0].Path, got)
	}
}

// fakeLaunchctl has a desktop session while ~/desktop is there, and keeps a copy of the agent that it loaded.
const fakeLaunchctl = `#!/bin/sh
[ -e ~/desktop ] || exit 125
case $1:$2 in
print:gui/*/*) [ -e ~/loaded ] ;;
bootstrap:*) [ ! -e ~/loaded ] && cp "$3" ~/loaded ;;
bootout:*) rm ~/loaded ;;
esac
`

func TestAMacGetsALaunchdAgentInPlaceOfCron(t *testing.T) {
	m, timer := paired(t)
	timer.mac = true
	must(t, disk.Disk{}.Write(m.root+"/bin/launchctl", []byte(fakeLaunchctl), 0o755))
	install := func() {
		t.Helper()
		_, err := Install(t.Context(), m.open(timer.Dir), timer, false)
		must(t, err)
	}
	agent := launchd{timer}.path()
	if install(); m.read("table") == "" || disk.Exists(agent) {
		t.Fatal("with no desktop session, want cron and no agent")
	}

	m.write("desktop", "")
	install()
	timer.Program = "/opt/ulika"
	install()
	if m.read("table") != "" || !strings.Contains(m.read("loaded"), "/opt/ulika") || timer.state(t.Context()).fault != "" {
		t.Fatalf("the table is %q, and launchd has:\n%s", m.read("table"), m.read("loaded"))
	}

	must(t, os.Remove(m.root+"/loaded"))
	if state := timer.state(t.Context()); !strings.Contains(state.fault, "not loaded") {
		t.Errorf("unloaded: %+v", state)
	}
	install()
	_, err := Uninstall(t.Context(), m.open(timer.Dir), timer)
	must(t, err)
	if disk.Exists(agent) || disk.Exists(m.root+"/loaded") {
		t.Error("the agent outlives uninstall")
	}
}
