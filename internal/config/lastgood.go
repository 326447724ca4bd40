package config

import (
	"bytes"
	"errors"
	"io/fs"
	"os"

	"github.com/pelletier/go-toml/v2"

	"ulika/internal/sys/disk"
	"ulika/internal/sys/git"
)

// lastGoodFile, in data/, is a copy of the last ulika.toml that could be used.
const lastGoodFile = "last-good.toml"

// loadSettings reads ulika.toml. If that can be used it is copied, and if not, the copy is used.
func (w *Workspace) loadSettings() {
	source, unread := disk.Text(w.Path(FileName))
	good, noCopy := os.ReadFile(w.Data(lastGoodFile))
	missing := errors.Is(unread, fs.ErrNotExist)
	if missing && git.Locate(w.Dir).Exists() { // a stash or a change of branch may have taken it
		source = good
	}
	w.Settings, w.Broken = Parse(source, w.Env)
	if unread != nil && !missing {
		w.Broken = &Error{Text: unread.Error()}
	}
	if w.Broken == nil && bytes.Equal(source, good) {
		return
	}
	last, err := Parse(good, w.Env)
	hasLast := noCopy == nil && err == nil
	if w.Broken == nil && hasLast {
		w.Broken = loss(source, good, w.Owner, last.Owner)
	}
	switch {
	case w.Broken == nil:
		_ = w.Disk.Write(w.Data(lastGoodFile), source, disk.Private) // the tick reports an unwritable data/
	case hasLast:
		w.Settings, w.LastGood = last, true
	}
}

// loss returns the fault of valid settings that look like what a full disk or a slip leaves of the last good ones.
// With no owner, ulika would have nobody to tell.
func loss(source, good []byte, owner, lastOwner int64) error {
	const fix = "; restore it from data/" + lastGoodFile + ", or delete that copy if you meant it"
	switch {
	case setsNothing(source) && !setsNothing(good):
		return &Error{Text: "it is empty or missing" + fix}
	case owner == 0 && lastOwner != 0:
		return &Error{Key: "[telegram] owner", Text: "is gone" + fix}
	}
	return nil
}

// setsNothing reports whether settings have only comments and space.
func setsNothing(source []byte) bool {
	var values map[string]any
	return toml.Unmarshal(source, &values) == nil && len(values) == 0
}
