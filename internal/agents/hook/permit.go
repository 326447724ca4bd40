package hook

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"ulika/internal/agents/sessions"
	"ulika/internal/agents/settings"
	"ulika/internal/agents/wake"
	"ulika/internal/sys/disk"
)

// deniedNote is what an agent reads when its permission is denied.
const deniedNote = "ulika: the owner did not allow this. Do not try another way to the same end. " +
	"Note where the task stands with ulika's `note`, and take other work."

// askOwner waits for the owner's word on a permission, if ulika woke this agent or its owner may have left the terminal.
// A user's own headless run is never made to wait.
func (c *call) askOwner(ctx context.Context) error {
	permits := c.app.Permits()
	run := permits.Runs.Get(c.app.Env(wake.Variable))
	switch {
	case run.ID != "" && !c.Program.AnswersPermission(c.event):
		return c.app.Sessions().Update(ctx, c.event.Session, func(s *sessions.Session) { s.NoteRefusal(c.fact.Text) })
	case !c.Program.AnswersPermission(c.event), run.ID == "" && !c.Program.AtTerminal(c.app.Env):
		return nil
	}
	permit := wake.Permit{
		Run:     run.ID,
		Session: c.event.Session,
		Project: c.session.Project,
		Who:     sessions.Names([]sessions.Session{c.session}),
		Asked:   c.Now,
	}
	permit.Unconfined = c.event.Payload.Get("tool_input.dangerouslyDisableSandbox").Bool()
	exact := c.event.Command()
	if exact == "" {
		permit.Tool = c.event.Tool
		exact = c.event.Payload.Get("tool_input|@ugly").Raw
	}
	permit.SetText(exact, c.app.Runner.Secrets)
	if own := cmp.Or(run.Folder, c.session.Folder); disk.Real(own) != disk.Real(c.event.Cwd) {
		permit.Folder = c.event.Cwd
	}

	// The tick ends the wait. This is for when there is none, and must come before the program kills the hook.
	limit := settings.PermissionSeconds*time.Second - time.Minute
	if run.ID != "" {
		limit = wake.Silence + 10*time.Minute
	}
	waiting, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	endWait := sync.OnceValue(func() error {
		return c.app.Sessions().Update(ctx, c.event.Session, func(s *sessions.Session) { delete(s.Waits, c.event.SubAgent) })
	})
	answer, err := permits.Ask(waiting, permit, func() bool { return run.ID != "" || c.stillWaits() }, func() { _ = endWait() })
	if answer == "" && run.ID == "" {
		return err
	}
	return errors.Join(err, c.print(c.Program.Permit(c.event, answer == wake.Allow, deniedNote)), endWait())
}

// stillWaits is false once the dialog at the terminal has been answered, which does not end this hook.
func (c *call) stillWaits() bool {
	wait, waits := c.app.Sessions().Get(c.event.Session).Waits[c.event.SubAgent]
	return waits && wait.Since.Equal(c.session.Waits[c.event.SubAgent].Since)
}
