package settings

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"ulika/internal/sys/disk"
)

// A Change turns the text of another program's file into what it should be. A missing file is "".
type Change struct {
	path  string
	apply func(old string) (string, error)
}

// An Edit is the new content of a file. One with no content removes it.
type Edit struct{ Path, Content string }

// Edits are what some changes come to.
type Edits []Edit

// WholeFile is a change to a file that holds nothing but ulika's text.
func WholeFile(path, content string) Change {
	return Change{path, func(string) (string, error) { return content, nil }}
}

// Plan returns an edit for each file that the changes alter, or none if any file cannot be read. It writes nothing.
func Plan(changes ...Change) (edits Edits, err error) {
	const byteOrderMark = "\ufeff"
	for _, c := range changes {
		data, err := os.ReadFile(c.path) // with no limit, since ~/.claude.json grows with its history
		old, marked := strings.CutPrefix(string(data), byteOrderMark)
		changed := old
		if err == nil || errors.Is(err, fs.ErrNotExist) {
			changed, err = c.apply(old)
		}
		switch {
		case err != nil:
			return nil, fmt.Errorf("%s cannot be read, so nothing was written: %w; mend it and run this again", c.path, err)
		case changed == old:
		case marked && changed != "":
			edits = append(edits, Edit{c.path, byteOrderMark + changed})
		default:
			edits = append(edits, Edit{c.path, changed})
		}
	}
	return edits, nil
}

// Apply writes the edits. A new file gets the mode, and an old one keeps its own.
func (edits Edits) Apply(files disk.Disk, newMode fs.FileMode) error {
	for _, e := range edits {
		info, err := os.Lstat(e.Path)
		if e.Content == "" && err == nil && info.Mode().IsRegular() { // a link stays, to an empty file
			if err := files.Remove(e.Path); err != nil {
				return err
			}
			_ = os.Remove(filepath.Dir(e.Path)) // only an empty folder goes
			continue
		}
		mode := newMode
		if disk.Exists(e.Path) {
			mode = disk.Public // with which Write keeps the mode
		}
		if err := files.Write(e.Path, []byte(e.Content), mode); err != nil {
			return err
		}
		disk.RemoveDrafts(e.Path, time.Now()) // of a run that crashed; the upkeep stays out of other programs' folders
	}
	return nil
}

// Paths lists the files, for a person.
func (edits Edits) Paths() string {
	var names []string
	for _, e := range edits {
		names = append(names, e.Path)
	}
	return strings.Join(slices.Compact(names), ", ")
}

// newlineOf returns the line ending that a text uses.
func newlineOf(source string) string {
	if strings.Contains(source, "\r\n") {
		return "\r\n"
	}
	return "\n"
}
