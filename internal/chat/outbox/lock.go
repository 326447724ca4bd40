package outbox

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"time"

	"ulika/internal/chat"
	"ulika/internal/sys/disk"
	"ulika/throttle"
)

// stuckAfter is how long a holder of the lock may show no sign of life. It outlasts one send,
// since other programs show none while they send.
const stuckAfter = chat.SendTime + 5*time.Second

var errNotLocked = errors.New("this process does not hold " + ThrottleFile + ".lock")

// A lock is the outbox's one lock: that of the ThrottleFile, which other programs take too.
// Nothing is saved without it.
type lock struct {
	throttle *throttle.File
	path     string
	taken    os.FileInfo // the file that was locked, or nil if none could be
	release  func()
}

// held is false if there was no file to lock, or another process has since taken this one for stuck.
func (l lock) held() bool {
	if l.taken == nil {
		return false
	}
	current, err := os.Stat(l.path)
	return err == nil && os.SameFile(l.taken, current)
}

// lock waits for as long as the processes before it show signs of life: with a slow chat, a crowd takes minutes.
// A stuck holder loses the lock. Where no lock can be made, the result is not held, so that messages still go out.
func (b *Box) lock(ctx context.Context) (lock, error) {
	l := lock{path: b.state(ThrottleFile + ".lock")}
	for {
		before := disk.StampOf(l.path)
		l.throttle = throttle.OpenContext(ctx, b.state(ThrottleFile), stuckAfter)
		l.release = l.throttle.Close
		if l.throttle.Locked() {
			break
		}
		if ctx.Err() != nil {
			return lock{}, fmt.Errorf("stopped while another process was sending: %w", ctx.Err())
		}
		if b.removeStuckLock(ctx, l.path, before) != nil {
			return l, nil
		}
	}
	l.taken, _ = os.Stat(l.path) // if it is gone already, the lock is not held
	stop := keepTouching(l.path)
	l.release = func() {
		stop()
		l.throttle.Close()
	}
	return l, nil
}

// removeStuckLock removes the lock's file, unless it has been touched or replaced since a stamp was taken.
func (b *Box) removeStuckLock(ctx context.Context, path string, before disk.Stamp) error {
	// A whole crowd gives up at the same moment, and the second must not remove the first one's new file.
	unlock, err := disk.Lock(ctx, b.StateDir, time.Second)
	if err != nil {
		return err
	}
	defer unlock()
	if disk.StampOf(path) != before {
		return nil
	}
	if err := os.Remove(path); err != nil {
		return err
	}
	b.Log.Warn("took the lock from a stuck process", "lock", path)
	return os.WriteFile(path, nil, disk.Private)
}

// keepTouching sets a file's time again and again, until it is stopped.
func keepTouching(path string) (stop func()) {
	touch := func() {
		_ = os.Chtimes(path, time.Time{}, time.Now()) // without it, the others only give up sooner
	}
	touch()
	ticker := time.NewTicker(stuckAfter / 3)
	done := make(chan struct{})
	var toucher sync.WaitGroup
	toucher.Go(func() {
		for {
			select {
			case <-done:
				return
			case <-ticker.C:
				touch()
			}
		}
	})
	return func() {
		ticker.Stop()
		close(done)
		toucher.Wait()
	}
}
