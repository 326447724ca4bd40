package ledger

import "time"

// MaxPutOff is the longest that the owner can put a task off at a time.
const MaxPutOff = 30 * 24 * time.Hour

// NewFirst returns the event by which the owner's message makes a task come next.
func NewFirst(msg string) Event { return Event{Ev: string(EvFirst), By: ByOwner, Msg: msg} }

// NewLater returns the event by which the owner's message puts a task off.
func NewLater(msg string, until time.Time) Event {
	return Event{Ev: string(EvLater), By: ByOwner, Msg: msg, Due: until}
}

// PutOff reports whether the owner keeps a task out of the queue and the cards.
func (it *Item) PutOff(now time.Time) bool { return now.Before(it.Later) }

// Waited returns how long a task has lain untouched, since it came back if it was put off.
func (it *Item) Waited(now time.Time) time.Duration { return now.Sub(later(it.Touched, it.Later)) }
