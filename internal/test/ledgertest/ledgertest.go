// Package ledgertest writes ledgers for table tests in a short notation.
package ledgertest

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"ulika/ledger"
)

// Noon is the time of every such test.
func Noon() time.Time { return time.Date(2026, 8, 4, 12, 0, 0, 0, time.UTC) }

// At returns a time from Noon, such as "-2h".
func At(offset string) time.Time {
	d, _ := time.ParseDuration(offset)
	return Noon().Add(d)
}

// Read returns the state of a ledger whose events are parted by ";" or a newline. An event is its time
// from noon, its kind, its id or "-", and its fields: "-2h new M-0001 title=Fix due=+1h paid".
// The uid of the nth event is n, and "#n" in a value stands for it. A word alone is an unreadable line.
func Read(t *testing.T, events string) *ledger.State {
	t.Helper()
	var lines []byte
	unreadable := 0
	for n, event := range strings.FieldsFunc(events, func(r rune) bool { return r == ';' || r == '\n' }) {
		words := strings.Fields(event)
		if len(words) == 1 {
			lines = fmt.Appendln(lines, words[0])
			unreadable++
			continue
		}
		fields := map[string]any{"ts": At(words[0]), "ev": words[1], "id": strings.TrimPrefix(words[2], "-"), "uid": UID(n + 1)}
		for _, word := range words[3:] {
			name, value, valued := strings.Cut(word, "=")
			if before, number, found := strings.Cut(value, "#"); found {
				value = fmt.Sprintf("%s%016s", before, number)
			}
			switch {
			case !valued:
				fields[name] = true
			case name == "due" || name == "deadline" || name == "date":
				fields[name] = At(value)
			case name == "tags" || name == "events":
				fields[name] = []string{value}
			case name == "pool":
				fields[name] = json.Number(value)
			default:
				fields[name] = value
			}
		}
		line, _ := json.Marshal(fields)
		lines = append(append(lines, line...), '\n')
	}
	file := ledger.File{Path: t.TempDir() + "/ledger.jsonl", Zone: time.UTC}
	if err := os.WriteFile(file.Path, lines, 0o600); err != nil {
		t.Fatal(err)
	}
	state, err := file.Read(ledger.Everything())
	if err != nil {
		t.Fatal(err)
	}
	if problems, _ := state.Problems(); len(problems) > unreadable {
		t.Fatal(problems)
	}
	return state
}

// UID returns the uid of the nth event.
func UID(n int) string { return fmt.Sprintf("%016d", n) }
