package cards

import (
	"slices"
	"time"

	"ulika/internal/wording"
	"ulika/ledger"
	"ulika/templates"
)

// addInOrder adds a line that gets room strictly in order, so that More turns pages.
func (b *builder) addInOrder(key string, l line, buttons ...string) {
	b.entries = append(b.entries, entry{key: key, rank: rankAside, lines: []line{l}, buttons: buttons})
}

// list is all that is open, in the order of the queue.
func (b *builder) list() {
	for _, e := range b.State.Agenda(b.Now) {
		if b.Project == "" || e.Project() == b.Project {
			b.addInOrder(e.Key(), b.openLine(e.Item), b.openButtons(e.Item)...)
		}
	}
	if len(b.entries) == 0 && !b.continued {
		b.addInOrder("nothing", lineOf(wording.ListEmpty, wording.None{}))
	}
}

func (b *builder) openButtons(it *ledger.Item) []string {
	if it.Decision() {
		return b.buttons(it, "a", "b")
	} else if it.Type == ledger.Task {
		return b.wakeButton(it)
	}
	return nil
}

func (b *builder) openLine(it *ledger.Item) line {
	switch {
	case it.Type == ledger.Task:
		data := b.taskData(it)
		if data.InWork && data.Holder == "" {
			data.Holder = it.Holder
		}
		return lineOf(wording.Task, data)
	case it.Decision():
		return lineOf(wording.OpenQuestion, b.askData(it))
	case it.Type == ledger.Ask:
		return lineOf(wording.Hands, b.askData(it))
	case !it.BrokenAt(b.Now).IsZero():
		return b.brokenLine(it)
	}
	return lineOf(wording.Promise, wording.PromiseData{Item: b.item(it), Burning: it.Burning(b.Now)})
}

// week names what happened in the last seven days, the bad news first. Work
// that is still not merged is named however old it is.
func (b *builder) week() {
	recent := func(t time.Time) bool { return t.After(b.Now.Add(-7 * day)) }
	var broken, fell, unmerged, decided, closed []*ledger.Item
	for _, it := range b.State.All("") {
		switch {
		case recent(it.BrokenAt(b.Now)):
			broken = append(broken, it)
		case it.AwaitsMerge():
			unmerged = append(unmerged, it)
		case it.Closed() && recent(it.End.TS):
			closed = append(closed, it)
		case it.Decision() && it.End.Is(ledger.EvDecide) && recent(it.End.TS):
			decided = append(decided, it)
		}
		if fall := lastFall(it); fall != nil && recent(fall.TS) {
			fell = append(fell, it)
		}
	}
	b.addInOrder("counts", lineOf(wording.WeekCounts, wording.WeekCountsData{
		Closed: len(closed), Fell: len(fell), NotMerged: len(unmerged), Decided: len(decided), Broken: len(broken),
	}))
	var shares []wording.TokenShare
	for _, share := range b.Tokens {
		shares = append(shares, wording.TokenShare(share))
	}
	if len(shares) > 0 {
		b.addInOrder("tokens", lineOf(wording.Tokens, wording.TokensOf(shares)))
	}
	for _, promise := range broken {
		b.addInOrder(promise.Key(), b.brokenLine(promise))
	}
	for _, task := range fell {
		fall := lastFall(task)
		b.addInOrder(fall.Key(), b.fellLine(task, fall))
	}
	for _, task := range unmerged {
		b.addInOrder(task.Key(), b.notMergedLine(task))
	}
	for _, ask := range decided {
		data := wording.WeekDecidedData{Item: b.item(ask), Choice: ask.Branch(ask.End.Choice), By: templates.Verbatim(ask.End.By)}
		b.addInOrder(ask.Key(), lineOf(wording.WeekDecided, data))
	}
	for _, task := range closed {
		data := wording.Graded(task, b.Proofs)
		data.Item = b.item(task)
		data.Link = b.link(task)
		data.Origin = b.Origins[task.Key()]
		b.addInOrder(task.Key(), lineOf(wording.Closure, data))
	}
}

// lastFall returns a task's latest failed re-check, or nil.
func lastFall(task *ledger.Item) *ledger.Event {
	for _, e := range slices.Backward(task.History) {
		if e.Is(ledger.EvChecked) && e.Result == "fail" {
			return e
		}
	}
	return nil
}
