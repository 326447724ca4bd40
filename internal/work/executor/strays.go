package executor

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"syscall"

	"ulika/internal/sys/disk"
)

// A stray is a settings file that appeared while a command ran. Such a name can have no placeholder: a folder or an
// empty file would break a suite that parses every *.json, and git would offer any file for the next commit.

// setStraysAside takes away the files that are now at some paths where there was nothing, and returns a line about each.
// The user may have saved one just then, so it is kept in the cache.
func (e Executor) setStraysAside(paths []string) (lines []string) {
	for _, path := range paths {
		info, err := os.Lstat(path)
		// A link in place of its folder would lead to somebody's own file.
		if err != nil || info.IsDir() || disk.Real(filepath.Dir(path)) != filepath.Dir(path) {
			continue
		}
		kept, err := e.setAside(path, info.Mode())
		if err != nil {
			lines = append(lines, fmt.Sprintf("a command may not make %s, which could not be removed: %v", path, err))
		} else {
			lines = append(lines, fmt.Sprintf("a command may not make %s, so it was moved to %s", path, kept))
		}
	}
	return lines
}

// setAside goes through an os.Root, so that a command which still runs cannot lead it out of the checkout.
func (e Executor) setAside(path string, mode os.FileMode) (kept string, _ error) {
	root, err := os.OpenRoot(e.Root)
	if err != nil {
		return "", err
	}
	defer root.Close()
	name, err := filepath.Rel(disk.Real(e.Root), path)
	if err != nil {
		return "", err
	}
	folder, err := e.makeCache("strays")
	if err != nil {
		return "", err
	}
	saved, err := os.CreateTemp(folder, "*-"+filepath.Base(name))
	if err != nil {
		return "", err
	}
	defer saved.Close()
	// These fail for one that was made unreadable, or for a pipe. It goes all the same.
	if mode&os.ModeSymlink != 0 {
		target, _ := root.Readlink(name)
		_, _ = saved.WriteString(target)
	} else if file, err := root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0); err == nil {
		defer file.Close()
		const largest = 16 << 20
		_, _ = io.CopyN(saved, file, largest)
	}
	return saved.Name(), root.Remove(name)
}
