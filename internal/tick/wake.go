package tick

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"ulika/internal/agents/sessions"
	"ulika/internal/agents/wake"
	"ulika/internal/chat"
	"ulika/internal/chat/chatlog"
	"ulika/internal/chat/outbox"
	"ulika/internal/sys/text"
	"ulika/internal/wording"
	"ulika/internal/work/store"
	"ulika/templates"
	"ulika/throttle"
)

// orderLasts is how old a "wake" may be. After a longer outage it would start an agent that nobody expects.
const orderLasts = 12 * time.Hour

// Waking starts agents, at the owner's word or under auto, and tells how their runs end.
type Waking struct {
	Alerts
	Waker   wake.Waker
	Store   store.Store
	Chatlog chatlog.Log
	Bot     func() string // the bot's name if the chat is a group, where a button must address it
}

// watch ends the runs that must stop, and records those that have ended.
func (w Waking) watch(ctx context.Context, m moment) (actions []action, _ error) {
	runs := w.Waker.Store
	for _, run := range runs.Live() {
		halt := func(cause wake.Cause) func(context.Context) error {
			return func(context.Context) error { return runs.Halt(run, cause) }
		}
		switch where := cmp.Or(run.Project, run.Folder); {
		case !runs.Running(ctx, run):
			actions = append(actions, act(func(ctx context.Context) error { return w.finish(ctx, run, m.now) },
				"record that the agent in %s has ended", where))
		case m.state != nil && m.state.Stopped(run.Project):
			actions = append(actions, act(halt(wake.Stopped), "end the agent in %s: %v", where, errStopped))
		case !m.now.Before(run.Until):
			actions = append(actions, act(halt(wake.TimeUp), "end the agent in %s: run_for is over", where))
		default:
			actions = append(actions, action{do: func(ctx context.Context) error { return w.Waker.Watch(ctx, run, m.now) }})
		}
	}
	return actions, nil
}

func (w Waking) finish(ctx context.Context, run wake.Run, now time.Time) error {
	state, err := w.Store.Recent(ctx)
	if err != nil {
		return err
	}
	outcome := w.Waker.Outcome(ctx, run, state, now)
	message := outbox.Message{Key: "run:" + run.ID, Text: wording.RunEnded.Block(w.Write(), w.endedData(outcome))}
	if len(outcome.Closed)+len(outcome.Asked) == 0 && len(outcome.LastWords) > 0 {
		message.Agent = &chatlog.AgentsWords{Project: w.nameOf(run), Question: sessions.QuestionIn(strings.Join(outcome.LastWords, "\n"))}
	}
	if outcome.Cause == wake.TimeUp || outcome.Cause == wake.Lost {
		message.Buttons = [][]string{{wording.Say(w.Write(), "wake", w.nameOf(run), w.Bot())}}
	}
	alerted := slices.ContainsFunc(w.Box.Standing(), func(r outbox.Record) bool {
		return r.Key == throttle.LoginPrefix+outcome.Provider && !r.Changed.Before(run.Started)
	})
	switch {
	case outcome.Cause == wake.Stopped || alerted: // the owner has had a message about it
	case run.ByOwner():
		w.Box.Answer(message, chat.Message{ID: run.Order.Number, Date: run.Order.Date})
	case outcome.OnQuestion:
		w.Box.Queue(message)
	case outcome.Crashed() && outcome.Failure.Cause == "", len(outcome.Refusals) > 0: // a model's refusal has its own alert
		if first, _ := w.Chatlog.Claim(fmt.Sprint("run-trouble-", run.Program, outcome.Reason, now.Format(time.DateOnly))); first {
			w.Box.Queue(message)
		}
	}
	return w.Waker.Finish(ctx, outcome)
}

func (w Waking) endedData(o wake.Outcome) wording.RunEndedData {
	const most = 6
	data := wording.RunEndedData{
		Program: sessions.Program(o.Program).Title(), Project: w.nameOf(o.Run), Cause: templates.Verbatim(string(o.Cause)),
		Reason: o.Reason, Refusals: o.Refusals, Resets: o.Failure.Resets,
	}
	for _, task := range o.Closed[:min(len(o.Closed), most)] {
		data.Closed = append(data.Closed, wording.GradedForChat(task, w.Store.Proofs, w.Waker.Workspace.Reader.IsSet()))
	}
	data.Others = len(o.Closed) - len(data.Closed)
	for _, ask := range o.Asked {
		data.Asked = append(data.Asked, wording.Of(ask))
	}
	if len(o.Closed)+len(o.Asked) == 0 {
		data.LastWords = o.LastWords
	}
	return data
}

// start answers the owner's orders, and under auto starts an agent for each project that has the owner's work.
func (w Waking) start(ctx context.Context, m moment) (actions []action, _ error) {
	orders := w.Waker.Store.Orders()
	if m.state == nil || len(orders) == 0 && (m.state.AutoUntil(m.now).IsZero() || !wake.MayHaveWork(m.state, m.now)) {
		return nil, nil
	}
	state, err := w.Store.Recent(ctx)
	if err != nil {
		return nil, err
	}
	scene := w.Waker.Look(state, m.now)
	for _, order := range orders {
		actions = append(actions, act(func(ctx context.Context) error { return w.obey(ctx, scene, order) },
			"answer the owner's wake of %s", order.Date.In(m.now.Location()).Format("15:04")))
	}
	if len(orders) > 0 || state.AutoUntil(m.now).IsZero() { // the next tick sees what the orders have started
		return actions, nil
	}
	for _, plan := range scene.AutoPlans(ctx) {
		what := cmp.Or(plan.Project, plan.Folder, "any project")
		switch {
		case plan.Hold == "":
			actions = append(actions, act(func(ctx context.Context) error { return scene.Start(ctx, plan) },
				"wake %s in %s for the owner's work", plan.Title, what))
		case plan.Hold.NeedsOwner():
			actions = append(actions, action{do: func(context.Context) error { return w.tellHold(ctx, scene, plan) }})
			fallthrough
		default:
			actions = append(actions, routine("wake no agent in %s: %s", what, plan.Hold.Explain()))
		}
	}
	return actions, nil
}

// tellHold says once that some work waits for the owner. Work that comes later is told too, since its answer promised an agent.
func (w Waking) tellHold(ctx context.Context, scene *wake.Scene, plan wake.Plan) error {
	key := func(work wake.Work) string { return "held-" + plan.HoldKey() + "-" + work.Key }
	untold := slices.DeleteFunc(scene.HeldWith(plan), func(work wake.Work) bool {
		return plan.Hold == wake.WhichProject && work.Task == nil || w.Chatlog.Claimed(key(work)) // a request's answer has asked which
	})
	if len(untold) == 0 {
		return nil
	}
	plan.Work = untold[0]
	message := w.holdMessage(ctx, scene, plan)
	message.Key = key(plan.Work)
	w.Box.Queue(message)
	for _, work := range untold {
		if _, err := w.Chatlog.Claim(key(work)); err != nil {
			return err
		}
	}
	return nil
}

func (w Waking) holdMessage(ctx context.Context, scene *wake.Scene, plan wake.Plan) outbox.Message {
	data := w.wakeData(plan)
	message := outbox.Message{Text: wording.NotWoken.Block(w.Write(), data)}
	switch plan.Hold {
	case wake.WhichProject:
		message.Buttons = w.buttons(scene.Projects.Workplaces(ctx))
	case wake.Uncommitted, wake.GaveUp:
		message.Buttons = w.buttons([]string{w.nameOf(plan.Run)})
	default:
	}
	return message
}

// nameOf returns what the owner calls a run's place.
func (w Waking) nameOf(run wake.Run) string {
	return cmp.Or(run.Project, w.Waker.Projects.Folders().NameOf(run.Folder))
}

func (w Waking) wakeData(plan wake.Plan) wording.WakeData {
	return wording.WakeData{
		Program: plan.Title, Project: w.nameOf(plan.Run), Title: text.Short(plan.Work.Title, 80), ID: wording.ID(plan.Work.Task),
		Hold: templates.Verbatim(string(plan.Hold)), Asked: plan.ByOwner(), Resumes: plan.Resumes != "", Failed: plan.AfterCrash,
	}
}

func (w Waking) buttons(projects []string) (rows [][]string) {
	for _, project := range projects[:min(len(projects), 12)] {
		rows = append(rows, []string{wording.Say(w.Write(), "wake", project, w.Bot())})
	}
	return rows
}

// obey carries out one order, and answers it. The run is recorded before the order is forgotten, so a crash starts no second.
func (w Waking) obey(ctx context.Context, scene *wake.Scene, order wake.Order) error {
	var message outbox.Message
	choices := scene.Choices(ctx, order)
	switch {
	case scene.Obeyed(order):
		return w.Waker.Store.RemoveOrder(order)
	case scene.Now.Sub(order.Date) > orderLasts:
		message.Text = wording.WakeTooOld.Line(w.Write(), wording.RecordedData{At: order.Date})
	case len(choices) == 0:
		message.Text = wording.NothingToWake.Line(w.Write(), wording.IDData{ID: templates.Verbatim(order.Task)})
	case len(choices) > 1:
		var projects []string
		for _, work := range choices {
			projects = append(projects, cmp.Or(work.Project, scene.Projects.Folders().NameOf(work.Folder), string(wording.ID(work.Task))))
		}
		message.Text = wording.WakeWhich.Line(w.Write(), wording.ProjectsData{Projects: strings.Join(projects, ", ")})
		message.Buttons = w.buttons(projects)
	default:
		plan := scene.Plan(ctx, choices[0], order)
		message = w.holdMessage(ctx, scene, plan)
		if plan.Hold == "" {
			if err := scene.Start(ctx, plan); err != nil {
				return err
			}
			message.Text = wording.Woken.Line(w.Write(), w.wakeData(plan))
		}
	}
	message.Key = "answer:" + order.Key
	w.Box.Answer(message, chat.Message{ID: order.Number, Date: order.Date})
	return w.Waker.Store.RemoveOrder(order)
}

// send does not wait for the step that sends alerts, which may come after slow commands.
func (w Waking) send(context.Context, moment) ([]action, error) {
	return []action{{do: func(ctx context.Context) error { return w.Box.FlushQueue(ctx, "") }}}, nil
}
