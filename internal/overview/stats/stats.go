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
			w.Start.Format(time.DateOnly), w.Proved, w.Closed, w.Defaults, w.Settled, w.Undone, w.PromisesKept, w.PromisesBroken, w.Messages)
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
	now := c.Now()
	noon := schedule.Midnight(now).Add(12*time.Hour).AddDate(0, 0, -(int(now.Weekday())+6)%7)
	weeks, used := make([]Week, n), c.Tokens.Totals()
	for i := range weeks {
		weeks[i].Start = schedule.Midnight(noon.AddDate(0, 0, -7*(n-1-i)))
		weeks[i].Tokens = used.Days(weeks[i].Start, 7)
	}
	of := func(t time.Time) *Week {
		for i := n - 1; i >= 0 && !t.After(now); i-- {
			if !t.Before(weeks[i].Start) {
				return &weeks[i]
			}
		}
		return &Week{}
	}
	state, err := c.Read(ctx, ledger.Scope{Since: weeks[0].Start})
	if err != nil {
		return Figures{}, err
	}
	labels := map[string]int{}
	for _, it := range state.All("") {
		if c.count(it, now, of); it.Closed() && !of(it.End.TS).Start.IsZero() {
			for _, label := range c.Proofs.Grade(it).Labels() {
				labels[label]++
			}
		}
	}
	messages := map[string]time.Time{}
	for _, told := range state.Standalone(ledger.EvTold) { // all that another clone knows
		messages[told.Msg] = told.TS
	}
	for _, sent := range c.Chatlog.Deliveries() {
		messages[sent.Msg] = sent.At
	}
	for _, at := range messages {
		of(at).Messages++
	}
	return Figures{Weeks: weeks, Labels: labels}, nil
}

func (c Counter) count(it *ledger.Item, now time.Time, of func(time.Time) *Week) {
	switch broke := it.BrokenAt(now); {
	case it.Closed():
		if of(it.End.TS).Closed++; c.Proofs.Grade(it).Proved() {
			of(it.End.TS).Proved++
		}
	case !broke.IsZero():
		of(broke).PromisesBroken++
	case it.Type == ledger.Promise && !it.Open() && !it.End.Is(ledger.EvDrop):
		of(it.End.TS).PromisesKept++
	}
	byDefault := false
	for _, e := range it.History {
		if e.Is(ledger.EvDecide) {
			byDefault = e.By == ledger.ByDefault
			if of(e.TS).Settled++; byDefault {
				of(e.TS).Defaults++
			}
		} else if e.Is(ledger.EvUndone) && byDefault {
			of(e.TS).Undone++
		}
	}
}
