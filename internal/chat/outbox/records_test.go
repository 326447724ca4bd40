package outbox

import (
	"encoding/json"
	"log/slog"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"
	"time"

	"ulika/cards"
	"ulika/internal/sys/disk"
	"ulika/throttle"
)

// firstRelease is what that release left after five alerts and a notice, some of them in quiet hours.
func firstRelease() map[string]string {
	return map[string]string{
		"outbox.json": `{"alerts":{"again":{"key":"again","what":"It is again","risk":"r","fix":"f","essence":"It is again",
"since":"2026-08-04T22:40:00Z","raised":"2026-08-04T22:38:00Z","changed":"2026-08-04T22:40:00Z"},
"ending":{"key":"ending","what":"It is ending","risk":"r","fix":"f","essence":"It is ending",
"since":"2026-08-04T14:00:00Z","raised":"2026-08-04T22:10:00Z","end":"2026-08-04T22:10:00Z","spoke":["2026-08-04T14:00:00Z"],"changed":"2026-08-04T22:10:00Z","told":true},
"lapsed":{"key":"lapsed","what":"It is lapsed","risk":"r","fix":"f","essence":"It is lapsed",
"since":"2026-08-04T22:20:00Z","raised":"2026-08-04T22:30:00Z","end":"2026-08-04T22:30:00Z","changed":"2026-08-04T22:20:00Z"},
"over":{"key":"over","what":"It is over","risk":"r","fix":"f","essence":"It is over",
"since":"2026-08-04T12:00:00Z","raised":"2026-08-04T13:00:00Z","end":"2026-08-04T13:00:00Z","spoke":["2026-08-04T13:00:00Z"],"changed":"2026-08-04T13:00:00Z"},
"told":{"key":"told","what":"It is told","risk":"r","fix":"f","essence":"It is told","class":"daily","tags":["disk"],
"since":"2026-08-04T12:00:00Z","raised":"2026-08-04T12:00:00Z","spoke":["2026-08-04T12:00:00Z"],"changed":"2026-08-04T12:00:00Z","told":true}},
"lapsed":[{"key":"lapsed","what":"It is lapsed","risk":"r","fix":"f","essence":"It is lapsed",
"since":"2026-08-04T22:20:00Z","end":"2026-08-04T22:30:00Z","times":1},
{"key":"again","what":"It is again","risk":"r","fix":"f","essence":"It is again",
"since":"2026-08-04T22:35:00Z","end":"2026-08-04T22:38:00Z","times":2}]}`,
		"outbox/alert-again-4f329c27fc97d41a.json": `{"key":"alert:again","at":"2026-08-04T22:40:00Z","alert":{"key":"again","what":"It is again","risk":"r","fix":"f","essence":"It is again",
"since":"2026-08-04T22:40:00Z"}}`,
		"outbox/alert-ending-9ae8c38ebcf6c205.json": `{"key":"alert:ending","at":"2026-08-04T22:10:00Z","alert":{"key":"ending","what":"It is ending","risk":"r","fix":"f","essence":"It is ending",
"since":"2026-08-04T14:00:00Z"},"over":true}`,
		"outbox/printed-notice-n-219a5ff61a2bcf48.json": `{"key":"printed-notice:n","text":"ℹ️ hello","at":"2026-08-04T22:50:00Z","notice":true}`,
	}
}

func TestTheFirstReleasesAlertsAreTakenOverWhole(t *testing.T) {
	dir := t.TempDir()
	box := &Box{Dir: dir, StateDir: dir, Now: func() time.Time { return at("11h") }, Log: slog.New(slog.DiscardHandler)}
	for name, content := range firstRelease() {
		if err := box.Disk.Write(filepath.Join(dir, name), []byte(content), disk.Private); err != nil {
			t.Fatal(err)
		}
	}
	alert := func(key, since string) Alert {
		return Alert{Key: key, What: "It is " + key, Risk: "r", Fix: "f", Essence: "It is " + key, Since: at(since)}
	}
	missed := func(key, since, end string, times int) *cards.Alert {
		return &cards.Alert{Key: key, What: "It is " + key, Since: at(since), End: at(end), Times: times}
	}
	told := alert("told", "0")
	told.Class, told.Tags = throttle.Daily, []string{"disk"}
	want := map[string]Record{
		"told": {Alert: told, State: Told, Believed: true, Raised: noon(), Changed: noon(), Spoke: spoke(1, "0")},
		"over": {Alert: alert("over", "0"), State: Over, Raised: at("1h"), Changed: at("1h"), Spoke: spoke(1, "1h")},
		"ending": {
			Alert: alert("ending", "2h"), State: Ending, Believed: true,
			Queued: at("10h10m"), Raised: at("10h10m"), Changed: at("10h10m"), Spoke: spoke(1, "2h"),
		},
		"lapsed": {
			Alert: alert("lapsed", "10h20m"), State: Over,
			Raised: at("10h30m"), Changed: at("10h20m"), Missed: missed("lapsed", "10h20m", "10h30m", 1),
		},
		"again": {
			Alert: alert("again", "10h40m"), State: Waiting,
			Queued: at("10h40m"), Raised: at("10h38m"), Changed: at("10h40m"), Missed: missed("again", "10h35m", "10h38m", 2),
		},
	}
	check := func(when string, got map[string]Record) {
		t.Helper()
		if !reflect.DeepEqual(got, want) {
			a, _ := json.Marshal(got)
			b, _ := json.Marshal(want)
			t.Errorf("%s:\n got %s\nwant %s", when, a, b)
		}
		if got := box.Unsent(); !slices.Equal(got, []Unsent{{Key: "printed-notice:n"}, {Key: "alert:ending"}, {Key: "alert:again"}}) {
			t.Errorf("%s, these wait: %+v", when, got)
		}
	}
	check("as read", box.firstFormat())

	if err := box.locked(t.Context(), func(*session) error { return nil }); err != nil {
		t.Fatal(err)
	}
	check("as stored", disk.Load[stored](filepath.Join(dir, AlertsFile)).Records)
	if left, _ := os.ReadDir(filepath.Join(dir, "outbox")); len(left) != 1 {
		t.Errorf("the queue still has %v, and should have only the notice", left)
	}
}

func TestTheLimitsOfEarlierReleasesAreTakenOverWhole(t *testing.T) {
	box := boxIn(t.TempDir(), nil)
	box.Now = noon
	for name, content := range map[string]string{
		AlertsFile: `{"version":7,"alerts":{"disk":{"key":"disk","state":"waiting"}}}`,
		oldLimitsFile: `{"not_before":"2026-08-04T12:01:00Z","retries":{"alert:disk":{"tries":2,"next":"2026-08-04T12:02:00Z"}},
"rationed":["2026-08-04T11:59:00Z"],"unstored":{"old":{"essence":"e","lastSentAt":5}},
"outage":{"since":"2026-08-04T11:00:00Z","cause":"blocked"}}`,
	} {
		if err := box.Disk.Write(box.state(name), []byte(content), disk.Private); err != nil {
			t.Fatal(err)
		}
	}
	if err := box.locked(t.Context(), func(*session) error { return nil }); err != nil {
		t.Fatal(err)
	}
	want := stored{
		Format: currentFormat, Version: 8,
		Records: map[string]Record{"disk": {Alert: Alert{Key: "disk"}, State: Waiting}},
		limits: limits{
			NotBefore: at("1m"), Retries: map[string]retry{"alert:disk": {Tries: 2, Next: at("2m")}},
			Rationed: []time.Time{at("-1m")}, Outage: Outage{Since: at("-1h"), Cause: "blocked"},
		},
	}
	if got := box.load().encode(); string(got) != string(want.encode()) {
		t.Errorf("got %s\nwant %s", got, want.encode())
	}
	if said := throttle.Read(box.state(ThrottleFile)).Get("old"); said.LastSentAt != 5 {
		t.Errorf("the throttle has %+v", said)
	}
	if disk.Exists(box.state(oldLimitsFile)) {
		t.Error("the old file is still there")
	}
}
