package schedule

import (
	"strconv"
	"strings"

	"github.com/robfig/cron/v3"
)

// parseCron has the library read a schedule, and mends where it differs from
// the cron that runs the user's jobs: a line of a crontab must mean the same here.
func parseCron(spec string) (cron.Schedule, error) {
	fields := strings.Fields(spec)
	if len(fields) != 5 {
		return cron.ParseStandard(spec)
	}
	days, weekdays := fields[2], strings.Split(fields[4], ",")
	for i, item := range weekdays {
		weekdays[i] = sundayAsZero(item)
	}
	fields[4] = strings.Join(weekdays, ",")
	parsed, err := cron.ParseStandard(strings.Join(fields, " "))
	if sets, ok := parsed.(*cron.SpecSchedule); ok {
		// With this bit in either set, the library wants both day fields to match. Cron goes by their first characters.
		const both = 1 << 63
		sets.Dom, sets.Dow = sets.Dom&^both, sets.Dow&^both
		if starred(days) || starred(fields[4]) {
			sets.Dom |= both
		}
	}
	return parsed, err
}

func starred(field string) bool { return strings.IndexAny(field, "*?") == 0 }

// repeatsWithinADay reports whether cron takes a schedule for a frequent one, as opposed to one of fixed times.
func repeatsWithinADay(spec string) bool {
	minute, rest, _ := strings.Cut(spec, " ")
	return spec == "@hourly" || starred(minute) || starred(rest)
}

// sundayAsZero rewrites one item of the weekday field for the library, whose week ends at 6.
// What is malformed is left for the library to refuse.
func sundayAsZero(item string) string {
	span, step, stepped := strings.Cut(strings.ToLower(item), "/")
	from, to, ranged := strings.Cut(span, "-")
	first, err := strconv.Atoi(from)
	if err != nil {
		first = weekday(from)
	}
	every := 1
	if stepped {
		every, _ = strconv.Atoi(step) // zero if it is no number
	}
	endsOnSunday := strings.TrimLeft(to, "0") == "7" || to == "sun" && first > 0
	switch {
	case every < 1:
		return item
	case first == 7 && (!ranged || endsOnSunday):
		return "0"
	case !endsOnSunday:
		return item
	}
	item = from + "-6/" + strconv.Itoa(every)
	if (7-first)%every == 0 {
		item += ",0"
	}
	return item
}
