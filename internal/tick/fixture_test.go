package tick

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"ulika/internal/outbox"
	"ulika/ledger"
	"ulika/schedule"
	"ulika/templates"
)

func noon() time.Time { return time.Date(2026, 8, 4, 12, 0, 0, 0, time.UTC) }

func at(offset string) time.Time {
	d, _ := time.ParseDuration(offset)
	return noon().Add(d)
}

// stateOf returns the state of a ledger whose events are parted by ";". An event is its time from
// noon, its kind, its id or "-", and its fields: "-2h new M-0001 title=Fix due=+1h paid".
// The uid of the nth event is n in 16 digits. A word alone is written as it is, as an unreadable line.
func stateOf(t *testing.T, events string) *ledger.State {
	t.Helper()
	var lines []byte
	for n, event := range strings.FieldsFunc(events, func(r rune) bool { return r == ';' }) {
		words := strings.Fields(event)
		if len(words) == 1 {
			lines = fmt.Appendln(lines, words[0])
			continue
		}
		fields := map[string]any{"ts": at(words[0]), "ev": words[1], "id": strings.TrimPrefix(words[2], "-"), "uid": fmt.Sprintf("%016d", n+1)}
		for _, word := range words[3:] {
			name, value, valued := strings.Cut(word, "=")
			switch fields[name] = value; {
			case !valued:
				fields[name] = true
			case name == "due" || name == "deadline" || name == "date":
				fields[name] = at(value)
			case name == "tags" || name == "events":
				fields[name] = []string{value}
			}
		}
		line, _ := json.Marshal(fields)
		lines = append(append(lines, line...), '\n')
	}
	file := ledger.File{Path: t.TempDir() + "/ledger.jsonl", Zone: time.UTC}
	must(t, os.WriteFile(file.Path, lines, 0o600))
	state, err := file.Read(ledger.Everything())
	must(t, err)
	return state
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func quietHours(t *testing.T, hours string) schedule.Quiet {
	t.Helper()
	quiet, err := schedule.ParseQuiet(hours, time.UTC)
	must(t, err)
	return quiet
}

func english() templates.Writer { return templates.Load("en", "").At(noon()) }

// summary lists changes as "+key: what", "-key" for a resolved one and "xkey" for a withdrawn one.
func summary(c outbox.Changes) string {
	var parts []string
	for _, alert := range c.Raise {
		parts = append(parts, "+"+alert.Key+": "+alert.What)
	}
	for _, key := range slices.Sorted(slices.Values(c.Resolve)) {
		parts = append(parts, "-"+key)
	}
	for _, key := range c.Withdraw {
		parts = append(parts, "x"+key)
	}
	return strings.Join(parts, " | ")
}

// question is an ask with the default a, and shown is that ask with its deadline at noon.
const (
	question = "-5h ask A-0001 title=Write a=yes b=no default=a undo=recall deadline=-2h"
	delivery = "; -3h delivered A-0001 msg=1001/7 date=-3h deadline=0"
	shown    = question + delivery
)
