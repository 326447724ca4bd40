package schedule

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"
)

func zone(t testing.TB, name string) *time.Location {
	t.Helper()
	loaded, err := time.LoadLocation(name)
	if err != nil {
		t.Fatal(err)
	}
	return loaded
}

// stride is half an hour within two days of a change of the clocks, and half a day elsewhere.
func stride(now time.Time) time.Duration {
	if began, ends := now.ZoneBounds(); now.Sub(began) < 2*day || ends.Sub(now) < 2*day {
		return 30 * time.Minute
	}
	return 12 * time.Hour
}

func TestASlotFiresOnceADayInEveryZone(t *testing.T) {
	for _, name := range []string{
		"Europe/Berlin", "America/New_York", "America/Santiago", "America/Havana", "Australia/Lord_Howe", "Asia/Beirut",
	} {
		for _, spec := range []string{"30 2 * * *", "30 1 * * *", "0 0 * * *", "30 23 * * *", "0 8 * * *"} {
			in := zone(t, name)
			slot, _ := ParseSlot(spec, in)
			start := time.Date(2026, 1, 1, 12, 0, 0, 0, in)
			fired, done := 0, slot.Latest(start)
			for now := start; !now.After(start.AddDate(1, 0, 0).Add(11 * time.Hour)); now = now.Add(stride(now)) {
				if occurrence, due := slot.Due(done, now); due {
					fired, done = fired+1, occurrence
				}
			}
			if fired != 365 {
				t.Errorf("%s in %s fired %d times", spec, name, fired)
			}
		}
	}
}

// What is read can be written into the ledger, and read back as the same time.
func FuzzParseTime(f *testing.F) {
	for _, seed := range []string{
		"2026-08-03T18:00:00+05:00", "03.08 18:00", "завтра 9:00", "1h30m", "fri 6pm", "29.02", "9999-12-31 23:59 -12", "0000-01-01",
	} {
		f.Add(seed)
	}
	ref := time.Date(2026, 3, 29, 1, 30, 0, 0, zone(f, "Europe/Berlin"))
	f.Fuzz(func(t *testing.T, typed string) {
		parsed, err := ParseTime(typed, ref)
		if err != nil {
			return
		}
		written, err := parsed.MarshalText()
		if again, unread := ParseTime(string(written), ref); err != nil || unread != nil || !again.Equal(parsed) {
			t.Errorf("%q is %s, which comes back as %s (%v, %v)", typed, parsed, again, err, unread)
		}
	})
}

// august reads "4 08:30" or "4 08:30:15" as that day of August 2026 in UTC, and "" as the zero time.
func august(text string) time.Time {
	for _, layout := range []string{"2006-01-2 15:04", "2006-01-2 15:04:05"} {
		if t, err := time.Parse(layout, "2026-08-"+text); err == nil {
			return t
		}
	}
	return time.Time{}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// outcome is what a table compares: the formatted time, or the error.
func outcome(t time.Time, err error) string {
	if err != nil {
		return err.Error()
	}
	return t.Format("2006-01-02 15:04:05")
}

func TestParseSlot(t *testing.T) {
	for spec, want := range map[string]string{" 30  8 * * * ": "30 8 * * *", "@daily": "@daily", "OFF": "off"} {
		if slot := must(ParseSlot(spec, time.UTC)); slot.String() != want || slot.Off() != (want == "off") {
			t.Errorf("%q: got %s", spec, slot)
		}
	}
	for spec, want := range map[string]string{
		"TZ=": "remove TZ=", "CRON_TZ=UTC 0 8 * * *": "remove TZ=", "0 0 30 2 *": "never occurs", "@every 1h": "no fixed times",
		"0 8 * * 8": `weekday", such as "30 8 * * *", with 0, 7 or SUN`, "8:30": "not a cron slot", "": "not a cron slot",
	} {
		if _, err := ParseSlot(spec, time.UTC); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", spec, err, want)
		}
	}
}

func TestASlotsNeighbours(t *testing.T) {
	for _, test := range []struct{ spec, now, latest, next string }{
		{"30 8 * * *", "2026-08-04T08:29:59+02:00", "2026-08-03T08:30:00+02:00", "2026-08-04T08:30:00+02:00"},
		{"30 8 * * *", "2026-08-04T08:30:00+02:00", "2026-08-04T08:30:00+02:00", "2026-08-05T08:30:00+02:00"},
		{"* * * * *", "2026-08-04T08:30:30+02:00", "2026-08-04T08:30:00+02:00", "2026-08-04T08:31:00+02:00"},
		{"0 0 29 2 *", "2027-12-01T00:00:00+01:00", "2024-02-29T00:00:00+01:00", "2028-02-29T00:00:00+01:00"},
		// A skipped time falls at the change, and a repeated one on its first pass.
		{"30 2 * * *", "2026-03-29T01:00:00+01:00", "2026-03-28T02:30:00+01:00", "2026-03-29T03:00:00+02:00"},
		{"30 2 * * *", "2026-10-25T02:15:00+01:00", "2026-10-25T02:30:00+02:00", "2026-10-26T02:30:00+01:00"},
		{"off", "2026-08-04T08:30:00+02:00", "0001-01-01T00:00:00Z", "0001-01-01T00:00:00Z"},
	} {
		slot, now := must(ParseSlot(test.spec, zone(t, "Europe/Berlin"))), must(time.Parse(time.RFC3339, test.now))
		latest, next := slot.Latest(now).Format(time.RFC3339), slot.Next(now).Format(time.RFC3339)
		if latest != test.latest || next != test.next {
			t.Errorf("%+v: got %s and %s", test, latest, next)
		}
	}
}

func TestDue(t *testing.T) {
	slot, now := must(ParseSlot("30 8 * * *", time.UTC)), august("4 10:00")
	for done, want := range map[string]bool{
		"": true, "1 08:30": true, "4 08:29:59": true, "4 08:30": false, "5 10:00": false, "5 10:00:01": true,
	} {
		if occurrence, due := slot.Due(august(done), now); due != want || !occurrence.Equal(august("4 08:30")) {
			t.Errorf("served %q: got %s, %v", done, occurrence, due)
		}
	}
	if _, due := (Slot{}).Due(august("9 00:00"), now); due {
		t.Error("a slot that is off is due")
	}
}

func TestElapsed(t *testing.T) {
	for start, want := range map[string]bool{"": true, "4 09:00": true, "4 09:00:01": false, "5 10:00": false, "5 10:00:01": true} {
		if got := Elapsed(august(start), time.Hour, august("4 10:00")); got != want {
			t.Errorf("an hour from %q: got %v", start, got)
		}
	}
}

func TestMidnight(t *testing.T) {
	for name, want := range map[string]string{
		"Asia/Tashkent":    "2026-09-06T00:00:00+05:00",
		"America/Santiago": "2026-09-06T01:00:00-03:00", // that day has no 00:00
	} {
		if got := Midnight(time.Date(2026, 9, 6, 23, 0, 0, 0, zone(t, name))).Format(time.RFC3339); got != want {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

func TestQuietHoursIncludeTheirStartAlone(t *testing.T) {
	for _, test := range []struct{ span, now, awake, start string }{
		{"22:00 – 08:00", "4 21:59:59", "4 21:59:59", "4 22:00"},
		{"22:00-08:00", "4 22:00", "5 08:00", "5 22:00"},
		{"10pm—8am", "4 00:00", "4 08:00", "4 22:00"},
		{"22:00-08:00", "4 07:59:59", "4 08:00", "4 22:00"},
		{"22:00-08:00", "4 08:00", "4 08:00", "4 22:00"},
		{"13:00-24:00", "4 14:00", "5 00:00", "5 13:00"},
		{"Off", "4 23:00", "4 23:00", ""},
	} {
		quiet, now := must(ParseQuiet(test.span, time.UTC)), august(test.now)
		if quiet.Holds(now) != (test.now != test.awake) || !quiet.Awake(now).Equal(august(test.awake)) ||
			!quiet.Start(now).Equal(august(test.start)) {
			t.Errorf("%+v: got %v, %s and %s", test, quiet.Holds(now), quiet.Awake(now), quiet.Start(now))
		}
	}
	for _, span := range []string{"", "22:00", "22:00-25:00", "late-08:00", "08:00-08:00", "00:00-24:00"} {
		if _, err := ParseQuiet(span, time.UTC); err == nil {
			t.Errorf("%q was taken", span)
		}
	}
}

func TestAfterAwake(t *testing.T) {
	for _, test := range []struct {
		span, from string
		wait       time.Duration
		want       string
	}{
		{"22:00-08:00", "4 10:00", time.Hour, "4 11:00"},
		{"22:00-08:00", "4 21:00", time.Hour, "4 22:00"},
		{"22:00-08:00", "4 21:30", time.Hour, "5 08:30"},
		{"22:00-08:00", "4 23:00", time.Hour, "5 09:00"},
		{"22:00-08:00", "4 08:00", 30 * time.Hour, "6 10:00"},
		{"off", "4 21:30", time.Hour, "4 22:30"},
	} {
		if got := must(ParseQuiet(test.span, time.UTC)).AfterAwake(august(test.from), test.wait); !got.Equal(august(test.want)) {
			t.Errorf("%+v: got %s", test, got)
		}
	}
}

func TestExpiry(t *testing.T) {
	for _, test := range []struct{ span, first, second, want string }{
		{"off", "off", "off", ""},
		{"22:00-08:00", "off", "off", "4 22:00"},
		{"22:00-08:00", "0 23 * * *", "off", "4 22:00"},
		{"22:00-08:00", "0 21 * * *", "0 14 * * *", "4 14:00"},
		{"off", "0 14 * * *", "0 21 * * *", "4 14:00"},
		{"off", "off", "30 8 * * *", "5 08:30"},
	} {
		first, second := must(ParseSlot(test.first, time.UTC)), must(ParseSlot(test.second, time.UTC))
		if got := Expiry(august("4 08:30"), must(ParseQuiet(test.span, time.UTC)), first, second); !got.Equal(august(test.want)) {
			t.Errorf("%+v: got %s", test, got)
		}
	}
}

func TestANilZoneIsUTC(t *testing.T) {
	now := august("4 23:00")
	for want, got := range map[string]time.Time{
		"5 08:30": must(ParseSlot("30 8 * * *", nil)).Next(now),
		"5 08:00": must(ParseQuiet("22:00-08:00", nil)).Awake(now),
		"4 18:00": must(ParseStamp("2026-08-04 18:00", nil)),
	} {
		if !got.Equal(august(want)) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestAJobRemembersWhenItBeganToFail(t *testing.T) {
	slot, earlier, now, failure := august("4 08:30"), august("3 10:00"), august("4 10:00"), errors.New("new")
	for _, test := range []struct {
		before Job
		err    error
		want   Job
	}{
		{Job{slot, earlier, "old", earlier}, nil, Job{Slot: slot, At: now}},
		{Job{Slot: slot, At: earlier}, failure, Job{slot, earlier, "new", now}},
		{Job{Error: "old", Failing: earlier}, failure, Job{Error: "new", Failing: earlier}},
		{Job{Error: "old", Failing: august("9 00:00")}, failure, Job{Error: "new", Failing: now}},
	} {
		if got := test.before.Ended(now, test.err); got != test.want {
			t.Errorf("%+v: got %+v", test, got)
		}
	}
}

func TestAPulseKeepsItsLastNineGaps(t *testing.T) {
	now := august("4 10:00")
	for _, test := range []struct {
		last       string
		gaps, want []int64
	}{
		{"", nil, nil},
		{"4 10:00", []int64{1}, []int64{1}},
		{"4 10:01", []int64{1}, []int64{1}},
		{"4 09:59", []int64{1}, []int64{1, 60}},
		{"4 09:59", []int64{1, 2, 3, 4, 5, 6, 7, 8, 9}, []int64{2, 3, 4, 5, 6, 7, 8, 9, 60}},
	} {
		if got := (Pulse{august(test.last), test.gaps}).Beat(now); got.Last != now || !slices.Equal(got.Gaps, test.want) {
			t.Errorf("%+v: got %+v", test, got)
		}
	}
}

func TestAPulseIsOverdueAfterThreeUsualGaps(t *testing.T) {
	last := august("4 10:00")
	for want, gaps := range map[time.Duration][]int64{
		15 * time.Minute: {60, 60, 86400},
		30 * time.Minute: {3600, 600},
		3 * time.Hour:    {86400, 60, 3600},
		24 * time.Hour:   {8 * 3600},
	} {
		pulse := Pulse{last, gaps}
		if pulse.Patience() != want || pulse.Overdue(last.Add(want-time.Second)) || !pulse.Overdue(last.Add(want)) {
			t.Errorf("with gaps of %v its patience is %s, want %s", gaps, pulse.Patience(), want)
		}
	}
	if never := (Pulse{}); never.Overdue(last) || never.Patience() != 15*time.Minute {
		t.Errorf("a timer that never fired: overdue is %v, with a patience of %s", never.Overdue(last), never.Patience())
	}
}

func TestParsePeriod(t *testing.T) {
	for text, want := range map[string]time.Duration{
		"5ms": 5 * time.Millisecond, "90s": 90 * time.Second, "1H 30m": 90 * time.Minute, "1.5h": 90 * time.Minute,
		"2 часа": 2 * time.Hour, "3d": 72 * time.Hour, "2 weeks": 336 * time.Hour, "3650d": 87600 * time.Hour,
		// The rest are refused.
		"": 0, "60": 0, "h": 0, "0s": 0, "-2h": 0, "1y": 0, "1h 2y": 0, "1..5h": 0, "3651d": 0, "3650d1s": 0,
	} {
		if got, err := ParsePeriod(text); got != want || (err != nil) != (want == 0) {
			t.Errorf("%q: got %s (%v), want %s", text, got, err, want)
		}
	}
}

func TestParseStamp(t *testing.T) {
	const refused = "not a full date and time"
	for text, want := range map[string]string{
		"2026-08-03T13:00:00Z":     "2026-08-03 18:00:00",
		"2026-08-03t13:00 utc":     "2026-08-03 18:00:00",
		"2026/8/3 15:00 +02":       "2026-08-03 18:00:00",
		"3.8.2026, 12:00:05 -0100": "2026-08-03 18:00:05",
		"2026-08-03 18:00":         "2026-08-03 18:00:00",
		"2026-08-03":               "2026-08-03 00:00:00",
		"1969-12-30T00:00:01Z":     "1969-12-30 06:00:01",
		"1969-12-30T00:00:00Z":     refused,
		"9892-03-08T12:26:39Z":     "9892-03-08 17:26:39",
		"9892-03-08T12:26:40Z":     refused,
		"2026-08-03+05:00":         refused,
		"03.08 18:00":              refused,
	} {
		if got := outcome(ParseStamp(text, zone(t, "Asia/Tashkent"))); !strings.Contains(got, want) {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
}

func TestTimesAsPeopleTypeThem(t *testing.T) {
	ref := time.Date(2026, 8, 4, 10, 0, 30, 0, zone(t, "Asia/Tashkent")) // a Tuesday
	for want, forms := range map[string][]string{
		"2026-08-03 18:00:00": {"2026-08-03T13:00:00Z", "2026-08-03 18:00", "03.08 18:00", "18:00 3 августа"},
		"2026-08-03 23:59:59": {"3.8.2026", "2026-08-03", "3.8.26", "03.08.", "August 3, 2026"},
		"2026-08-04 09:00:00": {"today 9:00"},
		"2026-08-04 10:00:00": {"10:00"},
		"2026-08-04 12:00:30": {"2h", "через 2 часа"},
		"2026-08-04 18:00:00": {"18:00", "at 6 pm"},
		"2026-08-04 23:59:59": {"today", "Сегодня", "tue"},
		"2026-08-05 09:00:00": {"9:00", "tomorrow 9:00", "завтра в 9:00"},
		"2026-08-05 18:00:00": {"5 Aug 6pm"},
		"2026-08-06 23:59:59": {"послезавтра"},
		"2026-08-07 10:00:30": {"3d"},
		"2026-08-07 23:59:59": {"fri", "до пятницы", "пт"},
		"2026-08-09 23:59:59": {"sunday"},
		"2026-08-10 23:59:59": {"on monday"},
		"2026-08-11 09:00:00": {"tuesday 9:00"},
		"2027-01-15 23:59:59": {"15.01", "jan 15"},
		"2026-03-15 23:59:59": {"15.03"},
		"2028-02-29 23:59:59": {"29.02"},
		"is ambiguous":        {"03/08"},
		"no such date or":     {"31.02", "25:00"},
		"check its year":      {"1.1.1900"},
		"is not a time":       {"", "soon", "-2h", "fr", "12", "soon 9:00"},
	} {
		for _, typed := range forms {
			if got := outcome(ParseTime(typed, ref)); !strings.Contains(got, want) {
				t.Errorf("%q: got %s, want %s", typed, got, want)
			}
		}
	}
}

func TestADateWithNoYearIsTheNearest(t *testing.T) {
	for _, test := range []struct{ today, typed, want string }{
		{"2027-07-02", "01.01", "2027-01-01"},
		{"2028-07-02", "01.01", "2029-01-01"}, // 183 days either way
		{"2100-01-01", "29.02", "2096-02-29"}, // 2100 is no leap year
		{"2100-12-01", "29.02", "2104-02-29"},
	} {
		if got := outcome(ParseTime(test.typed, must(time.Parse(time.DateOnly, test.today)))); got != test.want+" 23:59:59" {
			t.Errorf("%+v: got %s", test, got)
		}
	}
}
