package schedule

import (
	"strconv"
	"strings"
	"testing"
	"time"
)

func TestDaysMeanWhatTheyMeanToCron(t *testing.T) {
	for fields, want := range map[string]string{ // 1 August 2026 is a Saturday
		"* * 7":        "2 9",
		"* * 07":       "2 9",
		"* * 06-07":    "1 2 8 9",
		"* * 7-7":      "2 9",
		"* * 3,7":      "2 5 9 12",
		"* * 5-7":      "1 2 7 8 9 14",
		"* * Sat-SUN":  "1 2 8 9",
		"* * sun-sun":  "2 9",
		"* * fri-7":    "1 2 7 8 9 14",
		"* * 1-7/3":    "2 3 6 9 10 13",
		"* * 2-7/3":    "4 7 11 14",
		"1-3 * 0-7":    "1 2 3 4 5 6 7 8 9 10 11 12 13 14",
		"4 * 1":        "3 4 10",
		"1-31/7 * 1":   "1 3 8 10",
		"*/2 * 1":      "3",
		"*/5,10 * mon": "10",
		"1-7 * */7":    "2",
		"1-7 * */2":    "1 2 4 6",
		"1,* * 1":      "1 2 3 4 5 6 7 8 9 10 11 12 13 14",
		"4 * ?":        "4",
	} {
		slot := must(ParseSlot("0 10 "+fields, nil))
		var days []string
		for at := slot.Next(august("1 00:00")); at.Before(august("15 00:00")); at = slot.Next(at) {
			days = append(days, strconv.Itoa(at.Day()))
		}
		if got := strings.Join(days, " "); got != want {
			t.Errorf("%s: got %s, want %s", fields, got, want)
		}
	}
	for _, weekdays := range []string{"8", "5-8", "8-7", "7-3", "x-7", "1-7/0", "1-7/x", "7/0", "7-", "-7"} {
		if _, err := ParseSlot("0 10 * * "+weekdays, nil); err == nil {
			t.Errorf("%s is accepted", weekdays)
		}
	}
}

func TestOnlyAFixedTimeIsMadeUpForWhenClocksGoForward(t *testing.T) {
	berlin := zone(t, "Europe/Berlin")
	before := time.Date(2026, 3, 29, 1, 50, 0, 0, berlin)
	for spec, want := range map[string]string{"45 2 * * *": "03:00", "45 * * * *": "03:45", "*/30 * * * *": "03:00"} {
		if got := must(ParseSlot(spec, berlin)).Next(before).Format("15:04"); got != want {
			t.Errorf("%s: got %s, want %s", spec, got, want)
		}
	}
}
