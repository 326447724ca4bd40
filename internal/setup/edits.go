package setup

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

// A change turns the text of another program's file into what it should be. A missing file is "".
type change struct {
	path  string
	apply func(old string) (string, error)
}

// An edit is the new content of a file. One with no content removes it.
type edit struct{ name, content string }

// wholeFile is a change to a file that holds nothing but ulika's text.
func wholeFile(path, content string) change {
	return change{path, func(string) (string, error) { return content, nil }}
}

// plan returns an edit for each file that the changes alter, or none if any file cannot be read. It writes nothing.
func plan(changes ...change) (edits []edit, err error) {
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
			edits = append(edits, edit{c.path, byteOrderMark + changed})
		default:
			edits = append(edits, edit{c.path, changed})
		}
	}
	return edits, nil
}

// applyEdits writes what plan has worked out. A new file gets the mode, and an old one keeps its own.
func applyEdits(files disk.Disk, edits []edit, newMode fs.FileMode) error {
	for _, e := range edits {
		if info, err := os.Lstat(e.name); e.content == "" && err == nil && info.Mode().IsRegular() { // a link stays, to an empty file
			if err := files.Remove(e.name); err != nil {
				return err
			}
			_ = os.Remove(filepath.Dir(e.name)) // only an empty folder goes
			continue
		}
		mode := newMode
		if disk.Exists(e.name) {
			mode = disk.Public // with which Write keeps the mode
		}
		if err := files.Write(e.name, []byte(e.content), mode); err != nil {
			return err
		}
		disk.RemoveDrafts(e.name, time.Now()) // of a run that crashed; the upkeep stays out of other programs' folders
	}
	return nil
}

func editedNames(edits []edit) string {
	var names []string
	for _, e := range edits {
		names = append(names, e.name)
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
