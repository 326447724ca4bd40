package cards

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"ulika/internal/wording"
	"ulika/ledger"
	"ulika/schedule"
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
		b.needsHands(ask)
		return
	}
	e := b.askEntry(ask, rankQuestion)
	data := b.askData(ask)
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
			b.add(b.askEntry(ask, rankWaiting), lineOf(wording.Question, data), lineOf(wording.OptionsAgain, data))
		}
	}
	for _, ask := range open {
		switch {
		case !ask.Decision():
			b.needsHands(ask)
		case ask.Shown == nil && !ask.Origin().Irreversible && b.Now.Sub(ask.Origin().TS) >= day:
			b.add(entry{key: ask.Key(), rank: rankHands}, lineOf(wording.NotShown, b.askData(ask)))
		}
	}
}

func (b *builder) needsHands(ask *ledger.Item) {
	b.add(b.askEntry(ask, rankHands), lineOf(wording.Hands, b.askData(ask)))
}

// askEntry returns an entry that shows an ask, with the buttons that answer it.
func (b *builder) askEntry(ask *ledger.Item, r rank) entry {
	answers := []string{"done"}
	if ask.Decision() {
		answers = []string{"a", "b"}
	}
	return entry{key: ask.Key(), rank: r, ask: ask, buttons: b.buttons(ask, answers...)}
}

func (b *builder) askData(ask *ledger.Item) wording.AskData {
	data := wording.Asked(ask, b.Costs[ask.Key()], b.Now)
	data.Item = b.item(ask)
	data.AsReply = b.Group
	// The owner must give the id when a bare letter could answer another question, or would not be heard.
	data.NameIt = b.Shared || hasOther(b.answerable, ask)
	return data
}

func hasOther(asks []*ledger.Item, ask *ledger.Item) bool {
	return slices.ContainsFunc(asks, func(other *ledger.Item) bool { return other != ask })
}

func (b *builder) buttons(it *ledger.Item, words ...string) (labels []string) {
	groupBot := ""
	if b.Group {
		groupBot = b.Bot
	}
	for _, word := range words {
		labels = append(labels, wording.Label(b.write, word, it, groupBot))
	}
	return labels
}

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
		key := promise.Key()
		data := wording.PromiseData{Item: b.item(promise), Burning: promise.Burning(b.Now)}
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

// dueInTheNight lists the promises to clients that would break before the owner next reads a card.
func (b *builder) dueInTheNight() {
	morning := b.Quiet.Awake(schedule.Midnight(b.Now).Add(day + 9*time.Hour))
	for _, promise := range b.State.Open(ledger.Promise) {
		dueByThen := promise.BrokenAt(b.Now).IsZero() && promise.Due.After(b.Now) && !promise.Due.After(morning)
		if dueByThen && promise.ToClient() && !promise.Origin().Auto {
			data := wording.PromiseData{Item: b.item(promise), Burning: true}
			b.add(entry{key: "night:" + promise.Key(), rank: rankBroken}, lineOf(wording.Promise, data))
		}
	}
}

func (b *builder) broken(e entry, promise *ledger.Item) { b.add(e, b.brokenLine(promise)) }

func (b *builder) brokenLine(promise *ledger.Item) line {
	data := wording.BrokenData{Item: b.item(promise), BrokenAt: promise.BrokenAt(b.Now)}
	if !promise.Open() && !promise.End.Is(ledger.EvDrop) {
		data.KeptAt = cmp.Or(promise.End.Date, promise.End.TS)
		data.OnWord = promise.KeptOnWord()
	}
	return lineOf(wording.Broken, data)
}

// plan lists red and overdue work, the day's build and moves, and what waits on an ask.
func (b *builder) plan() {
	var planned []ledger.Entry
	for _, project := range b.eachProject() {
		build, moves := project.Plan(b.Now)
		if build != nil {
			planned = append(planned, *build)
		}
		planned = append(planned, moves...)
	}
	before := len(b.entries)
	var waiting []*ledger.Item
	for _, task := range b.State.Open(ledger.Task) {
		status := b.State.Status(task, b.Now)
		switch {
		case status == ledger.StatusPutOff, slices.ContainsFunc(planned, func(e ledger.Entry) bool { return e.Item == task }):
		case b.overdue(task) || task.RedTag(b.RedTags) != "" || task.Origin().Ask != "":
			b.task(task, rankOverdue)
		case status == ledger.StatusWaiting:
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
	if len(b.entries) == before && !b.continued && len(b.State.Inbox()) == 0 {
		data := wording.EmptyData{Empty: b.State.Began().IsZero()}
		b.add(entry{key: "nothing", rank: rankAside, firstOnly: true}, lineOf(wording.NothingOpen, data))
	}
}

// task adds an open task at a rank, or if it has a red tag, at rankRed.
func (b *builder) task(task *ledger.Item, r rank) {
	data := b.taskData(task)
	if task.Holder == "" { // in the day's plan, "in work" is said only to tell who has a task
		data.InWork = false
	}
	if data.Red {
		r = rankRed
	}
	b.add(entry{key: task.Key(), rank: r, task: &data, buttons: b.wakeButton(task)}, lineOf(wording.Task, data))
}

func (b *builder) taskData(task *ledger.Item) wording.TaskData {
	origin := task.Origin()
	data := wording.TaskData{
		Item:       b.item(task),
		TaskStatus: wording.StatusOf(b.State, task, b.Now),
		Red:        task.RedTag(b.RedTags) != "",
		Build:      task.Build,
		Bleed:      origin.Bleed,
		Paid:       origin.Paid,
		Overdue:    b.overdue(task),
		DueToday:   b.dueToday(task),
		CarriesOut: origin.Ask != "",
		RollsBack:  origin.RollsBack(),
		Fell:       task.Reopened.Is(ledger.EvChecked),
		Rejected:   task.Reopened.Is(ledger.EvUndone),
		First:      !task.First.IsZero(),
	}
	if b.left[task] {
		data.InWork = false
		data.Left = true
	}
	data.InWork = data.InWork && !b.State.Stopped(task.Project())
	if data.InWork && task.Holder != task.Project() {
		data.Holder = strings.TrimPrefix(task.Holder, task.Project()+"/")
	}
	if data.Rejected {
		data.Reason = task.Reopened.Text
	}
	return data
}
