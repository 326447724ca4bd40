package transcript

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"ulika/internal/agents/sessions"
	"ulika/internal/sys/text"
)

func newFailure(cause sessions.Cause, message string, at time.Time) sessions.Failure {
	failure := sessions.Failure{Cause: cause, At: at, Text: text.Short(message, maxWords)}
	if cause == sessions.Limit {
		failure.Resets = resetIn(failure.Text, at)
	}
	return failure
}

// says reports whether a message has one of some phrases, which are in lower case.
func says(message string, phrases ...string) bool {
	message = strings.ToLower(message)
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(message, phrase) })
}

func saysDisabled(message string) bool {
	return says(message, "disabled", "deactivated", "suspended") && says(message, "organization", "account", "consumer", "workspace")
}

// resetIn returns the time at which a message says that a limit ends, or the zero time. The programs write
// "resets 9:27am (UTC)", "resets Jan 2, 9am (Europe/Oslo)", "on 2027-01-01 at 00:00 UTC", "try again at 1:59 PM",
// "try again at Jan 2nd, 2027 1:59 PM" and "reset after 2h5m". A time with no zone is in the machine's.
func resetIn(message string, at time.Time) time.Time {
	if at.IsZero() {
		return time.Time{}
	}
	if found := regexp.MustCompile(`(?:reset after|retry in) ((?:[\d.]+[hms])+)`).FindStringSubmatch(message); found != nil {
		if wait, err := time.ParseDuration(found[1]); err == nil {
			return at.Add(wait)
		}
	}
	if found := regexp.MustCompile(`\d{4}-\d\d-\d\d at \d\d:\d\d UTC`).FindString(message); found != "" {
		resets, _ := time.Parse("2006-01-02 at 15:04 UTC", found) // zero if there is no such date
		return resets
	}
	found := regexp.MustCompile(`(?i)(?:resets?|try again)(?: at| on)? ` +
		`(?:([a-z]{3} \d\d?)(?:st|nd|rd|th)?,?(?: (\d{4}),?)?(?: at)? )?(\d\d?)(:\d\d)? ?([ap]m)(?: \(([\w/+-]+)\))?`).FindStringSubmatch(message)
	if found == nil {
		return time.Time{}
	}
	date, year, clock := found[1], found[2], found[3]+cmp.Or(found[4], ":00")+strings.ToLower(found[5])
	zone, err := time.LoadLocation(cmp.Or(found[6], "Local"))
	if err != nil {
		return time.Time{}
	}
	at = at.In(zone)
	resets, err := time.ParseInLocation("2006 Jan 2 3:04pm", cmp.Or(year, at.Format("2006"))+" "+cmp.Or(date, at.Format("Jan 2"))+" "+clock, zone)
	switch {
	case err != nil:
		return time.Time{}
	case year != "" || at.Sub(resets) < time.Minute: // the message leaves out the seconds
		return resets
	case date == "":
		return resets.AddDate(0, 0, 1)
	}
	return resets.AddDate(1, 0, 0)
}
