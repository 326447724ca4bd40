package executor

import (
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// placeholderMode has the sticky bit, which tells a placeholder from an empty folder of the user's.
const placeholderMode = fs.ModeSticky | 0o755

// holdPlaceholders puts an empty folder under each name that a folder lacks. Only what exists can be made read-only,
// and a command must not create a settings file either. git shows no empty folder.
// Commands that run side by side share them, and the last to call release removes them.
func holdPlaceholders(root string, names []string) (release func()) {
	var held []*os.File
	for _, name := range names {
		if placeholder := holdPlaceholder(filepath.Join(root, name)); placeholder != nil {
			held = append(held, placeholder)
		}
	}
	return func() {
		for _, placeholder := range held {
			if syscall.Flock(int(placeholder.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) == nil {
				_ = syscall.Rmdir(placeholder.Name()) // one that the user has begun to fill stays
			}
			placeholder.Close()
		}
	}
}

// holdPlaceholder returns the placeholder at a path with a shared lock on it, or nil if something else is there.
func holdPlaceholder(path string) *os.File {
	for {
		_ = os.Mkdir(path, placeholderMode) // where ulika cannot make it, no command can
		info, err := os.Lstat(path)
		if err != nil || !info.IsDir() || info.Mode()&fs.ModeSticky == 0 {
			return nil
		}
		placeholder, err := os.Open(path)
		if os.IsNotExist(err) {
			continue
		} else if err != nil {
			return nil
		}
		_ = syscall.Flock(int(placeholder.Fd()), syscall.LOCK_SH) // with no locks, none is removed either
		opened, _ := placeholder.Stat()
		if now, err := os.Lstat(path); err == nil && os.SameFile(opened, now) {
			return placeholder
		}
		placeholder.Close() // another command has just ended, and removed it
	}
}
