package hook

import (
	"context"
	"slices"

	"ulika/internal/agents/sessions"
	"ulika/internal/sys/advice"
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
	if !c.app.Finish || c.fact.Background.Work {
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
		reason = sendBackReason(tasks).Word(c.Style)
		s.SentBackWith = reason
		s.Become(sessions.Working, c.Now)
	})
	if err != nil || reason == "" {
		return err // if it was not recorded, the agent could be sent back for ever
	}
	return c.print(c.Program.SendBack(reason))
}

func sendBackReason(tasks []*ledger.Item) advice.Text {
	lines := []advice.Text{advice.Plain("ulika: you are about to stop with unproved work in hand:")}
	for _, task := range tasks {
		lines = append(lines, advice.Say("- %s %s: close it with %s",
			task.Label, text.Short(task.Title, 100), work.HowToClose(task.Label, task.Src, task.Verify)))
	}
	lines = append(lines, advice.Say("Or say where it stands with %s. Then you may stop.",
		advice.Run("note", advice.ID(tasks[0].Label), advice.Operand("text", "TEXT"))))
	return advice.Join(lines, "\n")
}
