package web

import (
	"net/http"
	"slices"

	"ulika/cards"
	"ulika/internal/app"
	"ulika/internal/replies"
	"ulika/internal/stats"
	"ulika/internal/wording"
	"ulika/ledger"
	"ulika/templates"
)

// How much the Today page lists.
const (
	mostOpen  = 100
	mostEnded = 20
	weeks     = 8
)

type todayPage struct {
	Cards   []pageCard   `json:"cards"`
	Queue   []pageItem   `json:"queue"`
	Hidden  int          `json:"hidden"`
	Ended   []pageItem   `json:"ended"`
	Watches []pageWatch  `json:"watches"`
	Weeks   []stats.Week `json:"weeks"`
	Overdue bool         `json:"tick_overdue"`
}

type pageCard struct {
	Kind  cards.Kind `json:"kind"`
	Lines []string   `json:"html"`
}

type pageItem struct {
	ID    string `json:"id"`
	Title string `json:"title"`
	Why   string `json:"why"`
}

type pageWatch struct {
	Status string `json:"status"`
	Text   string `json:"text"`
}

func today(a *app.App, r *http.Request) (any, error) {
	maker := a.Cards()
	in, err := maker.Gather(r.Context())
	if err != nil {
		return nil, err
	}
	maker.Measure(r.Context(), &in, cards.Morning)
	write, state := a.Write(), in.State
	page := todayPage{Queue: []pageItem{}, Ended: []pageItem{}, Watches: []pageWatch{}, Overdue: maker.Memory.Pulse.Overdue(in.Now)}
	for _, kind := range cards.Daily() {
		card := pageCard{kind, []string{}}
		for _, line := range cards.Build(kind, in).Lines {
			card.Lines = append(card.Lines, line.HTML())
		}
		page.Cards = append(page.Cards, card)
	}
	agenda := state.Agenda(in.Now)
	for _, entry := range agenda[:min(len(agenda), mostOpen)] {
		data := wording.QueueData{
			Item: wording.Of(entry.Item), Reason: templates.Text(entry.Reason), Bleed: entry.Origin().Bleed, Ask: entry.Type == ledger.Ask,
			InWork: state.InWork(entry.Item, in.Now), Stalled: state.Stalled(entry.Item, in.Now), Guess: entry.Origin().Auto,
		}
		title, why := wording.QueueSubject.Line(write, data), wording.QueueReason.Line(write, data)
		page.Queue = append(page.Queue, pageItem{entry.Label, title.Plain(), why.Plain()})
	}
	page.Hidden = len(agenda) - len(page.Queue)
	ended := slices.DeleteFunc(state.All(""), func(it *ledger.Item) bool { return it.Open() || it.Type == ledger.Suspect })
	slices.SortFunc(ended, func(x, y *ledger.Item) int { return y.End.TS.Compare(x.End.TS) })
	for _, it := range ended[:min(len(ended), mostEnded)] {
		data := wording.Standing(it, in.Proofs)
		title, why := wording.EndedSubject.Line(write, data), wording.EndedStanding.Line(write, data)
		page.Ended = append(page.Ended, pageItem{it.Label, title.Plain(), why.Plain()})
	}
	states := a.WatchFiles().States()
	for _, w := range a.Watches {
		line := wording.Watch.Line(write, w.Describe(states[w.Name]))
		page.Watches = append(page.Watches, pageWatch{string(states[w.Name].Status), line.Plain()})
	}
	figures, err := a.Stats().Weeks(r.Context(), weeks)
	page.Weeks = figures.Weeks
	return page, err
}

// item says what the bot answers to an id.
func item(a *app.App, r *http.Request) (any, error) {
	_, it, err := a.Store.Find(r.Context(), r.PathValue("id"))
	if err != nil {
		return nil, err
	}
	return map[string]string{"html": replies.About(it, a.Store.Proofs, a.Write()).HTML()}, nil
}
