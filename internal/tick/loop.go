package tick

import (
	"context"
	"errors"
	"sync"
	"time"

	"ulika/internal/jobs"

	"github.com/robfig/cron/v3"
)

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
		if r.Receiver.Unread(reader) {
			return true
		} else if r.Workspace.Feed {
			continue
		}
		if waiting, err := r.Receiver.Inbox.Wait(ctx); err != nil || waiting {
			return err == nil // the next tick reports a fault
		}
	}
}
