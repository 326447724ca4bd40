package git

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"slices"

	"ulika/internal/sys/disk"
)

// HooksPaths returns every folder that core.hooksPath names for the user's own git. The Repo must be at the top of its checkout.
func (r Repo) HooksPaths(ctx context.Context) (folders []string) {
	named, _ := r.paths(ctx, "config", "-z", "--path", "--get-all", "core.hooksPath") // a config that git cannot read runs no hook
	for _, folder := range named {
		if folder != os.DevNull { // which ulika gives to every call
			folders = append(folders, resolve(r.runner.Dir, folder))
		}
	}
	return slices.Compact(folders)
}

// SetsHooksPath reports whether the repository's own config seems to have core.hooksPath. It starts no process.
func (c Checkout) SetsHooksPath() bool {
	config, _ := disk.Text(filepath.Join(c.Common, "config")) // with none, nothing is set
	return bytes.Contains(bytes.ToLower(config), []byte("hookspath"))
}
