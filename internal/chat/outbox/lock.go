package outbox

import (
	"context"
	"errors"
	"os"
	"sync"
	"time"

	"ulika/internal/chat"
	"ulika/internal/sys/disk"
	"ulika/throttle"
)

const (
	// lockWait outlasts one send, so racing processes wait for its outcome.
	lockWait = chat.SendTime + 5*time.Second
	// leastWait is for the throttle's lock, however long the wait for a turn has been.
	leastWait = 500 * time.Millisecond
	// turnFolder is locked by the ulika process whose turn it is.
	turnFolder = "sending"
)

// lock takes this process's turn, and then the lock that other programs share. It cannot fail: a lock
// that is stuck is done without.
func (b *Box) lock(ctx context.Context) (_ *throttle.File, unlock func()) {
	began := time.Now()
	endTurn := b.takeTurn(ctx)
	wait := max(lockWait-time.Since(began), leastWait)
	if b.throttleStuck {
		wait = 0
	}
	file := throttle.OpenContext(ctx, b.state(ThrottleFile), wait)
	b.throttleStuck = b.throttleStuck || !file.Locked()
	return file, func() { file.Close(); endTurn() }
}

// takeTurn waits for as long as the processes before it show signs of life. With a slow chat, a crowd
// takes far longer than lockWait, and to go without a turn then would overwrite the others' records.
func (b *Box) takeTurn(ctx context.Context) (end func()) {
	folder, wait := b.state(turnFolder), lockWait
	if b.turnStuck {
		wait = 0
	}
	for {
		before := disk.StampOf(folder)
		unlock, err := b.Disk.Lock(ctx, folder, wait)
		if err == nil {
			stop := showLife(folder)
			return func() { stop(); unlock() }
		}
		if b.turnStuck = !errors.Is(err, disk.ErrBusy) || ctx.Err() != nil || disk.StampOf(folder) == before; b.turnStuck {
			return func() {}
		}
	}
}

// showLife keeps setting a folder's times, until it is stopped.
func showLife(folder string) (stop func()) {
	touch := func() { _ = os.Chtimes(folder, time.Time{}, time.Now()) } // without it, the others only give up sooner
	touch()
	var beating sync.WaitGroup
	done, beat := make(chan struct{}), time.NewTicker(lockWait/3)
	beating.Go(func() {
		for {
			select {
			case <-done:
				return
			case <-beat.C:
				touch()
			}
		}
	})
	return func() { beat.Stop(); close(done); beating.Wait() }
}
