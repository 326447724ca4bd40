// Package throttle decides whether an alert may speak, and keeps
// alert-state.json, which other programs may read and write too.
//
// It fails open: whatever cannot be read or believed means "send".
package throttle

import (
	"fmt"
	"strings"
	"time"
	"unicode"
)

// A Class says how often an unchanged alert may repeat.
type Class string

// The classes.
const (
	Weekly     Class = "weekly"
	Daily      Class = "daily"
	TenMinutes Class = "10m"
)

// The prefixes of the keys whose default class is not Weekly.
const (
	LoginPrefix   = "model-auth:"          // the agent cannot log in to its model
	UnheardPrefix = "telegram-acceptance:" // a message did not reach the agent
)

// ParseClass reads a class name. The empty name is the empty Class, which
// stands for the default of the alert's key.
func ParseClass(name string) (Class, error) {
	switch class := Class(strings.ToLower(strings.TrimSpace(name))); class {
	case "", Weekly, Daily, TenMinutes:
		return class, nil
	}
	return "", fmt.Errorf("%q is not a class; use weekly, daily or 10m", name)
}

// For returns c, or when c is empty the default class of the key.
func (c Class) For(key string) Class {
	switch {
	case c != "":
		return c
	case strings.HasPrefix(key, LoginPrefix):
		return Daily
	case strings.HasPrefix(key, UnheardPrefix):
		return TenMinutes
	}
	return Weekly
}

// Period returns the least time between two messages with one essence.
func (c Class) Period() time.Duration {
	switch c {
	case Daily:
		return 24 * time.Hour
	case TenMinutes:
		return 10 * time.Minute
	default:
		return 7 * 24 * time.Hour
	}
}

// Essence returns a text with each number replaced by #, so that "91% full"
// and "92.5% full" are one problem.
func Essence(what string) string {
	var essence []rune
	runes := []rune(strings.Join(strings.Fields(what), " "))
	for i, r := range runes {
		inNumber := len(essence) > 0 && essence[len(essence)-1] == '#'
		switch {
		case unicode.IsDigit(r) && !inNumber:
			essence = append(essence, '#')
		case unicode.IsDigit(r):
		case inNumber && strings.ContainsRune("., ", r) && i+1 < len(runes) && unicode.IsDigit(runes[i+1]):
		default:
			essence = append(essence, r)
		}
	}
	return string(essence)
}

// A Record is what was last said on a key. LastSentAt is in Unix milliseconds,
// and is zero if nothing was delivered.
type Record struct {
	Essence    string `json:"essence"`
	LastSentAt int64  `json:"lastSentAt"`
}

// A Verdict says whether to send, and why.
type Verdict struct {
	Send   bool
	Reason string
}

// Decide judges an alert against the record of its key.
func Decide(last Record, essence string, class Class, now time.Time) Verdict {
	sent := time.UnixMilli(last.LastSentAt).In(now.Location())
	next := sent.Add(class.Period())
	switch {
	case last.LastSentAt <= 0:
		return Verdict{true, "never sent"}
	case sent.After(now):
		return Verdict{true, "the record lies in the future"}
	case last.Essence != essence:
		return Verdict{true, "the essence changed"}
	case !now.Before(next):
		return Verdict{true, "the period is over"}
	}
	return Verdict{false, "already sent; may repeat from " + next.Format("2006-01-02 15:04")}
}
