package schedule

import (
	"slices"
	"strings"
	"time"
)

// nextWeek is the one word that significantWords makes of its many spellings.
const nextWeek = "next-week"

// A spelling is a word, and the phrases that mean the same, parted by bars.
type spelling struct{ word, phrases string }

// spellings are in the order of replacement.
func spellings() []spelling {
	return []spelling{
		{"", "the|of|on|this|coming|o'clock|на|эту|этот|это|этой|этого|ближайший|ближайшую|ближайшее|ближайшей|ближайшего"},
		{"at", "в|во"},
		{"by", "until|till|до|к|ко"},
		{"in", "через"},
		{"overmorrow", "day after tomorrow"},
		{nextWeek, "next week|следующей неделе|следующей недели|следующую неделю"},
		{nextWeek, "следующий|следующую|следующее|следующая|следующей|следующего|следующему"},
		{"30 min", "half an hour|полчаса"},
		{"1", "a|an"},
		{"12:00", "noon|midday|полдень|полудня|полудню"},
		{"23:59:59", "end day|eod|конца дня|концу дня"},
		{"midnight", "полночь|полуночи"},
		{"morning", "утра|утром|утру"},
		{"afternoon", "днём|днем"},
		{"evening", "вечера|вечером|вечеру"},
		{"night", "ночи|ночью"},
		{"today night", "tonight"},
	}
}

// significantWords returns a typed time as words in lower case, with one spelling for each thing.
func significantWords(text string) []string {
	spaced := func(s string) string { return " " + strings.Join(strings.Fields(s), " ") + " " }
	punctuation := strings.NewReplacer(",", " ", "a.m.", "am", "p.m.", "pm", "a.m", "am", "p.m", "pm", "’", "'")
	text = punctuation.Replace(strings.ToLower(text))
	text = strings.NewReplacer(" am ", "am ", " pm ", "pm ").Replace(spaced(text))
	for _, same := range spellings() {
		for phrase := range strings.SplitSeq(same.phrases, "|") {
			if phrase = " " + phrase + " "; strings.Contains(text, phrase) {
				text = spaced(strings.ReplaceAll(text, phrase, " "+same.word+" "))
			}
		}
	}
	// Russian leaves out the one of "через час", and tells the time by the words for lengths of time.
	var words []string
	for word := range strings.FieldsSeq(text) {
		n := len(words)
		if slices.Contains([]string{"минуту", "час", "день", "сутки", "неделю"}, word) && (n == 0 || isPreposition(words[n-1])) {
			words = append(words, "1")
			n++
		}
		afterHour := n >= 2 && (words[n-2] == "at" || words[n-2] == "by")
		switch {
		case afterHour && slices.Contains([]string{"ч", "час", "часа", "часов", "часам"}, word):
			if !strings.ContainsAny(words[n-1], ":.") {
				words[n-1] += ":00"
			}
		case afterHour && word == "дня":
			words = append(words, "afternoon")
		default:
			words = append(words, word)
		}
	}
	return words
}

func isPreposition(word string) bool { return word == "at" || word == "by" || word == "in" }

func withoutPrepositions(words []string) []string {
	return slices.DeleteFunc(slices.Clone(words), isPreposition)
}

// A reading parts words into a time of day and the rest, which has to be a date.
type reading struct {
	date  []string
	clock time.Duration
	timed bool
}

// readings returns the ways to read some words, the likeliest first: the 9 of "до 9 августа" is a
// day, and that of "завтра до 9" an hour.
func readings(words []string) []reading {
	const longest = 12 // no time has more words
	whole := reading{clock: day - time.Second}
	part := "" // of the day
	if i := slices.IndexFunc(words, func(word string) bool { return usualClock(word) > 0 }); i >= 0 {
		part = words[i]
		words = slices.Delete(slices.Clone(words), i, i+1)
		whole = reading{clock: usualClock(part), timed: true}
	}
	whole.date = withoutPrepositions(words)
	all := []reading{whole}
	at := func(clock time.Duration, date []string) reading {
		if part == "night" && clock < 6*time.Hour && slices.Equal(date, []string{"today"}) { // "tonight at 1" is still to come
			date = nil
		}
		return reading{date, inPartOfDay(clock, part), true}
	}
	for i, word := range words[:min(len(words), longest)] {
		rest := withoutPrepositions(slices.Delete(slices.Clone(words), i, i+1))
		if clock, ok := clockTime(word); ok {
			return []reading{at(clock, rest)}
		}
		clock, ok := parseClock(word, "15", "15.04")
		_, nearDay := daysAhead(strings.Join(rest, " "))
		afterPreposition := i > 0 && (words[i-1] == "at" || words[i-1] == "by" && len(rest) > 0)
		if ok && (part != "" || nearDay || afterPreposition) {
			all = append(all, at(clock, rest))
		}
	}
	return all
}

// usualClock returns the time that a part of the day stands for by itself, or zero for any other word.
func usualClock(part string) time.Duration {
	switch part {
	case "morning":
		return 9 * time.Hour
	case "afternoon":
		return 15 * time.Hour
	case "evening":
		return 18 * time.Hour
	case "night":
		return day - time.Second
	case "midnight":
		return day
	}
	return 0
}

// clockTime reads a word that can only be a time of day.
func clockTime(word string) (time.Duration, bool) {
	return parseClock(word, "15:04", "15:04:05", "3pm", "3:04pm", "3.04pm")
}

func parseClock(word string, layouts ...string) (time.Duration, bool) {
	for _, layout := range layouts {
		if t, err := time.Parse(layout, word); err == nil {
			return t.Sub(time.Date(0, 1, 1, 0, 0, 0, 0, time.UTC)), true
		}
	}
	return 0, false
}

// inPartOfDay moves a time on a 12-hour dial to where "in the evening" and the like put it.
func inPartOfDay(clock time.Duration, part string) time.Duration {
	const half = 12 * time.Hour
	hour := int(clock.Hours())
	switch {
	case part == "afternoon" && hour < 9,
		part == "evening" && hour < 12,
		(part == "night" || part == "midnight") && 6 <= hour && hour <= 12:
		return clock + half
	}
	return clock
}
