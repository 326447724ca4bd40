package projects

import (
	"testing"
	"time"
)

func TestWhereAnAskWasMade(t *testing.T) {
	asked := time.Date(2026, 8, 4, 8, 0, 0, 0, time.UTC)
	born, older, younger := asked.Add(-time.Hour), asked.Add(-2*time.Hour), asked.Add(time.Hour)
	present := note{MadeIn: "/fix", Born: born, Since: asked}
	noBirth := note{MadeIn: "/fix", Since: asked}
	pathOnly := note{Since: asked}
	for _, test := range []struct {
		name      string
		note      note
		candidate candidate
		want      bool
	}{
		{"the same", present, candidate{id: "/fix", born: born, atPath: true}, true},
		{"moved", present, candidate{id: "/fix", born: born, vacant: true}, true},
		{"moved, and its path taken", present, candidate{id: "/fix", born: born}, true},
		{"made anew at its path", present, candidate{id: "/fix", born: younger, atPath: true}, false},
		{"made anew under its name", present, candidate{id: "/fix", born: younger, vacant: true}, false},
		{"an older one moved to its path", present, candidate{id: "/fix", born: older, atPath: true}, false},
		{"another, made at the same moment", present, candidate{id: "/feed", born: born, atPath: true}, false},
		{"no birth noted, the same", noBirth, candidate{id: "/fix", born: born, atPath: true}, true},
		{"no birth noted, moved", noBirth, candidate{id: "/fix", born: born, vacant: true}, true},
		{"no birth noted, made anew", noBirth, candidate{id: "/fix", born: younger, atPath: true}, false},
		{"only a path noted, the same", pathOnly, candidate{id: "/fix", born: born, atPath: true}, true},
		{"only a path noted, made anew", pathOnly, candidate{id: "/fix", born: younger, atPath: true}, false},
		{"only a path noted, gone", pathOnly, candidate{id: "/", born: born, vacant: true}, false},
	} {
		if got := test.note.wasMadeIn(test.candidate); got != test.want {
			t.Errorf("%s: got %v", test.name, got)
		}
	}
}
