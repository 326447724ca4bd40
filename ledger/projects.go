package ledger

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"ulika/internal/sys/text"
)

// MergeWithin is how long a closure's work may stay out of the main branch before the owner is told.
const MergeWithin = 48 * time.Hour

// Project returns the project that an item belongs to, or "".
func (it *Item) Project() string { return it.Origin().Project }

// InCheckout reports whether the item is a closure whose work was done in a git checkout.
func (it *Item) InCheckout() bool { return it.Closed() && (it.End.Commit != "" || it.End.Dirty) }

// AwaitsMerge reports whether that work is not known to be in the main branch.
func (it *Item) AwaitsMerge() bool { return it.InCheckout() && it.Landed == nil }

// NotMerged returns the closures whose work has been out of the main branch for too long.
func (s *State) NotMerged(now time.Time) []*Item {
	return filter(s.items, func(it *Item) bool {
		return it.AwaitsMerge() && (it.Unmerged != nil || now.Sub(it.End.TS) >= MergeWithin)
	})
}

func (it *Item) applyToClosure(e *Event) {
	switch {
	case !it.AwaitsMerge() || e.Of != "" && e.Of != it.End.Key():
	case e.Is(EvLanded):
		it.Landed = e
		it.Unmerged = nil
	case e.Is(EvUnmerged):
		it.Unmerged = cmp.Or(it.Unmerged, e)
	}
}

// Only returns the State with just some of its items. Any item can still be found by its id.
func (s *State) Only(keep func(*Item) bool) *State {
	view := *s
	view.items = filter(s.items, keep)
	return &view
}

// In returns the State as it looks from one project: its items and requests, and those that have none.
// A request for a plain folder is left out.
func (s *State) In(project string) *State {
	view := s.Only(func(it *Item) bool { return it.Project() == project || it.Project() == "" })
	view.standalone = filter(s.standalone, func(e *Event) bool {
		return !e.Is(EvSaid) || e.Project == project || e.Project == "" && e.Folder == ""
	})
	view.summary.Builds = filter(s.summary.Builds, func(m sample) bool { return m.Project == project })
	return view
}

// Projects returns the projects of the items in scope, in order, without the empty one.
func (s *State) Projects() []string {
	seen := map[string]bool{}
	for _, it := range s.items {
		if it.Project() != "" {
			seen[it.Project()] = true
		}
	}
	return slices.Sorted(maps.Keys(seen))
}

// Link returns the address of a closure's pull request, or "".
func (it *Item) Link() string {
	for _, e := range slices.Backward(it.History) {
		if e.Link != "" || e == it.End {
			return e.Link
		}
	}
	return ""
}

// PlainFolder returns the folder outside git where a task or an ask was made, or "".
func (it *Item) PlainFolder() string { return text.If(it.Project() == "", it.Origin().Folder) }
