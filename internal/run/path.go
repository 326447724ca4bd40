package run

import (
	"os"
	"path/filepath"
)

// OnPath returns each program of a name in the absolute folders of an environment's PATH.
func OnPath(env func(string) string, name string) (found []string) {
	for _, folder := range filepath.SplitList(env("PATH")) {
		path := filepath.Join(folder, name)
		if info, err := os.Stat(path); err == nil && filepath.IsAbs(path) && info.Mode().IsRegular() && info.Mode()&0o111 != 0 {
			found = append(found, path)
		}
	}
	return found
}
