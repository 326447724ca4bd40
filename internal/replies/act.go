package replies

import (
	"slices"
	"time"

	"ulika/internal/text"
	"ulika/ledger"
	"ulika/ledger/proof"
	"ulika/schedule"
	"ulika/templates"
)

const (
	maxKept = 4096 // a whole Telegram message
	// undoWindow is how far back a bare "undo" looks when no default was told lately.
	undoWindow = 7 * 24 * time.Hour
)

// A Reply is one message of the owner's, with what is needed to act on it.
type Reply struct {
	Command
	Msg     string // unique to the message
	Date    time.Time
	Text    string
	Replied []string // the ids in the message of ulika's that it answers
	// Unconfirmed has the ids in recent messages of ulika's whose arrival is unknown.
	Unconfirmed []string
	// ReadSince is from when nothing that the owner wrote can have been lost.
	ReadSince time.Time

	State  *ledger.State // read with ledger.Recent and the ids above
	Now    time.Time
	Write  templates.Writer
	Quiet  schedule.Quiet
	Proofs proof.Files
}

// An Outcome is what a reply does.
type Outcome struct {
	Events  []ledger.Event
	Answer  templates.Text
	Buttons [][]string

	// Unsure says that a letter has answered one of several questions. The owner needs time to say which.
	Unsure bool

	// Restarts are the clocks that start again if RestartAnswer, which states
	// their deadlines, is delivered at once in place of Answer.
	Restarts      []Restart
	RestartAnswer templates.Text
}

// A Restart is an ask and its new deadline.
type Restart struct {
	Ask      *ledger.Item
	Deadline time.Time
}

// Act works out what a reply does. One that has had its effect has no other.
func (r Reply) Act() Outcome {
	if id, again := r.recorded(); again {
		return r.answer("recorded", templates.Data{"At": r.Date, "ID": templates.Verbatim(id)})
	}
	if r.Verb == Words {
		return r.keep()
	}
	items, none := r.candidates()
	switch unsure := r.unconfirmed(); {
	case len(items) > 1 || len(unsure) > 0:
		return r.which(append(items, unsure...))
	case len(items) == 0:
		return r.answer(none, templates.Data{"ID": templates.Verbatim(r.ID)})
	}
	switch it := items[0]; r.Verb {
	case A, B:
		return r.choose(it, string(r.Verb))
	case Undo:
		return r.undo(it, "")
	case Drop:
		return r.drop(it)
	case Done:
		return r.done(it)
	default:
		return Outcome{Answer: About(it, r.Proofs, r.Write)}
	}
}

func (r Reply) answer(template string, data templates.Data, events ...ledger.Event) Outcome {
	return Outcome{Events: events, Answer: r.Write.Fit(template, data, 2*templates.LineWidth)}
}

func (r Reply) recorded() (id string, found bool) {
	from := func(e *ledger.Event) bool { return e.Msg == r.Msg && e.Own() }
	for _, it := range r.State.All("") {
		if slices.ContainsFunc(it.History, from) {
			return it.Label, true
		}
	}
	return "", slices.ContainsFunc(r.State.Loose("said"), from)
}

// keep keeps the owner's words for the agent. Words are not silence: an ask that
// they are about loses its default, and otherwise every clock starts again.
func (r Reply) keep() Outcome {
	events := []ledger.Event{{Ev: "said", Msg: r.Msg, Date: r.Date, Text: text.Cut(r.Text, maxKept)}}
	var waiting, taken, restarted []templates.Data
	for _, ask := range r.matches(append(ledger.FindIDs(r.Text), r.Replied...)) {
		if ask.Open() && ask.Default != "" {
			events, waiting = append(events, ask.Event(ledger.Event{Ev: "no-default", Msg: r.Msg})), append(waiting, r.describe(ask))
		} else if ask.Undoable() && !ask.Confirmed {
			taken = append(taken, r.describe(ask))
		}
	}
	out := r.answer("kept", templates.Data{"Waiting": waiting, "Taken": taken, "Restarted": restarted}, events...)
	for _, ask := range r.State.Open(ledger.Ask) {
		if len(waiting) > 0 || !ask.Ticking() {
			continue
		}
		if interrupt := ask.Interrupt(r.ReadSince, r.Now); interrupt != nil { // a new deadline would not tell the owner to answer again
			out.Events = append(out.Events, interrupt...)
		} else {
			restart := Restart{ask, ask.DeadlineFrom(r.Now, r.Quiet)}
			out.Events, out.Restarts = append(out.Events, ask.Event(ledger.Event{Ev: "paused", Why: "words", Msg: r.Msg})), append(out.Restarts, restart)
			restarted = append(restarted, templates.Data{"ID": templates.Verbatim(ask.Label), "Title": ask.Title, "Deadline": restart.Deadline})
		}
	}
	out.RestartAnswer = r.Write.Fit("kept", templates.Data{"Waiting": waiting, "Taken": taken, "Restarted": restarted}, templates.MessageWidth)
	return out
}

func (r Reply) choose(ask *ledger.Item, letter string) Outcome {
	data := r.describe(ask)
	data["Choice"] = ask.Branch(letter)
	switch {
	case ask.Decision() && ask.Open():
		events := r.State.Decide(ask, ledger.Event{Choice: letter, By: ledger.ByOwner, Msg: r.Msg})
		data["AfterUndo"] = events[0].Ev == "chosen"
		return r.answer("decided", data, events...)
	case !ask.Undoable():
		return r.unchanged(ask)
	case ask.End.Choice == letter:
		return r.answer("confirmed", data, ask.Event(ledger.Event{Ev: "confirmed", Choice: letter, Msg: r.Msg}))
	}
	return r.undo(ask, letter)
}

func (r Reply) undo(it *ledger.Item, then string) Outcome {
	data := r.describe(it)
	if it.Type == ledger.Task && !it.Open() {
		return r.answer("rejected", data, it.Event(ledger.Event{Ev: "undone", Msg: r.Msg}))
	} else if !it.Undoable() {
		return r.unchanged(it)
	}
	rollback := !it.Unstarted() && !it.Made.Drops
	data["Command"], data["Task"], data["Then"] = rollback && it.Command("undo") != "", rollback, it.Branch(then)
	out := r.answer("undone", data, r.State.Undo(it, r.Msg, then)...)
	if then == "" {
		out.Buttons = [][]string{{r.button(A, it), r.button(B, it)}}
	}
	return out
}

func (r Reply) drop(it *ledger.Item) Outcome {
	if !it.Open() || it.Type == ledger.Promise && !it.Made.Auto {
		return r.unchanged(it)
	}
	return r.answer("dropped", r.describe(it), r.State.Drop(it, ledger.Event{By: ledger.ByOwner, Msg: r.Msg})...)
}

func (r Reply) done(ask *ledger.Item) Outcome {
	if !needsHands(ask) {
		return r.unchanged(ask)
	}
	return r.answer("hands-done", r.describe(ask), r.State.Decide(ask, ledger.Event{Choice: "done", By: ledger.ByOwner, Msg: r.Msg})...)
}

func needsHands(it *ledger.Item) bool { return it.Type == ledger.Ask && it.Open() && !it.Decision() }

func (r Reply) unchanged(it *ledger.Item) Outcome { return r.answer("unchanged", r.describe(it)) }
