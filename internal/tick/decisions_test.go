package tick

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"ulika/cards"
	"ulika/internal/chat/outbox"
	"ulika/internal/config"
	"ulika/internal/test/ledgertest"
	"ulika/internal/watch"
	"ulika/ledger"
	"ulika/schedule"
	"ulika/throttle"
)

func TestAJobsTurn(t *testing.T) {
	slot := func(spec string) schedule.Slot {
		parsed, err := schedule.ParseSlot(spec, time.UTC)
		must(t, err)
		return parsed
	}
	night, atTwo, yesterday := quietHours(t, "22:00-08:00"), []schedule.Slot{slot("0 14 * * *")}, ledgertest.At("-24h")
	for _, c := range []struct {
		name, now  string
		served     time.Time
		quiet      schedule.Quiet
		successors []schedule.Slot
		occurrence string
		want       turn
	}{
		{"early", "-1s", yesterday, night, nil, "-24h", notDue},
		{"on time", "0", yesterday, night, nil, "0", due},
		{"served", "1m", ledgertest.Noon(), night, nil, "0", notDue},
		{"never run", "1m", time.Time{}, night, nil, "0", due},
		{"served by a wrong clock", "0", ledgertest.At("48h"), night, nil, "0", due},
		{"late", "9h59m", yesterday, night, nil, "0", due},
		{"quiet hours have begun", "10h", yesterday, night, nil, "0", missed},
		{"before its successor", "1h59m", yesterday, night, atTwo, "0", due},
		{"its successor has begun", "2h", yesterday, night, atTwo, "0", missed},
		{"never run, and too late", "2h", time.Time{}, night, atTwo, "0", notDue},
		{"nothing makes it too late", "23h", ledgertest.At("-240h"), schedule.Quiet{}, nil, "0", due},
	} {
		occurrence, got := turnOf(schedule.Job{Slot: c.served}, slot("0 12 * * *"), c.quiet, ledgertest.At(c.now), c.successors...)
		if got != c.want || !occurrence.Equal(ledgertest.At(c.occurrence)) {
			t.Errorf("%s: got %d for %s, want %d for %s", c.name, got, occurrence, c.want, ledgertest.At(c.occurrence))
		}
	}
	if _, got := turnOf(schedule.Job{}, schedule.Slot{}, night, ledgertest.Noon()); got != notDue {
		t.Errorf("a slot that is off: got %d", got)
	}
}

func TestWhatAnAsksCommandsNeedNext(t *testing.T) {
	const (
		asked   = question + " run_a=send run_b=wait run_undo=recall"
		decided = asked + "; -2h decide A-0001 choice=a by=default"
		relayed = asked + "; -2h decide A-0001 choice=b by=relayed"
		running = decided + "; -110m running A-0001 what=a"
		ran     = running + "; -109m ran A-0001 what=a result=ok"
		undone  = ran + "; -1h undone A-0001; -59m chosen A-0001 choice=b by=owner"
		undoRan = undone + "; -50m running A-0001 what=undo; -49m ran A-0001 what=undo"
	)
	for _, c := range []struct {
		name, events string
		mayRun       bool
		want         move
		why          string
	}{
		{"undecided", asked, true, nothing, ""},
		{"decided", decided, true, runCommand, "run command a"},
		{"no usable settings", decided, false, nothing, ""},
		{"no command", question + "; -2h decide A-0001 choice=a by=owner", true, nothing, ""},
		{"decided by another program", decided + " uid=theirs", true, nothing, ""},
		{"relayed, and the owner does not know", relayed, true, nothing, ""},
		{"relayed and confirmed", relayed + "; -1h confirmed A-0001", true, runCommand, "run command b"},
		{"begun by a tick that died", running, true, reportUnknown, "report that the outcome of command a is unknown"},
		{"that, with no usable settings", running, false, reportUnknown, "report that the outcome of command a is unknown"},
		{"finished", ran, true, nothing, ""},
		{"undone before it began", decided + "; -1h undone A-0001", true, nothing, ""},
		{"the undo comes before the other branch", undone, true, runCommand, "run command undo"},
		{"a stop holds a branch", decided + "; -1h stop -", true, nothing, ""},
		{"a stop holds an undo", undone + "; -58m stop -", true, nothing, ""},
		{"the undo worked", undoRan + " result=ok", true, takeChosen, "take b, now that the undo has worked"},
		{"the undo failed", undoRan + " result=fail", true, nothing, ""},
	} {
		state := ledgertest.Read(t, c.events)
		if got, why := nextMove(state, state.All(ledger.Ask)[0], c.mayRun); got != c.want || why != c.why {
			t.Errorf("%s: got %d %q, want %d %q", c.name, got, why, c.want, c.why)
		}
	}
}

func TestOnlyAClientsBrokenPromiseAlerts(t *testing.T) {
	const (
		promise = "-3h promise P-0001 what=prices chat_id=555 due=0"
		key     = "promise:P-0001:0000000000000001"
		raised  = "+" + key + ": Broken promise: prices, promised by 12:00 · P-0001"
		told    = " told - card=evening events=P-0001:0000000000000001"
	)
	ours := []outbox.Record{{Alert: outbox.Alert{Key: key, Essence: "alert-promise"}}}
	others := []outbox.Record{{Alert: outbox.Alert{Key: "promise:mine", Essence: "late"}}, {Alert: outbox.Alert{Key: "disk", Essence: "alert-promise"}}}
	ownerChats := []int64{1001, -200}
	for _, c := range []struct {
		name, events string
		standing     []outbox.Record
		want         string
	}{
		{"broken", promise, nil, raised},
		{"still broken", promise, ours, raised},
		{"not yet due", promise + " due=1s", nil, ""},
		{"a scanner's guess", promise + " auto", nil, ""},
		{"to the owner", promise + " chat_id=1001", nil, ""},
		{"to the owner's group", promise + " chat_id=-200", nil, ""},
		{"to another group", promise + " chat_id=-300", nil, raised},
		{"to a client in the owner's group", promise + " chat_id=-200 src=client", nil, raised},
		{"to the owner elsewhere", promise + " src=owner", nil, ""},
		{"noted, but on no card", promise + "; 0 broken P-0001", nil, raised},
		{"told by a card", promise + "; 0 broken P-0001; 0" + told, ours, ""},
		{"told by a card, but not noted", promise + "; 0" + told, nil, raised},
		{"kept late", promise + "; 0 keep P-0001 msg=555/4", ours, "x" + key},
		{"a script's alerts are left alone", "", others, ""},
	} {
		if got := summary(promiseAlerts(moment{now: ledgertest.Noon(), state: ledgertest.Read(t, c.events)}, c.standing, ownerChats, english())); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
	alert := promiseAlerts(moment{now: ledgertest.Noon(), state: ledgertest.Read(t, promise+" tags=money")}, nil, ownerChats, english()).Raise[0]
	if !alert.Once || !slices.Equal(alert.Tags, []string{"client-promise", "money"}) {
		t.Errorf("got %+v", alert)
	}
}

func TestEachOwnFaultHasItsAlert(t *testing.T) {
	const (
		always = "-ulika:alerts | -ulika:data | -ulika:ledger | -ulika:settings" // raising a key outweighs resolving it
		sound  = "-ulika:alerts | -ulika:data | -ulika:ledger | -ulika:ledger-gone | -ulika:ledger-lines | -ulika:settings"
		lines  = "+ulika:ledger-lines: The ledger has %d unreadable %s: tasks/ledger.jsonl, %[2]s %s | " +
			"-ulika:alerts | -ulika:data | -ulika:ledger | -ulika:ledger-gone | -ulika:settings"
		ten = "1, 2, 3, 4, 5, 6, 7, 8, 9, 10"
	)
	good, failed := ledgertest.Read(t, shown), errors.New("refused")
	for _, c := range []struct {
		name      string
		workspace config.Workspace
		state     *ledger.State
		want      string
	}{
		{"none", config.Workspace{}, good, sound},
		{"data", config.Workspace{Unwritable: failed}, good, "+ulika:data: ulika cannot write to its data/ folder | " + sound},
		{"a setting", config.Workspace{Broken: &config.Error{Line: 3, Key: "quiet"}}, good, "+ulika:settings: ulika.toml cannot be used: line 3, quiet | " + sound},
		{"the settings", config.Workspace{Broken: failed}, good, "+ulika:settings: ulika.toml cannot be used | " + sound},
		{"the ledger", config.Workspace{}, nil, "+ulika:ledger: The ledger cannot be read: tasks/ledger.jsonl | " + always},
		{"one line", config.Workspace{}, ledgertest.Read(t, shown+"; torn"), fmt.Sprintf(lines, 1, "line", "3")},
		{"ten lines", config.Workspace{}, ledgertest.Read(t, strings.Repeat("torn;", 10)), fmt.Sprintf(lines, 10, "lines", ten)},
		{"eleven lines", config.Workspace{}, ledgertest.Read(t, strings.Repeat("torn;", 11)), fmt.Sprintf(lines, 11, "lines", ten+", …")},
	} {
		if got := summary(OwnFaults(&c.workspace, c.state, Losses{}, english())); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestEachWatchHasOneAlertForACause(t *testing.T) {
	all := []watch.Watch{{Name: "net"}, {Name: "shop", Needs: []string{"net"}}}
	down := watch.State{Status: watch.Down, Since: ledgertest.At("-1h")}
	ending := func(status watch.Status, end string) watch.States {
		return watch.States{"shop": {Status: status, Since: ledgertest.At("-1h"), CertEnd: ledgertest.At(end)}}
	}
	shortLived := func(start, end string) watch.States {
		return watch.States{"shop": {Status: watch.OK, CertStart: ledgertest.At(start), CertEnd: ledgertest.At(end)}}
	}
	mending := down
	mending.Recent = []watch.Status{watch.Down, watch.Down, watch.OK}
	standing := func(key, of string) []outbox.Record { return []outbox.Record{{Alert: outbox.Alert{Key: key, Of: of}}} }
	for _, c := range []struct {
		name     string
		states   watch.States
		standing []outbox.Record
		want     string
	}{
		{"not judged yet", nil, standing("watch:shop", "shop"), ""},
		{"fine", watch.States{"shop": {Status: watch.OK}}, nil, "-watch:shop"},
		{"down", watch.States{"shop": down}, nil, "+watch:shop: shop is down since 11:00"},
		{"mending, and never told", watch.States{"shop": mending}, standing("watch:shop", "shop"), "-watch:shop"},
		{"mending, and told", watch.States{"shop": mending}, []outbox.Record{{Alert: outbox.Alert{Key: "watch:shop"}, Believed: true}}, "+watch:shop: shop is down since 11:00"},
		{"down with what it needs", watch.States{"net": down, "shop": down}, nil, "+watch:net: net is down since 11:00"},
		{"over 14 days of certificate", ending(watch.OK, "336h1s"), nil, "-certificate:shop | -watch:shop"},
		{"14 days of certificate", ending(watch.OK, "336h"), nil, "+certificate:shop: The certificate of shop ends on 18.08 12:00 | -watch:shop"},
		{"a six-day certificate with two days left", shortLived("-96h", "48h"), nil, "-certificate:shop | -watch:shop"},
		{"with a day left", shortLived("-120h", "24h"), nil, "+certificate:shop: The certificate of shop ends on 05.08 12:00 | -watch:shop"},
		{"the certificate has ended", ending(watch.Down, "-1h"), nil, "+watch:shop: shop is down since 11:00"},
		{"removed", nil, standing("watch:old", "old"), "xwatch:old"},
		{"removed, with a certificate", nil, standing("certificate:old", "old"), "xcertificate:old"},
		{"a script's alert under a like key", nil, standing("watch:old", ""), ""},
		{"another alert", nil, standing("disk", "old"), ""},
	} {
		if got := summary(watchAlerts(all, c.states, c.standing, ledgertest.Noon(), english())); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}

	shop := watch.Watch{Name: "shop", Risk: "no orders", Fix: "restart it", Class: throttle.Daily, Tags: []string{"money"}}
	down.Sample.Output = []string{"502"}
	want := []outbox.Alert{{
		Key: "watch:shop", Of: "shop", What: "shop is down since 11:00", Over: "shop is fine again; the trouble began at 11:00",
		Risk: "no orders", Fix: "restart it", Class: throttle.Daily, Tags: []string{"money"}, Essence: "down", Since: ledgertest.At("-1h"), Detail: []string{"502"},
	}}
	if got := watchAlerts([]watch.Watch{shop}, watch.States{"shop": down}, nil, ledgertest.Noon(), english()).Raise; !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestTheLedgerKnowsThatACardWasSent(t *testing.T) {
	for events, want := range map[string]bool{
		"":                                   false,
		"-1h told - card=morning":            true,
		"0 told - card=morning":              true,
		"-1h1s told - card=morning":          false,
		"1s told - card=morning":             false,
		"-1h told - card=evening":            false,
		"-1h told - card=morning what=more":  false,
		"-1h told - card=morning uid=theirs": false,
	} {
		if got := sentSince(ledgertest.Read(t, events), cards.Morning, ledgertest.At("-1h"), ledgertest.Noon()); got != want {
			t.Errorf("%q: got %v", events, got)
		}
	}
}
