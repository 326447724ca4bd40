package work

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"ulika/internal/sys/text"
	"ulika/internal/work/store"
	"ulika/internal/work/testrunner"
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
	name := r.Title
	if r.Project != "" {
		name = r.Project + " › " + name
	}
	if r.Who != "" {
		name += " for " + r.Who
	}
	parts := append([]string{r.ID + " " + text.Short(name, width)}, facts...)
	return strings.Join(slices.DeleteFunc(parts, blank), " · ")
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
	if state.InWork(it, records.Now()) {
		row.Agent = it.Holder
	}
	if it.Type == ledger.Task && it.Open() {
		row.Estimate = state.Estimate(it)
	}
	return row
}

// status says in words how an item stands.
func status(records store.Store, state *ledger.State, it *ledger.Item) string {
	switch {
	case it.Type == ledger.Task:
		return describeTask(records, state, it)
	case it.End.Is(ledger.EvDrop):
		return "dropped"
	case it.Type == ledger.Promise:
		return describePromise(it, records.Now())
	case it.Type == ledger.Ask:
		return describeAsk(it)
	case it.Open():
		return "open"
	}
	return "ended"
}

func describeTask(records store.Store, state *ledger.State, task *ledger.Item) string {
	now := records.Now()
	status := state.Status(task, now)
	switch status {
	case ledger.StatusNotMerged:
		return "closed, " + labels(records.Proofs.Mark(task), task) + ", not merged: " + whereabouts(task.End)
	case ledger.StatusClosed:
		return "closed, " + labels(records.Proofs.Mark(task), task)
	case ledger.StatusPutOff:
		return "put off by the owner until " + task.Later.In(now.Location()).Format("Mon 02.01 15:04")
	case ledger.StatusWaiting:
		return "waits on " + state.WaitsOn(task).Label
	case ledger.StatusInWork:
		if task.Holder != "" {
			return "in work by " + task.Holder
		}
	}
	return string(status)
}

func describePromise(promise *ledger.Item, now time.Time) string {
	broken := !promise.BrokenAt(now).IsZero()
	switch {
	case !promise.Open() && broken:
		return "kept late"
	case !promise.Open():
		return "kept"
	case broken:
		return "broken"
	case promise.Origin().Auto:
		return "a scanner's guess"
	}
	return "open"
}

func describeAsk(ask *ledger.Item) string {
	switch {
	case ask.End.Is(ledger.EvDecide):
		return "decided " + ask.End.Choice + " by " + cmp.Or(ask.End.By, "hand")
	case !ask.Open():
		return "ended"
	case ask.Ticking():
		return "takes " + ask.Default + " at " + ask.Shown.Deadline.Format("Mon 02.01 15:04")
	case ask.Shown == nil:
		return "not yet shown"
	}
	return "waits for the owner"
}

func why(it *ledger.Item, reason ledger.Reason) string {
	switch reason {
	case ledger.PromiseBroken:
		return "a broken promise"
	case ledger.PromiseBurning:
		if it.Due.IsZero() {
			return "a promise with no due"
		}
		return "a promise due within the hour"
	case ledger.PutFirst:
		if rejection(it) != "" {
			return "the owner put it first, and rejected its closure: " + text.Short(rejection(it), 300)
		}
		return "the owner put it first"
	case ledger.Reopened:
		return whyReopened(it)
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
		if it.Origin().Said != "" && !it.Origin().Heard {
			return "the owner said it today, by the agent's account"
		}
		return "the owner said it today"
	case ledger.Forgotten:
		return "untouched since " + it.Touched.Format("02.01")
	case ledger.Oldest:
		return "open since " + it.Origin().TS.Format("02.01")
	default:
		return strings.ReplaceAll(string(reason), "-", " ")
	}
}

func whyReopened(task *ledger.Item) string {
	cause := "the owner rejected its closure"
	if task.Reopened.Is(ledger.EvChecked) {
		cause = "its closure fell"
	}
	if reason := rejection(task); reason != "" {
		return cause + ": " + text.Short(reason, 300)
	}
	return cause
}

// labels describes a closure's mark.
func labels(mark proof.Mark, task *ledger.Item) string {
	words := []string{mark.Label()}
	if names := task.End.Names; len(names) > 0 && mark == proof.Earned {
		words[0] += " by " + text.Short(testrunner.Title(names[0]), 80)
	}
	if tests := task.End.Tests; tests == 1 {
		words = append(words, "1 test")
	} else if tests > 1 {
		words = append(words, fmt.Sprintf("%d tests", tests))
	}
	if task.Rejection != nil && mark != proof.NothingChanged {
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
