package ledger

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

// Memory is how far back the evening card, re-verification and undo look.
// A State for them must be read with Recent.
const Memory = 30 * 24 * time.Hour

// A Topic is a kind of thing that the owner is told.
type Topic string

// The topics.
const (
	Broken        Topic = "broken"
	Defaulted     Topic = "defaulted"
	Relayed       Topic = "relayed"
	Fell          Topic = "fell"
	Rechecked     Topic = "rechecked" // passed, or could not be checked
	Closure       Topic = "closure"
	Attempt       Topic = "attempt" // that failed
	CommandFailed Topic = "command-failed"
	DueMoved      Topic = "due-moved"
	KeptOnWord    Topic = "kept-on-word"
	Withdrawn     Topic = "withdrawn"
	NotAsked      Topic = "not-asked"
	Opinion       Topic = "opinion"
)

// News is something that no delivered evening card has told.
type News struct {
	Topic Topic
	Item  *Item // nil for NotAsked and Opinion
	Event *Event
	At    time.Time
	Ref   string // goes into the Events of a told event
	Told  bool   // by a message other than an evening card

	sticks bool // it is told however old it gets
}

// Urgent reports whether the news goes into the next card of any kind.
func (n News) Urgent() bool {
	return !n.Told && (n.Topic == Broken || n.Topic == Defaulted || n.Topic == Relayed || n.Topic == Fell)
}

type telling struct {
	first, last time.Time
	evening     bool
}

func (t telling) with(told *Event) telling {
	if t.first.IsZero() || told.TS.Before(t.first) {
		t.first = told.TS
	}
	if told.TS.After(t.last) {
		t.last = told.TS
	}
	t.evening = t.evening || told.Card == "evening"
	return t
}

func (it *Item) noteTold(told *Event) {
	for _, ref := range told.Events {
		if strings.HasPrefix(ref, it.ID+":") {
			if it.told == nil {
				it.told = map[string]telling{}
			}
			it.told[ref] = it.told[ref].with(told)
		}
	}
}

// ToldAt returns when the owner was first told of one of the item's events, or the zero time.
func (it *Item) ToldAt(e *Event) time.Time { return it.told[it.ID+":"+e.Key()].first }

func (it *Item) topicOf(e *Event) Topic {
	switch {
	case e.Is(EvDecide) && e.By == ByDefault:
		return Defaulted
	case e.Is(EvDecide) && e.By == ByRelay:
		return Relayed
	case e.Is(EvChecked) && e.Result == "fail":
		return Fell
	case e.Is(EvChecked):
		return Rechecked
	case e.Is(EvNote) && (e.ProofFile != "" || e.Result == "fail"):
		return Attempt
	case e.Is(EvRan) && e.Result != "ok":
		return CommandFailed
	case e.Is(EvAmend) && it.Type == Promise && !e.Due.IsZero():
		return DueMoved
	case e != it.End:
		return ""
	case it.Closed():
		return Closure
	case it.Type == Promise && !e.Is(EvDrop) && (e.Force || e.Msg == ""):
		return KeptOnWord
	case it.Type == Ask && e.Is(EvDrop) && e.By != ByOwner && e.By != ByUlika:
		return Withdrawn
	}
	return ""
}

func (it *Item) news(now time.Time) []News {
	var all []News
	add := func(topic Topic, e *Event, at time.Time, own bool) {
		n := News{Topic: topic, Item: it, Event: e, At: at, Ref: it.ID + ":" + e.Key()}
		n.sticks = own && n.Urgent()
		if told := it.told[n.Ref]; !told.evening {
			n.Told = !told.first.IsZero()
			all = append(all, n)
		}
	}
	if at := it.BrokenAt(now); !at.IsZero() {
		seen := it.Latest(EvBroken)
		add(Broken, it.Origin(), at, it.Open() || it.End.Own() || seen != nil && seen.Own())
	}
	for _, e := range it.History {
		if topic := it.topicOf(e); topic != "" {
			add(topic, e, e.TS, e.Own())
		}
	}
	return all
}

// News returns what no delivered evening card has told, oldest first. It begins
// a day before the first evening card and looks back as far as Memory, but a
// broken promise, a default or a fallen closure that ulika saw is never too old.
func (s *State) News(now time.Time) []News {
	first := now
	if s.head.FirstEvening != 0 && s.head.FirstEvening < now.Unix() {
		first = time.Unix(s.head.FirstEvening, 0)
	}
	var all []News
	for _, it := range s.items {
		all = append(all, it.news(now)...)
	}
	told := map[string]bool{}
	for _, e := range s.Standalone(EvTold) {
		for _, ref := range e.Events {
			told[ref] = true
		}
	}
	for _, e := range s.loose {
		if topic := map[string]Topic{"ask-refused": NotAsked, "opinion": Opinion}[e.Ev]; topic != "" && !told[e.Key()] {
			all = append(all, News{Topic: topic, Event: e, At: e.TS, Ref: e.Key()})
		}
	}
	all = slices.DeleteFunc(all, func(n News) bool {
		old := n.At.Before(now.Add(-Memory))
		if n.sticks {
			return n.Told && old
		}
		return old || n.At.Before(first.Add(-24*time.Hour))
	})
	slices.SortStableFunc(all, func(a, b News) int { return cmp.Compare(a.At.Unix(), b.At.Unix()) })
	return all
}

// ToldLongAgo reports whether the owner last heard of an ask's standing decision
// over a day ago, so that a bare "undo" would mean a fresher one.
func (it *Item) ToldLongAgo(now time.Time) bool {
	last := it.told[it.ID+":"+it.End.Key()].last
	return !last.IsZero() && now.Sub(last) >= 24*time.Hour
}
