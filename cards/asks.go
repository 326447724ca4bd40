package cards

import (
	"slices"
	"time"

	"ulika/ledger"
	"ulika/templates"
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
	data, shown := b.askData(ask), showing{ask: ask}
	if ask.Default != "" && ask.Shown == nil {
		shown.deadline = ask.DeadlineFrom(b.Now, b.Quiet)
		data["Deadline"] = shown.deadline
	}
	b.add(entry{key: ask.Key(), rank: rankQuestion, asks: &shown, buttons: b.buttons(ask, "a", "b")}, "question", data, "options", "terms")
}

// waiting lists the asks that only the owner can end.
func (b *builder) waiting(asked *ledger.Item) {
	open := slices.DeleteFunc(b.State.Open(ledger.Ask), func(ask *ledger.Item) bool { return ask == asked })
	for _, ask := range open {
		if ask.Decision() && ask.Default == "" && (ask.Shown != nil || ask.Made.Irreversible) {
			e := entry{key: ask.Key(), rank: rankWaiting, asks: &showing{ask: ask}, buttons: b.buttons(ask, "a", "b")}
			b.add(e, "question", with(b.askData(ask), templates.Data{"Repeat": true}), "options")
		}
	}
	for _, ask := range open {
		switch {
		case !ask.Decision():
			b.hands(ask)
		case ask.Shown == nil && !ask.Made.Irreversible && b.Now.Sub(ask.Made.TS) >= 24*time.Hour:
			b.add(entry{key: ask.Key(), rank: rankHands}, "not-shown", b.askData(ask))
		}
	}
}

func (b *builder) hands(ask *ledger.Item) {
	b.add(entry{key: ask.Key(), rank: rankHands, asks: &showing{ask: ask}, buttons: b.buttons(ask, "done")}, "hands", b.askData(ask))
}

func (b *builder) askData(ask *ledger.Item) templates.Data {
	var deadline time.Time
	if ask.Ticking() {
		deadline = ask.Shown.Deadline
	}
	cost, measured := b.Costs[ask.Key()], ask.Made.CostCmd != ""
	if !measured {
		cost = ask.Made.Cost
	}
	// A bare letter will do only while no other ask could be meant by it.
	rival := slices.ContainsFunc(b.State.Open(ledger.Ask), func(other *ledger.Item) bool {
		return other != ask && other.Decision() && (other.FirstShown != nil || other.Made.Irreversible)
	})
	return with(Describe(ask), templates.Data{
		"A": ask.Made.A, "B": ask.Made.B, "Default": ask.Default, "Deadline": deadline, "Irreversible": ask.Made.Irreversible,
		"Days": max(0, int(b.Now.Sub(ask.Made.TS).Hours()/24)), "Repeat": false, "Again": ask.Interrupted(), "NameIt": rival || b.Shared,
		"Cost": cost, "Measured": measured && cost != "", "Unchecked": measured && cost == "",
	})
}

func (b *builder) buttons(it *ledger.Item, words ...string) []string {
	var labels []string
	for _, word := range words {
		labels = append(labels, b.write.Word("word-"+word)+" "+it.Label)
	}
	return labels
}
