package tick

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"ulika/cards"
	"ulika/internal/agents/sessions"
	"ulika/internal/agents/tokens"
	"ulika/internal/agents/wake"
	"ulika/internal/chat"
	"ulika/internal/chat/chatlog"
	"ulika/internal/chat/outbox"
	"ulika/internal/config"
	"ulika/internal/sys/command"
	"ulika/internal/sys/disk"
	"ulika/internal/sys/text"
	"ulika/internal/tick/jobs"
	"ulika/internal/wording"
	"ulika/internal/work/projects"
	"ulika/internal/work/store"
	"ulika/ledger"
	"ulika/templates"
)

// Cards makes and sends the owner's cards.
type Cards struct {
	Box       *outbox.Box
	Store     store.Store
	Workspace *config.Workspace
	Receiver  chatlog.Receiver
	Memory    *jobs.Memory
	Projects  projects.Projects
	Sessions  sessions.Board
	Tokens    tokens.Meter
	Runs      wake.Store
	Words     func() *templates.Set
}

// daily sends the daily card that is due, and then whatever cannot wait for one.
func (c Cards) daily(ctx context.Context, m moment) (actions []action, _ error) {
	w := c.Workspace
	slots := c.slotsOn()
	if m.state != nil && m.state.Absent() {
		return c.whileAbsent(ctx, m)
	}
	sending := false
	for _, kind := range cards.Daily() {
		j := &job{name: string(kind), records: c.Memory.Jobs, memory: c.Memory}
		isDue, skip := j.turn(w.CardSlot(kind), w.Quiet, m.now, slots...)
		if !w.Choices.On(j.name) {
			actions = append(actions, j.passOver(w.CardSlot(kind), m.now))
			continue
		}
		actions = append(actions, skip...)
		if !isDue || w.Quiet.Holds(m.now) {
			continue
		}
		in, err := c.Gather(ctx)
		if err != nil {
			return actions, err
		}
		actions = append(actions, c.sendDaily(j, cards.Build(kind, in), in))
		sending = true
	}
	if sending {
		return actions, nil
	}
	rest, err := c.alone(ctx, m)
	return append(actions, rest...), err
}

// sendDaily also sends what the card had no room for and cannot wait. If the card fails, that waits with it.
func (c Cards) sendDaily(j *job, card cards.Card, in cards.Input) action {
	served := func() error { return j.served(c.Store.Now(), nil) }
	if len(card.Lines) == 0 || sentSince(in.State, card.Kind, j.occurrence, in.Now) {
		skip := func(ctx context.Context) error { return errors.Join(served(), c.sendAlone(ctx)) }
		return act(skip, "send no %s card: there is nothing new", card.Kind)
	}
	return action{why: j.because("send the " + j.name + " card"), do: func(ctx context.Context) error {
		card := c.complete(ctx, card, in)
		err := c.send(ctx, outbox.Message{Key: "card:" + j.name}, card, nil, served)
		j.records[j.name] = j.records[j.name].Ended(c.Store.Now(), err)
		if err != nil {
			return err
		}
		if card.TellsGap() {
			err = c.Receiver.NoteTold(ctx, chatlog.Gap(*in.Gap))
		}
		return errors.Join(err, c.sendAlone(ctx))
	}}
}

// sentSince reports whether the ledger has the receipt of a card that data/ may have forgotten.
func sentSince(state *ledger.State, kind cards.Kind, from, now time.Time) bool {
	return slices.ContainsFunc(state.Standalone(ledger.EvTold), func(e *ledger.Event) bool {
		return e.Own() && e.Card == string(kind) && !e.ContinuesCard() && !e.TS.Before(from) && !e.TS.After(now)
	})
}

// echo tells the owner what the agent says they chose, before it is carried out.
func (c Cards) echo(ctx context.Context, m moment) ([]action, error) {
	relayed := func(n ledger.News) bool { return n.Topic == ledger.Relayed && n.Urgent() }
	if m.state == nil || !slices.ContainsFunc(m.state.News(m.now), relayed) {
		return nil, nil
	}
	return c.alone(ctx, m)
}

// alone sends what cannot wait for a card: a question asked with --now or asked
// again, the echo of a relayed answer, and with the cards off a question or a default.
func (c Cards) alone(ctx context.Context, m moment) ([]action, error) {
	if m.state == nil {
		return nil, m.unreadable
	}
	card, _, err := c.nextAlone(ctx, m.state)
	if len(card.Lines) == 0 {
		return nil, err
	}
	return []action{act(c.sendAlone, "send what cannot wait for a card")}, nil
}

// nextAlone returns the next message that cannot wait, or a card with no lines.
func (c Cards) nextAlone(ctx context.Context, state *ledger.State) (card cards.Card, in cards.Input, err error) {
	now := c.Store.Now()
	noCards := len(c.Workspace.SureCards()) == 0
	if c.Workspace.Quiet.Holds(now) || !cards.Urgent(state, now, noCards) && (!noCards || len(c.Box.Missed()) == 0) {
		return card, in, nil
	} else if in, err = c.Gather(ctx); err != nil {
		return card, in, err
	}
	card = cards.Build(cards.Alone, in)
	if c.Memory.Printing && len(card.Shown) > 0 && slices.Equal(card.Shown, c.Memory.PrintedAlone) {
		return cards.Card{}, in, nil
	}
	return card, in, nil
}

func (c Cards) sendAlone(ctx context.Context) error {
	for range 2 * ledger.MaxQuestions {
		state, err := c.Store.Read(ctx, ledger.Scope{})
		if err != nil {
			return err
		}
		card, in, err := c.nextAlone(ctx, state)
		if len(card.Lines) == 0 {
			return err
		}
		if err := c.send(ctx, outbox.Message{Key: "card:alone"}, c.complete(ctx, card, in), nil, func() error {
			if c.Memory.Printing {
				c.Memory.PrintedAlone = card.Shown
			}
			return nil
		}); err != nil {
			return err
		}
	}
	return nil
}

// remember keeps what the reply "more" continues. A status or a lone question
// that hides nothing leaves the last card's rest within reach.
func (c Cards) remember(card cards.Card, before []string) {
	if card.Hidden > 0 || before != nil || slices.Contains(cards.Daily(), card.Kind) {
		c.Memory.LastCard = jobs.LastCard{
			Kind: card.Kind, Project: card.Project, Shown: slices.Concat(before, card.Shown), Hidden: card.Hidden > 0,
			Counted: card.Counted,
		}
	}
}

// send sends a card that follows the lines shown before, and calls sent once it is confirmed.
func (c Cards) send(ctx context.Context, envelope outbox.Message, card cards.Card, before []string, sent func() error) error {
	envelope.Text, envelope.Buttons = card.Text(), card.Buttons
	envelope.Agent = agentsWordsOn(card)
	receipts := func(state *ledger.State, receipt chat.Receipt) []ledger.Event {
		return card.Receipts(state, receipt.Ref, receipt.Date)
	}
	confirmed := func() error {
		c.remember(card, before)
		if before == nil && slices.Contains(cards.Daily(), card.Kind) && !c.Memory.Printing {
			blanked := templates.Text(c.Box.Secrets.Blank(string(envelope.Text)))
			c.Memory.Sent[card.Kind] = jobs.Dated[templates.Text]{Text: blanked, At: c.Store.Now()}
		}
		return sent()
	}
	if err := c.deliver(ctx, envelope, confirmed, receipts); err != nil {
		return err
	}
	return c.Box.Post(ctx, outbox.Changes{Mentioned: card.Lapsed})
}

// agentsWordsOn returns the questions of agents that a card quotes, or nil. With several, the answer is for any project.
func agentsWordsOn(card cards.Card) *chatlog.AgentsWords {
	if len(card.Questions) == 0 {
		return nil
	}
	var questions []string
	for _, question := range card.Questions {
		questions = append(questions, question.Text)
	}
	project := text.If(len(card.Questions) == 1, card.Questions[0].Project)
	return &chatlog.AgentsWords{Project: project, Question: strings.Join(questions, " "), OnCard: true}
}

// deliver sends a message and, once it is confirmed, calls sent and writes its
// receipts. Printing is no delivery, so it has none.
func (c Cards) deliver(ctx context.Context, message outbox.Message, sent func() error,
	receipts func(*ledger.State, chat.Receipt) []ledger.Event) error {
	return c.Box.Send(ctx, message, func(receipt chat.Receipt) (err error) {
		if sent != nil {
			err = sent()
		}
		if receipt.Ref == "" {
			return err
		}
		record := func(state *ledger.State) ([]ledger.Event, error) { return receipts(state, receipt), nil }
		_, unrecorded := c.Store.Update(context.WithoutCancel(ctx), ledger.Scope{}, record)
		return errors.Join(err, unrecorded)
	})
}

// Cost commands run side by side, and all of them have this long.
const costTime, costsAtOnce = 15 * time.Second, 8

// unreachable returns the origins that cannot be reached, by the keys of the closures that wait to land there.
func (c Cards) unreachable(ctx context.Context, state *ledger.State) map[string]wording.Origin {
	origins := map[string]wording.Origin{}
	for _, task := range state.Only((*ledger.Item).AwaitsMerge).All(ledger.Task) {
		origins[task.Key()] = wording.Origin(c.Projects.Staleness(ctx, task))
	}
	return origins
}

// Gather returns what a card is made from, as things stand. It runs no command, so costs show as not checked.
func (c Cards) Gather(ctx context.Context) (cards.Input, error) {
	w, now := c.Workspace, c.Store.Now()
	state, err := c.Store.Recent(ctx)
	in := cards.Input{
		State: state, Now: now, Words: c.Words(), Proofs: c.Store.Proofs, Quiet: w.Quiet, RedTags: w.RedTags,
		Bot: c.Receiver.KnownBot(), Shared: w.Shared(), Group: w.Group(), NoCards: len(w.SureCards()) == 0,
		Reader: w.Reader.IsSet(), Costs: map[string]string{},
	}
	for _, record := range c.Box.Standing() {
		in.Alerts = append(in.Alerts, cards.Alert{Key: record.Key, What: record.What, Since: record.Since})
	}
	in.Alerts = append(in.Alerts, c.Box.Missed()...)
	if gap := c.Receiver.Reading().Gap; !gap.IsZero() {
		in.Gap = new(wording.GapData(gap))
	}
	if err == nil {
		in.Origins = c.unreachable(ctx, state)
		all := c.Sessions.List()
		rows := sessions.Overview(all, state, now)
		in.Agents = agentsOf(rows)
		in.Untasked = untaskedOf(all, rows, state)
		if len(all) > 0 {
			in.Heard = all[0].Heard
		}
		runs := c.Runs.All()
		in.Progress = progressOf(all, runs, now)
		in.RunsFailed = wake.StartsOn(slices.DeleteFunc(slices.Clone(runs), func(run wake.Run) bool { return !run.Crashed() }), now)
		in.Auto = c.auto(state, runs, now)
	}
	for _, kind := range cards.Daily() {
		if at := c.Memory.Jobs[string(kind)].At; c.Memory.Printing && at.After(in.LastCard) && !at.After(now) {
			in.LastCard = at
		}
	}
	return in, err
}

// auto returns how auto stands, or nil if it is off and has started nothing today.
func (c Cards) auto(state *ledger.State, runs []wake.Run, now time.Time) *wording.AutoData {
	until := state.AutoUntil(now)
	if until.IsZero() && wake.StartsOn(slices.DeleteFunc(slices.Clone(runs), wake.Run.ByOwner), now) == 0 {
		return nil
	}
	return &wording.AutoData{
		Until: until, Starts: wake.StartsOn(runs, now), PerDay: c.Workspace.Agents.StartsPerDay,
		Tokens: c.Tokens.Totals().Days(now, 1).Total().Tokens, LastDay: !until.IsZero() && until.Sub(now) < 24*time.Hour,
	}
}

// Measure runs the cost commands of the asks that a card may show, and reports whether any gave a cost.
// For the week it also adds the tokens.
func (c Cards) Measure(ctx context.Context, in *cards.Input, kind cards.Kind) bool {
	if kind == cards.Week {
		for _, share := range c.Tokens.Totals().Days(in.Now.AddDate(0, 0, -6), 7) {
			in.Tokens = append(in.Tokens, cards.TokenShare(share))
		}
	}
	ctx, cancel := context.WithTimeout(ctx, costTime)
	defer cancel()
	asks := in.State.Open(ledger.Ask)
	results := make([]command.Result, len(asks))
	var group errgroup.Group
	group.SetLimit(costsAtOnce)
	for i, ask := range asks {
		command := ask.Origin().CostCmd
		mayRun := c.Workspace.MayRun() && !in.State.Stopped(ask.Project())
		if command != "" && mayRun && (kind == cards.Morning || kind == cards.Status || kind == cards.List || ask.Shown == nil) {
			group.Go(func() error { results[i] = c.Projects.AskedIn(ctx, ask).Runner.Shell(ctx, command); return nil })
		}
	}
	_ = group.Wait() // a command that fails shows as "cost not checked"
	known := map[string]jobs.Dated[string]{}
	for i, result := range results {
		key := asks[i].Key()
		if result.Outcome == command.OK {
			in.Costs[key] = text.FirstLine(result.Stdout)
			known[key] = jobs.Dated[string]{Text: text.Short(c.Box.Secrets.Blank(in.Costs[key]), templates.LineWidth), At: in.Now}
		} else if last, measured := c.Memory.Costs[key]; measured {
			known[key] = last
		}
	}
	c.Memory.Costs = known
	return len(in.Costs) > 0
}

// Build makes a card as it stands, with its costs. It sends and records nothing.
func (c Cards) Build(ctx context.Context, kind cards.Kind) (cards.Card, error) {
	in, err := c.Gather(ctx)
	if err != nil {
		return cards.Card{}, err
	}
	c.Measure(ctx, &in, kind)
	return cards.Build(kind, in), nil
}

// complete makes a card again if the costs, or the bot's name for the links to proofs, add to it.
func (c Cards) complete(ctx context.Context, card cards.Card, in cards.Input) cards.Card {
	known := in.Bot
	if in.Bot = c.Receiver.Bot(ctx); c.Measure(ctx, &in, card.Kind) || in.Bot != known {
		return cards.Build(card.Kind, in)
	}
	return card
}

// progressOf returns when an agent last made a commit, or a woken one ended with something to show.
func progressOf(all []sessions.Session, runs []wake.Run, now time.Time) (last time.Time) {
	note := func(at time.Time) {
		if at.After(last) && !at.After(now) {
			last = at
		}
	}
	for _, session := range all {
		for _, at := range session.Commits {
			note(at)
		}
	}
	for _, run := range runs {
		if !run.Idle && run.Cause != wake.Stopped && run.Cause != wake.CutOff {
			note(run.Ended)
		}
	}
	return last
}

func agentsOf(rows []sessions.Row) (agents []cards.Agent) {
	for _, row := range rows {
		s := row.Session
		agents = append(agents, cards.Agent{
			Key: s.ID, Program: s.Program.Title(), Project: s.Project, Name: s.Agent, State: string(row.State), Since: row.Since,
			WaitsFor: s.Wait().What, Cause: string(s.Failure.Cause), LastWords: s.LastWords, Question: sessions.QuestionIn(s.LastWords),
			Tasks: row.Tasks, HalfWay: row.HalfWay, Worked: s.Answered, Past: row.Past,
		})
	}
	return agents
}

// untaskedOf returns what each session did outside the ledger. A question is left out where the
// owner has it already: as an ask, as a task that was left half way, or at the end of a run that they woke.
func untaskedOf(all []sessions.Session, rows []sessions.Row, state *ledger.State) (untasked []cards.Untasked) {
	for _, s := range all {
		if s.Question == "" && len(s.Commits) == 0 {
			continue
		}
		asked := slices.ContainsFunc(state.All(ledger.Ask), func(ask *ledger.Item) bool {
			return ask.Project() == s.Project && !ask.Origin().TS.Before(s.Began) && s.Heard.Sub(ask.Origin().TS).Abs() < sessions.Patience
		})
		left := slices.ContainsFunc(rows, func(row sessions.Row) bool { return row.Session.ID == s.ID && len(row.HalfWay) > 0 })
		untasked = append(untasked, cards.Untasked{
			Project: s.Project, Commits: s.Untasked(state), Question: text.If(!asked && !left, s.Question),
			Key: fmt.Sprint("asked-", disk.Name(s.ID+s.Question)),
		})
	}
	return untasked
}
