package cards

import (
	"ulika/internal/wording"
	"ulika/ledger"
	"ulika/templates"
)

// projectsOf returns each item's and each piece of news's project by the key of its
// entry. While only one project is active, no line names it, and the result is nil.
func projectsOf(state *ledger.State, news []ledger.News) map[string]string {
	if len(state.Projects()) < 2 {
		return nil
	}
	byKey := map[string]string{}
	for _, it := range state.All("") {
		byKey[it.Key()] = it.Project()
	}
	for _, n := range news {
		if n.Item != nil {
			byKey[n.Event.Key()] = n.Item.Project()
		}
	}
	return byKey
}

// item returns the data that names an item on this card.
func (b *builder) item(it *ledger.Item) wording.Item {
	data := wording.Of(it)
	data.Project = b.projects[it.Key()]
	return data
}

// eachProject returns the state of each project that has a day's plan of its own.
func (b *builder) eachProject() (views []*ledger.State) {
	if b.projects == nil {
		return []*ledger.State{b.State}
	}
	for _, project := range append(b.State.Projects(), "") {
		views = append(views, b.State.In(project).Only(func(it *ledger.Item) bool { return it.Project() == project }))
	}
	return views
}

// unmerged lists the closures whose work is not in the main branch.
func (b *builder) unmerged() {
	for _, task := range b.State.NotMerged(b.Now) {
		b.notMerged(entry{key: task.Key()}, task)
	}
}

func (b *builder) notMerged(e entry, task *ledger.Item) {
	e.rank = rankWaiting
	b.add(e, b.notMergedLine(task))
}

func (b *builder) notMergedLine(task *ledger.Item) line {
	data := wording.NotMergedData{Item: b.item(task), Unmerged: wording.Whereabouts(task), ClosedAt: task.End.TS}
	data.PullRequest = templates.Verbatim(task.Link())
	if told := task.Unmerged; told != nil {
		data.Origin = wording.Origin{Stale: told.Stale, Seen: told.Date}
	}
	return lineOf(wording.NotMerged, data)
}
