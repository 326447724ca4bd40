package disk

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/gofrs/flock"
)

// ErrBusy means that another process holds the lock.
var ErrBusy = errors.New("another ulika process holds the lock")

// Lock locks an existing folder and returns how to unlock it. It waits for at
// most wait, and no longer than ctx lasts. A folder is locked, not a file,
// because git replaces files and a full disk refuses new ones. The lock ends
// with the process, so it is never stale.
func Lock(ctx context.Context, folder string, wait time.Duration) (unlock func(), err error) {
	lock := flock.New(folder, flock.SetFlag(os.O_RDONLY))
	held, err := lock.TryLock()
	if !held && err == nil {
		waiting, cancel := context.WithTimeout(ctx, wait)
		defer cancel()
		if held, err = lock.TryLockContext(waiting, 3*time.Millisecond); !held && waiting.Err() != nil {
			err = errors.Join(fmt.Errorf("%s: %w; try again", folder, ErrBusy), ctx.Err())
		}
	}
	if err != nil {
		return nil, err
	}
	return func() { _ = lock.Close() }, nil
}

// Lock makes a private folder if need be, and locks it.
func (d Disk) Lock(ctx context.Context, folder string, wait time.Duration) (unlock func(), err error) {
	if !Exists(folder) {
		if err := d.prepare(folder+"/.", Private); err != nil {
			return nil, err
		}
	}
	return Lock(ctx, folder, wait)
}
