package outbox

import (
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"ulika/cards"
	"ulika/schedule"
	"ulika/throttle"
)

func noon() time.Time { return time.Date(2026, 8, 4, 12, 0, 0, 0, time.UTC) }

func at(offset string) time.Time {
	d, _ := time.ParseDuration(offset)
	return noon().Add(d)
}

func spoke(times int, offset string) []time.Time {
	return slices.Repeat([]time.Time{at(offset)}, times)
}

func TestAnAlertsTransitions(t *testing.T) {
	type said = throttle.Record
	now, before, earlier := noon(), at("-30m"), at("-2h")
	disk := func(essence string, since time.Time) Alert {
		return Alert{Key: "disk", What: "The disk is full", Essence: essence, Since: since}
	}
	fresh, old := disk("full", time.Time{}), disk("full", before)
	saidBefore, saidNow := said{Essence: "full", LastSentAt: before.UnixMilli()}, said{Essence: "full", LastSentAt: now.UnixMilli()}
	missed := &cards.Alert{Key: "disk", What: "The disk is full", Since: earlier, End: at("-1h"), Times: 2}
	for _, c := range []struct {
		name     string
		from     Record // its times are before, unless they are given
		said     said
		event    event
		alert    Alert
		want     func(*Record) // how it differs afterwards
		wantSaid said
	}{
		{"raised anew", Record{State: Over, Raised: earlier}, said{}, raised, fresh,
			func(r *Record) { r.State, r.Since, r.Raised, r.Changed, r.Queued = Waiting, now, now, now, now }, said{}},
		{"raised with its own beginning", Record{State: Over}, said{}, raised, disk("full", earlier),
			func(r *Record) { r.State, r.Since, r.Changed, r.Queued = Waiting, earlier, now, now }, said{}},
		{"raised after another program said it", Record{State: Over}, saidBefore, raised, fresh,
			func(r *Record) { r.State, r.Since, r.Changed = Told, now, now }, saidBefore},
		{"raised while it waits", Record{State: Waiting}, said{}, raised, fresh, func(*Record) {}, said{}},
		{"raised while it is told", Record{State: Told}, saidBefore, raised, fresh, func(*Record) {}, saidBefore},
		{"raised an hour later", Record{State: Told, Raised: at("-1h")}, saidBefore, raised, fresh, func(r *Record) { r.Raised = now }, saidBefore},
		{"raised a week later", Record{State: Told}, said{Essence: "full", LastSentAt: at("-168h").UnixMilli()}, raised, fresh,
			func(r *Record) { r.State, r.Queued = Waiting, now }, said{Essence: "full", LastSentAt: at("-168h").UnixMilli()}},
		{"raised with another essence", Record{State: Told}, saidBefore, raised, disk("gone", time.Time{}),
			func(r *Record) { r.State, r.Essence, r.Changed, r.Queued = Waiting, "gone", now, now }, saidBefore},
		{"raised before its end was sent", Record{State: Ending, Believed: true}, said{}, raised, fresh,
			func(r *Record) { r.State, r.Since, r.Changed = Waiting, now, now }, said{}},

		{"resolved once said", Record{State: Told}, saidBefore, resolved, old,
			func(r *Record) { r.State, r.Raised, r.Changed, r.Queued = Ending, now, now, now }, said{}},
		{"resolved while the owner believes it", Record{State: Waiting, Believed: true}, said{}, resolved, old,
			func(r *Record) { r.State, r.Raised, r.Changed, r.Queued = Ending, now, now, now }, said{}},
		{"resolved unheard", Record{State: Waiting}, said{}, resolved, old, func(r *Record) {
			r.State, r.Raised, r.Changed, r.Missed = Over, now, now, &cards.Alert{Key: "disk", What: old.What, Since: before, End: now, Times: 1}
		}, said{}},
		{"resolved unheard again", Record{State: Waiting, Missed: missed}, said{}, resolved, old, func(r *Record) {
			r.State, r.Raised, r.Changed, r.Missed = Over, now, now, &cards.Alert{Key: "disk", What: old.What, Since: earlier, End: now, Times: 3}
		}, said{}},
		{"resolved twice", Record{State: Over}, said{Essence: "full"}, resolved, old, func(*Record) {}, said{}},
		{"withdrawn", Record{State: Told, Believed: true, Missed: missed}, saidBefore, withdrawn, old,
			func(r *Record) { *r = Record{Alert: old, State: Over, Missed: missed, Raised: now, Changed: now} }, said{}},
		{"mentioned", Record{State: Told, Missed: missed}, saidBefore, mentioned, old, func(r *Record) { r.Missed = nil }, saidBefore},

		{"delivered", Record{State: Waiting, Unstable: earlier, Spoke: spoke(6, "-1h")}, said{}, delivered, old,
			func(r *Record) { r.State, r.Believed, r.Unstable, r.Spoke = Told, true, time.Time{}, spoke(1, "0") }, saidNow},
		{"its end is delivered", Record{State: Ending, Believed: true, Unstable: earlier}, said{}, delivered, old,
			func(r *Record) { r.State, r.Believed, r.Unstable, r.Spoke = Over, false, time.Time{}, spoke(1, "0") }, said{}},
		{"delivered as unstable", Record{State: Ending, Spoke: spoke(6, "-59m")}, said{}, delivered, old, func(r *Record) {
			r.Believed, r.Unstable, r.Changed, r.Spoke = true, now, now, append(spoke(6, "-59m"), now)
		}, said{Essence: "unstable", LastSentAt: now.UnixMilli()}},
	} {
		if c.from.Alert, c.from.Changed, c.from.Queued = old, before, before; c.from.Raised.IsZero() {
			c.from.Raised = before
		}
		want := c.from
		c.want(&want)
		if got, gotSaid := c.from.after(c.event, c.alert, c.said, now); !reflect.DeepEqual(got, want) || gotSaid != c.wantSaid {
			t.Errorf("%s:\n got %+v, %+v\nwant %+v, %+v", c.name, got, gotSaid, want, c.wantSaid)
		}
	}
}

func TestWhatQuietHoursHold(t *testing.T) {
	quiet, err := schedule.ParseQuiet("12:00-13:00", time.UTC)
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		name, now string
		state     State
		alert     Alert
		want      bool
	}{
		{"before them", "-1s", Waiting, Alert{}, false},
		{"in them", "0", Waiting, Alert{}, true},
		{"after them", "1h", Ending, Alert{}, false},
		{"red", "0", Waiting, Alert{Tags: []string{"disk", " Money "}}, false},
		{"not red", "0", Waiting, Alert{Tags: []string{"disk"}}, true},
		{"the end of a red one", "0", Ending, Alert{Tags: []string{"money"}}, true},
		{"an unheard message", "0", Waiting, Alert{Key: "telegram-acceptance:1001"}, false},
		{"it answers the owner", "0", Waiting, Alert{Loud: at("1s")}, false},
		{"the owner wrote too long ago", "0", Waiting, Alert{Loud: noon()}, true},
		{"the end of an answer", "0", Ending, Alert{Loud: at("1s")}, true},
	} {
		if got := (Record{Alert: c.alert, State: c.state}).held(quiet, []string{"money"}, at(c.now)); got != c.want {
			t.Errorf("%s: got %v", c.name, got)
		}
	}
}

func TestSixMessagesInAnHourAreFlapping(t *testing.T) {
	for _, c := range []struct {
		spoke []time.Time
		want  bool
	}{
		{nil, false}, {spoke(5, "-1m"), false}, {spoke(6, "-59m59s"), true},
		{append(spoke(1, "-1h"), spoke(5, "-1m")...), false}, {spoke(6, "25h"), false},
	} {
		if got := (Record{Spoke: c.spoke}).flapping(noon()); got != c.want {
			t.Errorf("%v: got %v", c.spoke, got)
		}
	}
}

func TestAnUnstableAlertSettlesForAnHour(t *testing.T) {
	for _, c := range []struct {
		name, changed string
		unstable      time.Time
		class         throttle.Class
		want          bool
	}{
		{"never unstable", "0", time.Time{}, "", false},
		{"steady for under an hour", "-59m", at("-2h"), "", true},
		{"steady for an hour", "-1h", at("-2h"), "", false},
		{"changing for under its period", "0", at("-23h59m"), throttle.Daily, true},
		{"changing for its period", "0", at("-24h"), throttle.Daily, false},
		{"a short period counts as an hour", "0", at("-59m"), throttle.TenMinutes, true},
		{"and no longer", "0", at("-1h"), throttle.TenMinutes, false},
	} {
		if got := (Record{Alert: Alert{Class: c.class}, Changed: at(c.changed), Unstable: c.unstable}).settling(noon()); got != c.want {
			t.Errorf("%s: got %v", c.name, got)
		}
	}
}

func TestALongEssenceIsShortAndStillTellsAChange(t *testing.T) {
	long := strings.Repeat("я", 100_000)
	a, b := shortEssence(long+"a"), shortEssence(long+"b")
	if a == b || len(a) > maxEssence || shortEssence(a) != a || !utf8.ValidString(a) {
		t.Errorf("%q and %q", a, b)
	}
}
