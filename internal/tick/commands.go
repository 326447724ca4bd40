package tick

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"ulika/cards"
	"ulika/internal/outbox"
	"ulika/ledger"
	"ulika/ledger/proof"
)

// runCommands runs the commands that decisions and undos call for, each at most
// once. An undo may free the other branch, so it goes round until none is left.
func (t *tick) runCommands(ctx context.Context) error {
	const rounds = 4
	state, err := t.state()
	if err != nil {
		return err
	}
	var errs []error
	if slices.ContainsFunc(state.News(t.Now()), func(n ledger.News) bool { return n.Topic == ledger.Relayed && n.Rides() }) {
		errs = append(errs, t.alone(ctx)) // the owner hears what the agent says they chose, before it is carried out
	}
	for range rounds {
		more, err := t.commandRound(ctx)
		if errs = append(errs, err); !more || err != nil {
			break
		}
	}
	return errors.Join(append(errs, t.recordDecisions())...)
}

func (t *tick) recordDecisions() error {
	if !t.decided {
		return nil
	}
	t.decided = false
	return t.RecordDecisions()
}

func (t *tick) commandRound(ctx context.Context) (more bool, err error) {
	state, err := t.state()
	if err != nil {
		return false, err
	}
	var errs []error
	var ready []*ledger.Item
	for _, ask := range state.All(ledger.Ask) {
		switch step := ask.NextStep(); {
		case step == nil && ask.Chosen != nil:
			if t.will("%s: take %s, now that the undo has worked", ask.Label, ask.Chosen.Choice) {
				more, errs = true, append(errs, t.takeChosen(ask))
			}
		case step == nil:
		case step.Running != nil: // only a tick runs commands, and this one holds the lock
			if t.will("%s: report that the outcome of command %s is unknown", ask.Label, step.What) {
				more, errs = true, append(errs, t.finish(ask, proof.Verdict{Finding: proof.Finding{Outcome: proof.Unknown}}))
			}
		case !state.Blocked(ask) && t.MayRun() && t.will("%s: run command %s", ask.Label, step.What):
			ready = append(ready, ask)
		}
	}
	if len(ready) > 0 {
		t.decided = true
		errs = append(errs, t.recordDecisions(), t.runSideBySide(ctx, ready))
	}
	return more || len(ready) > 0, errors.Join(errs...)
}

func (t *tick) takeChosen(ask *ledger.Item) error {
	t.decided = true
	_, err := t.update(ledger.Scope{}, func(state *ledger.State) ([]ledger.Event, error) {
		ask := state.Same(ask)
		if ask == nil || ask.Chosen == nil {
			return nil, nil
		}
		return state.Decide(ask, ledger.Event{Choice: ask.Chosen.Choice, By: ask.Chosen.By, Msg: ask.Chosen.Msg, Text: ask.Chosen.Text}), nil
	})
	return err
}

func (t *tick) runSideBySide(ctx context.Context, asks []*ledger.Item) error {
	ctx, cancel := t.slow(ctx)
	defer cancel()
	var group sync.WaitGroup
	var mu sync.Mutex
	inTurn := func(use func() error) error { // the tick is not safe for concurrent use
		mu.Lock()
		defer mu.Unlock()
		return use()
	}
	errs := make([]error, len(asks))
	for i, ask := range asks {
		group.Go(func() {
			errs[i] = guarded(ctx, func(ctx context.Context) error {
				started := false
				if err := inTurn(func() (err error) { started, err = t.start(ctx, ask); return err }); !started {
					return err
				}
				verdict, err := t.Checker().Run(ctx, ask, ask.NextStep().Command, t.Now())
				return errors.Join(err, inTurn(func() error { return t.finish(ask, verdict) }))
			})
		})
	}
	group.Wait()
	return errors.Join(errs...)
}

// start writes running, and then takes the claim that git cannot erase. It
// reports whether the command may run; if not, the next round calls it unknown.
func (t *tick) start(ctx context.Context, ask *ledger.Item) (bool, error) {
	step := ask.NextStep()
	written, err := t.update(ledger.Scope{}, func(state *ledger.State) ([]ledger.Event, error) {
		ask := state.Same(ask)
		if ask == nil || ctx.Err() != nil {
			return nil, nil
		} else if next := ask.NextStep(); next == nil || next.Running != nil || next.Cause.Key() != step.Cause.Key() {
			return nil, nil
		}
		return []ledger.Event{ask.Event(ledger.Event{Ev: "running", What: step.What})}, nil
	})
	if len(written) == 0 {
		return false, err
	}
	return t.Chatlog.Claim(fmt.Sprintf("run-%s-%s-%d", ask.Key(), step.What, step.Round))
}

// finish records how an ask's next command ended, and alerts unless it worked.
func (t *tick) finish(ask *ledger.Item, verdict proof.Verdict) error {
	step := ask.NextStep()
	ran := ledger.Event{Ev: "ran", What: step.What, Result: verdict.Outcome, ProofFile: verdict.File, Detail: verdict.Detail}
	var unposted error
	if verdict.Outcome != proof.OK {
		alert := outbox.Compose(t.Write(), "command:"+ask.Label+":"+step.What, "alert-command", cards.DescribeCommand(ask, &ran))
		alert.Essence, alert.Tags, alert.Once = step.Cause.Key(), ask.Made.Tags, true
		if step.Cause.By == ledger.ByOwner || step.What == "undo" {
			alert.Loud = t.box.AwakeUntil(step.Cause.TS) // it completes the answer to what the owner just wrote
		}
		unposted = t.post(alert)
	}
	_, err := t.update(ledger.Scope{IDs: []string{ask.ID}}, func(state *ledger.State) ([]ledger.Event, error) {
		if ask := state.Same(ask); ask != nil {
			return []ledger.Event{ask.Event(ran)}, nil
		}
		return nil, nil
	})
	return errors.Join(unposted, err)
}
