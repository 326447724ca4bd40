package ledger

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// A group is every event that names one short id. It folds into one item, or
// into several after two clones made the same id.
type group struct {
	events  []*Event
	items   []*Item
	orphans bool // some events belong to no item
	folded  bool
}

// fold builds the items afresh, so the order of arrival does not matter.
func (g *group) fold() {
	*g = group{events: unique(g.events), folded: true}
	for _, e := range g.events {
		if e.role == createsItem {
			g.items = append(g.items, NewItem(e))
		}
	}
	for _, e := range changesInOrder(g.events) {
		if it := g.itemFor(e); it != nil {
			it.apply(e)
		} else {
			g.orphans = true
		}
	}
	for _, it := range g.items {
		if len(g.items) > 1 {
			it.Label += "-" + it.suffix()
		}
		it.noteTold(g.events)
	}
}

// changesInOrder picks the events that change an item, and sorts them as they happened. They come in file order.
func changesInOrder(events []*Event) []*Event {
	var changes []*Event
	seqOf := map[*Event]int{}
	highest := 0
	for _, e := range events {
		highest = max(highest, e.Seq)
		if e.role == changesItem {
			changes = append(changes, e)
			seqOf[e] = cmp.Or(e.Seq, highest) // a foreign line stays behind what it was written after
		}
	}
	slices.SortStableFunc(changes, func(a, b *Event) int { return cmp.Or(a.order().Compare(b.order()), seqOf[a]-seqOf[b]) })
	return changes
}

// itemFor returns the item that an event belongs to. A foreign event names none,
// and goes to the nearest one above it that existed by then: a union merge
// keeps each clone's lines together.
func (g *group) itemFor(e *Event) *Item {
	var best *Item
	fit := func(it *Item) (score int) {
		if !it.Origin().TS.After(e.TS) {
			score += 2
		}
		if it.Origin().offset < e.offset {
			score++
		}
		return score
	}
	for _, it := range g.items {
		if e.Item != "" && e.Item == it.Key() {
			return it
		}
		// The hash of a foreign line changes when someone edits it; a uid does not.
		possible := !e.Own() || e.Item == "" || strings.HasPrefix(e.Item, "h") && !it.Origin().Own()
		if possible && (best == nil || fit(it) >= fit(best)) {
			best = it
		}
	}
	return best
}

func (g *group) live() bool { return g.orphans || slices.ContainsFunc(g.items, (*Item).live) }

func (it *Item) suffix() string { return fmt.Sprintf("%0*x", suffixLen, uint16(it.Origin().hash)) }

// unique keeps the first copy of each event, in file order.
func unique(events []*Event) []*Event {
	if len(events) < 2 {
		return events
	}
	byOffset := func(a, b *Event) int { return cmp.Compare(a.offset, b.offset) }
	slices.SortFunc(events, func(a, b *Event) int { return cmp.Or(cmp.Compare(a.hash, b.hash), byOffset(a, b)) })
	events = slices.CompactFunc(events, func(a, b *Event) bool { return a.hash == b.hash })
	slices.SortFunc(events, byOffset)
	return events
}
