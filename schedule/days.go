package schedule

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"
)

// DaysOff is the days of the week on which the owner does not work. The zero DaysOff has none.
type DaysOff struct {
	days [7]bool
	zone *time.Location
}

// ParseDaysOff reads the names of weekdays, in English or Russian. A nil zone is UTC.
func ParseDaysOff(names []string, zone *time.Location) (DaysOff, error) {
	var d DaysOff
	for _, name := range names {
		n := weekday(strings.ToLower(strings.TrimSpace(name)))
		if n < 0 {
			return DaysOff{}, fmt.Errorf(`%q is not a day of the week; write ["sat", "sun"]`, name)
		}
		d.days[n] = true
		d.zone = cmp.Or(zone, time.UTC)
	}
	if d.days == [7]bool{true, true, true, true, true, true, true} {
		return DaysOff{}, errors.New("with every day off no question would ever end; leave at least one day out")
	}
	return d, nil
}

// Holds reports whether t is on a day off.
func (d DaysOff) Holds(t time.Time) bool { return d.zone != nil && d.days[t.In(d.zone).Weekday()] }

// After returns the moment when a period has passed since t, not counting days off. It is never on one.
func (d DaysOff) After(t time.Time, period time.Duration) time.Time {
	for d.zone != nil {
		tomorrow := Midnight(Midnight(t.In(d.zone)).Add(36 * time.Hour)).In(t.Location())
		if !d.Holds(t) {
			if tomorrow.Sub(t) > period {
				break
			}
			period -= tomorrow.Sub(t)
		}
		t = tomorrow
	}
	return t.Add(period)
}

// weekday returns the number of a day from its name in lower case, Sunday being 0, or -1.
func weekday(name string) int {
	return named(name, "sunday вс воскресенье воскресенья воскресенью", "monday пн понедельник понедельника понедельнику",
		"tuesday вт вторник вторника вторнику", "wednesday ср среда среду среды среде",
		"thursday чт четверг четверга четвергу", "friday пт пятница пятницу пятницы пятнице",
		"saturday сб суббота субботу субботы субботе")
}
