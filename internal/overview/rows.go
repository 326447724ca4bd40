package overview

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"ulika/internal/sys/text"
	"ulika/internal/wording"
	"ulika/ledger"
	"ulika/ledger/proof"
	"ulika/templates"
)

const (
	// mostPinned is how many asks and promises come before every page of tasks. Any more are paged with the tasks.
	mostPinned = 200
	mostListed = 30
	// takenFor is how long a decision that the owner has neither made nor confirmed is shown as theirs to look at.
	takenFor = 48 * time.Hour
)

// A Row is an item in a list.
type Row struct {
	ID     string `json:"id"`
	Type   string `json:"type"` // task, promise, ask or request
	Mark   string `json:"mark"`
	Title  string `json:"title"`
	Why    string `json:"why"`
	Red    bool   `json:"red"`
	Pinned bool   `json:"pinned"` // it is on every page of the queue
	Facts  []Fact `json:"facts,omitempty"`
}

// A List is the first rows of some.
type List struct {
	Rows  []Row `json:"rows"`
	Total int   `json:"total"`
}

func (l *List) add(row func() Row) {
	l.Total++
	if len(l.Rows) < mostListed {
		l.Rows = append(l.Rows, row())
	}
}

func (v view) row(it *ledger.Item, mark, why string) Row {
	title := render(v, wording.QueueSubject, wording.QueueData{Item: wording.Of(it)})
	return Row{ID: it.Label, Type: string(it.Type), Mark: mark, Title: title, Why: why}
}

// queue returns the asks and the promises, and then a page of the tasks in the order in which agents get them.
func (v view) queue(q Query) (_ []Row, _ Span, hidden int) {
	var asks, promises, tasks []ledger.Entry
	for _, entry := range v.State.Agenda(v.Now) {
		switch {
		case !q.covers(entry.Project()):
		case entry.Type == ledger.Ask:
			asks = append(asks, entry)
		case entry.Type == ledger.Promise:
			promises = append(promises, entry)
		case q.finds(entry.Item):
			tasks = append(tasks, entry)
		}
	}
	all := slices.Concat(asks, promises, tasks)
	pinned := min(len(asks)+len(promises), mostPinned)
	page, span := pageOf(all[pinned:], q.Offset, q.Limit)
	rows := []Row{}
	for i, entry := range slices.Concat(all[:pinned], page) {
		rows = append(rows, v.openRow(entry))
		rows[i].Pinned = i < pinned
	}
	return rows, span, len(all) - len(rows)
}

// found returns the pinned rows of a queue that a search matches. No search takes them off the queue, as they need the owner.
func (v view) found(q Query, queue []Row) []Row {
	rows := []Row{}
	if strings.TrimSpace(q.Search) == "" {
		return rows
	}
	for _, row := range queue {
		if it, err := v.State.Find(row.ID); err == nil && row.Pinned && q.finds(it) {
			rows = append(rows, row)
		}
	}
	return rows
}

func (v view) openRow(entry ledger.Entry) Row {
	it := entry.Item
	data := wording.QueueData{
		Item:       wording.Of(it),
		TaskStatus: wording.StatusOf(v.State, it, v.Now),
		Reason:     templates.Text(entry.Reason),
		Bleed:      it.Origin().Bleed,
		Ask:        it.Type == ledger.Ask,
		Promise:    it.Type == ledger.Promise,
		Guess:      it.Origin().Auto,
	}
	row := v.row(it, v.openMark(entry), render(v, wording.QueueReason, data))
	row.Red = it.RedTag(v.RedTags) != "" || entry.Reason == ledger.PromiseBroken
	if it.Type == ledger.Ask {
		row.Facts = v.askFacts(it)
		return v.withAftermath(row, it)
	}
	return row
}

func (v view) openMark(entry ledger.Entry) string {
	switch {
	case entry.Decision():
		return "❓"
	case entry.Type == ledger.Ask:
		return "🙌"
	case entry.Reason == ledger.PromiseBroken:
		return "💔"
	case entry.Burning(v.Now):
		return "🔥"
	case entry.Type == ledger.Promise:
		return "🤝"
	}
	return ""
}

func (v view) askFacts(ask *ledger.Item) []Fact {
	data := wording.AskFactsData{AskData: wording.Asked(ask, v.Costs[ask.Key()], v.Now), Question: ask.Decision()}
	data.MeasuredAt = v.Cards.Memory.Costs[ask.Key()].At
	data.AsReply = v.Group || v.Shared
	return v.facts(wording.AskFacts.Block(v.write, data))
}

// withAftermath adds to an ask's row that its last command went wrong, or that its decision is not yet carried out.
func (v view) withAftermath(row Row, ask *ledger.Item) Row {
	var data wording.AftermathData
	if n := len(ask.Steps); n > 0 && ask.Steps[n-1].Ran != nil && ask.Steps[n-1].Ran.Result != proof.OK {
		command := wording.Command(ask, ask.Steps[n-1].Ran)
		data = wording.AftermathData{Failed: !command.Unknown, Unknown: command.Unknown, NotRun: command.NotRun != "", Undo: command.Undo}
	}
	wrong := data.Failed || data.Unknown
	if wrong || !ask.Open() && v.State.Pending(ask) {
		row.Why += " · " + render(v, wording.Aftermath, data)
		row.Red = row.Red || wrong
	}
	return row
}

// decidedWithoutOwner lists the recent defaults and relayed answers that the owner has not confirmed.
func (v view) decidedWithoutOwner(q Query) []Row {
	rows := []Row{}
	for _, ask := range v.State.All(ledger.Ask) {
		if !ask.Undoable() || ask.Confirmed || v.Now.Sub(ask.End.TS) >= takenFor || !q.covers(ask.Project()) {
			continue
		}
		decision := ask.End
		data := wording.TakenData{
			Item: wording.Of(ask), Choice: ask.Branch(decision.Choice), Undo: ask.Origin().Undo, Quote: decision.Text,
			Relayed: decision.By == ledger.ByRelay, At: decision.TS, Elsewhere: !decision.Own(),
		}
		mark := "⚖️"
		if data.Relayed {
			mark = "🗣"
		}
		row := v.row(ask, mark, render(v, wording.EndedStanding, wording.Standing(ask, v.Proofs)))
		row.Facts = v.facts(wording.TakenFacts.Block(v.write, data))
		rows = append(rows, v.withAftermath(row, ask))
	}
	return rows
}

// trouble lists the broken promises that have no alert, the closures that fell, the tasks that were left half way,
// and the work that is not merged.
func (v view) trouble(q Query, alerts []Alert) List {
	list := List{Rows: []Row{}}
	for _, promise := range v.State.Open(ledger.Promise) {
		alerted := slices.ContainsFunc(alerts, func(a Alert) bool { return strings.HasSuffix(a.Key, ":"+promise.Key()) })
		if !promise.BrokenAt(v.Now).IsZero() && !alerted && q.covers(promise.Project()) {
			list.add(func() Row { return v.openRow(ledger.Entry{Item: promise, Reason: ledger.PromiseBroken}) })
		}
	}
	add := func(task *ledger.Item, mark string, data wording.TroubleData) {
		if q.covers(task.Project()) {
			list.add(func() Row { return v.row(task, mark, render(v, wording.InTrouble, data)) })
		}
	}
	for _, task := range v.State.Open(ledger.Task) {
		if fall := task.Reopened; fall.Is(ledger.EvChecked) {
			add(task, "🔴", wording.TroubleData{Trouble: "fell", At: fall.TS, Text: fall.Detail})
		}
	}
	for _, agent := range v.Agents {
		for _, task := range agent.HalfWay {
			add(task, "🚧", wording.TroubleData{Trouble: "half-way", At: agent.Since, Text: agent.LastWords})
		}
	}
	for _, task := range v.State.NotMerged(v.Now) {
		add(task, "🌿", wording.TroubleData{Trouble: "not-merged", At: task.End.TS, Unmerged: wording.Whereabouts(task)})
	}
	return list
}

func (v view) inbox(q Query) List {
	list := List{Rows: []Row{}}
	for _, request := range v.State.Inbox() {
		if said := request.Said; q.covers(said.Project) {
			list.add(func() Row {
				at := v.when(cmp.Or(said.Date, said.TS))
				return Row{ID: request.Msg, Type: "request", Mark: "📨", Title: v.Secrets.Blank(said.Text), Why: at}
			})
		}
	}
	return list
}

func (v view) ended(q Query) ([]Row, Span) {
	ended := slices.DeleteFunc(v.State.All(""), func(it *ledger.Item) bool {
		return it.Open() || it.Type == ledger.Suspect || !q.finds(it)
	})
	slices.SortStableFunc(ended, func(x, y *ledger.Item) int { return x.End.TS.Compare(y.End.TS) })
	slices.Reverse(ended)
	page, span := pageOf(ended, q.Older, endedLimit)
	rows := []Row{}
	for _, it := range page {
		rows = append(rows, v.endedRow(it))
	}
	return rows, span
}

func (v view) endedRow(it *ledger.Item) Row {
	if it.Closed() {
		closure := wording.Graded(it, v.Proofs)
		why := render(v, wording.Closed, wording.ClosedData{ClosureData: closure, At: it.End.TS})
		return v.row(it, render(v, wording.Mark, closure), why)
	}
	history := wording.History(it)
	isEnd := func(e wording.HistoryData) bool { return e.At.Equal(it.End.TS) && string(e.Ev) == it.End.Ev }
	end := history[max(0, slices.IndexFunc(history, isEnd))]
	row := v.row(it, "", render(v, wording.Happened, end)+" · "+v.when(it.End.TS))
	words := cmp.Or(it.Branch(it.End.Choice), end.Text) // what was chosen, rather than an agent's quote
	if words != "" {
		row.Why += ": " + text.Short(v.Secrets.Blank(words), 300)
	}
	if it.Type == ledger.Ask {
		return v.withAftermath(row, it)
	}
	if missed := it.BrokenAt(v.Now); !missed.IsZero() {
		broken := wording.QueueData{Item: wording.Of(it), Reason: templates.Text(ledger.PromiseBroken), Promise: true}
		broken.Due = missed
		row.Mark = "💔"
		row.Red = true
		row.Why = render(v, wording.QueueReason, broken) + " · " + row.Why
	}
	return row
}

// when returns a time in its shortest clear form, or for the zero time "".
func (v view) when(at time.Time) string {
	if at.IsZero() {
		return ""
	}
	return render(v, wording.When, wording.WhenData{At: at})
}
