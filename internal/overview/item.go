package overview

import (
	"context"
	"slices"
	"strings"

	"ulika/internal/chat/replies"
	"ulika/internal/wording"
	"ulika/ledger"
)

// How much of an item is shown. What is cut is counted.
const (
	mostEvents = 500
	mostRuns   = 20
	mostOfRun  = 64 << 10
)

// An Item is all about one task, promise or ask.
type Item struct {
	HTML    string  `json:"html"` // what the bot answers to its id
	Facts   []Fact  `json:"facts"`
	History []Event `json:"history"` // the newest first
	Earlier int     `json:"earlier"` // how many older events are left out
}

// An Event is one thing that happened to an item.
type Event struct {
	N    int    `json:"n"`
	At   string `json:"at"`
	What string `json:"what"`
	Text string `json:"text"`
	Run  *Run   `json:"run,omitempty"`
}

// A Run is a proof file.
type Run struct {
	Heading string `json:"heading"`
	Failed  bool   `json:"failed"`
	File    string `json:"file"`
	Text    string `json:"text"`
	Cut     bool   `json:"cut"` // the file has more
	Missing bool   `json:"missing"`
}

// Item looks one up, however long ago it ended.
func (s Source) Item(ctx context.Context, id string) (Item, error) {
	state, it, err := s.Cards.Store.Find(ctx, id)
	if err != nil {
		return Item{}, err
	}
	now := s.Cards.Store.Now()
	v := view{Source: s, write: s.Cards.Words().At(now)}
	v.Proofs = s.Cards.Store.Proofs
	history := wording.History(it)
	item := Item{
		HTML:    s.Secrets.Blank(replies.About(it, v.Proofs, v.write).HTML()),
		Earlier: max(0, len(history)-mostEvents),
		Facts:   []Fact{},
	}
	origin := it.Origin()
	data := wording.ItemFactsData{Item: wording.Of(it), Check: it.Check, Verify: it.Verify, Said: origin.Said}
	if state.InWork(it, now) {
		data.Holder = it.Holder
	}
	if it.Type == ledger.Ask && !it.Open() { // an open one's are in its row
		data.A, data.B = origin.A, origin.B
	}
	item.Facts = append(item.Facts, v.facts(wording.ItemFacts.Block(v.write, data))...)
	runs := 0
	for n, e := range slices.Backward(history[item.Earlier:]) {
		event := Event{N: item.Earlier + n, At: v.when(e.At), What: render(v, wording.Happened, e), Text: s.Secrets.Blank(e.Text)}
		if e.File != "" {
			runs++
			event.Run = v.run(e, runs <= mostRuns)
		}
		item.History = append(item.History, event)
	}
	return item, nil
}

func (v view) run(e wording.HistoryData, read bool) *Run {
	run := &Run{
		Heading: render(v, wording.Run, e), Failed: e.Outcome == "fail",
		File: e.File, Cut: true, Missing: !v.Proofs.Has(e.File),
	}
	if read {
		all := v.Proofs.Read(e.File)
		run.Text = strings.ToValidUTF8(v.Secrets.Blank(all[:min(len(all), mostOfRun)]), "")
		run.Cut = all == "" || len(all) > mostOfRun // one that is too big to read comes back empty
	}
	return run
}
