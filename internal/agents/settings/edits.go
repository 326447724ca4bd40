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
type Edit struct {
	Path, Content string
	change        Change
}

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
			edits = append(edits, Edit{c.path, byteOrderMark + changed, c})
		default:
			edits = append(edits, Edit{c.path, changed, c})
		}
	}
	return edits, nil
}

// Apply writes the edits, and returns those that it wrote. It passes over read-only files, and ends with a ReadOnlyError for them.
func (edits Edits) Apply(files disk.Disk, newMode fs.FileMode) (written Edits, err error) {
	var readOnly ReadOnlyError
	for _, e := range edits {
		switch err := e.write(files, newMode); {
		case err == nil:
			written = append(written, e)
		case disk.Unwritable(err) != "":
			readOnly = append(readOnly, e)
		default:
			return written, err
		}
	}
	if len(readOnly) > 0 {
		return written, readOnly
	}
	return written, nil
}

// write gives a new file the mode. An old one keeps its own.
func (e Edit) write(files disk.Disk, newMode fs.FileMode) error {
	info, err := os.Lstat(e.Path)
	if e.Content == "" && err == nil && info.Mode().IsRegular() { // a link stays, to an empty file
		if err := files.Remove(e.Path); err != nil {
			return err
		}
		_ = os.Remove(filepath.Dir(e.Path)) // only an empty folder goes
		return nil
	}
	mode := newMode
	if disk.Exists(e.Path) {
		mode = disk.Public // with which Write keeps the mode
	}
	if err := files.Write(e.Path, []byte(e.Content), mode); err != nil {
		return err
	}
	disk.RemoveDrafts(e.Path, time.Now()) // of a run that crashed; the upkeep stays out of other programs' folders
	return nil
}

// A ReadOnlyError is the edits that the user must make by hand, as where Nix manages the files.
type ReadOnlyError Edits

// Error shows only ulika's part of each file, since the rest may hold a login.
func (r ReadOnlyError) Error() string {
	var out strings.Builder
	for _, e := range r {
		if part, _ := e.change.apply(""); part != "" { // it has worked on the real file
			fmt.Fprintf(&out, "%s is read-only, so merge this into it by hand:\n\n%s\n\n", e.Path, strings.TrimSpace(part))
		} else {
			fmt.Fprintf(&out, "%s is read-only, so take ulika out of it by hand.\n", e.Path)
		}
	}
	return out.String() + "Then run this again"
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
