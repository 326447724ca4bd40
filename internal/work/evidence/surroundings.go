package evidence

import (
	"context"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"ulika/internal/sys/disk"
)

// homeSettings are the files that `go env -w` and `npm config set` write, and Cargo's.
var homeSettings = []string{".config/go/env", "Library/Application Support/go/env", ".npmrc", ".cargo/config.toml"}

// settings stands for what steers a test runner from outside the checkout.
func (s Site) settings() uint64 {
	sum := xxhash.New()
	for _, variable := range slices.Sorted(slices.Values(s.Runner.Env)) {
		switch name, value, _ := strings.Cut(variable, "="); name {
		case "PATH": // it differs from one shell to the next
		case "HOME":
			for _, file := range homeSettings {
				fmt.Fprintln(sum, describeFile(filepath.Join(value, file)))
			}
		default:
			fmt.Fprintln(sum, variable)
		}
	}
	return sum.Sum64()
}

// surroundingsChanged reports whether something has changed since a start that a test runner
// heeds and git does not show: its settings, a dependency, or another ignored file.
func (s Site) surroundingsChanged(ctx context.Context, start Start) bool {
	if start.Root == "" || !s.inGit() {
		return false
	}
	ignored, err := s.Git(s.Root).Ignored(ctx)
	if err != nil || start.Settings != s.settings() {
		return true
	}
	since, changed := disk.StampOf(filepath.Join(start.dir, startFile)).Modified, false
	for _, top := range ignored {
		if changed || isOutput(top) {
			continue
		}
		_ = filepath.WalkDir(s.path(top), func(path string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil: // what cannot be read steers nothing
			case entry.IsDir() && (kindOf(entry.Name()+"/") == cache || oneOf(entry.Name(), moduleCaches) || s.Ours(path)):
				return fs.SkipDir
			case !entry.IsDir() && disk.StampOf(path).Changed > since && !s.Ours(path):
				changed = true
				return fs.SkipAll
			}
			return ctx.Err()
		})
	}
	return changed
}
