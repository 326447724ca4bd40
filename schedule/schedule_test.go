package schedule

import (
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

func TestASlotFiresOnceADayInEveryZone(t *testing.T) {
	for _, name := range []string{"Europe/Berlin", "America/New_York", "America/Santiago", "America/Havana", "Australia/Lord_Howe", "Asia/Beirut"} {
		for _, spec := range []string{"30 2 * * *", "30 1 * * *", "0 0 * * *", "30 23 * * *", "0 8 * * *"} {
			in := zone(t, name)
			slot, _ := ParseSlot(spec, in)
			start := time.Date(2026, 1, 1, 12, 0, 0, 0, in)
			fired, done := 0, slot.Latest(start)
			for now := start; !now.After(start.AddDate(1, 0, 0)); now = now.Add(30 * time.Minute) {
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

func TestBadSlotsAreRefused(t *testing.T) {
	for _, spec := range []string{"TZ=", "CRON_TZ=UTC 0 8 * * *", "0 0 30 2 *", "0 8 * * 7", "@every 1h", "8:30", ""} {
		if _, err := ParseSlot(spec, time.UTC); err == nil {
			t.Errorf("%q was taken", spec)
		}
	}
}

func TestQuietHoursIncludeTheirStartAlone(t *testing.T) {
	quiet, _ := ParseQuiet("22:00 – 08:00", time.UTC)
	at := func(clock string) time.Time { t, _ := ParseStamp("2026-08-04 "+clock, time.UTC); return t }
	for clock, want := range map[string]bool{"21:59:59": false, "22:00": true, "00:00": true, "07:59:59": true, "08:00": false} {
		if quiet.Holds(at(clock)) != want {
			t.Errorf("at %s, want %v", clock, want)
		}
	}
	if got := quiet.AfterAwake(at("21:30"), time.Hour); !got.Equal(at("08:30").AddDate(0, 0, 1)) {
		t.Errorf("an hour awake from 21:30 ends at %s", got)
	}
}

func TestAPulseLearnsItsGap(t *testing.T) {
	for gap, want := range map[time.Duration]time.Duration{time.Minute: 15 * time.Minute, 8 * time.Hour: 24 * time.Hour} {
		var pulse Pulse
		now := time.Unix(1e9, 0)
		for range 5 {
			now = now.Add(gap)
			pulse = pulse.Beat(now)
		}
		if pulse.Overdue(now.Add(want-time.Second)) || !pulse.Overdue(now.Add(want)) {
			t.Errorf("with gaps of %s its patience is %s", gap, pulse.Patience())
		}
	}
}

func TestTimesAsPeopleTypeThem(t *testing.T) {
	ref := time.Date(2026, 8, 4, 10, 0, 0, 0, zone(t, "Asia/Tashkent")) // a Tuesday
	for typed, want := range map[string]string{
		"2026-08-03T13:00:00Z": "2026-08-03 18:00", "2026-08-03 18:00": "2026-08-03 18:00", "03.08 18:00": "2026-08-03 18:00", "3.8.2026": "2026-08-03 23:59",
		"18:00": "2026-08-04 18:00", "9:00": "2026-08-05 09:00", "today": "2026-08-04 23:59", "Сегодня": "2026-08-04 23:59", "tomorrow 9:00": "2026-08-05 09:00",
		"завтра в 9:00": "2026-08-05 09:00", "fri": "2026-08-07 23:59", "до пятницы": "2026-08-07 23:59", "2h": "2026-08-04 12:00", "3d": "2026-08-07 10:00",
		"15.01": "2027-01-15 23:59", "15.03": "2026-03-15 23:59", "5 Aug 6pm": "2026-08-05 18:00", "через 2 часа": "2026-08-04 12:00",
		"03/08": "ambiguous", "31.02": "no such date", "25:00": "no such date", "soon": "not a time", "-2h": "not a time",
	} {
		parsed, err := ParseTime(typed, ref)
		if got := parsed.Format("2006-01-02 15:04"); err != nil && !strings.Contains(err.Error(), want) || err == nil && got != want {
			t.Errorf("%q: got %s (%v), want %s", typed, got, err, want)
		}
	}
}

// What is read can be written into the ledger, and read back as the same time.
func FuzzParseTime(f *testing.F) {
	for _, seed := range []string{"2026-08-03T18:00:00+05:00", "03.08 18:00", "завтра 9:00", "1h30m", "fri 6pm", "29.02", "9999-12-31 23:59 -12", "0000-01-01"} {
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
