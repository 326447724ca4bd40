package jobs

import (
	"slices"
	"testing"
	"time"
)

func TestFailuresNameEachCauseOnce(t *testing.T) {
	since := time.Date(2026, 8, 4, 12, 0, 0, 0, time.UTC)
	for _, c := range []struct {
		name string
		jobs Records
		want []string
	}{
		{"none fails", Records{"cards": {At: since}}, nil},
		{
			"one cause", Records{"git": {Error: "full", Failing: since}, "cards": {Error: "full", Failing: since}},
			[]string{"Job cards, since 04.08 12:00: full"},
		},
		{
			"two causes", Records{"git": {Error: "locked", Failing: since}, "cards": {Error: "full", Failing: since}},
			[]string{"Job cards, since 04.08 12:00: full", "Job git, since 04.08 12:00: locked"},
		},
	} {
		memory := Memory{Jobs: c.jobs}
		if got := memory.Failures(time.UTC); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q", c.name, got)
		}
	}
}
