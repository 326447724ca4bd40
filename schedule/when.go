package schedule

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
)

// ParseTime reads a time as people type it, relative to ref and in ref's zone.
// Dots put the day first. A date with no year is the nearest such date, a date
// with no time is the end of that day, and a time with no date is the next
// such time. "Next friday" is the first Friday after today, and "в следующую
// пятницу" that of next week. The error names the cause and a form that works.
func ParseTime(text string, ref time.Time) (time.Time, error) {
	if t, err := ParseStamp(text, ref.Location()); err == nil && strings.Contains(text, ":") {
		return t, nil
	}
	words := significantWords(text)
	if period, err := ParsePeriod(strings.Join(withoutPrepositions(words), "")); err == nil {
		return ref.Add(period), nil
	}
	t, err := fromWords(words, ref)
	if err != nil {
		return t, fmt.Errorf("%q %w", text, err)
	}
	if !writable(t) {
		return t, fmt.Errorf("%q is no such date; check its year", text)
	}
	return t, nil
}

// writable reports whether a time, and any period after it, survives RFC 3339.
func writable(t time.Time) bool { return t.Unix() > -2*86400 && t.Unix() < 250_000_000_000 }

// ParseStamp reads a time that stands on its own: it has a year and is not
// relative. With no offset it is in zone (UTC if nil), and with no time of day at midnight.
func ParseStamp(text string, zone *time.Location) (time.Time, error) {
	if t, ok := stamp(text, cmp.Or(zone, time.UTC)); ok && writable(t) {
		return t, nil
	}
	return time.Time{}, fmt.Errorf("%q is not a full date and time; write it as 2026-08-03T18:00:00+05:00", text)
}

func stamp(text string, zone *time.Location) (time.Time, bool) {
	if t, err := time.Parse(time.RFC3339, text); err == nil {
		return t.In(zone), true
	}
	plain := strings.ToUpper(strings.Join(strings.Fields(text), " "))
	plain = strings.NewReplacer(" UTC", "Z", " GMT", "Z", "T", " ", " +", "+", " -", "-", ", ", " ").Replace(plain)
	for _, date := range []string{"2006-1-2", "2.1.2006", "2006/1/2"} {
		for _, clock := range []string{" 15:04:05", " 15:04", ""} {
			if w, err := time.Parse(date+clock, plain); err == nil {
				return instant(w, zone), true
			}
			for _, offset := range []string{"Z07:00", "Z0700", "Z07"} {
				if t, err := time.Parse(date+clock+offset, plain); err == nil && clock != "" {
					return t.In(zone), true
				}
			}
		}
	}
	return time.Time{}, false
}

// ParsePeriod reads a positive length of time such as 90s, 1h30m, 3d or 2 часа.
func ParsePeriod(text string) (time.Duration, error) {
	const longest = 10 * 365 * day
	numeric := func(r rune) bool { return r == '.' || '0' <= r && r <= '9' }
	bad := fmt.Errorf(`%q is not a length of time; write a number with a unit, such as "30m", "48h" or "3d"`, text)
	var total time.Duration
	for rest := strings.ToLower(strings.Join(strings.Fields(text), "")); rest != ""; {
		tail := strings.TrimLeftFunc(rest, numeric)
		next := strings.TrimLeftFunc(tail, unicode.IsLetter)
		n, err := strconv.ParseFloat(rest[:len(rest)-len(tail)], 64)
		size := unit(tail[:len(tail)-len(next)])
		if err != nil || size == 0 || n*float64(size) > float64(longest-total) {
			return 0, bad
		}
		total += time.Duration(n * float64(size))
		rest = next
	}
	if total <= 0 {
		return 0, bad
	}
	return total, nil
}

func unit(name string) time.Duration {
	switch name {
	case "ms":
		return time.Millisecond
	case "s", "sec", "second", "seconds", "с", "сек":
		return time.Second
	case "m", "min", "mins", "minute", "minutes", "м", "мин", "минуту", "минуты", "минут":
		return time.Minute
	case "h", "hr", "hrs", "hour", "hours", "ч", "час", "часа", "часов":
		return time.Hour
	case "d", "day", "days", "д", "дн", "день", "дня", "дней", "сут", "сутки", "суток":
		return day
	case "w", "week", "weeks", "нед", "неделю", "недели", "недель":
		return 7 * day
	}
	return 0
}

// fromWords reads a date, a time of day, or both in either order.
func fromWords(words []string, ref time.Time) (time.Time, error) {
	today := wall(ref).Truncate(day)
	var refusal error
	for _, reading := range readings(words) {
		date, repeat, err := parseDate(reading.date, today)
		if reading.timed && len(reading.date) == 0 { // a time alone comes round every day
			date, repeat = today, day
		} else if err != nil {
			refusal = cmp.Or(refusal, err)
			continue
		}
		t := instant(date.Add(reading.clock), ref.Location())
		if t.Before(ref.Truncate(time.Minute)) {
			t = instant(date.Add(reading.clock+repeat), ref.Location())
		}
		return t, nil
	}
	return time.Time{}, refusal
}

// parseDate also returns how often the date comes round, for a weekday.
func parseDate(words []string, today time.Time) (time.Time, time.Duration, error) {
	text := strings.Join(words, " ")
	if days, ok := daysAhead(text); ok {
		return today.AddDate(0, 0, days), 0, nil
	}
	if period, err := ParsePeriod(text); err == nil && period%day == 0 { // as in "in 3 days at 9"
		return today.Add(period), 0, nil
	}
	if date, repeat, ok := byWeekday(text, today); ok {
		return date, repeat, nil
	}
	for i, word := range words {
		number := strings.TrimRightFunc(word, func(r rune) bool { return !unicode.IsDigit(r) })
		if number != "" && slices.Contains([]string{"st", "nd", "rd", "th", "го", "-го"}, word[len(number):]) {
			words[i] = number
		}
		if n := month(word); n >= 0 {
			words[i] = time.Month(n + 1).String()
		}
	}
	date, err := calendarDate(strings.TrimSuffix(strings.Join(words, " "), "."), today)
	return date, 0, err
}

// month returns the number of a month from its name in lower case, January being 0, or -1.
func month(name string) int {
	return named(name, "january января", "february февраля", "march марта", "april апреля", "may мая", "june июня",
		"july июля", "august августа", "september сентября", "october октября", "november ноября", "december декабря")
}

func daysAhead(name string) (int, bool) {
	switch name {
	case "today", "сегодня":
		return 0, true
	case "tomorrow", "завтра":
		return 1, true
	case "overmorrow", "послезавтра":
		return 2, true
	case nextWeek:
		return 7, true
	}
	return 0, false
}

// byWeekday reads a day of the week, alone or with a word that says which.
func byWeekday(text string, today time.Time) (date time.Time, repeat time.Duration, ok bool) {
	which, name, qualified := strings.Cut(text, " ")
	if !qualified || name == nextWeek {
		which, name = name, which
	}
	n := weekday(name)
	ahead := (n - int(today.Weekday()) + 7) % 7
	switch which {
	case "":
		repeat = 7 * day
	case "next":
		ahead = cmp.Or(ahead, 7)
	case nextWeek: // which begins on Monday
		ahead = 7 + (n+6)%7 - (int(today.Weekday())+6)%7
	default:
		return date, 0, false
	}
	return today.AddDate(0, 0, ahead), repeat, n >= 0
}

// named returns which list has the word, whole or by three letters or more.
func named(word string, lists ...string) int {
	return slices.IndexFunc(lists, func(names string) bool {
		return slices.ContainsFunc(strings.Fields(names), func(name string) bool {
			return name == word || len([]rune(word)) >= 3 && strings.HasPrefix(name, word)
		})
	})
}

func calendarDate(text string, today time.Time) (time.Time, error) {
	for _, layout := range []string{"2006-1-2", "2006/1/2", "2.1.2006", "2.1.06", "2 January 2006", "January 2 2006"} {
		if date, err := time.Parse(layout, text); err == nil {
			return date, nil
		}
	}
	var nearest time.Time
	for _, layout := range []string{"2006 2.1", "2006 2 January", "2006 January 2"} {
		for year := today.Year() - 4; year <= today.Year()+4; year++ { // wide enough for 29 February
			date, err := time.Parse(layout, fmt.Sprint(year, " ", text))
			if err == nil && (nearest.IsZero() || date.Sub(today).Abs() <= nearest.Sub(today).Abs()) {
				nearest = date
			}
		}
	}
	switch {
	case !nearest.IsZero():
		return nearest, nil
	case strings.Contains(text, "/"):
		return nearest, errors.New("is ambiguous: with slashes the day or the month may come first; " +
			"write 03.08 (day first) or 2026-08-03")
	case text != "" && strings.Trim(text, "0123456789.-: ") == "" && strings.ContainsAny(text, ".-:"):
		return nearest, errors.New("is no such date or time; dots put the day first, as in 03.08 18:00")
	}
	return nearest, errors.New(`is not a time; write 2026-08-03 18:00, 03.08 18:00, 18:00, "tomorrow 9:00", fri or 2h`)
}
