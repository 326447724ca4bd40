package tick

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/robfig/cron/v3"

	"ulika/internal/app"
	"ulika/ledger"
)

const (
	longPoll = 50 * time.Second
	// stopGrace is how long a tick may go on after it was told to stop, so that a
	// send under way is recorded.
	stopGrace = 5 * time.Second
)

// Graceful returns a context that ends a little after its parent.
func Graceful(parent context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(parent))
	release := context.AfterFunc(parent, func() { time.AfterFunc(stopGrace, cancel) })
	return ctx, func() { release(); cancel() }
}

// Loop ticks every minute, and at once when the owner writes, until ctx ends. It
// opens the workspace afresh each time, so a change of settings needs no restart.
func Loop(ctx context.Context, open func() *app.App, report func(error)) error {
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
		a := open()
		graceful, cancel := Graceful(ctx)
		_, err := Run(graceful, a)
		cancel()
		if _, refused := errors.AsType[ledger.Refusal](err); refused {
			return err
		} else if err != nil {
			report(err)
		}
		wait(ctx, a, minute, a.LastRuns().Jobs["replies"].Error == "")
	}
	return nil
}

// wait returns at the next minute, or sooner if it listens and a message has come.
func wait(ctx context.Context, a *app.App, minute <-chan struct{}, listen bool) {
	ctx, cancel := context.WithCancel(ctx)
	var listener sync.WaitGroup
	defer listener.Wait()
	defer cancel()
	if listen && a.Chat != nil {
		listener.Go(func() {
			if written(ctx, a) {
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
func written(ctx context.Context, a *app.App) bool {
	pace := time.NewTicker(time.Second) // for a feed, and for a server that does not wait
	defer pace.Stop()
	for {
		select {
		case <-ctx.Done():
			return false
		case <-pace.C:
		}
		if a.Chatlog.Unread(reader) {
			return true
		} else if a.Feed {
			continue
		}
		if batch, err := a.Chat.Updates(ctx, 0, longPoll); err != nil || len(batch.Updates) > 0 {
			return err == nil // the next tick reports a fault
		}
	}
}
