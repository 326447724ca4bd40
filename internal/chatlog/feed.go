package chatlog

import (
	"github.com/gofrs/flock"

	"ulika/internal/disk"
)

// Feeding marks this process as one that keeps the journal fresh, until it
// calls stop or dies. Any number of processes may.
func (l Log) Feeding() (stop func(), err error) {
	if _, err := l.Disk.Create(l.path("feed.lock"), nil, disk.Private); err != nil {
		return nil, err
	}
	lock := flock.New(l.path("feed.lock"))
	return func() { _ = lock.Close() }, lock.RLock()
}

// FeedAlive reports whether any process is Feeding.
func (l Log) FeedAlive() bool {
	if !disk.Exists(l.path("feed.lock")) {
		return false
	}
	lock := flock.New(l.path("feed.lock"))
	defer lock.Close()
	free, err := lock.TryLock()
	return !free && err == nil
}
