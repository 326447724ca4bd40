package cards

import (
	"cmp"
	"slices"

	"ulika/ledger"
	"ulika/templates"
)

// A rank is a claim to room. Its hundreds are a tier, which is served before the
// next. Within a tier the ranks take turns, so that twenty broken promises do
// not push out the only default.
type rank int

const (
	rankQuestion rank = 100 + iota
	rankRed
	rankBroken
	rankDecided
	rankReverified
)

const (
	rankWaiting rank = 200 + iota
	rankHands
	rankOnWord
	rankNotice
)

const (
	rankBuild rank = 300 + iota
	rankMove
	rankOverdue
	rankClosure
	rankAttempt
	rankAside
)

const (
	maxHands = 5
	indent   = "   "
)

// An entry is one thing on a card. It is shown whole or hidden whole.
type entry struct {
	key     string
	rank    rank
	lines   []line
	tells   []string
	asks    *showing
	buttons []string
	lapsed  string
	merged  []string // the keys of the entries that share its line
}

type line struct {
	template string
	data     templates.Data
}

type builder struct {
	Input
	write     templates.Writer
	news      []ledger.News
	entries   []entry
	continued bool
}

// add puts an entry on the card, with a line for each template.
func (b *builder) add(e entry, template string, data templates.Data, more ...string) {
	for _, name := range append([]string{template}, more...) {
		e.lines = append(e.lines, line{name, data})
	}
	b.entries = append(b.entries, e)
}

func (b *builder) render(kind Kind) Card {
	card := Card{Kind: kind, continued: b.continued}
	switch {
	case b.continued:
		card.Lines = append(card.Lines, b.write.Line("continued", nil))
	case kind != Alone:
		card.Lines = append(card.Lines, b.write.Line(string(kind), nil))
	}
	room := MaxLines - len(card.Lines)
	shown, hidden := b.choose(b.entries, room)
	if hidden > 0 {
		entries := shareLine(b.entries)
		if shown, hidden = b.choose(entries, room); hidden > 0 {
			shown, hidden = b.choose(entries, room-1)
		}
	}
	for _, e := range shown {
		for i, l := range e.lines {
			if i == 0 {
				card.Lines = append(card.Lines, b.write.Line(l.template, l.data))
			} else {
				card.Lines = append(card.Lines, indent+b.write.Fit(l.template, l.data, templates.LineWidth-len(indent)))
			}
		}
		card.Shown, card.told = slices.Concat(card.Shown, []string{e.key}, e.merged), append(card.told, e.tells...)
		if e.asks != nil {
			card.asked = append(card.asked, *e.asks)
		}
		if e.lapsed != "" {
			card.Lapsed = append(card.Lapsed, e.lapsed)
		}
		if len(e.buttons) > 0 {
			card.Buttons = append(card.Buttons, e.buttons)
		}
	}
	last := []string{Button(b.write, "status", b.Bot, b.Shared)} // always there, so that a new card takes old buttons away
	if card.Hidden = hidden; hidden > 0 {
		card.Lines = append(card.Lines, b.write.Line("hidden", templates.Data{"Count": hidden, "Shared": b.Shared}))
		last = append([]string{Button(b.write, "more", b.Bot, b.Shared)}, last...)
	}
	card.Buttons = append(card.Buttons, last)
	return card
}

// choose gives out room by rank, and returns the lucky entries in card order.
func (b *builder) choose(entries []entry, room int) (shown []entry, hidden int) {
	type claim struct{ index, tier, turn int }
	claims := make([]claim, len(entries))
	turns := map[rank]int{}
	for i, e := range entries {
		claims[i] = claim{i, int(e.rank) / 100, turns[e.rank]}
		turns[e.rank]++
	}
	slices.SortStableFunc(claims, func(x, y claim) int {
		return cmp.Or(x.tier-y.tier, x.turn-y.turn, int(entries[x.index].rank-entries[y.index].rank))
	})
	lucky := make([]bool, len(entries))
	for _, c := range claims {
		e := entries[c.index]
		if len(e.lines) <= room && (e.rank != rankHands || c.turn < maxHands || b.continued) {
			lucky[c.index], room = true, room-len(e.lines)
		}
	}
	for i, e := range entries {
		if lucky[i] {
			shown = append(shown, e)
		} else {
			hidden += max(1, len(e.merged))
		}
	}
	return shown, hidden
}

// shareLine puts the plan's moves on one line.
func shareLine(entries []entry) []entry {
	isMove := func(e entry) bool { return e.rank == rankMove }
	shared := entry{key: "moves", rank: rankMove}
	var moves []templates.Data
	for _, e := range entries {
		if isMove(e) {
			moves, shared.merged = append(moves, e.lines[0].data), append(shared.merged, e.key)
		}
	}
	if len(moves) < 2 {
		return entries
	}
	shared.lines = []line{{"moves", templates.Data{"Moves": moves}}}
	return slices.Insert(slices.DeleteFunc(slices.Clone(entries), isMove), slices.IndexFunc(entries, isMove), shared)
}
