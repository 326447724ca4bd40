package tick

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"ulika/internal/chat/chatlog"
	"ulika/internal/chat/outbox"
	"ulika/internal/wording"
	"ulika/internal/work/projects"
	"ulika/internal/work/store"
	"ulika/ledger"
	"ulika/ledger/proof"
)

// Commands runs the commands that decisions and undos call for, each at most once.
type Commands struct {
	Alerts
	Store     store.Store
	Checker   proof.Checker
	Projects  projects.Projects
	Chatlog   chatlog.Log
	MayRun    bool
	Decisions func(context.Context) error // brings DECISIONS.md up to date
}

// A move is what an ask's commands need next.
type move int

const (
	nothing move = iota
	takeChosen
	reportUnknown
	runCommand
)

func nextMove(state *ledger.State, ask *ledger.Item, mayRun bool) (_ move, why string) {
	step := ask.NextStep()
	switch {
	case step == nil && ask.Chosen != nil:
		return takeChosen, "take " + ask.Chosen.Choice + ", now that the undo has worked"
	case step == nil:
	case step.Running != nil: // only the tick with the workspace's lock runs commands, and it has none under way
		return reportUnknown, "report that the outcome of command " + step.What + " is unknown"
	case state.Stopped(ask.Project()):
	case mayRun && !state.Blocked(ask):
		return runCommand, "run command " + step.What
	}
	return nothing, ""
}

func (c Commands) run(_ context.Context, m moment) (actions []action, _ error) {
	if m.state == nil {
		return nil, m.unreadable
	}
	var ready []*ledger.Item
	for _, ask := range m.state.All(ledger.Ask) {
		var do func(context.Context) error
		next, why := nextMove(m.state, ask, c.MayRun)
		switch next {
		case nothing:
			continue
		case takeChosen:
			do = func(ctx context.Context) error { return c.takeChosen(ctx, ask) }
		case reportUnknown:
			do = func(ctx context.Context) error {
				return c.finish(ctx, ask, proof.Verdict{Finding: proof.Finding{Outcome: proof.Unknown}}, "")
			}
		case runCommand:
			ready = append(ready, ask)
		}
		actions = append(actions, act(do, "%s: %s", ask.Label, why))
	}
	if len(ready) > 0 {
		run := func(ctx context.Context, shared sync.Locker) error { return c.runAll(ctx, ready, shared) }
		actions = append(actions, action{do: c.Decisions}, action{commands: run})
	}
	return actions, nil
}

func (c Commands) takeChosen(ctx context.Context, ask *ledger.Item) error {
	_, err := c.Store.Revisit(ctx, ask, func(state *ledger.State, ask *ledger.Item) []ledger.Event {
		if chosen := ask.Chosen; chosen != nil {
			return state.Decide(ask, ledger.NewDecide(chosen.Choice, chosen.By, chosen.Msg, chosen.Text))
		}
		return nil
	})
	return errors.Join(err, c.Decisions(ctx))
}

func (c Commands) runAll(ctx context.Context, asks []*ledger.Item, shared sync.Locker) error {
	return sideBySide(ctx, asks, func(ctx context.Context, ask *ledger.Item) error {
		if started, err := c.start(ctx, ask); !started {
			return err
		}
		place, script := c.Projects.AskedIn(ctx, ask), ask.NextStep().Command
		checker := c.Checker
		checker.Runner = place.Runner
		verdict, err := checker.Run(ctx, ask, script, c.Store.Now())
		var notRun string
		if verdict.Unstarted {
			notRun = whyNotRun(ctx, place, script)
		}
		shared.Lock()
		defer shared.Unlock()
		return errors.Join(err, c.finish(context.WithoutCancel(ctx), ask, verdict, notRun))
	})
}

// whyNotRun returns the ledger's reason for a command that never started in a place.
func whyNotRun(ctx context.Context, place projects.Place, script string) string {
	_, _, known := place.Runner.Vault.Whole(script)
	switch {
	case place.Missing != "":
		return ledger.PlaceGone
	case !known:
		return ledger.NoSecret
	case !place.Runner.Trusts(script) && place.Runner.Unavailable(ctx) != nil:
		return ledger.NoSandbox
	}
	return ledger.NoStart
}

// start writes running, and then takes the claim that git cannot erase. It
// reports whether the command may run; if not, the next round calls it unknown.
func (c Commands) start(ctx context.Context, ask *ledger.Item) (bool, error) {
	step := ask.NextStep()
	written, err := c.Store.Revisit(ctx, ask, func(state *ledger.State, ask *ledger.Item) []ledger.Event {
		if ctx.Err() != nil || state.Stopped(ask.Project()) {
			return nil
		}
		if next := ask.NextStep(); next == nil || next.Running != nil || next.Cause.Key() != step.Cause.Key() {
			return nil
		}
		return []ledger.Event{ask.Event(ledger.NewRunning(step.What))}
	})
	if len(written) == 0 {
		return false, err
	}
	return c.Chatlog.Claim(fmt.Sprintf("run-%s-%s-%d", ask.Key(), step.What, step.Round))
}

// finish records how an ask's next command ended, and unless it worked, alerts and leaves the rest to an agent.
func (c Commands) finish(ctx context.Context, ask *ledger.Item, verdict proof.Verdict, notRun string) error {
	step := ask.NextStep()
	ran := ledger.NewRan(step.What, verdict.Outcome, verdict.File, verdict.Detail)
	ran.SetWhyNotRun(notRun)
	var unposted error
	if verdict.Outcome != proof.OK {
		data := wording.Command(ask, &ran)
		data.Task = c.stillWanted(ctx, ask)
		alert := outbox.Compose(c.Write(), "command:"+ask.Label+":"+step.What, wording.AlertCommand, data)
		alert.Essence = step.Cause.Key()
		alert.Tags = ask.Origin().Tags
		alert.Once = true
		if step.Cause.By == ledger.ByOwner || step.What == ledger.BranchUndo {
			alert.Loud = outbox.AwakeUntil(step.Cause.TS) // it completes the answer to what the owner just wrote
		}
		unposted = c.Box.Raise(ctx, alert)
	}
	_, err := c.Store.Revisit(ctx, ask, func(state *ledger.State, ask *ledger.Item) []ledger.Event { return state.Ran(ask, ran) })
	return errors.Join(unposted, err)
}

// stillWanted reads an ask again, since the owner may have undone its decision while the command ran.
func (c Commands) stillWanted(ctx context.Context, was *ledger.Item) bool {
	state, err := c.Store.Read(ctx, ledger.Scope{IDs: []string{was.ID}})
	if err != nil {
		return false
	}
	ask := state.Same(was)
	return ask != nil && ask.Wants(was.NextStep())
}
