package cards

import (
	"maps"
	"time"

	"ulika/ledger"
	"ulika/schedule"
	"ulika/templates"
)

// Describe returns the template data that names any item.
func Describe(it *ledger.Item) templates.Data {
	return templates.Data{
		"ID": templates.Verbatim(it.Label), "Title": it.Title, "Who": it.Made.Who, "Self": it.Type == ledger.Task && it.Src == "self",
		"Open": it.Open(), "Made": it.Made.TS, "Due": it.Due,
	}
}

func with(data, more templates.Data) templates.Data {
	maps.Copy(data, more)
	return data
}

func (b *builder) endOfDay() time.Time {
	return schedule.Midnight(schedule.Midnight(b.Now).Add(36 * time.Hour))
}

func (b *builder) keys() map[string]bool {
	keys := map[string]bool{}
	for _, e := range b.entries {
		keys[e.key] = true
	}
	return keys
}

// promises lists the open ones that are broken, burning or due today, and are not on the card yet.
func (b *builder) promises() {
	there, endOfDay := b.keys(), b.endOfDay()
	for _, promise := range b.State.Open(ledger.Promise) {
		e, data := entry{key: promise.Key()}, with(Describe(promise), templates.Data{"Burning": promise.Burning(b.Now)})
		switch {
		case there[e.key] || promise.Made.Auto:
		case !promise.BrokenAt(b.Now).IsZero():
			e.rank = rankBroken
			b.add(e, "broken", b.brokenData(promise))
		case promise.Burning(b.Now):
			e.rank = rankRed
			b.add(e, "promise", data)
		case promise.Due.Before(endOfDay):
			e.rank = rankAside
			b.add(e, "promise", data)
		}
	}
}

func (b *builder) brokenData(promise *ledger.Item) templates.Data {
	var kept time.Time
	if !promise.Open() && promise.End.Ev != "drop" {
		if kept = promise.End.Date; kept.IsZero() {
			kept = promise.End.TS
		}
	}
	return with(Describe(promise), templates.Data{"BrokenAt": promise.BrokenAt(b.Now), "KeptAt": kept})
}

// plan lists red and overdue work, the day's build and moves, and what waits on an ask.
func (b *builder) plan() {
	build, planned := b.State.Plan(b.Now)
	if build != nil {
		planned = append([]ledger.Entry{*build}, planned...)
	}
	there, endOfDay, before := b.keys(), b.endOfDay(), len(b.entries)
	add := func(task *ledger.Item, claim rank) {
		red := task.RedTag(b.RedTags) != ""
		if red {
			claim = rankRed
		}
		dated, waits := !task.Due.IsZero(), templates.Text("")
		if ask := b.State.WaitsOn(task); ask != nil {
			waits = templates.Verbatim(ask.Label)
		}
		b.add(entry{key: task.Key(), rank: claim}, "task", with(Describe(task), templates.Data{
			"Red": red, "Waits": waits, "Build": task.Build, "Bleed": task.Made.Bleed, "Paid": task.Made.Paid,
			"Overdue": dated && !b.Now.Before(task.Due), "DueToday": dated && task.Due.Before(endOfDay),
			"CarriesOut": task.Made.Ask != "", "RollsBack": task.Made.Ask != "" && task.Made.What == "undo",
			"Fell": task.Reopened != nil && task.Reopened.Ev == "checked", "Rejected": task.Reopened != nil && task.Reopened.Ev == "undone",
		}))
	}
	for _, entry := range planned {
		there[entry.Key()] = true
	}
	var waiting []*ledger.Item
	for _, task := range b.State.Open(ledger.Task) {
		overdue := !task.Due.IsZero() && !b.Now.Before(task.Due)
		switch {
		case there[task.Key()]:
		case overdue || task.RedTag(b.RedTags) != "" || task.Made.Ask != "":
			add(task, rankOverdue)
		case b.State.WaitsOn(task) != nil:
			waiting = append(waiting, task)
		}
	}
	for _, entry := range planned {
		if entry.Build {
			add(entry.Item, rankBuild)
		} else {
			add(entry.Item, rankMove)
		}
	}
	for _, task := range waiting {
		add(task, rankAside)
	}
	if len(b.entries) == before && !b.continued {
		b.add(entry{key: "nothing", rank: rankAside}, "nothing-open", templates.Data{"Empty": b.State.Began().IsZero()})
	}
}
