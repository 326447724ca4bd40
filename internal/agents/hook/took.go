package hook

import (
	"context"
	"slices"
	"strings"
	"time"

	"ulika/internal/agents/program"
	"ulika/internal/agents/sessions"
	"ulika/internal/agents/settings"
	"ulika/internal/sys/shell"
	"ulika/ledger"
)

// Sessions that share a checkout take tasks under one name, so the ledger does not say which of them has a task.
// The tool call says who asked for it, and the ledger whether that worked.

// takeCalls are the ways in which one tool call asked ulika for a task.
type takeCalls struct {
	ids     []string
	unnamed bool // it left the choice to ulika, or its id is in a shell variable
}

func (t takeCalls) any() bool { return t.unnamed || len(t.ids) > 0 }

// takesIn finds `take` and `--take` in a call of an MCP tool or in a shell command.
func takesIn(event program.Event) (takes takeCalls) {
	if strings.Contains(event.Tool, "ulika") {
		if strings.HasSuffix(event.Tool, "_take") {
			takes.add([]string{event.Text("tool_input.id")})
		}
		if strings.HasSuffix(event.Tool, "_next") || strings.HasSuffix(event.Tool, "_new") {
			takes.unnamed = event.Payload.Get("tool_input.take").Bool()
		}
		return takes
	}
	script := event.Command()
	if !strings.Contains(script, "ulika") { // most commands need no parsing
		return takes
	}
	calls, _ := shell.Calls(script) // a broken script has run nothing
	for _, call := range calls {
		arguments := settings.UlikaArguments(call)
		switch {
		case slices.Contains(arguments, "--take"):
			takes.unnamed = true
		case slices.Contains(arguments, "take"):
			takes.add(arguments)
		}
	}
	return takes
}

// add notes a `take` with some arguments.
func (t *takeCalls) add(arguments []string) {
	for _, argument := range arguments {
		if _, isID := ledger.ParseID(argument); isID {
			t.ids = append(t.ids, argument)
			return
		}
	}
	t.unnamed = true
}

// took returns the labels of the tasks that the call has taken.
func (c *call) took(ctx context.Context, takes takeCalls) []string {
	state, err := c.app.Store.Read(ctx, ledger.Scope{})
	if err != nil {
		return nil // the answer reads the ledger too, and reports this
	}
	asker := c.app.Sessions().Get(c.event.Session)
	asker.Agent = c.app.Caller.Agent
	return takes.granted(state, asker, c.app.Sessions().List(), c.Now)
}

// granted returns the labels of the tasks that the ledger shows a session to have got.
func (t takeCalls) granted(state *ledger.State, asker sessions.Session, all []sessions.Session, now time.Time) (labels []string) {
	justTaken := func(task *ledger.Item) bool { return !task.Taken.Before(asker.Heard.Truncate(time.Second)) }
	isOurs := func(task *ledger.Item) bool {
		if !state.InWork(task, now) {
			return false
		}
		// A command that ran in another folder took the task under that folder's name.
		holderIsKnown := slices.ContainsFunc(all, func(s sessions.Session) bool { return s.Agent == task.Holder })
		return task.Holder == asker.Agent || !holderIsKnown && justTaken(task)
	}
	for _, id := range t.ids {
		if task, err := state.Find(id); err == nil && isOurs(task) {
			labels = append(labels, task.Label)
		}
	}
	if !t.unnamed {
		return labels
	}
	var newest *ledger.Item
	for _, task := range state.Open(ledger.Task) {
		if !isOurs(task) || !justTaken(task) {
			continue
		}
		claimed := slices.ContainsFunc(all, func(s sessions.Session) bool { return !s.Took[task.Label].Before(task.Taken) })
		if !claimed && (newest == nil || task.Taken.After(newest.Taken)) {
			newest = task
		}
	}
	if newest != nil {
		labels = append(labels, newest.Label)
	}
	return labels
}
