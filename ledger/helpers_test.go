package ledger

import (
	"cmp"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"ulika/internal/sys/disk"
)

const day = 24 * time.Hour

// at returns a time relative to noon.
func at(d time.Duration) time.Time { return noon().Add(d) }

// linesOf writes events as ulika would have. One with no time is an hour before noon, and one
// with no uid gets its line number as the uid; the uid "-" makes a foreign line.
func linesOf(t *testing.T, events ...Event) string {
	t.Helper()
	var lines strings.Builder
	for i, e := range events {
		e.TS, e.UID = cmp.Or(e.TS, at(-time.Hour)), strings.TrimPrefix(cmp.Or(e.UID, uid(i+1)), "-")
		line, err := disk.Line(e)
		must(t, err)
		lines.Write(line)
	}
	return lines.String()
}

func uid(n int) string { return fmt.Sprintf("%016x", n) }

func stateOf(t *testing.T, events ...Event) *State {
	t.Helper()
	state := read(t, uncached(t, linesOf(t, events...)), Everything())
	if problems, count := state.Problems(); count > 0 {
		t.Fatal(problems)
	}
	return state
}

func uncached(t *testing.T, content string) *File {
	t.Helper()
	f := &File{Path: t.TempDir() + "/ledger.jsonl", Zone: time.UTC}
	must(t, os.WriteFile(f.Path, []byte(content), 0o600))
	return f
}

func read(t *testing.T, f *File, scope Scope) *State {
	t.Helper()
	state, err := f.Read(scope)
	must(t, err)
	return state
}

func find(t *testing.T, s *State, id string) *Item {
	t.Helper()
	it, err := s.Find(id)
	must(t, err)
	return it
}

// itemOf folds events that all belong to the id of the first.
func itemOf(t *testing.T, origin Event, history ...Event) (*State, *Item) {
	t.Helper()
	events := []Event{origin}
	for _, e := range history {
		e.ID = cmp.Or(e.ID, origin.ID)
		events = append(events, e)
	}
	s := stateOf(t, events...)
	return s, find(t, s, origin.ID)
}

// brief describes events by their kind, id and telling fields, as in "decide A-0001 a owner".
func brief(events []Event) string {
	var all []string
	for _, e := range events {
		all = append(all, strings.Join(strings.Fields(fmt.Sprintln(e.Ev, e.ID, e.Choice, e.By, e.What, e.Ask, e.Msg, e.Why)),
			" "))
	}
	return strings.Join(all, "; ")
}

func labelsOf(items ...*Item) string {
	var labels []string
	for _, it := range items {
		if it != nil {
			labels = append(labels, it.Label)
		}
	}
	return strings.Join(labels, " ")
}

// flags lists the names whose conditions hold, given as name, condition, name, condition.
func flags(pairs ...any) string {
	var names []string
	for i := 0; i < len(pairs); i += 2 {
		if pairs[i+1].(bool) {
			names = append(names, pairs[i].(string))
		}
	}
	return strings.Join(names, " ")
}

func equal[T comparable](t *testing.T, what any, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%v:\n got %v\nwant %v", what, got, want)
	}
}
