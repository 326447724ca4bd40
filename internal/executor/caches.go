package executor

import (
	"errors"
	"os"
	"path/filepath"
	"time"

	"ulika/internal/disk"
)

// unusedAfter is how long a project's cache is kept after its last command.
const unusedAfter = 30 * 24 * time.Hour

// cacheFolder returns a folder that ulika keeps for the project.
func (e Executor) cacheFolder(kind string) string {
	return filepath.Join(e.Home, ".cache", "ulika", kind, disk.Name(filepath.Base(e.Project)+" "+e.Project+" "+e.Workspace))
}

// makeCache makes a folder that ulika keeps for the project, and notes that it is in use.
func (e Executor) makeCache(kind string) (string, error) {
	if !filepath.IsAbs(e.Home) {
		return "", errors.New("HOME does not name the user's folder")
	}
	folder, now := e.cacheFolder(kind), time.Now() // files' times are by the machine's own clock
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return "", err
	}
	return folder, os.Chtimes(folder, now, now)
}

// BuildsFolder returns where the project's copies keep what they have built, from one to the next.
func (e Executor) BuildsFolder() (string, error) { return e.makeCache("builds") }

// prepareCache returns the project's cache, and the variables that have each toolchain write there.
// A command can put links in it, so ulika follows none from outside the sandbox.
func (e Executor) prepareCache() (folder string, env []string, err error) {
	if folder, err = e.makeCache("projects"); err != nil {
		return "", nil, err
	}
	return folder, []string{
		"XDG_CACHE_HOME=" + folder,
		"GOCACHE=" + filepath.Join(folder, "go-build"),
		"npm_config_cache=" + filepath.Join(folder, "npm"),
	}, nil
}

// PruneCaches removes the caches of the projects in which no command has run for a long time.
func (m Machine) PruneCaches() {
	for _, kind := range []string{"projects", "builds"} {
		parent := filepath.Join(m.Home, ".cache", "ulika", kind)
		entries, _ := os.ReadDir(parent) // no folder, no caches
		for _, entry := range entries {
			if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > unusedAfter {
				disk.RemoveAll(filepath.Join(parent, entry.Name()))
			}
		}
	}
}
