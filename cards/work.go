package cards

import (
	"slices"
	"time"

	"ulika/internal/wording"
	"ulika/ledger"
	"ulika/schedule"
)

// dueToday reports whether an item is due before the day ends, or was due earlier.
func (b *builder) dueToday(it *ledger.Item) bool {
	return !it.Due.IsZero() && it.Due.Before(schedule.Midnight(schedule.Midnight(b.Now).Add(36*time.Hour)))
}

func (b *builder) overdue(it *ledger.Item) bool { return !it.Due.IsZero() && !b.Now.Before(it.Due) }

// promises lists the open ones that are broken, burning or due today, and are not on the card yet.
func (b *builder) promises() {
	there := map[string]bool{}
	for _, e := range b.entries {
		there[e.key] = true
	}
	for _, promise := range b.State.Open(ledger.Promise) {
		key, data := promise.Key(), wording.PromiseData{Item: wording.Of(promise), Burning: promise.Burning(b.Now)}
		switch {
		case there[key] || promise.Origin().Auto:
		case !promise.BrokenAt(b.Now).IsZero():
			b.broken(entry{key: key, rank: rankBroken}, promise)
		case data.Burning:
			b.add(entry{key: key, rank: rankRed}, lineOf(wording.Promise, data))
		case b.dueToday(promise):
			b.add(entry{key: key, rank: rankAside}, lineOf(wording.Promise, data))
		}
	}
}

func (b *builder) broken(e entry, promise *ledger.Item) {
	data := wording.BrokenData{Item: wording.Of(promise), BrokenAt: promise.BrokenAt(b.Now)}
	if !promise.Open() && !promise.End.Is(ledger.EvDrop) {
		if data.KeptAt = promise.End.Date; data.KeptAt.IsZero() {
			data.KeptAt = promise.End.TS
		}
	}
	b.add(e, lineOf(wording.Broken, data))
}

// plan lists red and overdue work, the day's build and moves, and what waits on an ask.
func (b *builder) plan() {
	build, planned := b.State.Plan(b.Now)
	if build != nil {
		planned = append([]ledger.Entry{*build}, planned...)
	}
	before := len(b.entries)
	var waiting []*ledger.Item
	for _, task := range b.State.Open(ledger.Task) {
		switch {
		case slices.ContainsFunc(planned, func(e ledger.Entry) bool { return e.Item == task }):
		case b.overdue(task) || task.RedTag(b.RedTags) != "" || task.Origin().Ask != "":
			b.task(task, rankOverdue)
		case b.State.WaitsOn(task) != nil:
			waiting = append(waiting, task)
		}
	}
	for _, entry := range planned {
		if entry.Build {
			b.task(entry.Item, rankBuild)
		} else {
			b.task(entry.Item, rankMove)
		}
	}
	for _, task := range waiting {
		b.task(task, rankAside)
	}
	if len(b.entries) == before && !b.continued {
		b.add(entry{key: "nothing", rank: rankAside}, lineOf(wording.NothingOpen, wording.EmptyData{Empty: b.State.Began().IsZero()}))
	}
}

// task adds an open task at a rank, or if it has a red tag, at rankRed.
func (b *builder) task(task *ledger.Item, r rank) {
	origin := task.Origin()
	data := wording.TaskData{
		Item: wording.Of(task), Red: task.RedTag(b.RedTags) != "", Waits: wording.ID(b.State.WaitsOn(task)),
		Build: task.Build, Bleed: origin.Bleed, Paid: origin.Paid, Overdue: b.overdue(task), DueToday: b.dueToday(task),
		CarriesOut: origin.Ask != "", RollsBack: origin.Ask != "" && origin.What == ledger.BranchUndo,
		Fell: task.Reopened.Is(ledger.EvChecked), Rejected: task.Reopened.Is(ledger.EvUndone),
	}
	if data.Red {
		r = rankRed
	}
	b.add(entry{key: task.Key(), rank: r, task: &data}, lineOf(wording.Task, data))
}
