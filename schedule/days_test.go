package schedule

import (
	"testing"
	"time"
)

func TestDaysOffDoNotCount(t *testing.T) {
	weekend, err := ParseDaysOff([]string{"Sat", "вс"}, nil)
	if err != nil {
		t.Fatal(err)
	}
	august := func(day, hour int) time.Time { return time.Date(2026, 8, day, hour, 0, 0, 0, time.UTC) } // the 7th is a Friday
	for _, c := range []struct {
		off   DaysOff
		from  time.Time
		hours time.Duration
		want  time.Time
	}{
		{DaysOff{}, august(7, 9), 24, august(8, 9)},
		{weekend, august(7, 9), 3, august(7, 12)},
		{weekend, august(7, 9), 15, august(10, 0)},
		{weekend, august(7, 9), 24, august(10, 9)},
		{weekend, august(8, 9), 0, august(10, 0)},
		{weekend, august(9, 9), 2, august(10, 2)},
		{weekend, august(7, 9), 6 * 24, august(17, 9)},
	} {
		if got := c.off.After(c.from, c.hours*time.Hour); !got.Equal(c.want) {
			t.Errorf("%d hours after %v: got %v, want %v", c.hours, c.from, got, c.want)
		}
	}
	for _, names := range [][]string{{"weekend"}, {""}, {"mon", "tue", "wed", "thu", "fri", "sat", "sun"}} {
		if _, err := ParseDaysOff(names, nil); err == nil {
			t.Errorf("%q was accepted", names)
		}
	}
}
