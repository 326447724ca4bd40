package replies

import (
	"cmp"
	"slices"

	"ulika/ledger"
	"ulika/templates"
)

// candidates returns every item that a command could mean: that of its id, else
// those in the message it answers, else all that it fits. It also names the
// answer for when there is none.
func (r Reply) candidates() (items []*ledger.Item, none string) {
	if r.ID != "" {
		return r.State.Matches(r.ID), "no-such"
	}
	asks := r.State.All(ledger.Ask)
	// A reply to an old card must not land on a question that was not in it.
	replied := where(r.matches(r.Replied), func(it *ledger.Item) bool { return it.Type == ledger.Ask })
	if len(replied) > 0 {
		asks = replied
	}
	switch r.Verb {
	case A, B:
		if items = where(asks, r.looksOpen); len(items) == 0 {
			items = r.undoable(asks)
		}
		none = "nothing-to-answer"
	case Undo:
		if items, none = r.undoable(asks), "nothing-to-undo"; len(r.Replied) == 1 && len(items) > 0 {
			items = append(items, where(r.matches(r.Replied), (*ledger.Item).Closed)...) // it may mean the closure that it answers
		}
	case Done:
		items, none = where(asks, func(ask *ledger.Item) bool { return needsHands(ask) && !ask.Made.TS.After(r.Date) }), "nothing-for-hands"
	default:
		return nil, "drop-what"
	}
	if len(items) == 0 && len(replied) == 1 {
		items = replied
	}
	return items, none
}

// looksOpen reports whether the owner had seen a question when writing, and had
// no reason to think it settled.
func (r Reply) looksOpen(ask *ledger.Item) bool {
	if !ask.Decision() || ask.FirstShown == nil || cmp.Or(ask.FirstShown.Date, ask.FirstShown.TS).After(r.Date) {
		return false
	}
	if ask.Undoable() && !ask.Confirmed {
		told := ask.ToldAt(ask.End)
		return told.IsZero() || told.After(r.Date)
	}
	return ask.Open() || r.unanswered(ask)
}

// unanswered reports whether an earlier word of the owner's on an ask had had no
// answer yet when this one was written. A word said twice must not land on another ask.
func (r Reply) unanswered(ask *ledger.Item) bool {
	return slices.ContainsFunc(ask.History, func(e *ledger.Event) bool {
		return (e.Ev == "decide" && e.By == ledger.ByOwner || e.Ev == "undone" || e.Ev == "confirmed") && e.TS.After(r.Date)
	})
}

// unconfirmed returns the questions that a bare letter may answer, although Telegram
// never said that they arrived. That is too unsure to act on.
func (r Reply) unconfirmed() []*ledger.Item {
	if r.ID != "" || len(r.Replied) > 0 || r.Verb != A && r.Verb != B {
		return nil
	}
	return where(r.matches(r.Unconfirmed), func(ask *ledger.Item) bool { return ask.Open() && ask.Decision() && !r.looksOpen(ask) })
}

// undoable returns the defaults told in the last day, or with none, those taken in the last week.
func (r Reply) undoable(asks []*ledger.Item) []*ledger.Item {
	again := where(asks, func(ask *ledger.Item) bool { return ask.Round > 0 && ask.Open() && r.unanswered(ask) })
	asks = where(asks, func(ask *ledger.Item) bool { return ask.Undoable() && !ask.Confirmed && !ask.End.TS.After(r.Date) })
	told := where(asks, func(ask *ledger.Item) bool {
		at := ask.ToldAt(ask.End)
		return !at.IsZero() && !at.After(r.Date) && !ask.ToldLongAgo(r.Date)
	})
	if told = append(again, told...); len(told) > 0 {
		return told
	}
	return where(asks, func(ask *ledger.Item) bool { return r.Date.Sub(ask.End.TS) < undoWindow })
}

func (r Reply) matches(ids []string) []*ledger.Item {
	var items []*ledger.Item
	for _, id := range ids {
		for _, it := range r.State.Matches(id) {
			if !slices.Contains(items, it) {
				items = append(items, it)
			}
		}
	}
	return items
}

func where(items []*ledger.Item, keep func(*ledger.Item) bool) []*ledger.Item {
	return slices.DeleteFunc(slices.Clone(items), func(it *ledger.Item) bool { return !keep(it) })
}

// which asks which of several is meant, and changes nothing.
func (r Reply) which(items []*ledger.Item) Outcome {
	const most = 10
	out := Outcome{Unsure: r.Verb == A || r.Verb == B}
	var choices []templates.Data
	for _, it := range items[:min(len(items), most)] {
		choices, out.Buttons = append(choices, r.describe(it)), append(out.Buttons, []string{r.button(r.Verb, it)})
	}
	out.Answer = r.Write.Fit("which", templates.Data{"Items": choices}, 5*templates.LineWidth)
	return out
}

func (r Reply) button(verb Verb, it *ledger.Item) string {
	if verb == Show {
		return it.Label
	}
	return r.Write.Word("word-"+string(verb)) + " " + it.Label
}
