// Package overview is what the Today page shows: what needs the owner, what is wrong, who works on what, what is next and
// what was closed. Its facts are those of the cards. It runs no command and records nothing.
package overview

import (
	"context"
	"strings"

	"golang.org/x/sync/errgroup"

	"ulika/cards"
	"ulika/internal/overview/stats"
	"ulika/internal/sys/secret"
	"ulika/internal/sys/text"
	"ulika/internal/tick"
	"ulika/internal/watch"
	"ulika/internal/wording"
	"ulika/templates"
)

const weeks = 8

// A Source is the parts of a workspace that the page looks at.
type Source struct {
	Cards   tick.Cards
	Watches watch.Files
	Stats   stats.Counter
	Secrets secret.Set
}

// A Page is the whole view.
type Page struct {
	Faults   []Alert  `json:"faults"` // ulika's own, which cast doubt on the rest
	Unread   bool     `json:"ledger_unread"`
	Overdue  bool     `json:"tick_overdue"`
	Orders   []string `json:"orders"` // the owner's stop, absence or auto
	Projects []string `json:"projects"`

	Taken   []Row   `json:"taken"` // decisions that were taken without the owner
	Alerts  []Alert `json:"alerts"`
	Trouble List    `json:"trouble"`
	Agents  []Agent `json:"agents"`
	Inbox   List    `json:"inbox"`

	// Queue has the asks, the promises, and one page of the Tasks. Hidden counts the rest.
	Queue  []Row `json:"queue"`
	Tasks  Span  `json:"tasks"`
	Hidden int   `json:"hidden"`
	Ended  []Row `json:"ended"`
	Ends   Span  `json:"ends"`
	// Found has those of the asks and promises that a search matches.
	Found []Row `json:"found"`

	Cards   []Card       `json:"cards"`
	Watches []Watch      `json:"watches"`
	Weeks   []stats.Week `json:"weeks"`
}

// A Watch is how a probe or a heartbeat stands.
type Watch struct {
	Status string `json:"status"`
	Text   string `json:"text"`
}

// A Fact is one labelled thing about an item.
type Fact struct {
	Label string `json:"label"`
	Text  string `json:"text"`
}

// A view is a Source at one moment.
type view struct {
	Source
	cards.Input
	write templates.Writer
}

func (s Source) look(ctx context.Context) (view, error) {
	in, err := s.Cards.Gather(ctx)
	for key, cost := range s.Cards.Memory.Costs {
		in.Costs[key] = cost.Text
	}
	return view{s, in, in.Words.At(in.Now)}, err
}

// Page makes the view. A ledger that cannot be read is one of its faults.
func (s Source) Page(ctx context.Context, q Query) (Page, error) {
	if err := q.check(); err != nil {
		return Page{}, err
	}
	v, unread := s.look(ctx)
	page := Page{
		Unread: unread != nil, Overdue: s.Cards.Memory.Pulse.Overdue(v.Now), Watches: v.watches(),
		Orders: []string{}, Projects: []string{}, Taken: []Row{}, Agents: []Agent{}, Queue: []Row{}, Ended: []Row{},
		Cards: []Card{}, Trouble: List{Rows: []Row{}}, Inbox: List{Rows: []Row{}}, Weeks: []stats.Week{}, Found: []Row{},
	}
	if page.Unread {
		v.State = nil
	}
	page.Faults, page.Alerts = v.faultsAndAlerts()
	if page.Unread {
		return page, nil
	}
	var counting errgroup.Group // beside the rest, since it reads further back
	counting.Go(func() error {
		figures, err := s.Stats.Weeks(ctx, weeks)
		page.Weeks = figures.Weeks
		return err
	})
	page.Orders = v.orders()
	page.Projects = append(page.Projects, v.State.Projects()...)
	page.Cards = v.dailyCards()
	page.Taken = v.decidedWithoutOwner(q)
	page.Trouble = v.trouble(q, page.Alerts)
	page.Agents = v.agents(q)
	page.Inbox = v.inbox(q)
	page.Queue, page.Tasks, page.Hidden = v.queue(q)
	page.Found = v.found(q, page.Queue)
	page.Ended, page.Ends = v.ended(q)
	err := counting.Wait()
	return page, err
}

func (v view) orders() []string {
	orders := []string{}
	if stops := v.State.Stops(); len(stops) > 0 {
		orders = append(orders, v.plain(wording.StopInForce.Line(v.write, wording.Stopped(stops))))
	}
	if _, until := v.State.Absence(); v.Now.Before(until) {
		orders = append(orders, v.plain(wording.Away.Line(v.write, wording.AwayData{Until: until})))
	}
	if v.Auto != nil {
		orders = append(orders, v.plain(wording.AutoState.Line(v.write, *v.Auto)))
	}
	return orders
}

func (v view) watches() []Watch {
	watches := []Watch{}
	states := v.Watches.States()
	for _, w := range v.Cards.Workspace.Watches {
		state := states[w.Name]
		line := wording.Watch.Line(v.write, w.Describe(state))
		watches = append(watches, Watch{Status: string(state.Status), Text: v.plain(line)})
	}
	return watches
}

// plain returns a text as the page shows it. Like a card, it has no secrets.
func (v view) plain(t templates.Text) string { return v.Secrets.Blank(t.Plain()) }

// facts reads the lines of a template of facts.
func (v view) facts(block templates.Text) (facts []Fact) {
	for _, line := range text.Lines(v.plain(block)) {
		label, value, _ := strings.Cut(line, " = ")
		facts = append(facts, Fact{label, value})
	}
	return facts
}

// render returns a line that, unlike a card's, has all the room that it needs.
func render[T any](v view, template wording.Template[T], data T) string {
	return v.plain(template.Fit(v.write, data, templates.MessageWidth))
}
