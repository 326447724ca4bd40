package transcript

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"ulika/internal/agents/facts"
	"ulika/internal/sys/text"
)

// NewFailure returns a model's error. For a limit it reads from the message when that ends.
func NewFailure(cause facts.Cause, message string, at time.Time) facts.Failure {
	failure := facts.Failure{Cause: cause, At: at, Text: text.Short(message, maxWords)}
	if cause == facts.Limit {
		failure.Resets, failure.Unzoned = resetIn(failure.Text, at)
	}
	return failure
}

// Says reports whether a message has one of some phrases, which are in lower case.
func Says(message string, phrases ...string) bool {
	message = strings.ToLower(message)
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(message, phrase) })
}

// SaysDisabled reports whether a message says that an account has been turned off.
func SaysDisabled(message string) bool {
	return Says(message, "disabled", "deactivated", "suspended", "on hold") &&
		Says(message, "organization", "account", "consumer", "workspace")
}

// SaysNoModel reports whether a message says that the model which was asked for cannot be had.
func SaysNoModel(message string) bool {
	return Says(message, "model") && Says(message, "model_not_found", "model not found", "issue with the selected model",
		"does not exist", "is not found", "no longer available", "retired", "model is not supported")
}

// resetIn returns the time at which a message says that a limit ends, or the zero time. The programs write
// "resets 9:27am (UTC)", "resets Jan 2, 9am (Europe/Oslo)", "on 2027-01-01 at 00:00 UTC", "try again at 1:59 PM",
// "try again at Jan 2nd, 2027 1:59 PM" and "reset after 2h5m". A time with no zone is in the machine's.
func resetIn(message string, at time.Time) (resets time.Time, unzoned bool) {
	if at.IsZero() {
		return time.Time{}, false
	}
	if found := regexp.MustCompile(`(?:reset after|retry in) ((?:[\d.]+[hms])+)`).FindStringSubmatch(message); found != nil {
		if wait, err := time.ParseDuration(found[1]); err == nil {
			return at.Add(wait), false
		}
	}
	if found := regexp.MustCompile(`\d{4}-\d\d-\d\d at \d\d:\d\d UTC`).FindString(message); found != "" {
		resets, _ = time.Parse("2006-01-02 at 15:04 UTC", found) // zero if there is no such date
		return resets, false
	}
	resets = resetByClock(message, at)
	return resets, !resets.IsZero() && resets.Location() == time.Local
}

// resetByClock reads a time of day, with or without a date, and takes the first such time after at.
func resetByClock(message string, at time.Time) time.Time {
	const (
		datePattern  = `(?:([a-z]{3} \d\d?)(?:st|nd|rd|th)?,?(?: (\d{4}),?)?(?: at)? )?`
		clockPattern = `(\d\d?)(:\d\d)? ?([ap]m)`
		zonePattern  = `(?: \(([\w/+-]+)\))?`
	)
	pattern := regexp.MustCompile(`(?i)(?:resets?|try again)(?: at| on)? ` + datePattern + clockPattern + zonePattern)
	found := pattern.FindStringSubmatch(message)
	if found == nil {
		return time.Time{}
	}
	date, year := found[1], found[2]
	clock := found[3] + cmp.Or(found[4], ":00") + strings.ToLower(found[5])
	zone, err := time.LoadLocation(cmp.Or(found[6], "Local"))
	if err != nil {
		return time.Time{}
	}
	at = at.In(zone)
	whole := cmp.Or(year, at.Format("2006")) + " " + cmp.Or(date, at.Format("Jan 2")) + " " + clock
	resets, err := time.ParseInLocation("2006 Jan 2 3:04pm", whole, zone)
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
