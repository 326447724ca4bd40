package cards

import (
	"strings"
	"testing"

	"ulika/internal/wording"
)

func TestFitGivesRoomByRank(t *testing.T) {
	// An entry is the letter of its rank, once for each of its lines.
	ranks := map[byte]rank{
		'q': rankQuestion, 'r': rankRed, 'b': rankBroken, 'd': rankDecided, 'v': rankReverified,
		'w': rankWaiting, 'h': rankHands, 'o': rankOnWord, 'n': rankNotice,
		'B': rankBuild, 'm': rankMove, 'l': rankOverdue, 'c': rankClosure, 't': rankAttempt, 'a': rankAside,
	}
	for _, c := range []struct {
		name, entries string
		room          int
		continued     bool
		want          string
		hidden        int
	}{
		{"all fit exactly, in card order", "a m m qqq", 6, false, "a m m qqq", 0},
		{"a line is left for the count", "a c r", 2, false, "r", 2},
		{"a higher tier is served in full first", "B w r r r", 4, false, "r r r", 2},
		{"the middle tier comes before the last", "B h h h", 3, false, "h h", 2},
		{"ranks of a tier take turns", "b b b b d", 4, false, "b b d", 2},
		{"the first tier in order", "v d b r q", 3, false, "r q", 3},
		{"the middle tier in order", "n o h w", 3, false, "h w", 2},
		{"the last tier in order", "a t c l m B", 4, false, "l m B", 3},
		{"an entry is hidden whole, and a smaller takes its room", "r ww a a", 3, false, "r a", 2},
		{"five needs for hands at most", "h h h h h h", 11, false, "h h h h h", 1},
		{"but any number in the rest of a card", "h h h h h h", 11, true, "h h h h h h", 0},
		{"other ranks have no such limit", "r r r r r r", 11, false, "r r r r r r", 0},
		{"moves share the line of the first", "r m a m", 3, false, "r moves a", 0},
		{"hidden moves count one each", "r r m m m", 2, false, "r", 4},
		{"a single move keeps its line", "m a a", 2, false, "m", 2},
	} {
		var entries []entry
		for key := range strings.FieldsSeq(c.entries) {
			entries = append(entries,
				entry{key: key, rank: ranks[key[0]], lines: make([]line, len(key)), task: &wording.TaskData{}})
		}
		shown, hidden := fit(entries, c.room, c.continued)
		var keys []string
		for _, e := range shown {
			keys = append(keys, e.key)
		}
		if got := strings.Join(keys, " "); got != c.want || countOf(hidden) != c.hidden {
			t.Errorf("%s: %q and %d hidden", c.name, got, countOf(hidden))
		}
	}
}

func TestMovesThatShareALineAreAllShown(t *testing.T) {
	events := "-9h new M-0001 title=T1;-9h new M-0002 title=T2"
	for _, n := range "0123456789" {
		events += ";-5h promise P-001" + string(n) + " what=P due=-1h"
	}
	in := input(t, nil, events)
	card := Build(Morning, in)
	if !strings.HasSuffix(show(card), "\n▫️ T1 · M-0001 ▫️ T2 · M-0002\n[wake]") || More(Morning, in, card.Shown).Lines != nil {
		t.Error(show(card), card.Shown)
	}
}
