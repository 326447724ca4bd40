package web

import (
	"context"
	"errors"

	"ulika/internal/app"
	"ulika/internal/sys/disk"
)

// A workspace's first server holds the lock of this folder, and keeps its addresses there. So a second
// `ulika serve` can print the link without sending the secret to whatever has the port.
const (
	runningFolder = "serving"
	addressesFile = runningFolder + "/addresses.json"
)

// Announce records where the page is served, until release is called. It does nothing if another server
// has done so, or if the folder cannot be written, since the page works all the same.
func Announce(ctx context.Context, a *app.App, addresses []Address) (release func()) {
	unlock, err := a.Disk.Lock(ctx, a.Data(runningFolder), 0)
	if err != nil {
		return func() {}
	}
	if err := a.Disk.Save(a.Data(addressesFile), addresses); err != nil {
		unlock()
		return func() {}
	}
	return unlock
}

// Running returns the addresses of the workspace's server, or none if it is not running.
func Running(ctx context.Context, a *app.App) []Address {
	unlock, err := disk.Lock(ctx, a.Data(runningFolder), 0)
	if errors.Is(err, disk.ErrBusy) {
		return disk.Load[[]Address](a.Data(addressesFile))
	}
	if err == nil {
		unlock()
	}
	return nil
}
