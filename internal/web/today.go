package web

import (
	"net/http"
	"slices"

	"ulika/cards"
	"ulika/internal/app"
	"ulika/internal/replies"
	"ulika/internal/tick"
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
	Cards   []pageCard  `json:"cards"`
	Queue   []pageItem  `json:"queue"`
	Hidden  int         `json:"hidden"`
	Ended   []pageItem  `json:"ended"`
	Watches []pageWatch `json:"watches"`
	Weeks   []app.Week  `json:"weeks"`
	Overdue bool        `json:"tick_overdue"`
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
	in, err := tick.Input(r.Context(), a, cards.Morning)
	if err != nil {
		return nil, err
	}
	write, state := a.Write(), in.State
	page := todayPage{Queue: []pageItem{}, Ended: []pageItem{}, Watches: []pageWatch{}, Overdue: a.TickOverdue() != ""}
	for _, kind := range cards.Daily() {
		card := pageCard{kind, []string{}}
		for _, line := range cards.Build(kind, in).Lines {
			card.Lines = append(card.Lines, line.HTML())
		}
		page.Cards = append(page.Cards, card)
	}
	agenda := state.Agenda(in.Now)
	for _, entry := range agenda[:min(len(agenda), mostOpen)] {
		data := cards.Describe(entry.Item)
		data["Reason"], data["Bleed"], data["Ask"] = templates.Text(entry.Reason), entry.Made.Bleed, entry.Type == ledger.Ask
		data["InWork"], data["Stalled"], data["Guess"] = state.InWork(entry.Item, in.Now), state.Stalled(entry.Item, in.Now), entry.Made.Auto
		page.Queue = append(page.Queue, pageItem{entry.Label, write.Line("subject", data).Plain(), write.Line("reason", data).Plain()})
	}
	page.Hidden = len(agenda) - len(page.Queue)
	ended := slices.DeleteFunc(state.All(""), func(it *ledger.Item) bool { return it.Open() || it.Type == ledger.Suspect })
	slices.SortFunc(ended, func(x, y *ledger.Item) int { return y.End.TS.Compare(x.End.TS) })
	for _, it := range ended[:min(len(ended), mostEnded)] {
		data := replies.Standing(it, a.Proofs)
		page.Ended = append(page.Ended, pageItem{it.Label, write.Line("subject", data).Plain(), write.Line("standing", data).Plain()})
	}
	states := a.WatchStates()
	for _, w := range a.Watches {
		page.Watches = append(page.Watches, pageWatch{string(states[w.Name].Status), write.Line("watch", a.DescribeWatch(w, states[w.Name])).Plain()})
	}
	page.Weeks, err = a.Weeks(weeks)
	return page, err
}

// item says what the bot answers to an id.
func item(a *app.App, r *http.Request) (any, error) {
	state, err := a.Ledger.Read(ledger.Scope{IDs: []string{r.PathValue("id")}})
	if err != nil {
		return nil, err
	}
	it, err := state.Find(r.PathValue("id"))
	if err != nil {
		return nil, err
	}
	return map[string]string{"html": replies.About(it, a.Proofs, a.Write()).HTML()}, nil
}
