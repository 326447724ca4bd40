package ledger

import (
	"cmp"
	"slices"
	"strconv"
	"time"
)

// burnsWithin is how close to its due a promise goes to the top of the queue.
const burnsWithin = time.Hour

// PromiseSrc returns whom a promise is to: src if it is given, else SrcOwner if the
// promise was made in one of the owner's chats, else SrcClient.
func PromiseSrc(src, chat string, ownerChats ...int64) string {
	if id, _ := strconv.ParseInt(chat, 10, 64); id != 0 && slices.Contains(ownerChats, id) {
		return cmp.Or(src, SrcOwner)
	}
	return cmp.Or(src, SrcClient)
}

// ToClient reports whether the item is a promise to a client, as PromiseSrc defines it.
func (it *Item) ToClient(ownerChats ...int64) bool {
	return it.Type == Promise && PromiseSrc(it.Origin().Src, it.Origin().ChatID, ownerChats...) == SrcClient
}

// KeptOnWord reports whether the item is a promise that only an agent says was kept.
func (it *Item) KeptOnWord() bool {
	e := it.End
	return it.Type == Promise && e != nil && !e.Is(EvDrop) && e.By != ByOwner && (e.Force || e.Msg == "")
}

func (it *Item) applyToPromise(e *Event) {
	switch {
	case !it.Open():
	case e.Is(EvKeep):
		it.end(e)
	case e.Is(EvAmend):
		it.noteLateness(e.TS)
		it.Due = cmp.Or(e.Due, it.Due)
	case e.Is(EvBroken) && e.Why != "" && it.brokenAt.IsZero() && !it.Origin().Auto: // the agent admitted it
		it.noteLateness(e.TS)
		it.brokenAt = cmp.Or(it.brokenAt, e.TS)
	}
}

// noteLateness keeps a missed due in the record, whatever happens to it later.
func (it *Item) noteLateness(at time.Time) {
	if it.brokenAt.IsZero() && !it.Origin().Auto && !it.Due.IsZero() && at.After(it.Due) {
		it.brokenAt = it.Due
	}
}

// BrokenAt returns when a promise broke, or the zero time. It stays broken when
// kept late or moved afterwards. One that a scanner guessed (Auto) never breaks.
func (it *Item) BrokenAt(now time.Time) time.Time {
	if it.brokenAt.IsZero() && it.Type == Promise && it.Open() && !it.Origin().Auto && !now.Before(it.Due) {
		return it.Due
	}
	return it.brokenAt
}

// Burning reports whether an open promise is broken, due within the hour, or has no due.
func (it *Item) Burning(now time.Time) bool {
	return it.Type == Promise && it.Open() && !it.Origin().Auto && (!it.brokenAt.IsZero() || !it.Due.After(now.Add(burnsWithin)))
}
