package work

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"ulika/internal/sys/advice"
	"ulika/internal/sys/text"
	"ulika/internal/work/store"
	"ulika/ledger"
)

// A Listing is some of the items.
type Listing struct {
	Items []Row `json:"items"`
	Total int   `json:"total"`

	// Instead says what to do when the first item cannot be taken now.
	Instead string `json:"instead,omitzero"`
	// ID is the task that was claimed, and Taken says how it will be checked.
	ID    string `json:"id,omitzero"`
	Taken string `json:"taken,omitzero"`
	// Inbox counts the owner's messages that no agent has dealt with.
	Inbox int `json:"inbox,omitzero"`

	none       string // what to print in place of no items
	showChecks bool
	footer     advice.Text // Instead or Taken, before it is worded
}

func (l Listing) String() string { return l.Word(advice.CommandLine{}) }

// Word implements advice.Wordable.
func (l Listing) Word(style advice.Style) string {
	var lines []string
	for _, row := range l.Items {
		lines = append(lines, row.Line(100))
		if l.showChecks && row.Check != "" {
			lines = append(lines, "  done means: "+text.Short(row.Check, 200))
		}
	}
	if hidden := l.Total - len(l.Items); hidden > 0 && !l.showChecks {
		lines = append(lines, fmt.Sprintf("%d more; raise %s to see them.", hidden, style.Arg(advice.Flag("n"))))
	}
	lines = append(lines, l.footer.Word(style))
	out := cmp.Or(strings.TrimSpace(strings.Join(lines, "\n")), l.none)
	if l.Inbox > 0 {
		out += fmt.Sprintf("\nMessages from the owner that wait: %d. See %s first.", l.Inbox, style.Call(advice.Run("inbox")))
	}
	return out
}

// Queue has the verbs that look at what there is.
type Queue struct {
	store.Store
	Here
	Tasks Tasks
	Runs  Runs
}

// ListInput chooses items.
type ListInput struct {
	ProjectInput
	N   int  `json:"n,omitempty" jsonschema:"how many" flag:"n,n" help:"how many (default: all)"`
	All bool `json:"all,omitempty" jsonschema:"ended too" help:"also what has ended, newest first"`
}

// NextInput says how much of the queue is wanted.
type NextInput struct {
	ProjectInput
	Take bool `json:"take,omitempty" jsonschema:"start the first" help:"also claim the first task that you may take"`
	N    int  `json:"n,omitempty" jsonschema:"how many" flag:"n,n" default:"1" help:"how many"`
}

// Next returns the first N of the queue, each with its reason. It leaves out what other agents hold.
func (q Queue) Next(ctx context.Context, in NextInput) (Listing, error) {
	state, err := q.live(ctx, q.Store, ledger.Scope{})
	if err == nil && state.HasRequests(q.Now()) {
		state, err = q.Recent(ctx)
	}
	if err != nil {
		return Listing{}, err
	}
	view, err := q.view(state, in.Project)
	if err != nil {
		return Listing{}, err
	}
	queue := q.queue(view, q.Now())
	listing := Listing{
		Items:      firstRows(q.Store, state, queue, max(1, in.N)),
		Total:      len(queue),
		Inbox:      len(view.Inbox()),
		none:       "Nothing is in the queue.",
		showChecks: true,
	}
	if len(queue) == 0 && len(view.Queue(q.Now())) > 0 {
		listing.none = "Nothing is free: other agents hold all that is in the queue, or it belongs in another folder."
	}
	if in.Take {
		return q.take(ctx, in.Project, listing)
	}
	refusal := func(e ledger.Entry) error {
		if e.Type != ledger.Task || state.InWork(e.Item, q.Now()) {
			return nil
		}
		return state.MayClaim(e.Item, q.Caller.Agent, q.Now())
	}
	if len(queue) > 0 && refusal(queue[0]) != nil {
		listing.footer = advice.Say("It cannot be taken now: %v.", refusal(queue[0]))
		head := queue[:min(len(queue), 100)]
		if i := slices.IndexFunc(head, func(e ledger.Entry) bool { return refusal(e) == nil }); i >= 0 {
			meanwhile := row(q.Store, state, queue[i].Item, queue[i].Reason).Line(100)
			listing.footer = advice.Say("%s Meanwhile: %s", listing.footer, meanwhile)
		}
		listing.Instead = listing.footer.String()
	}
	return listing, nil
}

// take claims the first task that the caller may, and lists it after any promise that comes before it.
func (q Queue) take(ctx context.Context, project string, listing Listing) (Listing, error) {
	result, err := q.Tasks.takeNext(ctx, project)
	listing.Items = slices.DeleteFunc(listing.Items, func(r Row) bool { return r.Type == ledger.Task })
	if err != nil {
		return Listing{}, err
	}
	if result.ID == "" {
		return listing, nil
	}
	state, task, err := q.Find(ctx, result.ID)
	if err != nil {
		return Listing{}, err
	}
	listing.ID = result.ID
	listing.Taken = result.Text
	listing.footer = advice.Say("%s", result)
	listing.Items = append(listing.Items, row(q.Store, state, task, ""))
	return listing, nil
}

// List returns the open items, the queue first, then the closures that are not merged, and with All every ended one.
func (q Queue) List(ctx context.Context, in ListInput) (Listing, error) {
	scope := ledger.Scope{}
	if in.All {
		scope = ledger.Everything()
	}
	state, err := q.live(ctx, q.Store, scope)
	if err == nil {
		state, err = q.view(state, in.Project)
	}
	if err != nil {
		return Listing{}, err
	}
	entries := state.Agenda(q.Now())
	for _, it := range slices.Backward(state.All("")) {
		if in.All && !it.Open() && it.Type != ledger.Suspect || it.AwaitsMerge() {
			entries = append(entries, ledger.Entry{Item: it})
		}
	}
	n := len(entries)
	if in.N > 0 {
		n = in.N
	}
	return Listing{Items: firstRows(q.Store, state, entries, n), Total: len(entries), none: "Nothing is open."}, nil
}
