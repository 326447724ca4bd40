package ledger

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"ulika/internal/sys/advice"
	"ulika/internal/sys/text"
	"ulika/schedule"
)

// A Scope says what a State must hold besides the live items, which are those
// that are open or have a command or urgent news pending. The zero Scope costs
// the same at any size of ledger.
type Scope struct {
	Since time.Time // every item and event touched since then
	IDs   []string

	summaryOnly bool
}

// Recent is the Scope that reaches back as far as Memory.
func Recent(now time.Time) Scope { return Scope{Since: now.Add(-Memory)} }

// Summary is the Scope for what does not depend on any item, such as Stopped, Absence and Signals.
// It costs the same however many items are open. The State may lack any of them.
func Summary() Scope { return Scope{summaryOnly: true} }

// Everything is the Scope of the whole ledger.
func Everything() Scope { return Scope{Since: time.Unix(0, 0)} }

// A Problem is a line that could not be read in whole.
type Problem struct {
	Line   int    `json:"line"`
	Reason string `json:"reason"`
}

// A State is the ledger as read at one moment.
type State struct {
	summary    summary
	zone       *time.Location
	limits     Limits
	groups     map[ref]*group
	items      []*Item            // oldest first
	openAsks   map[ref][]*Item    // by the task that they are about
	followups  map[string][]*Item // open, by the Key of their ask
	standalone []*Event
	orphans    []string
}

func (b *reader) state() *State {
	b.share()
	s := &State{summary: b.summary, zone: b.decoder.zone, limits: b.limits, groups: b.groups, standalone: unique(b.standalone)}
	s.items = make([]*Item, 0, len(b.groups))
	for _, r := range sortedRefs(b.groups) { // which is nearly the order of the items
		g := b.groups[r]
		s.items = append(s.items, g.items...)
		if g.orphans {
			s.orphans = append(s.orphans, r.String())
		}
	}
	slices.Sort(s.orphans)
	slices.SortFunc(s.items, func(a, b *Item) int {
		x, y := a.origin, b.origin
		return cmp.Or(x.TS.Compare(y.TS), cmp.Compare(x.ref, y.ref), cmp.Compare(x.hash, y.hash))
	})
	slices.SortStableFunc(s.standalone, func(a, b *Event) int { return a.TS.Compare(b.TS) })
	s.openAsks, s.followups = map[ref][]*Item{}, map[string][]*Item{}
	for _, it := range s.items {
		made := it.Origin()
		if it.Open() && it.Type == Ask {
			task, _ := splitLabel(made.Task)
			s.openAsks[task] = append(s.openAsks[task], it)
		} else if it.Open() && it.Type == Task && made.Ask != "" {
			s.followups[made.Of] = append(s.followups[made.Of], it)
		}
	}
	return s
}

func sortedRefs(groups map[ref]*group) []ref { return slices.Sorted(maps.Keys(groups)) }

// All returns the items of a type that are in scope, oldest first. The empty
// type stands for every type.
func (s *State) All(t Type) []*Item {
	return filter(s.items, func(it *Item) bool { return t == "" || it.Type == t })
}

// Open returns the open ones of All.
func (s *State) Open(t Type) []*Item {
	return filter(s.items, func(it *Item) bool { return (t == "" || it.Type == t) && it.Open() })
}

// Standalone returns the events of a kind that belong to no item, oldest first. Only
// those since the Scope's time are there.
func (s *State) Standalone(t EventType) []*Event {
	return filter(s.standalone, func(e *Event) bool { return e.Is(t) })
}

// Matches returns every item in scope that an id could mean.
func (s *State) Matches(id string) []*Item {
	r, suffix := splitLabel(id)
	if s.groups[r] == nil {
		return nil
	}
	return filter(s.groups[r].items, func(it *Item) bool { return suffix == "" || suffix == it.suffix() })
}

// Find returns the one item that an id means, or a Refusal.
func (s *State) Find(id string) (*Item, error) {
	name, ok := ParseID(id)
	matches := s.Matches(id)
	switch {
	case !ok:
		return nil, Refuse("%q is not an id; ids look like M-0142, P-0007 or A-0003, and %s shows them",
			text.Short(id, 40), advice.Run("list"))
	case len(matches) == 0:
		return nil, Refuse("there is no %s; %s shows what there is", name, advice.Run("list", advice.Switch("all")))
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
	return first(s.Matches(it.ID), func(match *Item) bool { return match.Key() == it.Key() })
}

// Create gives the next free id to an event that creates an item.
func (s *State) Create(e Event) Event {
	letter := letterOf(e.Type().itemType())
	s.summary.Highest[letter]++
	e.ID = makeRef(letter, s.summary.Highest[letter]).String()
	return e
}

// Problems returns the first unreadable lines, and how many there are in all.
func (s *State) Problems() ([]Problem, int) { return s.summary.Problems, s.summary.ProblemCount }

// Orphans returns the ids that have events although no readable line creates them.
func (s *State) Orphans() []string { return s.orphans }

// Doubtful reports whether an unreadable line names an ask.
func (s *State) Doubtful(ask *Item) bool {
	return slices.Contains(s.summary.Doubtful, ask.Origin().ref) || len(s.summary.Doubtful) >= maxDoubtful
}

// Began returns the time of the earliest event, or the zero time for an empty ledger.
func (s *State) Began() time.Time { return s.time(s.summary.First) }

// Delivered reports whether ulika has ever recorded a message to the owner.
func (s *State) Delivered() bool { return s.summary.Delivered }

// Edition changes whenever the file was changed other than by appending.
func (s *State) Edition() int64 { return s.summary.Edition }

// Signals stays the same while the ledger gains only routine events: agents make, take, note and close tasks, and messages
// are recorded. Anything else changes it, such as a decision, a promise, a stop or an edit by hand. It is never "".
func (s *State) Signals() string { return fmt.Sprint(s.summary.Edition, "/", s.summary.Signals) }

// Idle returns how long no done or note has been recorded, if that is a day or more.
func (s *State) Idle(now time.Time) time.Duration {
	work := first(s.summary.Work, func(m sample) bool { return schedule.Believable(s.time(m.At), now) })
	last := s.time(cmp.Or(work.At, s.summary.First))
	if last.IsZero() || now.Sub(last) < 24*time.Hour {
		return 0
	}
	return now.Sub(last)
}

// BuildTaken reports whether a build was taken on now's day.
func (s *State) BuildTaken(now time.Time) bool { return len(s.buildsOn(now)) > 0 }

// buildsOn returns the builds that were taken on now's day.
func (s *State) buildsOn(now time.Time) []sample {
	return filter(s.summary.Builds, func(m sample) bool { return s.midnight(s.time(m.At)).Equal(s.midnight(now)) })
}

func (s *State) midnight(t time.Time) time.Time {
	return schedule.Midnight(t.In(cmp.Or(s.zone, time.UTC)))
}

// An Estimate is the median cost of a kind's latest closures. Zero is unknown.
type Estimate struct {
	Minutes int `json:"minutes,omitzero"`
	Tokens  int `json:"tokens,omitzero"`
}

// Estimate returns what a task should take, once its kind has three closures.
func (s *State) Estimate(task *Item) Estimate {
	samples := s.summary.Closures[task.Kind()]
	median := func(of func(sample) int) int {
		known := filter(samples, func(m sample) bool { return of(m) > 0 })
		if len(samples) < 3 || len(known) == 0 || task.Type != Task {
			return 0
		}
		slices.SortFunc(known, func(a, b sample) int { return cmp.Compare(of(a), of(b)) })
		return (of(known[(len(known)-1)/2]) + of(known[len(known)/2])) / 2
	}
	return Estimate{median(func(m sample) int { return m.Minutes }), median(func(m sample) int { return m.Tokens })}
}

func (s *State) time(unix int64) time.Time {
	if unix == 0 {
		return time.Time{}
	}
	return time.Unix(unix, 0).In(s.zone)
}
