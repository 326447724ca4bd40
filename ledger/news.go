package ledger

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"ulika/internal/sys/disk"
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
	Fell          Topic = "fell"      // a closed task failed its re-check
	Rechecked     Topic = "rechecked" // passed, or could not be checked
	Closure       Topic = "closure"
	Doubted       Topic = "doubted" // by a second reader
	NotMerged     Topic = "not-merged"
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

	neverExpires bool // it is told however old it gets
}

// Urgent reports whether the news goes into the next card of any kind.
func (n News) Urgent() bool {
	return !n.Told && slices.Contains([]Topic{Broken, Defaulted, Relayed, Fell, Doubted}, n.Topic)
}

// toldTimes says when the owner was told of one event, and whether an evening card did it.
type toldTimes struct {
	first, last time.Time
	evening     bool
}

// noteTold collects what the told events of the item's group, in any order, say about it.
func (it *Item) noteTold(events []*Event) {
	for _, e := range events {
		for _, ref := range e.Events {
			if !e.Is(EvTold) || !strings.HasPrefix(ref, it.ID+":") {
				continue
			}
			t, seen := it.told[ref]
			if !seen || e.TS.Before(t.first) {
				t.first = e.TS
			}
			it.told = disk.OrEmpty(it.told)
			t.last = later(t.last, e.TS)
			t.evening = t.evening || e.Card == "evening" || e.Card == CardReturn
			it.told[ref] = t
		}
	}
}

// ToldAt returns when the owner was first told of one of the item's events, or the zero time.
func (it *Item) ToldAt(e *Event) time.Time { return it.told[it.ID+":"+e.Key()].first }

func (it *Item) topicOf(e *Event) Topic {
	switch {
	case e.Is(EvDecide) && !e.Own() && e != it.End: // it came second, and changed nothing
		return ""
	case e.Is(EvDecide) && e.By == ByDefault:
		return Defaulted
	case e.Is(EvDecide) && (e.By == ByRelay || !e.Own()): // an answer that ulika did not see the owner give
		return Relayed
	case e.Is(EvChecked) && e.Result == "fail":
		return Fell
	case e.Is(EvChecked):
		return Rechecked
	case e.Is(EvNote) && (e.ProofFile != "" || e.Result == "fail"):
		return Attempt
	case e.Is(EvRead) && e == it.Reading() && it.Doubted():
		return Doubted
	case e.Is(EvRan) && e.Result != "ok":
		return CommandFailed
	case e.Is(EvAmend) && it.Type == Promise && !e.Due.IsZero():
		return DueMoved
	case e == it.Unmerged && it.AwaitsMerge():
		return NotMerged
	case e != it.End:
		return ""
	case it.Closed():
		return Closure
	case it.KeptOnWord():
		return KeptOnWord
	case it.Type == Ask && e.Is(EvDrop) && e.By != ByOwner && e.By != ByUlika:
		return Withdrawn
	}
	return ""
}

func (it *Item) news(now time.Time, again map[string]bool) (all []News) {
	add := func(topic Topic, e *Event, at time.Time, own bool) {
		n := News{Topic: topic, Item: it, Event: e, At: at, Ref: it.ID + ":" + e.Key()}
		n.neverExpires = own && n.Urgent()
		if told := it.told[n.Ref]; !told.evening || again[n.Ref] {
			n.Told = !told.first.IsZero() && !again[n.Ref]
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
// a day before ulika's first event and looks back as far as Memory, but a
// broken promise, a default or a failed re-check that ulika saw is never too old.
func (s *State) News(now time.Time) []News { return s.NewsWith(now, nil) }

// NewsWith is News, and also the news under some Refs that a card has only counted.
func (s *State) NewsWith(now time.Time, counted []string) []News {
	again := map[string]bool{}
	for _, ref := range counted {
		again[ref] = true
	}
	start := now
	if s.summary.Began != 0 && s.summary.Began < now.Unix() {
		start = time.Unix(s.summary.Began, 0)
	}
	var all []News
	for _, it := range s.items {
		all = append(all, it.news(now, again)...)
	}
	told := s.Told()
	for _, e := range s.standalone {
		if topic := standaloneTopic(e); topic != "" && (!told[e.Key()] || again[e.Key()]) {
			all = append(all, News{Topic: topic, Event: e, At: e.TS, Ref: e.Key()})
		}
	}
	all = slices.DeleteFunc(all, func(n News) bool {
		old := n.At.Before(now.Add(-Memory))
		if n.neverExpires {
			return n.Told && old
		}
		return old || n.At.Before(start.Add(-24*time.Hour))
	})
	slices.SortStableFunc(all, func(a, b News) int { return cmp.Compare(a.At.Unix(), b.At.Unix()) })
	return all
}

// ToldLongAgo reports whether the owner last heard of an ask's current decision
// over a day ago, so that a bare "undo" would mean a fresher one.
func (it *Item) ToldLongAgo(now time.Time) bool {
	last := it.told[it.ID+":"+cmp.Or(it.End, it.Origin()).Key()].last
	return !it.Open() && !last.IsZero() && now.Sub(last) >= 24*time.Hour
}

func standaloneTopic(e *Event) Topic {
	switch e.Type() {
	case EvAskRefused:
		return NotAsked
	case EvOpinion:
		return Opinion
	}
	return ""
}
