package executor

import (
	"io/fs"
	"os"
	"slices"
	"syscall"
)

// placeholderMode has the sticky bit, which tells a placeholder from an empty folder of the user's.
const placeholderMode = fs.ModeSticky | 0o755

// holdPlaceholders puts an empty folder at each of some paths where there is nothing. Only what exists can be made read-only,
// and a command must not create a folder of settings either. git shows no empty folder.
// Commands that run side by side share them, and the last to call release removes them.
func holdPlaceholders(paths []string) (release func()) {
	var held []*os.File
	for _, path := range paths {
		if placeholder := holdPlaceholder(path); placeholder != nil {
			held = append(held, placeholder)
		}
	}
	return func() {
		for _, placeholder := range slices.Backward(held) { // one may be in another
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
