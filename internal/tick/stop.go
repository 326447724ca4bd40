package tick

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"ulika/internal/work/store"
	"ulika/ledger"
)

// errStopped says that the owner's stop has held some proofs back, or cut them short.
var errStopped = errors.New("the owner's stop is in force")

// lookForStopEvery is how often the ledger is read while proofs run. Another tick may be the one to record a stop.
const lookForStopEvery = time.Second

// unlessStopped runs proofs, and cancels them when the owner says stop. After a stop for one project
// it starts them again, since prove leaves out the projects that are stopped.
func unlessStopped(ctx context.Context, s store.Store, prove func(context.Context) error) error {
	for {
		state, err := s.Read(ctx, ledger.Summary())
		if err != nil {
			return err
		} else if state.Stopped("") {
			return errStopped
		}
		if cut, err := untilNextStop(ctx, s, state, prove); !cut {
			return err
		}
	}
}

// untilNextStop runs proofs, and reports whether they were cut short by a stop that was not in force before.
func untilNextStop(ctx context.Context, s store.Store, before *ledger.State,
	prove func(context.Context) error) (cut bool, err error) {
	ctx, cancel := context.WithCancelCause(ctx)
	var watcher sync.WaitGroup
	defer watcher.Wait()
	defer cancel(nil)
	isNew := func(stop ledger.Stop) bool { return !before.Stopped(stop.Project) }
	watcher.Go(func() {
		pace := time.NewTicker(lookForStopEvery)
		defer pace.Stop()
		for {
			select {
			case <-ctx.Done():
				return
			case <-pace.C:
			}
			if state, err := s.Read(ctx, ledger.Summary()); err == nil && slices.ContainsFunc(state.Stops(), isNew) {
				cancel(errStopped)
			}
		}
	})
	err = prove(ctx)
	return err != nil && errors.Is(context.Cause(ctx), errStopped), err
}
