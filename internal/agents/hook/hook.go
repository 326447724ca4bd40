// Package hook answers the hooks of agent programs. A hook only records and answers: it can be killed at any moment,
// so it runs no proof and never waits for the network. It blocks nothing, except on the owner's own orders.
package hook

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"ulika/internal/agents/sessions"
	"ulika/internal/agents/transcript"
	"ulika/internal/app"
	"ulika/internal/sys/command"
	"ulika/internal/sys/disk"
	"ulika/internal/sys/text"
	"ulika/internal/work"
	"ulika/ledger"
)

// A Hook answers the events of one program in one workspace.
type Hook struct {
	Program sessions.Program
	Dir     string
	Now     time.Time
	Open    func() (*app.App, error) // it is not called in a lull
	Out     io.Writer
}

// A call is one event that needs the workspace.
type call struct {
	Hook
	adapter
	app   *app.App
	event Event
	fact  sessions.Fact
	lull  lull
	last  lull // that an earlier call left

	session sessions.Session // with the fact in it
	twin    bool             // another hook has just had the same event
}

// Handle answers one event.
func (h Hook) Handle(ctx context.Context, event Event) error {
	c := &call{Hook: h, adapter: adapterOf(h.Program), event: event, lull: h.lullNow(event)}
	c.fact = c.adapter.fact(event, h.Now)
	sends := c.fact.Kind == sessions.Called && event.Name == "PostToolUse" && sendsMessage(event.Tool)
	if c.fact.Kind == sessions.Nothing {
		return nil
	} else if c.last = disk.Load[lull](h.lullFile(event)); !sends && c.last.covers(c.lull, c.fact) {
		return nil
	}
	var err error
	if c.app, err = h.Open(); err != nil {
		return err
	}
	if c.app.Locate(event.Cwd); c.app.Projects().Ignored(event.Cwd) {
		return nil
	}
	_ = os.Remove(h.lullFile(event)) // the next tool call must be recorded, unless this one finds a new lull
	unrecorded := c.record(ctx)
	if sends && !c.twin {
		unrecorded = errors.Join(unrecorded, recordSent(ctx, c.app, event))
	}
	return errors.Join(c.answer(ctx), unrecorded)
}

// record notes the fact, before anything that may take long or fail.
func (c *call) record(ctx context.Context) error {
	a, secrets := c.app, c.app.Runner.Secrets
	c.fact.Text, c.fact.Failure.Text = sessions.Kept(secrets, c.fact.Text), sessions.Kept(secrets, c.fact.Failure.Text)
	if c.fact.Kind == sessions.Asked {
		c.fact.Asker = sessions.Caller()
	}
	typed := text.If(c.fact.Kind == sessions.Prompted && c.event.SubAgent == "", c.typed(c.event.text("prompt")))
	this := sessions.Call{Payload: c.event.hash(), At: c.Now}
	err := a.Sessions().Update(ctx, c.event.Session, func(s *sessions.Session) {
		if c.twin = s.ID != "" && this.Repeats(s.Last); !c.twin {
			s.Program, s.Provider, s.Account, s.Last = c.Program, c.provider(a.Env), c.account(a.Env), this
			if c.event.SubAgent == "" || s.State == "" { // a sub-agent may have a worktree of its own
				s.Transcript, s.Folder = cmp.Or(c.event.Transcript, s.Transcript), c.event.Cwd
				if a.Caller.Project != "" || s.Project == "" { // a step outside its project does not end its work there
					s.Project, s.Agent = a.Caller.Project, a.Caller.Agent
				}
			}
			s.JustSentBack = s.JustSentBack && typed == ""
			s.Temp = a.Env("TMPDIR")
			s.Note(c.fact)
		}
		if c.fact.Kind == sessions.Closed || c.fact.Kind == sessions.Interrupted { // a private temporary folder may be hidden from the tick
			s.NoteEnding(transcript.Tail(c.Program, s.Transcript, s.Temp).Kept(secrets), c.Now)
		}
		c.session = *s
	})
	if typed != "" && !c.twin {
		err = errors.Join(err, a.Prompts().Add(typed, a.Now()))
	}
	return err
}

func (c *call) answer(ctx context.Context) error {
	switch kind := c.fact.Kind; {
	case kind == sessions.Started && !c.twin:
		return c.brief(ctx)
	case kind == sessions.Stopped && !c.twin && c.event.SubAgent == "":
		return c.finish(ctx)
	case kind == sessions.Closed && !c.twin:
		_, err := c.app.Agent().CloseSession(ctx, work.NoInput{})
		return err
	case kind == sessions.Prompted || kind == sessions.Calling || kind == sessions.Called:
		return c.goOn(ctx)
	}
	return nil
}

func (c *call) print(a answer) error {
	line, _ := disk.Line(a) // it is plain data
	_, err := c.Out.Write(line)
	return err
}

// brief opens the session.
func (c *call) brief(ctx context.Context) error {
	c.forgetOldSessions()
	briefing, err := c.app.Agent().Open(ctx, work.OpenInput{NoProofs: true, Session: c.event.Session, Unasked: true})
	said := "ulika, the ledger of tasks, promises and asks:\n" + briefing.String() + c.howToRun()
	if err != nil {
		said = "ulika cannot open this session: " + err.Error()
	} else if len(briefing.Sections) == 0 {
		said = "ulika, the ledger of tasks, promises and asks, has nothing open."
	}
	if !c.plainBriefing {
		return errors.Join(err, c.print(tell(c.event.Name, said)))
	}
	_, unwritten := fmt.Fprintln(c.Out, said)
	return errors.Join(err, unwritten)
}

// howToRun tells an agent that would not find ulika where it is.
func (c *call) howToRun() string {
	if len(command.OnPath(c.app.Env, "ulika")) > 0 {
		return ""
	}
	program, _ := os.Executable() // it is known on Linux and macOS
	return "\nulika is not on your PATH: use its MCP tools, or run it as " + text.Shell(program)
}

// goOn answers an agent at work: with the owner's stop, or else with what is new.
func (c *call) goOn(ctx context.Context) error {
	state, err := c.app.Store.Read(ctx, ledger.Summary())
	if err != nil {
		return err
	} else if state.Stopped(c.app.Caller.Project) || state.Stopped(c.session.Project) {
		return c.obeyStop(ctx)
	}
	var news work.News
	switch {
	case c.event.SubAgent != "": // it would take the news away from the agent that can act on it
	case c.last.Signals == state.Signals() && c.last.lasts(c.lull): // agents have only gone about their work
		c.lull.Signals, c.lull.Until = c.last.Signals, c.last.Until
	case c.fact.Kind == sessions.Calling:
		c.lull.NewsDue = true
	default:
		if news, err = c.app.Agent().News(ctx, c.event.Session); err != nil {
			return err
		} else if c.lull.Signals = news.Signals; news.Until.Before(c.lull.Until) {
			c.lull.Until = news.Until
		}
	}
	_, waits := c.session.Waits[c.event.SubAgent]
	if c.fact.Kind != sessions.Prompted && !waits && c.session.State != "" { // the first tool of a turn shows that the model works
		line, _ := disk.Line(c.lull)
		_ = c.app.Disk.Overwrite(c.lullFile(c.event), line) // without it the next call is only slower
	}
	if len(news.Lines) == 0 {
		return nil
	}
	return c.print(tell(c.event.Name, "ulika, new since you last looked:\n- "+strings.Join(news.Lines, "\n- ")))
}
