package app

import (
	"time"

	"ulika/ledger"
	"ulika/schedule"
)

// A Week is the figures of one week, from Monday.
type Week struct {
	Start          time.Time `json:"start"`
	Closed         int       `json:"closed"`
	Proved         int       `json:"proved"` // of them, with a check fixed before the work or a message on file
	Settled        int       `json:"asks_settled"`
	Defaults       int       `json:"asks_by_default"`
	Undone         int       `json:"defaults_undone"`
	PromisesKept   int       `json:"promises_kept"`
	PromisesBroken int       `json:"promises_broken"`
	Messages       int       `json:"messages"`
}

// Weeks returns the figures of the last n weeks, this one last.
func (a *App) Weeks(n int) ([]Week, error) {
	now := a.Now()
	noon := schedule.Midnight(now).Add(12*time.Hour).AddDate(0, 0, -(int(now.Weekday())+6)%7)
	weeks := make([]Week, n)
	for i := range weeks {
		weeks[i].Start = schedule.Midnight(noon.AddDate(0, 0, -7*(n-1-i)))
	}
	of := func(t time.Time) *Week {
		for i := n - 1; i >= 0 && !t.After(now); i-- {
			if !t.Before(weeks[i].Start) {
				return &weeks[i]
			}
		}
		return &Week{}
	}
	state, err := a.Ledger.Read(ledger.Scope{Since: weeks[0].Start})
	if err != nil {
		return nil, err
	}
	for _, it := range state.All("") {
		a.count(it, now, of)
	}
	messages := map[string]time.Time{}
	for _, told := range state.Loose("told") { // all that another clone knows
		messages[told.Msg] = told.TS
	}
	for _, sent := range a.Chatlog.Ours() {
		messages[sent.Msg] = sent.At
	}
	for _, at := range messages {
		of(at).Messages++
	}
	return weeks, nil
}

func (a *App) count(it *ledger.Item, now time.Time, of func(time.Time) *Week) {
	switch broke := it.BrokenAt(now); {
	case it.Closed():
		if of(it.End.TS).Closed++; a.Proofs.Grade(it).Proved() {
			of(it.End.TS).Proved++
		}
	case !broke.IsZero():
		of(broke).PromisesBroken++
	case it.Type == ledger.Promise && !it.Open() && it.End.Ev != "drop":
		of(it.End.TS).PromisesKept++
	}
	byDefault := false
	for _, e := range it.History {
		if e.Ev == "decide" {
			byDefault = e.By == ledger.ByDefault
			if of(e.TS).Settled++; byDefault {
				of(e.TS).Defaults++
			}
		} else if e.Ev == "undone" && byDefault {
			of(e.TS).Undone++
		}
	}
}
