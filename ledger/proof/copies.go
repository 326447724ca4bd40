package proof

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"ulika/internal/sys/disk"
)

// PutBack returns to the folder the proof files that only Copies has, and copies those that it lacks.
func (f Files) PutBack() error {
	if f.Copies == "" {
		return nil
	}
	_ = f.copyAll(f.Dir, f.Copies, 0o700) // a failure costs only their protection from git
	return f.copyAll(f.Copies, f.Dir, 0o755)
}

func (f Files) copyAll(from, to string, folderMode fs.FileMode) (err error) {
	entries, _ := os.ReadDir(from) // there may be no proof file yet
	for _, entry := range entries {
		if target := filepath.Join(to, entry.Name()); entry.Type().IsRegular() && !disk.Exists(target) {
			err = errors.Join(err, f.duplicate(filepath.Join(from, entry.Name()), target, folderMode))
		}
	}
	return err
}

// duplicate makes a hard link, which takes no space, or else a copy.
func (f Files) duplicate(from, to string, folderMode fs.FileMode) error {
	files := disk.Disk{BeforeWrite: f.BeforeWrite}
	if err := files.Allow(to); err != nil {
		return err
	} else if err := os.MkdirAll(filepath.Dir(to), folderMode); err != nil || os.Link(from, to) == nil {
		return err
	}
	data, err := os.ReadFile(from)
	if err == nil {
		_, err = files.Create(to, data, disk.Public)
	}
	return err
}
