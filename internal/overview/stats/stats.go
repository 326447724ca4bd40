// Package stats counts closures, decisions, promises, messages and tokens by week.
package stats

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"ulika/internal/agents/tokens"
	"ulika/internal/chat/chatlog"
	"ulika/internal/work/store"
	"ulika/ledger"
	"ulika/ledger/proof"
	"ulika/schedule"
)

// A Week is the figures of one week, from Monday.
type Week struct {
	Start          time.Time `json:"start"`
	Closed         int       `json:"closed"`
	Proved         int       `json:"proved"` // of them, by a check that earned it or a message on file
	Settled        int       `json:"asks_settled"`
	Defaults       int       `json:"asks_by_default"`
	Undone         int       `json:"defaults_undone"`
	PromisesKept   int       `json:"promises_kept"`
	PromisesBroken int       `json:"promises_broken"`
	Messages       int       `json:"messages"`

	Tokens tokens.Shares `json:"tokens,omitzero"`
}

// Figures is some weeks, oldest first.
type Figures struct {
	Weeks []Week `json:"weeks"`
	// Labels counts the closures of all these weeks by label. One closure can have several.
	Labels map[string]int `json:"closures_by_label"`
}

func (f Figures) String() string {
	var out strings.Builder
	table := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "week of\tclosures proved\tasks by default\tdefaults undone\tpromises kept\tbroken\tmessages")
	for _, w := range f.Weeks {
		fmt.Fprintf(table, "%s\t%d of %d\t%d of %d\t%d\t%d\t%d\t%d\n",
			w.Start.Format(time.DateOnly), w.Proved, w.Closed, w.Defaults, w.Settled, w.Undone,
			w.PromisesKept, w.PromisesBroken, w.Messages)
	}
	if slices.ContainsFunc(f.Weeks, func(w Week) bool { return len(w.Tokens) > 0 }) {
		fmt.Fprintln(table, "\nweek of\tproject\ttokens")
	}
	for _, w := range f.Weeks {
		for _, share := range w.Tokens {
			fmt.Fprintf(table, "%s\t%s\t%s\n", w.Start.Format(time.DateOnly), cmp.Or(share.Project, "(none)"), share.Figure())
		}
	}
	_ = table.Flush() // a Builder takes all
	if len(f.Labels) > 0 {
		fmt.Fprintln(&out, "\nClosures by label; one can have several:")
	}
	commonestFirst := func(a, b string) int { return cmp.Or(f.Labels[b]-f.Labels[a], cmp.Compare(a, b)) }
	for _, label := range slices.SortedFunc(maps.Keys(f.Labels), commonestFirst) {
		fmt.Fprintf(&out, "%4d  %s\n", f.Labels[label], label)
	}
	return strings.TrimSpace(out.String())
}

// A Counter makes the figures of one workspace.
type Counter struct {
	store.Store
	Chatlog chatlog.Log
	Tokens  tokens.Meter
}

// Weeks counts the last n weeks, this one last.
func (c Counter) Weeks(ctx context.Context, n int) (Figures, error) {
	const most = 520
	if n < 1 || n > most {
		return Figures{}, ledger.Refuse("--weeks is from 1 to %d", most)
	}
	t := newTally(n, c.Now(), c.Proofs)
	state, err := c.Read(ctx, ledger.Scope{Since: t.Weeks[0].Start})
	if err != nil {
		return Figures{}, err
	}
	for _, it := range state.All("") {
		t.countItem(it)
	}
	messages := map[string]time.Time{}
	for _, told := range state.Standalone(ledger.EvTold) { // all that another clone knows
		messages[told.Msg] = told.TS
	}
	for _, sent := range c.Chatlog.Deliveries() {
		messages[sent.Msg] = sent.At
	}
	for _, at := range messages {
		t.weekOf(at).Messages++
	}
	used := c.Tokens.Totals()
	for i, week := range t.Weeks {
		t.Weeks[i].Tokens = used.Days(week.Start, 7)
	}
	return t.Figures, nil
}

// A tally is Figures that are being counted.
type tally struct {
	Figures
	now    time.Time
	proofs proof.Files
}

// newTally returns n empty weeks, the last of which has now in it.
func newTally(n int, now time.Time, proofs proof.Files) tally {
	sinceMonday := (int(now.Weekday()) + 6) % 7
	// Days are counted from noon, since a change of the clocks may skip a midnight.
	mondayNoon := schedule.Midnight(now).Add(12*time.Hour).AddDate(0, 0, -sinceMonday)
	weeks := make([]Week, n)
	for i := range weeks {
		weeks[i].Start = schedule.Midnight(mondayNoon.AddDate(0, 0, -7*(n-1-i)))
	}
	return tally{Figures: Figures{Weeks: weeks, Labels: map[string]int{}}, now: now, proofs: proofs}
}

// weekOf returns the week of a time. For one that is too old or in the future, it is a Week with no Start that nobody sees.
func (t tally) weekOf(at time.Time) *Week {
	for i, week := range slices.Backward(t.Weeks) {
		if !at.Before(week.Start) && !at.After(t.now) {
			return &t.Weeks[i]
		}
	}
	return &Week{}
}

func (t tally) countItem(it *ledger.Item) {
	brokenAt := it.BrokenAt(t.now)
	switch {
	case it.Closed():
		t.countClosure(it)
	case !brokenAt.IsZero():
		t.weekOf(brokenAt).PromisesBroken++
	case it.Type == ledger.Promise && !it.Open() && !it.End.Is(ledger.EvDrop):
		t.weekOf(it.End.TS).PromisesKept++
	}
	t.countDecisions(it)
}

func (t tally) countClosure(task *ledger.Item) {
	week := t.weekOf(task.End.TS)
	if week.Start.IsZero() {
		return
	}
	mark := t.proofs.Mark(task)
	week.Closed++
	if mark == proof.Earned {
		week.Proved++
	}
	t.Labels[mark.Label()]++
}

func (t tally) countDecisions(ask *ledger.Item) {
	byDefault := false
	for _, e := range ask.History {
		week := t.weekOf(e.TS)
		switch {
		case e.Is(ledger.EvDecide):
			byDefault = e.By == ledger.ByDefault
			week.Settled++
			if byDefault {
				week.Defaults++
			}
		case e.Is(ledger.EvUndone) && byDefault:
			week.Undone++
		}
	}
}
