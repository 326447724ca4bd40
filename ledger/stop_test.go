package ledger_test

import (
	"slices"
	"strings"
	"testing"

	"ulika/internal/test/ledgertest"
)

func TestTheLatestOrderCountsInWhateverOrderTheLinesCome(t *testing.T) {
	for events, want := range map[string][3]bool{ // stopped: what has no project, shop, blog
		"-2h stop - seq=1":                                          {true, true, true},
		"-2h stop - seq=1 project=shop":                             {false, true, false},
		"-2h stop - seq=1;-3h go - seq=2":                           {},
		"-2h stop - seq=1;-1h go - seq=2;-4h stop - seq=3":          {true, true, true},
		"-2h stop - seq=1 project=shop;-1h go - seq=2":              {false, true, false},
		"-2h stop - seq=1 project=shop;-2h go - seq=1 project=shop": {false, true, false},
	} {
		lines := strings.Split(events, ";")
		for range 2 {
			state := ledgertest.Read(t, strings.Join(lines, ";"))
			if got := [3]bool{state.Stopped(""), state.Stopped("shop"), state.Stopped("blog")}; got != want {
				t.Errorf("%q: %v", lines, got)
			}
			slices.Reverse(lines)
		}
	}
}
