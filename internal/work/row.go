package work

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"ulika/internal/sys/text"
	"ulika/internal/work/store"
	"ulika/ledger"
	"ulika/ledger/proof"
)

// A Row is an item in a list.
type Row struct {
	ID       string          `json:"id"`
	Type     ledger.Type     `json:"type"`
	Kind     string          `json:"kind,omitzero"`
	Src      string          `json:"src,omitzero"`
	Project  string          `json:"project,omitzero"`
	Agent    string          `json:"agent,omitzero"` // that has it in hand
	Title    string          `json:"title"`
	Who      string          `json:"who,omitzero"`
	Status   string          `json:"status"`
	Reason   ledger.Reason   `json:"reason,omitzero"`
	Why      string          `json:"why,omitzero"` // the Reason in words
	Due      time.Time       `json:"due,omitzero"`
	Check    string          `json:"check,omitzero"`
	Estimate ledger.Estimate `json:"estimate,omitzero"`
}

// Line puts the row on one line, with its title cut to a width.
func (r Row) Line(width int) string {
	facts := []string{r.Why}
	if r.Status != "open" && r.Reason != ledger.PromiseBroken {
		facts = append(facts, r.Status)
	}
	if r.Kind == ledger.KindBuild && r.Reason != ledger.TodaysBuild {
		facts = append(facts, "build")
	}
	if !r.Due.IsZero() {
		facts = append(facts, "due "+r.Due.Format("Mon 02.01 15:04"))
	}
	if r.Estimate.Minutes > 0 {
		facts = append(facts, fmt.Sprintf("~%d min", r.Estimate.Minutes))
	}
	if r.Estimate.Tokens > 0 {
		facts = append(facts, fmt.Sprintf("~%d tokens", r.Estimate.Tokens))
	}
	name := text.If(r.Project != "", r.Project+" › ") + r.Title
	if r.Who != "" {
		name += " for " + r.Who
	}
	return strings.Join(slices.DeleteFunc(append([]string{r.ID + " " + text.Short(name, width)}, facts...), blank), " · ")
}

func firstRows(records store.Store, state *ledger.State, entries []ledger.Entry, n int) []Row {
	rows := []Row{}
	for _, entry := range entries[:min(n, len(entries))] {
		rows = append(rows, row(records, state, entry.Item, entry.Reason))
	}
	return rows
}

func row(records store.Store, state *ledger.State, it *ledger.Item, reason ledger.Reason) Row {
	row := Row{
		ID: it.Label, Type: it.Type, Src: it.Src, Project: it.Project(), Title: it.Title, Who: it.Origin().Who,
		Status: status(records, state, it), Reason: reason, Why: why(it, reason), Due: it.Due,
	}
	if it.Type == ledger.Task {
		row.Kind, row.Check = it.Kind(), it.Check
	}
	if it.Type == ledger.Task && it.Open() {
		row.Agent = text.If(state.InWork(it, records.Now()), it.Holder)
		row.Estimate = state.Estimate(it)
	}
	return row
}

func status(records store.Store, state *ledger.State, it *ledger.Item) string {
	now := records.Now()
	switch {
	case it.AwaitsMerge():
		return "closed, " + labels(records.Proofs.Grade(it), it) + ", not merged: " + whereabouts(it.End)
	case it.Closed():
		return "closed, " + labels(records.Proofs.Grade(it), it)
	case !it.Open() && it.End.Is(ledger.EvDrop):
		return "dropped"
	case !it.Open() && it.End.Is(ledger.EvDecide):
		return "decided " + it.End.Choice + " by " + cmp.Or(it.End.By, "hand")
	case !it.Open() && !it.BrokenAt(now).IsZero():
		return "kept late"
	case !it.Open():
		return cmp.Or(text.If(it.Type == ledger.Promise, "kept"), "ended")
	case !it.BrokenAt(now).IsZero():
		return "broken"
	case it.Origin().Auto:
		return "a scanner's guess"
	case it.Ticking():
		return "takes " + it.Default + " at " + it.Shown.Deadline.Format("Mon 02.01 15:04")
	case it.Type == ledger.Ask && it.Shown == nil:
		return "not yet shown"
	case it.Type == ledger.Ask:
		return "waits for the owner"
	case it.PutOff(now):
		return "put off by the owner until " + it.Later.In(now.Location()).Format("Mon 02.01 15:04")
	case state.WaitsOn(it) != nil:
		return "waits on " + state.WaitsOn(it).Label
	case state.Stalled(it, now):
		return "stalled"
	case state.InWork(it, now):
		return "in work" + text.If(it.Holder != "", " by "+it.Holder)
	}
	return "open"
}

func why(it *ledger.Item, reason ledger.Reason) string {
	switch reason {
	case ledger.PromiseBroken:
		return "a broken promise"
	case ledger.PromiseBurning:
		return cmp.Or(text.If(it.Due.IsZero(), "a promise with no due"), "a promise due within the hour")
	case ledger.PutFirst:
		return "the owner put it first" + text.If(rejection(it) != "", ", and rejected its closure: "+text.Short(rejection(it), 300))
	case ledger.Reopened:
		return cmp.Or(text.If(it.Reopened.Is(ledger.EvChecked), "its closure fell"), "the owner rejected its closure") + text.If(rejection(it) != "", ": "+text.Short(rejection(it), 300))
	case ledger.RollsBack:
		return "rolls back " + it.Origin().Ask
	case ledger.CarriesOut:
		return "carries out " + it.Origin().Ask
	case ledger.Bleeding:
		return "losing " + text.Short(it.Origin().Bleed, 30)
	case ledger.Paid:
		return "paid for"
	case ledger.TodaysBuild:
		return "today's build"
	case ledger.SaidToday:
		return "the owner said it today" + text.If(it.Origin().Said != "" && !it.Origin().Heard, ", by the agent's account")
	case ledger.Forgotten:
		return "untouched since " + it.Touched.Format("02.01")
	case ledger.Oldest:
		return "open since " + it.Origin().TS.Format("02.01")
	default:
		return strings.ReplaceAll(string(reason), "-", " ")
	}
}

// labels describes a closure's grade in the words of the card.
func labels(grade proof.Grade, task *ledger.Item) string {
	words := grade.Labels()
	if tests := task.End.Tests; tests > 0 {
		words = append(words, fmt.Sprintf("%d test%s", tests, text.If(tests > 1, "s")))
	}
	if task.Rejection != nil && grade.Shortfall != proof.NothingChanged {
		words = append(words, "rejected before")
	}
	return strings.Join(words, ", ")
}

// rejection returns the reason for which the owner opened a task again, or "".
func rejection(task *ledger.Item) string {
	if task.Rejection == nil || !task.Open() {
		return ""
	}
	return task.Rejection.Text
}
