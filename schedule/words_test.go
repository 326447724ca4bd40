package schedule

import (
	"strings"
	"testing"
	"time"
)

func TestTimesInWords(t *testing.T) {
	ref := time.Date(2026, 8, 4, 10, 0, 0, 0, zone(t, "Asia/Tashkent")) // a Tuesday
	for want, forms := range map[string][]string{
		"08-04 10:30": {"in half an hour", "через полчаса"},
		"08-04 11:00": {"in an hour", "через час"},
		"08-04 12:00": {"noon", "в полдень", "в 12 часов", "в 12 дня", "2 часа"},
		"08-04 13:00": {"в час дня"},
		"08-04 14:00": {"в 2 часа дня", "в 2 дня", "at 2 in the afternoon", "2 P.M."},
		"08-04 18:00": {"at 18", "до 18 часов", "к 6 вечера", "this evening", "сегодня до 18"},
		"08-04 21:00": {"tonight at 9", "сегодня вечером в 9", "9 вечера"},
		"08-04 23:59": {"tonight", "by end of day", "EOD", "до конца дня"},
		"08-05 00:00": {"midnight", "в полночь", "в 12 ночи"},
		"08-05 01:00": {"tonight at 1", "в час ночи"},
		"08-05 09:00": {
			"завтра в 9", "Завтра, в 9 утра", "в 9 завтра", "завтра 9", "завтра к 9", "завтра в 9 часов", "в 9", "в 9 часов", "завтра утром",
			"tomorrow at 9", "tomorrow 9 a.m.", "at 9 o'clock tomorrow", "tomorrow morning", "5 августа в 9", "в 9 5 августа", "Aug 5th at 9",
		},
		"08-05 09:30": {"завтра в 9.30", "в 9.30", "9.30am"},
		"08-05 23:59": {"the 5th of August", "5-го августа", "к среде"},
		"08-06 10:00": {"2 дня", "через 2 дня"},
		"08-06 23:59": {"the day after tomorrow"},
		"08-07 09:00": {"in 3 days at 9", "через 3 дня в 9", "в пятницу в 9", "friday morning"},
		"08-07 23:59": {"this friday", "next friday", "в эту пятницу", "к пятнице", "friday eod"},
		"08-09 23:59": {"до 9 августа", "by 9 aug", "в 9.08"},
		"08-10 09:00": {"next monday 9am", "Next Mon at 9", "9am next monday", "в следующий понедельник в 9"},
		"08-11 10:00": {"in a week", "через неделю", "на неделю"},
		"08-11 18:00": {"next tuesday 18:00"},
		"08-11 23:59": {"next week", "на следующей неделе"},
		"08-14 23:59": {"friday next week", "next week on friday", "в следующую пятницу", "в пятницу на следующей неделе"},
		"08-16 23:59": {"в следующее воскресенье"},
		"is not a":    {"next", "next time", "last monday", "до 10", "friday 13", "завтра в 25", "at", "in 2 hours at 9", "this", "week"},
	} {
		for _, typed := range forms {
			if got := outcome(ParseTime(typed, ref)); !strings.Contains(got, want) {
				t.Errorf("%q: got %s, want %s", typed, got, want)
			}
		}
	}
}
