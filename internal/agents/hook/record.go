package hook

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/cespare/xxhash/v2"

	"ulika/internal/agents/facts"
	"ulika/internal/agents/program"
	"ulika/internal/agents/sessions"
	"ulika/internal/agents/wake"
)

// record notes the fact in the session, before anything that may take long or fail.
func (c *call) record(ctx context.Context) error {
	secrets := c.app.Runner.Secrets
	c.fact.Text = facts.Redacted(secrets, c.fact.Text)
	c.fact.Failure.Text = facts.Redacted(secrets, c.fact.Failure.Text)
	if c.fact.Kind == facts.Asked {
		c.fact.Asker = facts.Caller()
	}
	typed := ""
	if c.fact.Kind == facts.Prompted && c.event.SubAgent == "" && c.app.Env(wake.Variable) == "" { // a woken agent's prompt is ulika's
		typed = c.Program.Typed(c.event)
	}
	this := sessions.Call{Payload: fmt.Sprintf("%x", xxhash.Sum64String(c.event.Payload.Raw)), At: c.Now}
	err := c.app.Sessions().Update(ctx, c.event.Session, func(s *sessions.Session) {
		if s.SentBackWith != "" && strings.Contains(typed, s.SentBackWith) { // ulika's own words, passed back as a prompt
			typed = ""
		}
		c.repeated = s.ID != "" && this.Repeats(s.Last)
		if !c.repeated {
			s.Last = this
			s.JustSentBack = s.JustSentBack && typed == ""
			c.describe(s)
			s.Note(c.fact)
		}
		if c.fact.Kind == facts.Closed || c.fact.Kind == facts.Interrupted { // the tick may not see a private temporary folder
			s.NoteEnding(s.ReadEnding().Redacted(secrets), c.Now)
		}
		c.session = *s
	})
	if typed != "" && !c.repeated {
		err = errors.Join(err, c.app.Prompts().Add(typed, c.app.Now()))
	}
	return err
}

// describe notes which program a session is, and where it works.
func (c *call) describe(s *sessions.Session) {
	env, caller := c.app.Env, c.app.Caller
	s.Program = sessions.Program(c.Program.Name())
	s.Provider = c.Program.Provider(env)
	s.Account = account(c.Program, env)
	s.Temp = env("TMPDIR")
	s.Run = env(wake.Variable)
	if c.event.SubAgent != "" && s.State != "" { // a sub-agent may have a worktree of its own
		return
	}
	s.Transcript = cmp.Or(c.event.Transcript, s.Transcript)
	s.Folder = cmp.Or(c.Program.Folder(c.event), s.Folder)
	if caller.Project != "" || s.Project == "" { // a step outside its project does not end its work there
		s.Project = caller.Project
		s.Agent = caller.Agent
	}
}

// account is a short hash of the login, so that one bad key does not pass for mended when another works.
func account(p program.Identity, env func(string) string) string {
	sum := xxhash.New()
	for _, name := range p.LoginVariables() {
		_, _ = sum.WriteString(env(name) + "\n") // it cannot fail
	}
	return fmt.Sprintf("%04x", uint16(sum.Sum64()))
}
