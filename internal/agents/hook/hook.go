// Package hook answers the hooks of agent programs. A hook only records and answers: it can be killed at any moment,
// so it runs no proof and never waits for the network. It blocks nothing, except on the owner's own orders, and waits
// only for the owner's word on a permission.
package hook

import (
	"context"
	"errors"
	"io"
	"os"
	"time"

	"ulika/internal/agents/facts"
	"ulika/internal/agents/program"
	"ulika/internal/agents/sessions"
	"ulika/internal/app"
	"ulika/internal/sys/advice"
	"ulika/internal/sys/disk"
	"ulika/internal/work"
	"ulika/ledger"
)

// A Hook answers the events of one program in one workspace.
type Hook struct {
	Program program.Program
	Style   advice.CommandLine
	Dir     string
	Now     time.Time
	Open    func() (*app.App, error) // it is not called for an event that the skipCache covers
	Out     io.Writer
}

// A call is one event that needs the workspace.
type call struct {
	Hook
	app      *app.App
	event    program.Event
	fact     facts.Fact
	newCache skipCache // for the next call
	oldCache skipCache // as an earlier call left it

	session  sessions.Session // with the fact in it
	repeated bool             // another hook has just had the same event
}

// Handle answers one event.
func (h Hook) Handle(ctx context.Context, event program.Event) error {
	c := &call{Hook: h, event: event, fact: h.Program.Fact(event, h.Now)}
	if c.fact.Kind == facts.Nothing {
		return nil
	}
	var takes takeCalls
	if c.fact.Kind == facts.Called {
		takes = takesIn(event)
	}
	sends := sendsMessage(event)
	c.newCache = h.freshCache(event)
	c.oldCache = disk.Load[skipCache](h.cacheFile(event))
	if !sends && !takes.any() && c.oldCache.covers(c.newCache, c.fact.Kind) {
		return nil
	}

	var err error
	c.app, err = h.Open()
	if err != nil {
		return err
	}
	c.app.Locate(event.Cwd)
	if c.app.Projects().Ignored(event.Cwd) {
		return nil
	}
	_ = os.Remove(h.cacheFile(event)) // the next tool call must be recorded, unless this one writes a new cache
	if takes.any() {
		c.fact.Took = c.took(ctx, takes)
	}
	lastWords := c.fact.Text
	unrecorded := c.record(ctx)
	if (c.fact.Kind == facts.Stopped || c.fact.Kind == facts.Closed) && event.SubAgent == "" && !c.repeated {
		unrecorded = errors.Join(unrecorded, c.endTurn(ctx, lastWords))
	}
	if sends && !c.repeated {
		unrecorded = errors.Join(unrecorded, recordSent(ctx, c.app, event))
	}
	return errors.Join(c.answer(ctx), unrecorded)
}

func (c *call) answer(ctx context.Context) error {
	switch kind := c.fact.Kind; {
	case kind == facts.Prompted || kind == facts.Calling || kind == facts.Called:
		return c.answerAtWork(ctx)
	case c.repeated:
		return nil
	case kind == facts.Asked:
		return c.askOwner(ctx)
	case kind == facts.Started:
		return c.brief(ctx)
	case kind == facts.Stopped && c.event.SubAgent == "":
		return c.sendBack(ctx)
	case kind == facts.Closed:
		_, err := c.app.Agent().CloseSession(ctx, work.NoInput{})
		return err
	}
	return nil
}

func (c *call) print(answer program.Answer) error {
	_, err := c.Out.Write(answer)
	return err
}

func (c *call) tell(text string) error { return c.print(c.Program.Tell(c.event, text)) }

// brief opens the session.
func (c *call) brief(ctx context.Context) error {
	c.forgetOldSessions()
	_, _ = c.app.Projects().Register(ctx, c.app.Caller) // so that an agent can be woken there; the first task does it otherwise
	briefing, err := c.app.Agent().Open(ctx, work.OpenInput{NoProofs: true, Session: c.event.Session, Unasked: true})
	if err != nil {
		return errors.Join(err, c.tell("ulika cannot open this session: "+err.Error()))
	}
	const opening = "ulika keeps the owner's ledger of tasks, promises and asks. Use its MCP tools, or the shell:"
	parts := []advice.Wordable{advice.Plain(opening), work.Orders()}
	if len(briefing.Sections) > 0 {
		parts = append(parts, briefing)
	}
	return c.tell(advice.Join(parts, "\n").Word(c.Style))
}

// answerAtWork answers an agent in the middle of a turn: with the owner's stop, or else with what is new.
func (c *call) answerAtWork(ctx context.Context) error {
	state, err := c.app.Store.Read(ctx, ledger.Summary())
	if err != nil {
		return err
	}
	if state.Stopped(c.app.Caller.Project) || state.Stopped(c.session.Project) {
		return c.obeyStop(ctx)
	}
	news, err := c.news(ctx, state)
	if err != nil {
		return err
	}
	// After a prompt or during a wait the next tool call must be recorded, since it shows that the agent works.
	_, waits := c.session.Waits[c.event.SubAgent]
	if c.fact.Kind != facts.Prompted && !waits && c.session.State != "" {
		line, _ := disk.Line(c.newCache)
		_ = c.app.Disk.Overwrite(c.cacheFile(c.event), line) // without it the next call is only slower
	}
	if len(news) == 0 {
		return nil
	}
	return c.tell("ulika, new since you last looked:\n- " + advice.Join(news, "\n- ").Word(c.Style))
}

// news returns what the agent is to be told now, and notes in the new cache for how long there will be no more.
func (c *call) news(ctx context.Context, state *ledger.State) ([]advice.Text, error) {
	switch {
	case c.event.SubAgent != "": // it would take the news away from the agent that can act on it
		return nil, nil
	case c.oldCache.Signals == state.Signals() && c.oldCache.holdsBesideLedger(c.newCache): // agents only went about their work
		c.newCache.Signals = c.oldCache.Signals
		c.newCache.Until = c.oldCache.Until
		return nil, nil
	case c.fact.Kind == facts.Calling:
		c.newCache.NewsDue = true
		return nil, nil
	}
	news, err := c.app.Agent().News(ctx, c.event.Session)
	if err != nil {
		return nil, err
	}
	c.newCache.Signals = news.Signals
	if news.Until.Before(c.newCache.Until) {
		c.newCache.Until = news.Until
	}
	return news.Lines, nil
}
