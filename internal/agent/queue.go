package agent

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"ulika/internal/store"
	"ulika/internal/text"
	"ulika/ledger"
)

// A Row is an item in a list.
type Row struct {
	ID       string          `json:"id"`
	Type     ledger.Type     `json:"type"`
	Kind     string          `json:"kind,omitzero"`
	Src      string          `json:"src,omitzero"`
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
	if r.Who != "" {
		name += " for " + r.Who
	}
	return strings.Join(slices.DeleteFunc(append([]string{r.ID + " " + text.Short(name, width)}, facts...), blank), " · ")
}

// A Listing is some of the items.
type Listing struct {
	Items []Row `json:"items"`
	Total int   `json:"total"`

	// Instead says what to do when the first item cannot be taken now.
	Instead string `json:"instead,omitzero"`

	none   string
	checks bool
}

func (l Listing) String() string {
	var lines []string
	for _, row := range l.Items {
		if lines = append(lines, row.Line(100)); l.checks && row.Check != "" {
			lines = append(lines, "  done means: "+text.Short(row.Check, 200))
		}
	}
	if hidden := l.Total - len(l.Items); hidden > 0 && !l.checks {
		lines = append(lines, fmt.Sprintf("%d more; raise --n to see them.", hidden))
	}
	return cmp.Or(strings.TrimSpace(strings.Join(append(lines, l.Instead), "\n")), l.none)
}

// Queue has the verbs that only look.
type Queue struct {
	store.Store
	Runs Runs
}

// ListInput chooses items.
type ListInput struct {
	N   int  `json:"n,omitempty" flag:"n,n" help:"how many (default: all)"`
	All bool `json:"all,omitempty" help:"also what has ended, newest first"`
}

// NextInput says how much of the queue is wanted.
type NextInput struct {
	N   int  `json:"n,omitempty" flag:"n,n" default:"1" help:"how many"`
	All bool `json:"all,omitempty"` // has no effect, but the tool has always taken it
}

// Next returns the first N of the queue, each with its reason.
func (q Queue) Next(ctx context.Context, in NextInput) (Listing, error) {
	state, err := q.Read(ctx, ledger.Scope{})
	if err != nil {
		return Listing{}, err
	}
	queue := state.Queue(q.Now())
	listing := Listing{Items: firstRows(q.Store, state, queue, max(1, in.N)), Total: len(queue), none: "Nothing is in the queue.", checks: true}
	barred := func(e ledger.Entry) bool {
		return e.Type == ledger.Task && !state.InWork(e.Item, q.Now()) && state.MayTake(e.Item, q.Now()) != nil
	}
	if len(queue) > 0 && barred(queue[0]) {
		listing.Instead = fmt.Sprintf("It cannot be taken now: %v.", state.MayTake(queue[0].Item, q.Now()))
		if i := slices.IndexFunc(queue[:min(len(queue), 100)], func(e ledger.Entry) bool { return !barred(e) }); i >= 0 {
			listing.Instead += " Meanwhile: " + row(q.Store, state, queue[i].Item, queue[i].Reason).Line(100)
		}
	}
	return listing, nil
}

// List returns the open items, the queue first, and with All the ended ones after them.
func (q Queue) List(ctx context.Context, in ListInput) (Listing, error) {
	scope := ledger.Scope{}
	if in.All {
		scope = ledger.Everything()
	}
	state, err := q.Read(ctx, scope)
	if err != nil {
		return Listing{}, err
	}
	entries := state.Agenda(q.Now())
	for _, it := range slices.Backward(state.All("")) {
		if in.All && !it.Open() && it.Type != ledger.Suspect {
			entries = append(entries, ledger.Entry{Item: it})
		}
	}
	n := len(entries)
	if in.N > 0 {
		n = in.N
	}
	return Listing{Items: firstRows(q.Store, state, entries, n), Total: len(entries), none: "Nothing is open."}, nil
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
		ID: it.Label, Type: it.Type, Src: it.Src, Title: it.Title, Who: it.Origin().Who,
		Status: status(records, state, it), Reason: reason, Why: why(it, reason), Due: it.Due,
	}
	if it.Type == ledger.Task {
		row.Kind, row.Check = it.Kind(), it.Check
	}
	if it.Type == ledger.Task && it.Open() {
		row.Estimate = state.Estimate(it)
	}
	return row
}

func status(records store.Store, state *ledger.State, it *ledger.Item) string {
	now := records.Now()
	switch {
	case it.Closed():
		return "closed, " + strings.Join(labels(records.Proofs.Grade(it)), ", ")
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
	case state.WaitsOn(it) != nil:
		return "waits on " + state.WaitsOn(it).Label
	case state.Stalled(it, now):
		return "stalled"
	case state.InWork(it, now):
		return "in work"
	}
	return "open"
}

func why(it *ledger.Item, reason ledger.Reason) string {
	switch reason {
	case ledger.PromiseBroken:
		return "a broken promise"
	case ledger.PromiseBurning:
		return cmp.Or(text.If(it.Due.IsZero(), "a promise with no due"), "a promise due within the hour")
	case ledger.Reopened:
		return cmp.Or(text.If(it.Reopened.Is(ledger.EvChecked), "its closure fell"), "the owner rejected its closure")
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
		return "the owner said it today"
	case ledger.Forgotten:
		return "untouched since " + it.Touched.Format("02.01")
	case ledger.Oldest:
		return "open since " + it.Origin().TS.Format("02.01")
	default:
		return strings.ReplaceAll(string(reason), "-", " ")
	}
}
