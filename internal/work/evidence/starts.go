package evidence

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"

	"ulika/internal/sys/disk"
)

// A start saves this many bytes of uncommitted files. Of the rest it only knows whether they change.
const maxSaved = 64 << 20

const (
	startFile      = "start.json"
	contentsFolder = "contents"
	startsWait     = time.Minute
)

// Starts is the folder that keeps how each task's checkout stood before the work. It has a folder for each
// task, with a small record for each start, and one for the contents of files, which all of them share.
type Starts struct {
	Dir  string
	Disk disk.Disk
}

func (s Starts) folder(task, at string) string { return filepath.Join(s.Dir, disk.Name(task), at) }

// content returns where a file is saved that describeFile has described.
func (s Starts) content(description string) string {
	return filepath.Join(s.Dir, contentsFolder, disk.Name(description))
}

// Load reads one of a task's starts. With none, its Root is "".
func (s Starts) Load(task, at string) Start { return s.load(s.folder(task, at)) }

func (s Starts) load(dir string) Start {
	start := disk.Load[Start](filepath.Join(dir, startFile))
	start.dir, start.starts = dir, s
	for file, loose := range start.Loose {
		if loose == (looseFile{}) { // an earlier release saved it beside the record
			start.Loose[file] = looseFile{Was: describeFile(start.savedBeside(file))}
		}
	}
	return start
}

// Save remembers how a site stands now, beside what a run of its check has just shown.
func (s Starts) Save(ctx context.Context, task, at string, site Site, run Run) error {
	commits, loose, err := site.survey(ctx)
	if err != nil {
		return err
	}
	unlock, err := s.Disk.Lock(ctx, s.Dir, startsWait)
	if err != nil {
		return err
	}
	defer unlock()
	if err := s.Disk.Allow(s.folder(task, at)); err != nil {
		return err
	}
	start := Start{Run: run, State: site.state(commits, loose), Root: site.Root, Commits: commits, Loose: map[string]looseFile{}}
	var total int64
	for _, file := range loose {
		info, err := os.Lstat(site.path(file))
		if err != nil {
			start.Loose[file] = looseFile{Absent: true}
			continue
		}
		if info.IsDir() {
			continue
		}
		start.Loose[file] = looseFile{Unsaved: disk.StampOf(site.path(file))}
		if total+info.Size() > maxSaved {
			continue
		}
		if was, err := s.keep(site.path(file)); err == nil {
			start.Loose[file] = looseFile{Was: was}
			total += info.Size()
		}
	}
	line, _ := disk.Line(start) // it is plain data
	return s.Disk.Overwrite(filepath.Join(s.folder(task, at), startFile), line)
}

// keep saves a file, unless one like it is saved already, and returns its description.
func (s Starts) keep(file string) (string, error) {
	description := describeFile(file)
	if _, err := os.Lstat(s.content(description)); err == nil {
		return description, nil
	}
	draft := filepath.Join(s.Dir, contentsFolder, "draft")
	if err := replaceFile(file, draft); err != nil {
		return "", err
	}
	description = describeFile(draft) // the file may have changed meanwhile
	return description, os.Rename(draft, s.content(description))
}

// Prune removes the contents that no open task needs, and the records of the tasks that cannot be opened again.
// tasks returns, by its key, whether each of the others is open. It is called once no start can be added.
func (s Starts) Prune(ctx context.Context, tasks func() (map[string]bool, error)) error {
	if !disk.Exists(s.Dir) {
		return nil
	}
	unlock, err := s.Disk.Lock(ctx, s.Dir, startsWait)
	if err != nil {
		return err
	}
	defer unlock()
	known, err := tasks()
	if err = errors.Join(err, s.Disk.Allow(s.Dir)); err != nil {
		return err
	}
	needed := map[string]bool{filepath.Join(s.Dir, contentsFolder): true}
	for task, open := range known {
		needed[s.folder(task, "")] = true
		starts, _ := os.ReadDir(s.folder(task, "")) // most tasks have no verify
		for _, at := range starts {
			start := s.Load(task, at.Name())
			err = errors.Join(err, s.migrate(start, open))
			for _, loose := range start.Loose {
				needed[s.content(loose.Was)] = needed[s.content(loose.Was)] || open
			}
		}
	}
	for _, folder := range []string{s.Dir, filepath.Join(s.Dir, contentsFolder)} {
		entries, _ := os.ReadDir(folder) // no file may have been saved yet
		for _, entry := range entries {
			if path := filepath.Join(folder, entry.Name()); !needed[path] {
				err = errors.Join(err, os.RemoveAll(path))
			}
		}
	}
	return err
}

// migrate moves the files that an earlier release saved beside a record to the shared contents.
func (s Starts) migrate(start Start, open bool) error {
	if !disk.Exists(start.savedBeside("")) {
		return nil
	}
	for file, loose := range start.Loose {
		if open && loose.Was != "" {
			if _, err := s.keep(start.saved(file)); err != nil {
				return err
			}
		}
	}
	if err := s.Disk.Save(filepath.Join(start.dir, startFile), start); err != nil {
		return err
	}
	return os.RemoveAll(start.savedBeside(""))
}
