package ledger

import (
	"cmp"
	"slices"
	"time"
)

// An Item is a task, a promise or an ask, as its events leave it. Nothing in it
// depends on the time; the methods that do take the time as an argument.
type Item struct {
	ID      string
	Label   string // ID, with a suffix if another item has the same ID
	Type    Type
	History []*Event // what happened since, in order
	End     *Event   // what ended it; nil while it is open
	Title   string
	Src     string
	Due     time.Time

	// Of a task.
	Check, Verify, Expect string
	Build                 bool
	CheckChanged          bool
	PassedBefore          bool      // its verify passed at the first take
	Taken                 time.Time // when the current period of work began
	Holder                string    // the agent that took it then
	Touched               time.Time
	Rejection             *Event    // the owner's latest rejection of a closure, with the reason as its Text
	Rejected              *Event    // that closure
	Landed                *Event    // says that its closure's work is in the main branch
	Unmerged              *Event    // says that it still was not after MergeWithin
	First                 time.Time // when the owner asked for it to come next
	Later                 time.Time // until when the owner put it off
	Reopened              *Event    // the failed check or the owner's rejection that opened it again

	// Of an ask.
	Default    string // "a", "b", or "" when only the owner can settle it
	Shown      *Event // the delivery from which its clock runs
	FirstShown *Event
	Paused     *Event // why its clock stopped, until it is shown again
	Chosen     *Event // the owner's choice that waits for an undo to work
	Round      int    // how many times it was undone
	Steps      []*Step
	Confirmed  bool // the owner agreed with a decision that was not theirs

	origin        *Event
	stallRecorded bool // a stalled event came after its last take
	brokenAt      time.Time
	told          map[string]toldTimes
}

// NewItem returns the item that an event creates, before anything else has happened to it.
func NewItem(e *Event) *Item {
	it := &Item{
		ID: e.ID, Label: e.ID, Type: e.Type().itemType(), origin: e, Title: e.itemTitle(),
		Src: e.Src, Due: e.Due, Build: IsBuild(e.Kind), Check: e.Check, Verify: e.Verify, Expect: e.Expect, Touched: e.TS,
	}
	switch {
	case it.Type == Promise:
		it.Src = PromiseSrc(e.Src, e.ChatID)
	case it.Decision() && !e.Irreversible && !e.Deadline.IsZero():
		it.Default = e.Default
	}
	return it
}

// Origin returns the event that created the item. It is never nil.
func (it *Item) Origin() *Event {
	if it.origin == nil {
		return &Event{}
	}
	return it.origin
}

// Open reports whether the item has not ended.
func (it *Item) Open() bool { return it.End == nil }

// Key identifies the item in any clone.
func (it *Item) Key() string { return it.Origin().Key() }

// Event returns e addressed to this item, for Update to append.
func (it *Item) Event(e Event) Event {
	last := it.Origin()
	for _, past := range it.History {
		last = past
		e.Seq = max(e.Seq, past.Seq)
	}
	e.ID, e.Item = it.ID, it.Key()
	e.Seq++
	e.After = last.order()
	return e
}

// Latest returns the item's latest event of a kind, or nil.
func (it *Item) Latest(t EventType) *Event {
	for _, e := range slices.Backward(it.History) {
		if e.Is(t) {
			return e
		}
	}
	return nil
}

// RedTag returns the first of the item's tags that is red, or "".
func (it *Item) RedTag(redTags []string) string {
	return first(it.Origin().Tags, func(tag string) bool { return slices.Contains(redTags, tag) })
}

func (it *Item) apply(e *Event) {
	it.History = append(it.History, e)
	switch {
	case it.Open() && e.Is(EvDrop, EvDone, EvMark), it.AwaitsMerge() && e.Is(EvDrop):
		it.end(e)
	case it.Type == Task:
		it.applyToTask(e)
	case it.Type == Promise:
		it.applyToPromise(e)
	case it.Type == Ask:
		it.applyToAsk(e)
	}
}

func (it *Item) end(e *Event) {
	if it.Type == Promise {
		it.noteLateness(cmp.Or(e.Date, e.TS))
	}
	it.End = e
	it.Chosen, it.Reopened, it.Landed, it.Unmerged = nil, nil, nil, nil
	it.First, it.Later = time.Time{}, time.Time{}
}

// live reports whether a tick may still have to act on the item. The snapshot holds
// exactly these.
func (it *Item) live() bool {
	if it.Open() || it.NextStep() != nil || it.AwaitsMerge() {
		return true
	}
	return slices.ContainsFunc(it.news(time.Time{}, nil), func(n News) bool { return n.neverExpires && !n.Told })
}

// first returns the first element that matches, or the zero value.
func first[T any](list []T, match func(T) bool) (none T) {
	if i := slices.IndexFunc(list, match); i >= 0 {
		return list[i]
	}
	return none
}

// filter returns a new slice of the elements that match.
func filter[T any](list []T, match func(T) bool) []T {
	matching := list[:0:0]
	for _, element := range list {
		if match(element) {
			matching = append(matching, element)
		}
	}
	return matching
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
