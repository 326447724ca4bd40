// Package tick is what the timer runs: it does whatever is due, in order, and
// returns. It is right when run every minute, three times a day, twice at once
// or after a week asleep.
//
// Each step reads, decides what to do and why, and returns that as actions. Run
// carries the actions out, and Preview only lists them.
package tick

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/robfig/cron/v3"

	"ulika/internal/sys/disk"
	"ulika/internal/sys/host"
	"ulika/internal/tick/jobs"
	"ulika/internal/work/store"
	"ulika/ledger"
)

// Limit is how long a tick may take. Commands get all of it but the last minute,
// which is kept for the card.
const Limit = 5 * time.Minute

// A Tick is the steps of one workspace, and what they share.
type Tick struct {
	Store  store.Store
	Memory *jobs.Memory
	Alerts Alerts
	Log    *slog.Logger

	Health      Health
	Replies     Replies
	Lapses      Lapses
	Defaults    Defaults
	Commands    Commands
	Watches     Watches
	Agents      Agents
	Waking      Waking
	Permissions Permissions
	Tokens      Tokens
	Cards       Cards
	Reading     Reading
	Files       Files
	Reports     Reports
	Chores      Chores
}

// play is the order of the steps. Their names are stored, as the names of their jobs.
func (t Tick) play(ctx context.Context, r *round, lastTick time.Time, heard Hearing) (Report, error) {
	r.step(ctx, "health", t.Health.check)
	r.hear(ctx, &heard)
	r.step(ctx, "lapses", t.Lapses.note, t.Alerts.sendUrgent)
	r.step(ctx, "responses", t.Replies.respond)
	r.tendAgents(ctx)
	r.step(ctx, "autodecide", t.Replies.askClock(&heard), t.Defaults.probe(&heard), t.Defaults.take(&heard))
	// Commands get several turns, since an undo may free the other branch.
	r.step(ctx, "commands", t.Cards.echo, t.Commands.run, t.Commands.run, t.Commands.run, t.Commands.run)
	r.step(ctx, "reverification", t.Chores.reverify, t.Chores.watchMerges)
	r.step(ctx, "reader", t.Reading.collect, t.Reading.start)
	r.step(ctx, "watches", t.Watches.plans(lastTick)...)
	r.step(ctx, "alerts", t.Alerts.send)
	r.step(ctx, "housekeeping", t.Chores.upkeep)
	r.step(ctx, "cards", t.Cards.daily)
	r.step(ctx, "files", t.Files.send)
	r.step(ctx, "reports", t.Reports.send)
	r.step(ctx, "outage", t.Defaults.reach(&heard))
	r.step(ctx, "git", t.Chores.sync) // last, so that no fault of the network stops the record
	return r.Report, errors.Join(r.errs...)
}

// ErrElsewhere marks the refusal of a machine that is not the one that ticks.
const ErrElsewhere = ledger.Refusal("run `ulika install` to move the timer here")

// Run does one tick. A step that fails does not stop the others.
func (t Tick) Run(ctx context.Context) (Report, error) {
	w := t.Health.Workspace
	if w.TickHost != "" {
		if this := host.This(ctx); !this.Is(host.Parse(w.TickHost)) {
			return Report{}, fmt.Errorf("only %s ticks in this workspace (tick_host), and this is %s; %w", w.TickHost, this, ErrElsewhere)
		}
	}
	ctx, cancel := context.WithTimeout(ctx, Limit)
	defer cancel()
	unlock, err := disk.Lock(ctx, w.Dir, 0)
	if errors.Is(err, disk.ErrBusy) {
		return t.runBeside(ctx)
	} else if err != nil {
		return Report{}, err
	}
	defer unlock()
	if w.Stateless {
		return Report{}, t.Health.withoutMemory(ctx)
	}
	r := t.round(false)
	if err := r.lockSteps(ctx, time.Minute); err != nil { // a tick that ran beside the last one may still be listening
		return Report{}, errors.Join(err, t.Health.lockHeld(ctx))
	}
	defer t.Health.mark(w.State(runningFile))()
	lastTick := t.Memory.Pulse.Last
	t.Memory.Pulse = t.Memory.Pulse.Beat(t.Store.Now())
	report, err := t.play(ctx, r, lastTick, Hearing{Unread: errors.New("the replies step did not finish")})
	err = errors.Join(err, t.Alerts.Box.Unkept())
	t.Health.ping(ctx, err == nil)
	return report, errors.Join(err, r.unlockSteps())
}

// runBeside is the tick when another one is running. If that one is busy with commands, it reads the replies.
func (t Tick) runBeside(ctx context.Context) (Report, error) {
	r := t.round(false)
	if t.Health.Workspace.Stateless {
		return r.Report, nil // an alert about a stuck tick would repeat every minute
	}
	stuck := t.Health.lockHeld(ctx)
	err := r.listen(ctx)
	return r.Report, errors.Join(stuck, err, errors.Join(r.errs...), t.Alerts.Box.Unkept())
}

// Preview says what a tick would do and why, if its poll found nothing new. It
// sends nothing, runs nothing and asks the chat nothing.
func (t Tick) Preview(ctx context.Context) (Report, error) {
	return t.play(ctx, t.round(true), t.Memory.Pulse.Last, t.Replies.assume(t.Store.Now()))
}

// stopGrace is how long a tick may go on after it was told to stop, so that a
// send under way is recorded.
const stopGrace = 5 * time.Second

// Graceful returns a context that ends a little after its parent.
func Graceful(parent context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(parent))
	release := context.AfterFunc(parent, func() { time.AfterFunc(stopGrace, cancel) })
	return ctx, func() { release(); cancel() }
}

// Loop ticks every minute, and at once when the owner writes, until ctx ends. It
// opens the workspace afresh each time, so a change of settings needs no restart.
func Loop(ctx context.Context, open func() Tick, report func(error)) error {
	minute := make(chan struct{}, 1)
	timer := cron.New(cron.WithLocation(time.UTC)) // where no hour is skipped or repeated
	if _, err := timer.AddFunc("* * * * *", func() {
		select {
		case minute <- struct{}{}:
		default: // the last minute's tick has not begun yet
		}
	}); err != nil {
		return err
	}
	timer.Start()
	defer timer.Stop()
	for ctx.Err() == nil {
		t := open()
		graceful, cancel := Graceful(ctx)
		_, err := t.Run(graceful)
		cancel()
		if errors.Is(err, ErrElsewhere) {
			return err
		} else if err != nil {
			report(err)
		}
		t.Replies.wait(ctx, minute)
	}
	return nil
}

// wait returns at the next minute, or sooner if replies can be read and one has come.
func (r Replies) wait(ctx context.Context, minute <-chan struct{}) {
	ctx, cancel := context.WithCancel(ctx)
	var listener sync.WaitGroup
	defer listener.Wait()
	defer cancel()
	if r.Receiver.Inbox != nil && r.Memory.Jobs[jobs.Replies].Error == "" {
		listener.Go(func() {
			if r.written(ctx) {
				cancel()
			}
		})
	}
	select {
	case <-ctx.Done():
	case <-minute:
	}
}

// written waits for a message. It confirms none, so it can be cut off at any moment.
func (r Replies) written(ctx context.Context) bool {
	pace := time.NewTicker(time.Second) // for a feed, and for a server that does not wait
	defer pace.Stop()
	for {
		select {
		case <-ctx.Done():
			return false
		case <-pace.C:
		}
		if r.Receiver.Unread(cursor) {
			return true
		} else if r.Workspace.Feed {
			continue
		}
		if waiting, err := r.Receiver.Inbox.Wait(ctx); err != nil || waiting {
			return err == nil // the next tick reports a fault
		}
	}
}
