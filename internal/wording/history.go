package wording

import (
	"cmp"
	"time"

	"ulika/ledger"
	"ulika/templates"
)

// An event of an item's, and the heading of the run that it has on file.
const (
	Happened Template[HistoryData] = "happened"
	Run      Template[HistoryData] = "run"
)

// HistoryData is one event of an item's.
type HistoryData struct {
	At             time.Time
	Ev, By, Result templates.Text
	Force, NotRun  bool
	Text           string
	File           string         // that has its run
	Outcome        templates.Text // of that run
}

// History returns all that happened to an item, oldest first.
func History(it *ledger.Item) (history []HistoryData) {
	for _, e := range append([]*ledger.Event{it.Origin()}, it.History...) {
		if e.Is(ledger.EvChosen) && e != it.Chosen { // the decide event that followed says the same
			continue
		}
		words := cmp.Or(e.Text, it.Branch(e.Choice), it.Branch(e.AskBranch()))
		if !e.Is(ledger.EvPaused) && e.By != ledger.ByUlika && e != it.Origin() { // ulika's own reasons are in English only
			words = cmp.Or(words, e.Why)
		}
		if e.Is(ledger.EvRefused) {
			words = e.Detail
		}
		history = append(history, HistoryData{
			At: e.TS, Ev: templates.Verbatim(e.Ev), By: templates.Verbatim(e.By), Result: templates.Verbatim(e.Result),
			Force: e.Force, Text: words, File: e.ProofFile, Outcome: templates.Verbatim(cmp.Or(e.Result, e.ProofResult)),
			NotRun: e.WhyNotRun() != "",
		})
	}
	return history
}
