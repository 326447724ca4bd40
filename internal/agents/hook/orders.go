package hook

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"ulika/internal/agents/sessions"
	"ulika/internal/sys/text"
	"ulika/internal/work"
	"ulika/ledger"
)

// obeyStop halts the agent, as far as its program allows.
func (c *call) obeyStop(ctx context.Context) error {
	answer, halted := c.Program.Halt(c.event, "ulika: "+work.StopNote)
	if err := c.print(answer); err != nil {
		return err
	}
	if !halted || c.event.SubAgent != "" {
		return nil
	}
	return c.app.Sessions().Update(ctx, c.event.Session, func(s *sessions.Session) { s.Become(sessions.Halted, c.Now) })
}

// sendBack makes an agent go on that stops with a task in hand, if the owner has asked for that: once for each task.
func (c *call) sendBack(ctx context.Context) error {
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
	reason := ""
	err = c.app.Sessions().Update(ctx, c.event.Session, func(s *sessions.Session) {
		secondInARow := s.JustSentBack || c.event.Payload.Get("stop_hook_active").Bool()
		s.JustSentBack = !secondInARow && len(tasks) > 0
		if !s.JustSentBack {
			return
		}
		for _, task := range tasks {
			s.SentBack = append(s.SentBack, task.Key())
		}
		reason = sendBackReason(tasks)
		s.SentBackWith = reason
		s.Become(sessions.Working, c.Now)
	})
	if err != nil || reason == "" {
		return err // if it was not recorded, the agent could be sent back for ever
	}
	return c.print(c.Program.SendBack(reason))
}

func sendBackReason(tasks []*ledger.Item) string {
	lines := []string{"ulika: you are about to stop with unproved work in hand:"}
	for _, task := range tasks {
		lines = append(lines, "- "+task.Label+" "+text.Short(task.Title, 100))
	}
	lines = append(lines, fmt.Sprintf("Close it with `ulika done %[1]s --proof verify`, "+
		"say where it stands with `ulika note %[1]s TEXT`, or ask the owner with `ulika ask`. Then you may stop.",
		tasks[0].Label))
	return strings.Join(lines, "\n")
}
