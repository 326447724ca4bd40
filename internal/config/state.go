package config

import (
	"cmp"
	"os"
	"path/filepath"
	"syscall"

	"ulika/internal/disk"
)

// State returns a path in the folder of ulika's memory of what it has sent and
// run. That is data/, unless CheckState found it unwritable.
func (w *Workspace) State(name string) string { return filepath.Join(w.state, name) }

// CheckState makes sure that the memory can be written, since a tick without it
// would repeat itself every minute. While data/ refuses writes, a spare folder
// stands in.
func (w *Workspace) CheckState() {
	data, spare := w.Data(""), filepath.Join(cmp.Or(w.Env("XDG_RUNTIME_DIR"), w.Env("TMPDIR"), "/tmp"), "ulika"+disk.Name(w.Dir))
	if w.Unwritable = w.probe(data); w.Unwritable == nil {
		if w.state = data; ownFolder(spare) && w.copyNewer(spare, data) {
			_ = os.RemoveAll(spare) // if it stays, its files are not newer next time
		}
		return
	}
	_ = os.Mkdir(spare, 0o700) // it may be there already
	if w.Stateless = !ownFolder(spare) || w.probe(spare) != nil; !w.Stateless {
		w.state = spare
		w.copyNewer(data, spare)
	}
}

func (w *Workspace) probe(folder string) error {
	path := filepath.Join(folder, ".writable")
	defer os.Remove(path)
	return w.Disk.Overwrite(path, make([]byte, 4096))
}

// ownFolder guards against a folder that another user put in a shared /tmp.
func ownFolder(path string) bool {
	info, err := os.Lstat(path)
	if err != nil || !info.IsDir() {
		return false
	}
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && int(stat.Uid) == os.Getuid()
}

func (w *Workspace) copyNewer(from, to string) bool {
	entries, _ := os.ReadDir(from) // an unreadable folder has nothing to give
	for _, entry := range entries {
		source, target := filepath.Join(from, entry.Name()), filepath.Join(to, entry.Name())
		if filepath.Ext(source) != ".json" || disk.StampOf(source).Modified <= disk.StampOf(target).Modified {
			continue
		}
		if data, err := os.ReadFile(source); err == nil && w.Disk.Write(target, data, disk.Private) != nil {
			return false
		}
	}
	return true
}
