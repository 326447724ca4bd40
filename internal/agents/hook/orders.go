package hook

import (
	"context"
	"slices"
	"strings"

	"ulika/internal/agents/sessions"
	"ulika/internal/sys/text"
	"ulika/internal/work"
	"ulika/ledger"
)

// obeyStop halts the agent, as far as its program allows.
func (c *call) obeyStop(ctx context.Context) error {
	halt, halted := c.halt(c.event.Name, "ulika: "+work.StopNote)
	if err := c.print(halt); err != nil || !halted || c.event.SubAgent != "" {
		return err
	}
	return c.app.Sessions().Update(ctx, c.event.Session, func(s *sessions.Session) { s.Become(sessions.Halted, c.Now) })
}

// sentBack begins the words with which an agent is sent back.
const sentBack = "ulika: you are about to stop with unproved work in hand:"

// finish sends an agent back that stops with a task in hand, if the owner has asked for that: once for each task.
func (c *call) finish(ctx context.Context) error {
	if !c.app.Finish || c.fact.Busy {
		return nil
	}
	state, err := c.app.Store.Read(ctx, ledger.Scope{})
	if err != nil || state.Stopped(c.session.Project) {
		return err
	}
	all := c.app.Sessions().List()
	tasks := slices.DeleteFunc(sessions.InHand(all, c.event.Session, state, c.Now), func(task *ledger.Item) bool {
		return slices.ContainsFunc(all, func(s sessions.Session) bool { return slices.Contains(s.SentBack, task.Key()) })
	})
	lines := []string{sentBack}
	if err := c.app.Sessions().Update(ctx, c.event.Session, func(s *sessions.Session) {
		if s.JustSentBack || c.event.payload.Get("stop_hook_active").Bool() { // never twice in a row
			s.JustSentBack = false
			return
		}
		for _, task := range tasks {
			s.SentBack, lines = append(s.SentBack, task.Key()), append(lines, "- "+task.Label+" "+text.Short(task.Title, 100))
			s.JustSentBack = true
			s.Become(sessions.Working, c.Now)
		}
	}); err != nil || len(lines) == 1 {
		return err // what cannot be remembered could repeat for ever
	}
	lines = append(lines, "Close it with `ulika done "+tasks[0].Label+" --proof verify`, say where it stands with `ulika note "+
		tasks[0].Label+" TEXT`, or ask the owner with `ulika ask`. Then you may stop.")
	return c.print(answer{Decision: "block", Reason: strings.Join(lines, "\n")})
}
