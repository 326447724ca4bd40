package replies

import (
	"cmp"
	"slices"

	"ulika/internal/wording"
	"ulika/ledger"
	"ulika/templates"
)

// candidates returns every item that a command could mean: that of its id, else
// those in the message it answers, else all that it fits.
func (r Reply) candidates(word word) []*ledger.Item {
	if r.ID != "" {
		return r.State.Matches(r.ID)
	}
	if r.Verb == Diff || r.Verb == Done && len(r.Replied) == 1 {
		return r.matches(r.Replied)
	}
	if word.fits == nil {
		return nil
	}
	// A reply to an old card must not land on a question that was not in it.
	replied := where(r.matches(r.Replied), func(it *ledger.Item) bool { return it.Type == ledger.Ask })
	if len(replied) == 0 {
		return word.fits(r, r.State.All(ledger.Ask))
	}
	if items := word.fits(r, replied); len(items) > 0 || len(replied) > 1 {
		return items
	}
	return replied // the answer then says why nothing has changed
}

// answerable returns the asks that a bare letter could mean.
func (r Reply) answerable(asks []*ledger.Item) []*ledger.Item {
	if open := where(asks, r.looksOpen); len(open) > 0 {
		return open
	}
	return r.undoable(asks)
}

// reversible returns what a bare "undo" could mean. In reply to a message about one closure, that is a choice too.
func (r Reply) reversible(asks []*ledger.Item) []*ledger.Item {
	items := r.undoable(asks)
	if len(r.Replied) == 1 && len(items) > 0 {
		return append(items, where(r.matches(r.Replied), (*ledger.Item).Closed)...)
	}
	return items
}

// forHands returns the asks that a bare "done" could mean.
func (r Reply) forHands(asks []*ledger.Item) []*ledger.Item {
	return where(asks, func(ask *ledger.Item) bool { return needsHands(ask) && !ask.Origin().TS.After(r.Date) })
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
	return ask.Open() || r.actedOnLater(ask)
}

// actedOnLater reports whether ulika applied an earlier reply to an ask only after
// this one was written. This one is then a repeat, and must not land on another ask.
func (r Reply) actedOnLater(ask *ledger.Item) bool {
	return slices.ContainsFunc(ask.History, func(e *ledger.Event) bool {
		byOwner := e.Is(ledger.EvDecide) && e.By == ledger.ByOwner || e.Is(ledger.EvUndone, ledger.EvConfirmed)
		return byOwner && e.TS.After(r.Date)
	})
}

// unconfirmed returns the questions that a bare letter may answer, although Telegram
// never said that they arrived. That is too unsure to act on.
func (r Reply) unconfirmed() []*ledger.Item {
	if r.ID != "" || len(r.Replied) > 0 || r.Verb != A && r.Verb != B {
		return nil
	}
	return where(r.matches(r.Unconfirmed), func(ask *ledger.Item) bool {
		return ask.Open() && ask.Decision() && !r.looksOpen(ask)
	})
}

// undoable returns the defaults told in the last day, or with none, those taken in the last week.
func (r Reply) undoable(asks []*ledger.Item) []*ledger.Item {
	again := where(asks, func(ask *ledger.Item) bool { return ask.Round > 0 && ask.Open() && r.actedOnLater(ask) })
	asks = where(asks, func(ask *ledger.Item) bool { return ask.Undoable() && !ask.Confirmed && !ask.End.TS.After(r.Date) })
	told := where(asks, func(ask *ledger.Item) bool {
		at := ask.ToldAt(ask.End)
		return !at.IsZero() && !at.After(r.Date) && !ask.ToldLongAgo(r.Date)
	})
	told = append(again, told...)
	if len(told) > 0 {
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
	var choices []wording.StandingData
	for _, it := range items[:min(len(items), most)] {
		choices = append(choices, r.standing(it))
		out.Buttons = append(out.Buttons, []string{r.button(r.Verb, it)})
	}
	out.Answer = wording.Which.Fit(r.Write, wording.WhichData{Items: choices}, 5*templates.LineWidth)
	return out
}

func (r Reply) button(verb Verb, it *ledger.Item) string {
	if verb == Show {
		return it.Label
	}
	return wording.Label(r.Write, string(verb), it, r.GroupBot)
}

// letters returns the buttons that answer a question.
func (r Reply) letters(ask *ledger.Item) []string {
	return []string{r.button(A, ask), r.button(B, ask)}
}

// meansSomethingElse reports whether a word with no id answers something other than an ask of ulika's.
// "2", in reply to an agent's "1) or 2)?", is for that agent.
func (r Reply) meansSomethingElse(word word, isReply bool) bool {
	switch {
	case r.ID != "" || word.fits == nil:
		return false
	case r.ToAgent != nil:
		return true
	case !isReply:
		return r.AgentAsked != nil && r.Verb != Undo
	case r.Verb == Done && len(r.Replied) == 1:
		return false
	}
	aboutAsk := slices.ContainsFunc(r.matches(r.Replied), func(it *ledger.Item) bool { return it.Type == ledger.Ask })
	return r.Verb != Undo && !aboutAsk
}

// keepAsAnswer hands such a word to the agent, and offers the asks that it could have been meant for.
func (r Reply) keepAsAnswer() Outcome {
	fitting := words()[r.Verb].fits(r, r.State.All(ledger.Ask))
	if len(fitting) == 0 {
		return r.keepForAgent()
	}
	out := r.keepWith(wording.NotDecided.Line(r.Write, wording.Of(fitting[0])))
	out.Buttons = r.which(fitting).Buttons
	return out
}
