package work

import (
	"slices"
	"strings"
	"testing"

	"ulika/internal/sys/advice"
)

func TestWhatIsToldAgain(t *testing.T) {
	for _, test := range []struct {
		name string
		kind kind
		want int
	}{
		{"a decision", decision, 0},
		{"a fallen closure", closureFell, 0},
		{"a reaction", ownersWords, 0},
		{"a message in the inbox", inInbox, 1},
		{"an alert", alert, 1},
	} {
		updates := []update{{key: "k", kind: test.kind}}
		if len(untold(updates, seen{}, test.kind)) != 1 {
			t.Errorf("%s is not told the first time", test.name)
		}
		if got := len(untold(updates, seen{"k": tuesdayAtTen()}, test.kind)); got != test.want {
			t.Errorf("%s is told %d more times, want %d", test.name, got, test.want)
		}
	}
}

func TestWhatIsCutFromABriefingIsNotSeen(t *testing.T) {
	entries := []update{{key: "1", line: fixedLine("one")}, {key: "2", line: fixedLine("two")}}
	briefing, keys := fit([]part{
		{heading: advice.Plain("Empty"), most: 1},
		{heading: advice.Plain("News"), rest: advice.Say("%s", advice.Run("inbox")), most: 1, entries: entries},
	})
	if got := briefing.String(); got != "News (1 more: `ulika inbox`):\n  one" || !slices.Equal(keys, []string{"1"}) {
		t.Errorf("got %q, with %v seen", got, keys)
	}
}

func TestALongBriefingIsNarrowed(t *testing.T) {
	lines := slices.Repeat([]string{strings.Repeat("x", 300)}, 40)
	briefing, _ := fit([]part{{most: 40, entries: plain(lines...)}})
	if size := len(briefing.String()); size > maxBriefing || len(briefing.Sections[0].Lines) != 40 {
		t.Errorf("it has %d bytes in %d lines", size, len(briefing.Sections[0].Lines))
	}
}
