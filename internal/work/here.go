package work

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"ulika/internal/sys/text"
	"ulika/internal/work/projects"
	"ulika/internal/work/store"
	"ulika/ledger"
)

// Here is who calls a verb and where, among the projects of this machine.
type Here struct {
	Projects projects.Projects
	Caller   projects.Caller
}

// ProjectInput is part of the input of a verb that covers the caller's project unless it is told otherwise.
type ProjectInput struct {
	Project string `json:"project,omitempty" help:"a project's {name}, or all (default: this one)"`
}

// view returns a state as it looks from a project: the one that is named, else the caller's.
func (h Here) view(state *ledger.State, named string) (*ledger.State, error) {
	project := cmp.Or(strings.TrimSpace(named), h.Caller.Project, projects.All)
	if project == projects.All {
		return state, nil
	} else if project == h.Caller.Project {
		return state.In(project), nil
	} else if !h.Projects.Home {
		return nil, ledger.Refuse("only the home has projects; leave out --project, or see `ulika setup`")
	}
	known := slices.Compact(slices.Sorted(slices.Values(append(h.Projects.Names(), state.Projects()...))))
	if !slices.Contains(known, project) {
		return nil, ledger.Refuse("there is no project %q; --project takes %s", text.Short(project, 40), strings.Join(append(known, projects.All), ", "))
	}
	return state.In(project), nil
}

// create makes items in the caller's project, by a write that is given them with their project.
func (h Here) create(ctx context.Context, events []ledger.Event, write func([]ledger.Event) ([]ledger.Event, error)) ([]ledger.Event, error) {
	caller, err := h.Projects.Register(ctx, h.Caller)
	if err != nil {
		return nil, err
	}
	for i := range events {
		events[i] = caller.Address(events[i])
	}
	written, err := write(events)
	h.Projects.NoteMade(caller, written...)
	return written, err
}

// createIn is create for items that depend on no rule.
func (h Here) createIn(ctx context.Context, records store.Store, events ...ledger.Event) ([]ledger.Event, error) {
	return h.create(ctx, events, func(events []ledger.Event) ([]ledger.Event, error) { return records.Create(ctx, events...) })
}

// live reads the live items, once the claims whose checkout is gone have ended.
func (h Here) live(ctx context.Context, records store.Store, scope ledger.Scope) (*ledger.State, error) {
	state, err := records.Read(ctx, scope)
	if err != nil || len(h.Projects.Abandoned(ctx, state, records.Now())) == 0 {
		return state, err
	}
	_, _ = records.Update(ctx, ledger.Scope{}, func(state *ledger.State) ([]ledger.Event, error) { // or the tick ends them
		return h.Projects.Abandoned(ctx, state, records.Now()), nil
	})
	return records.Read(ctx, scope)
}

// queue returns what the caller could work on: a view's queue without what other agents hold.
func (h Here) queue(view *ledger.State, now time.Time) []ledger.Entry {
	return view.Only(func(it *ledger.Item) bool { return !view.HeldByOther(it, h.Caller.Agent, now) }).Queue(now)
}

// heldNote tells a caller that ends a task which other agent was at work on it, or is "".
func (h Here) heldNote(state *ledger.State, task *ledger.Item, now time.Time) string {
	return text.If(state.HeldByOther(task, h.Caller.Agent, now), " It was held by "+holder(task)+", who may still be at work on it.")
}

// holder names the agent that has a task in hand.
func holder(task *ledger.Item) string { return cmp.Or(task.Holder, "an agent with no name") }
