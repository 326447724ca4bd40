package work

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"ulika/internal/sys/advice"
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
	Project string `json:"project,omitempty" jsonschema:"name|all" help:"a project's {name}, or all (default: this one)"`
}

// view returns a state as it looks from a project: the one that is named, else the caller's.
func (h Here) view(state *ledger.State, named string) (*ledger.State, error) {
	project := cmp.Or(strings.TrimSpace(named), h.Caller.Project, projects.All)
	if h.Caller.Woken && h.Caller.Plain != "" && blank(named) { // it was started for that folder's work
		return state.In(""), nil
	}
	if project == projects.All {
		return state, nil
	}
	if project == h.Caller.Project {
		return state.In(project), nil
	}
	if !h.Projects.Home {
		return nil, ledger.Refuse("only the home has projects; leave out %s, or see %s", advice.Flag("project"), advice.Run("setup"))
	}
	known := slices.Concat(h.Projects.Names(), state.Projects())
	slices.Sort(known)
	known = slices.Compact(known)
	if !slices.Contains(known, project) {
		return nil, ledger.Refuse("there is no project %q; %s takes %s",
			text.Short(project, 40), advice.Flag("project"), strings.Join(append(known, projects.All), ", "))
	}
	return state.In(project), nil
}

// A writeFunc appends events to the ledger, and returns them as they were written.
type writeFunc = func([]ledger.Event) ([]ledger.Event, error)

// create puts new items in the caller's project, and then writes them.
func (h Here) create(ctx context.Context, events []ledger.Event, write writeFunc) ([]ledger.Event, error) {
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
	return h.create(ctx, events, func(events []ledger.Event) ([]ledger.Event, error) {
		return records.Create(ctx, events...)
	})
}

// live reads the live items, once the claims whose checkout is gone have ended.
func (h Here) live(ctx context.Context, records store.Store, scope ledger.Scope) (*ledger.State, error) {
	state, err := records.Read(ctx, scope)
	if err != nil || len(h.Projects.Abandoned(ctx, state, records.Now())) == 0 {
		return state, err
	}
	// If this fails, the tick ends them.
	_, _ = records.Update(ctx, ledger.Scope{}, func(state *ledger.State) ([]ledger.Event, error) {
		return h.Projects.Abandoned(ctx, state, records.Now()), nil
	})
	return records.Read(ctx, scope)
}

// queue returns what the caller could work on: a view's queue without what other agents hold, or what belongs in another folder.
func (h Here) queue(view *ledger.State, now time.Time) []ledger.Entry {
	free := func(it *ledger.Item) bool {
		return !view.HeldByOther(it, h.Caller.Agent, now) && !h.Caller.IsElsewhere(it)
	}
	return view.Only(free).Queue(now)
}

// heldNote tells a caller that ends a task which other agent was at work on it, or is "".
func (h Here) heldNote(state *ledger.State, task *ledger.Item, now time.Time) string {
	if !state.HeldByOther(task, h.Caller.Agent, now) {
		return ""
	}
	return " It was held by " + holder(task) + ", who may still be at work on it."
}

// holder names the agent that has a task in hand.
func holder(task *ledger.Item) string { return cmp.Or(task.Holder, "an agent with no name") }
