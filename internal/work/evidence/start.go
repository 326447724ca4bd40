package evidence

import (
	"cmp"
	"context"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"ulika/internal/sys/disk"
	"ulika/internal/sys/git"
	"ulika/internal/work/executor"
)

// A Site is where a check runs.
type Site struct {
	Root    string // the top of the checkout, or with none, the folder itself
	Folder  string // where the command runs, from Root
	Command string
	Runner  executor.Executor // runs it there
	Git     func(dir string) git.Repo
	// Patterns name more tests, as in .gitignore.
	Patterns []string
	// Ours reports whether a file, by its whole path, is ulika's own, and so no work.
	Ours func(path string) bool
}

func (s Site) own() ownFiles { return ownFilesOf(s.Command, s.Root, s.Folder, s.Patterns) }

func (s Site) inGit() bool { return git.Locate(s.Root).Root == s.Root }

func (s Site) path(file string) string { return filepath.Join(s.Root, file) }

// A Start is how a site stood before the work.
type Start struct {
	Outcome   Outcome `json:"outcome,omitzero"`
	Suite     bool    `json:"suite,omitzero"` // a test runner printed that run
	Sandboxed bool    `json:"sandboxed,omitzero"`
	Settings  uint64  `json:"settings,omitzero"`
	Root      string  `json:"root"`
	// Commits has the commit of the checkout under "", and that of each submodule under its path.
	Commits map[string]string `json:"commits,omitzero"`
	// Loose has the files that were not as those commits have them. Most are saved while the task is open.
	Loose map[string]looseFile `json:"loose,omitzero"`

	dir    string
	starts Starts
}

type looseFile struct {
	Was     string     `json:"was,omitzero"` // as describeFile has it
	Absent  bool       `json:"absent,omitzero"`
	Unsaved disk.Stamp `json:"unsaved,omitzero"`
}

// saved returns where the content of a loose file is, or "" if it is not kept.
func (s Start) saved(file string) string {
	was := s.Loose[file].Was
	for _, path := range []string{s.starts.content(was), s.savedBeside(file)} {
		if _, err := os.Lstat(path); err == nil && was != "" {
			return path
		}
	}
	return ""
}

func (s Start) savedBeside(file string) string { return filepath.Join(s.dir, "files", file) }

// changed reports whether a file differs from the start. old is how a commit had it.
func (s Start) changed(file, now, old string) bool {
	switch loose := s.Loose[file]; {
	case loose.Unsaved != (disk.Stamp{}):
		return loose.Unsaved != disk.StampOf(now)
	case loose.Was != "" && s.saved(file) == "":
		return loose.Was != describeFile(now)
	}
	return !sameFile(now, old)
}

// survey returns the commits of the checkout and its submodules, and the files that may differ
// from them: the uncommitted ones, and those of the check's own that git does not watch.
func (s Site) survey(ctx context.Context) (commits map[string]string, loose []string, err error) {
	own, commits := s.own(), map[string]string{}
	loose = slices.Collect(maps.Keys(own.named))
	for _, glob := range own.globs {
		matches, _ := doublestar.Glob(os.DirFS(s.Root), strings.ReplaceAll(glob, "**", "*")) // as sh reads it
		loose = append(loose, matches...)
	}
	for folders := []string{""}; s.inGit() && len(folders) > 0; folders = folders[1:] {
		repo := s.Git(s.path(folders[0]))
		changed, untracked, unlisted := repo.Uncommitted(ctx)
		submodules, overlooked, unread := repo.Unwatched(ctx)
		ignored, unknown := repo.Ignored(ctx)
		if err := cmp.Or(unlisted, unread, unknown); err != nil {
			return nil, nil, err
		}
		commits[folders[0]] = repo.Resolve(ctx, "HEAD")
		for _, file := range slices.Concat(changed, untracked, overlooked) {
			if file = path.Join(folders[0], file); !s.Ours(s.path(file)) && kindOf(file) == plain {
				loose = append(loose, file)
			}
		}
		for _, file := range ignored {
			if whole := path.Join(folders[0], file); !strings.HasSuffix(file, "/") && kindOf(whole) == plain && own.roleOf(whole) != work {
				loose = append(loose, whole)
			}
		}
		for _, submodule := range submodules {
			if folder := path.Join(folders[0], submodule); git.Locate(s.path(folder)).Root == s.path(folder) {
				folders = append(folders, folder)
			}
		}
	}
	slices.Sort(loose)
	return commits, slices.Compact(loose), nil
}
