package cards

import (
	"slices"

	"ulika/internal/wording"
	"ulika/ledger"
)

// question adds the oldest question that is not yet shown, or if there is none
// and repeat is set, the nearest to expire. It returns which, or nil.
func (b *builder) question(repeat bool) *ledger.Item {
	var pick *ledger.Item
	for _, ask := range b.State.Open(ledger.Ask) {
		if ask.Decision() && ask.Shown == nil {
			pick = ask
			break
		}
		if repeat && ask.Ticking() && (pick == nil || ask.Shown.Deadline.Before(pick.Shown.Deadline)) {
			pick = ask
		}
	}
	if pick == nil || b.continued {
		return nil
	}
	b.ask(pick)
	return pick
}

// ask puts an ask to the owner in full, which starts its clock.
func (b *builder) ask(ask *ledger.Item) {
	if !ask.Decision() {
		b.hands(ask)
		return
	}
	e, data := b.askEntry(ask, rankQuestion), b.askData(ask)
	if ask.Default != "" && ask.Shown == nil {
		data.Deadline = ask.DeadlineFrom(b.Now, b.Quiet)
		e.deadline = data.Deadline
	}
	b.add(e, lineOf(wording.Question, data), lineOf(wording.Options, data), lineOf(wording.Terms, data))
}

// waiting lists the asks that only the owner can end, but for the one just asked.
func (b *builder) waiting(asked *ledger.Item) {
	open := slices.DeleteFunc(b.State.Open(ledger.Ask), func(ask *ledger.Item) bool { return ask == asked })
	for _, ask := range open {
		if ask.Decision() && ask.Default == "" && (ask.Shown != nil || ask.Origin().Irreversible) {
			data := b.askData(ask)
			data.Repeat = true
			b.add(b.askEntry(ask, rankWaiting), lineOf(wording.Question, data), lineOf(wording.Options, data))
		}
	}
	for _, ask := range open {
		switch {
		case !ask.Decision():
			b.hands(ask)
		case ask.Shown == nil && !ask.Origin().Irreversible && b.Now.Sub(ask.Origin().TS) >= day:
			b.add(entry{key: ask.Key(), rank: rankHands}, lineOf(wording.NotShown, b.askData(ask)))
		}
	}
}

func (b *builder) hands(ask *ledger.Item) {
	b.add(b.askEntry(ask, rankHands), lineOf(wording.Hands, b.askData(ask)))
}

// askEntry returns an entry that shows an ask, with the buttons that answer it.
func (b *builder) askEntry(ask *ledger.Item, r rank) entry {
	answers := []wording.Word{wording.WordDone}
	if ask.Decision() {
		answers = []wording.Word{wording.WordA, wording.WordB}
	}
	return entry{key: ask.Key(), rank: r, ask: ask, buttons: b.buttons(ask, answers...)}
}

func (b *builder) askData(ask *ledger.Item) wording.AskData {
	origin := ask.Origin()
	data := wording.AskData{
		Item: wording.Of(ask), A: origin.A, B: origin.B, Default: ask.Default, Irreversible: origin.Irreversible, Cost: origin.Cost,
		Days: max(0, int(b.Now.Sub(origin.TS)/day)), Again: ask.Interrupted(),
	}
	if ask.Ticking() {
		data.Deadline = ask.Shown.Deadline
	}
	if origin.CostCmd != "" {
		data.Cost = b.Costs[ask.Key()]
		data.Measured, data.Unchecked = data.Cost != "", data.Cost == ""
	}
	// The owner must give the id when a bare letter could answer another question, or would not be heard.
	data.NameIt = b.Shared || slices.ContainsFunc(b.State.Open(ledger.Ask), func(other *ledger.Item) bool {
		return other != ask && other.Decision() && (other.FirstShown != nil || other.Origin().Irreversible)
	})
	return data
}

func (b *builder) buttons(it *ledger.Item, words ...wording.Word) (labels []string) {
	for _, word := range words {
		labels = append(labels, word.Plain(b.write)+" "+it.Label)
	}
	return labels
}
