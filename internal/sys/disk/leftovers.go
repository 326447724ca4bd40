package disk

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"time"
)

// StaleAfter is the age at which a temporary file is taken to be left by a crash.
const StaleAfter = 24 * time.Hour

// RemoveDrafts removes the temporary files that a Write to path left before some time.
// The last part of path may be a pattern. Failure is ignored: a leftover does no harm that is worth an alert.
func RemoveDrafts(path string, before time.Time) {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	// renameio adds a random 63-bit number. Fewer digits could be a date in a name of the user's.
	folder, draft := filepath.Dir(path), "."+filepath.Base(path)
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		name := entry.Name()
		stem := strings.TrimRight(name, "0123456789")
		matches, _ := filepath.Match(draft, stem)
		isDraft := matches && len(name)-len(stem) >= 15 && entry.Type().IsRegular()
		if isDraft && isOursAndOlder(entry, before) {
			os.Remove(filepath.Join(folder, name))
		}
	}
}

// isOursAndOlder reports whether a file is this user's, and was last changed before some time.
func isOursAndOlder(entry fs.DirEntry, before time.Time) bool {
	info, err := entry.Info()
	if err != nil {
		return false
	}
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && int(stat.Uid) == os.Getuid() && info.ModTime().Before(before)
}

// A Purpose is what a scratch folder is for, and is part of its name.
type Purpose string

// The purposes. RemoveScratch knows a folder by them.
const (
	ForCopy    Purpose = "copy"
	ForIndex   Purpose = "index"
	ForMerge   Purpose = "merge"
	ForDemo    Purpose = "demo"
	ForCrontab Purpose = "crontab"
)

// Scratch makes a folder in the temporary folder, and returns how to remove it.
// It is locked until then, by which RemoveScratch knows that it is in use.
func Scratch(purpose Purpose) (folder string, remove func(), err error) {
	if folder, err = os.MkdirTemp("", "ulika-"+string(purpose)+"-"); err != nil {
		return "", nil, err
	}
	unlock, err := Lock(context.Background(), folder, 0)
	if err != nil { // where nothing can be locked, RemoveScratch removes nothing
		unlock = func() {}
	}
	return folder, func() { RemoveAll(folder); unlock() }, nil
}

// RemoveScratch removes the scratch folders that were last changed before some time, and that no process holds.
func RemoveScratch(ctx context.Context, before time.Time) {
	scratch := regexp.MustCompile(`^ulika-(` + string(ForCopy+"|"+ForIndex+"|"+ForMerge+"|"+ForDemo+"|"+ForCrontab) + `)-\d+$`)
	entries, _ := os.ReadDir(os.TempDir())
	for _, entry := range entries {
		if ctx.Err() != nil || !entry.IsDir() || !scratch.MatchString(entry.Name()) || !isOursAndOlder(entry, before) {
			continue
		}
		folder := filepath.Join(os.TempDir(), entry.Name())
		if unlock, err := Lock(ctx, folder, 0); err == nil {
			RemoveAll(folder)
			unlock()
		}
	}
}

// RemoveAll also removes what a run has left read-only, as Go does its module cache. It follows no symlink.
func RemoveAll(dir string) {
	if os.RemoveAll(dir) == nil {
		return
	}
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700) // the second try fails in its turn
		}
		return nil
	})
	os.RemoveAll(dir)
}
