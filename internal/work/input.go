package work

import (
	"cmp"
	"strings"
	"time"

	"ulika/internal/sys/advice"
	"ulika/internal/sys/text"
	"ulika/ledger"
	"ulika/schedule"
)

// NoInput is the input of a verb that takes none.
type NoInput struct{}

// ItemInput names an item.
type ItemInput struct {
	ID string `json:"id" jsonschema:"M-1, or CHAT/ID" arg:"first"`
}

// parseTime reads the time that was typed for an argument. No text is no time.
func parseTime(argument, typed string, now time.Time) (time.Time, error) {
	if blank(typed) {
		return time.Time{}, nil
	}
	t, err := schedule.ParseTime(typed, now)
	if err != nil {
		return t, ledger.Refuse("%s: %v", advice.Flag(argument), err)
	}
	return t, nil
}

func blank(s string) bool { return text.OneLine(s) == "" }

// keyword reads a word from a fixed set, in any case.
func keyword(typed, fallback string) string {
	return cmp.Or(strings.ToLower(strings.TrimSpace(typed)), fallback)
}

// messageRef reads CHAT/ID, with or without msg: before it.
func messageRef(typed string) string { return strings.TrimPrefix(strings.TrimSpace(typed), "msg:") }
