package agent

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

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
	if r.Kind == "build" && r.Reason != ledger.TodaysBuild {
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

// ListInput chooses items.
type ListInput struct {
	N   int  `json:"n,omitempty"`
	All bool `json:"all,omitempty"`
}

// Next returns the first N of the queue, each with its reason.
func (a Agent) Next(in ListInput) (Listing, error) {
	state, err := a.Ledger.Read(ledger.Scope{})
	if err != nil {
		return Listing{}, err
	}
	queue := state.Queue(a.Now())
	listing := a.head(state, queue, max(1, in.N))
	barred := func(e ledger.Entry) bool {
		return e.Type == ledger.Task && !state.InWork(e.Item, a.Now()) && state.MayTake(e.Item, a.Now()) != nil
	}
	if len(queue) > 0 && barred(queue[0]) {
		listing.Instead = fmt.Sprintf("It cannot be taken now: %v.", state.MayTake(queue[0].Item, a.Now()))
		if i := slices.IndexFunc(queue[:min(len(queue), 100)], func(e ledger.Entry) bool { return !barred(e) }); i >= 0 {
			listing.Instead += " Meanwhile: " + a.row(state, queue[i].Item, queue[i].Reason).Line(100)
		}
	}
	return listing, nil
}

func (a Agent) head(state *ledger.State, queue []ledger.Entry, n int) Listing {
	listing := Listing{Items: []Row{}, Total: len(queue), none: "Nothing is in the queue.", checks: true}
	for _, entry := range queue[:min(n, len(queue))] {
		listing.Items = append(listing.Items, a.row(state, entry.Item, entry.Reason))
	}
	return listing
}

// List returns the open items, the queue first, and with All the ended ones after them.
func (a Agent) List(in ListInput) (Listing, error) {
	scope := ledger.Scope{}
	if in.All {
		scope = ledger.Everything()
	}
	state, err := a.Ledger.Read(scope)
	if err != nil {
		return Listing{}, err
	}
	entries := state.Agenda(a.Now())
	for _, it := range slices.Backward(state.All("")) {
		if in.All && !it.Open() && it.Type != ledger.Suspect {
			entries = append(entries, ledger.Entry{Item: it})
		}
	}
	listing := Listing{Items: []Row{}, Total: len(entries), none: "Nothing is open."}
	if in.N > 0 {
		entries = entries[:min(in.N, len(entries))]
	}
	for _, entry := range entries {
		listing.Items = append(listing.Items, a.row(state, entry.Item, entry.Reason))
	}
	return listing, nil
}

func (a Agent) row(state *ledger.State, it *ledger.Item, reason ledger.Reason) Row {
	row := Row{ID: it.Label, Type: it.Type, Src: it.Src, Title: it.Title, Who: it.Made.Who, Status: a.status(state, it), Reason: reason, Why: why(it, reason), Due: it.Due}
	if it.Type == ledger.Task {
		row.Kind, row.Check = it.Kind(), it.Check
	}
	if it.Type == ledger.Task && it.Open() {
		row.Estimate = state.Estimate(it)
	}
	return row
}

func (a Agent) status(state *ledger.State, it *ledger.Item) string {
	now := a.Now()
	switch {
	case it.Closed():
		return "closed, " + strings.Join(labels(a.Proofs.Grade(it)), ", ")
	case !it.Open() && it.End.Ev == "drop":
		return "dropped"
	case !it.Open() && it.End.Ev == "decide":
		return "decided " + it.End.Choice + " by " + cmp.Or(it.End.By, "hand")
	case !it.Open() && !it.BrokenAt(now).IsZero():
		return "kept late"
	case !it.Open():
		return map[bool]string{true: "kept", false: "ended"}[it.Type == ledger.Promise]
	case !it.BrokenAt(now).IsZero():
		return "broken"
	case it.Made.Auto:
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
		return map[bool]string{true: "a promise with no due", false: "a promise due within the hour"}[it.Due.IsZero()]
	case ledger.Reopened:
		return map[bool]string{true: "its closure fell", false: "the owner rejected its closure"}[it.Reopened.Ev == "checked"]
	case ledger.RollsBack:
		return "rolls back " + it.Made.Ask
	case ledger.CarriesOut:
		return "carries out " + it.Made.Ask
	case ledger.Bleeding:
		return "losing " + text.Short(it.Made.Bleed, 30)
	case ledger.Paid:
		return "paid for"
	case ledger.TodaysBuild:
		return "today's build"
	case ledger.SaidToday:
		return "the owner said it today"
	case ledger.Forgotten:
		return "untouched since " + it.Touched.Format("02.01")
	case ledger.Oldest:
		return "open since " + it.Made.TS.Format("02.01")
	default:
		return strings.ReplaceAll(string(reason), "-", " ")
	}
}
