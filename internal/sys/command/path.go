package command

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ulika/internal/sys/disk"
)

// systemPath has the folders in which systems keep their own programs.
const systemPath = "/usr/bin:/bin:/usr/local/bin:/opt/homebrew/bin:/run/current-system/sw/bin"

// PathWithout returns a PATH without its relative entries and those inside some folders, and with the system's at its end.
func PathWithout(path string, folders ...string) string {
	var unwanted []os.FileInfo
	for _, folder := range folders {
		if info, err := os.Stat(folder); err == nil {
			unwanted = append(unwanted, info)
		}
	}
	kept := slices.DeleteFunc(filepath.SplitList(path), func(entry string) bool {
		return !filepath.IsAbs(entry) || passesThrough(entry, unwanted) || passesThrough(disk.Destination(entry), unwanted)
	})
	return strings.Join(append(kept, systemPath), ":")
}

func passesThrough(path string, folders []os.FileInfo) bool {
	for ; path != filepath.Dir(path); path = filepath.Dir(path) {
		info, err := os.Stat(path)
		if err == nil && slices.ContainsFunc(folders, func(folder os.FileInfo) bool { return os.SameFile(folder, info) }) {
			return true
		}
	}
	return false
}

// OnPath returns each program of a name in the absolute folders of an environment's PATH.
func OnPath(env func(string) string, name string) (found []string) {
	for _, folder := range filepath.SplitList(env("PATH")) {
		path := filepath.Join(folder, name)
		info, err := os.Stat(path)
		if err == nil && filepath.IsAbs(path) && info.Mode().IsRegular() && info.Mode()&0o111 != 0 {
			found = append(found, path)
		}
	}
	return found
}

// Variable returns the value that a program would find under a name in a list of NAME=value: the last one, or "".
func Variable(env []string, name string) string {
	for _, variable := range slices.Backward(env) {
		if value, found := strings.CutPrefix(variable, name+"="); found {
			return value
		}
	}
	return ""
}
