package disk

import (
	"os"
	"path/filepath"
)

// Destination returns where a write to a path would land, with its symlinks followed. The path need not exist.
// It returns "" if a symlink on the way leads to nothing.
func Destination(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	path = filepath.Clean(path)
	if _, err := os.Readlink(path); err == nil || path == filepath.Dir(path) {
		return ""
	}
	folder := Destination(filepath.Dir(path))
	if folder == "" {
		return ""
	}
	return filepath.Join(folder, filepath.Base(path))
}
