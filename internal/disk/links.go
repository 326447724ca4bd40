package disk

import (
	"os"
	"path/filepath"
)

// Real returns where a write to a path would land, with its symlinks followed. The path need not exist.
// It returns "" if a symlink on the way leads to nothing.
func Real(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	path = filepath.Clean(path)
	if _, err := os.Readlink(path); err == nil || path == filepath.Dir(path) {
		return ""
	}
	folder := Real(filepath.Dir(path))
	if folder == "" {
		return ""
	}
	return filepath.Join(folder, filepath.Base(path))
}
