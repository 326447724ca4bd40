package work

import (
	"errors"
	"strings"
	"testing"
	"time"

	"ulika/ledger"
)

func tuesdayAtTen() time.Time { return time.Date(2026, 8, 4, 10, 0, 0, 0, time.UTC) }

// wantRefusal checks that err is a refusal with some words in it or, if there are none, that it is nil.
func wantRefusal(t *testing.T, name string, err error, words string) {
	t.Helper()
	switch {
	case words == "" && err != nil:
		t.Errorf("%s: refused: %v", name, err)
	case words != "" && (!errors.As(err, new(ledger.Refusal)) || !strings.Contains(err.Error(), words)):
		t.Errorf("%s: got %v, want a refusal with %q", name, err, words)
	}
}

func TestParseTimeout(t *testing.T) {
	for typed, want := range map[string]time.Duration{"": 0, "90": 90 * time.Second, "10m": 10 * time.Minute} {
		if got, err := parseTimeout(typed); got != want || err != nil {
			t.Errorf("%q: got %v, %v", typed, got, err)
		}
	}
	_, err := parseTimeout("soon")
	wantRefusal(t, "soon", err, "--timeout: ")
}
