package ledger

// ResultDoubt is the result of a read event whose reader doubts the closure. The others are "ok" and "unknown".
const ResultDoubt = "doubt"

// NewRead returns what a second reader made of a closure: its sentence, or why there is no answer.
func NewRead(done *Event, result, words string) Event {
	return Event{Ev: string(EvRead), Of: done.Key(), Result: result, Text: words}
}

// Reading returns the read event of a task's closure, or nil.
func (it *Item) Reading() *Event {
	return first(it.History, func(e *Event) bool { return e.Is(EvRead) && it.Closed() && e.Of == it.End.Key() })
}

// Doubted reports whether a second reader doubts a task's closure.
func (it *Item) Doubted() bool { return it.Reading() != nil && it.Reading().Result == ResultDoubt }
