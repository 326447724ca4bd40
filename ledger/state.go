package ledger

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"ulika/internal/text"
	"ulika/schedule"
)

// A Scope says what a State must hold besides the live items, which are those
// that are open or have a command or urgent news pending. The zero Scope costs
// the same at any size of ledger.
type Scope struct {
	Since time.Time // every item and event touched since then
	IDs   []string

	headOnly bool
}

// Recent is the Scope that reaches back as far as Memory.
func Recent(now time.Time) Scope { return Scope{Since: now.Add(-Memory)} }

// Everything is the Scope of the whole ledger.
func Everything() Scope { return Scope{Since: time.Unix(0, 0)} }

// A Problem is a line that could not be read in whole.
type Problem struct {
	Line   int    `json:"line"`
	Reason string `json:"reason"`
}

// A State is the ledger as read at one moment.
type State struct {
	head    head
	zone    *time.Location
	groups  map[ref]*group
	items   []*Item // oldest first
	asks    []*Item
	loose   []*Event
	orphans []string
}

func (b *book) state() *State {
	b.shared = true
	s := &State{head: b.head, zone: b.zone, groups: maps.Clone(b.groups), loose: unique(b.loose)}
	for r, g := range b.groups {
		if s.items = append(s.items, g.items...); g.orphans {
			s.orphans = append(s.orphans, r.String())
		}
	}
	slices.Sort(s.orphans)
	slices.SortFunc(s.items, func(a, b *Item) int {
		return cmp.Or(a.Origin().TS.Compare(b.Origin().TS), cmp.Compare(a.Origin().ref, b.Origin().ref), cmp.Compare(a.Origin().hash, b.Origin().hash))
	})
	slices.SortStableFunc(s.loose, func(a, b *Event) int { return a.TS.Compare(b.TS) })
	s.asks = s.All(Ask)
	return s
}

// All returns the items of a type that are in scope, oldest first. The empty
// type stands for every type.
func (s *State) All(t Type) []*Item {
	return slices.DeleteFunc(slices.Clone(s.items), func(it *Item) bool { return t != "" && it.Type != t })
}

// Open returns the open ones of All.
func (s *State) Open(t Type) []*Item {
	return slices.DeleteFunc(s.All(t), func(it *Item) bool { return !it.Open() })
}

// Standalone returns the events of a kind that belong to no item, oldest first. Only
// those since the Scope's time are there.
func (s *State) Standalone(t EventType) []*Event {
	return slices.DeleteFunc(slices.Clone(s.loose), func(e *Event) bool { return !e.Is(t) })
}

// Matches returns every item in scope that an id could mean.
func (s *State) Matches(id string) []*Item {
	r, suffix := splitLabel(id)
	if s.groups[r] == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(s.groups[r].items), func(it *Item) bool { return suffix != "" && suffix != it.suffix() })
}

// Find returns the one item that an id means, or a Refusal.
func (s *State) Find(id string) (*Item, error) {
	name, ok := ParseID(id)
	matches := s.Matches(id)
	switch {
	case !ok:
		return nil, Refuse("%q is not an id; ids look like M-0142, P-0007 or A-0003, and `ulika list` shows them", text.Short(id, 40))
	case len(matches) == 0:
		return nil, Refuse("there is no %s; `ulika list --all` shows what there is", name)
	case len(matches) == 1:
		return matches[0], nil
	}
	var choices []string
	for _, it := range matches {
		choices = append(choices, fmt.Sprintf("%s (%s)", it.Label, text.Short(it.Title, 80)))
	}
	return nil, Refuse("%s was made in more than one clone; say which: %s", name, strings.Join(choices, " or "))
}

// Same returns this State's view of an item from an earlier one, or nil.
func (s *State) Same(it *Item) *Item {
	for _, match := range s.Matches(it.ID) {
		if match.Key() == it.Key() {
			return match
		}
	}
	return nil
}

// Create gives the next free id to an event that makes an item.
func (s *State) Create(e Event) Event {
	letter := letterOf(typeOf(e.Ev))
	s.head.Highest[letter]++
	e.ID = makeRef(letter, s.head.Highest[letter]).String()
	return e
}

// Problems returns the first unreadable lines, and how many there are in all.
func (s *State) Problems() ([]Problem, int) { return s.head.Problems, s.head.ProblemCount }

// Orphans returns the ids that have events although no readable line makes them.
func (s *State) Orphans() []string { return s.orphans }

// Doubtful reports whether an unreadable line names an ask.
func (s *State) Doubtful(ask *Item) bool {
	return slices.Contains(s.head.Doubtful, ask.Origin().ref) || len(s.head.Doubtful) >= maxDoubtful
}

// Began returns the time of the earliest event, or the zero time for an empty ledger.
func (s *State) Began() time.Time { return s.time(s.head.First) }

// Delivered reports whether ulika has ever recorded a message to the owner.
func (s *State) Delivered() bool { return s.head.Delivered }

// Edition changes whenever the file was changed other than by appending.
func (s *State) Edition() int64 { return s.head.Edition }

// Idle returns how long no done or note has been recorded, if that is a day or more.
func (s *State) Idle(now time.Time) time.Duration {
	last := s.Began()
	for _, m := range s.head.Work {
		if at := s.time(m.At); schedule.Believable(at, now) {
			last = at
			break
		}
	}
	if last.IsZero() || now.Sub(last) < 24*time.Hour {
		return 0
	}
	return now.Sub(last)
}

// BuildTaken reports whether a build was taken on now's day.
func (s *State) BuildTaken(now time.Time) bool { return len(s.buildsOn(now)) > 0 }

func (s *State) buildsOn(now time.Time) []uint64 {
	var items []uint64
	for _, m := range s.head.Builds {
		if schedule.Midnight(s.time(m.At)).Equal(schedule.Midnight(now.In(s.zone))) {
			items = append(items, m.Key)
		}
	}
	return items
}

// An Estimate is the median cost of a kind's latest closures. Zero is unknown.
type Estimate struct {
	Minutes int `json:"minutes,omitzero"`
	Tokens  int `json:"tokens,omitzero"`
}

// Estimate returns what a task should take, once its kind has three closures.
func (s *State) Estimate(task *Item) Estimate {
	samples := s.head.Closures[task.Kind()]
	median := func(of func(mark) int) int {
		var values []int
		for _, m := range samples {
			if of(m) > 0 {
				values = append(values, of(m))
			}
		}
		if len(samples) < 3 || len(values) == 0 || task.Type != Task {
			return 0
		}
		slices.Sort(values)
		return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
	}
	return Estimate{median(func(m mark) int { return m.Minutes }), median(func(m mark) int { return m.Tokens })}
}

func (s *State) time(unix int64) time.Time {
	if unix == 0 {
		return time.Time{}
	}
	return time.Unix(unix, 0).In(s.zone)
}

func labels(items []*Item) string {
	var names []string
	for _, it := range items {
		names = append(names, it.Label)
	}
	return strings.Join(names, ", ")
}
