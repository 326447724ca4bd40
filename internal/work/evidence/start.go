package evidence

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/cespare/xxhash/v2"

	"ulika/internal/sys/disk"
	"ulika/internal/sys/git"
	"ulika/internal/work/check"
	"ulika/internal/work/executor"
)

// A Start is how a site stood before the work.
type Start struct {
	Run // of its check, at that time
	// State is the same for two starts if nothing that git shows differs between them.
	State uint64 `json:"state,omitzero"`
	Root  string `json:"root"`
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

// savedBeside is where an earlier release saved a loose file.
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
	own := s.files()
	commits = map[string]string{}
	loose = slices.Collect(maps.Keys(own.Named))
	for _, glob := range own.Globs {
		matches, _ := doublestar.Glob(os.DirFS(s.Root), strings.ReplaceAll(glob, "**", "*")) // as sh reads it
		loose = append(loose, matches...)
	}
	for folders := []string{""}; s.inGit() && len(folders) > 0; folders = folders[1:] {
		repo := s.Git(s.path(folders[0]))
		changed, untracked, ignored, unlisted := repo.Status(ctx)
		index, unread := repo.Index(ctx)
		if err := cmp.Or(unlisted, unread); err != nil {
			return nil, nil, err
		}
		commits[folders[0]] = repo.Resolve(ctx, "HEAD")
		for _, file := range slices.Concat(changed, untracked, index.Overlooked) {
			if file = path.Join(folders[0], file); !s.Ours(s.path(file)) && kindOf(file) == plain {
				loose = append(loose, file)
			}
		}
		for _, file := range ignored {
			if whole := path.Join(folders[0], file); !strings.HasSuffix(file, "/") && kindOf(whole) == plain && own.Role(whole) != check.Work {
				loose = append(loose, whole)
			}
		}
		for _, submodule := range index.Submodules {
			if folder := path.Join(folders[0], submodule); git.Locate(s.path(folder)).Root == s.path(folder) {
				folders = append(folders, folder)
			}
		}
	}
	slices.Sort(loose)
	return commits, slices.Compact(loose), nil
}

// state stands for how a site is now. Ignored files are no part of it.
func (s Site) state(commits map[string]string, loose []string) uint64 {
	sum := xxhash.New()
	fmt.Fprintln(sum, s.Check.Script, s.Folder, commits)
	for _, file := range loose {
		fmt.Fprintln(sum, file, describeFile(s.path(file)))
	}
	return sum.Sum64()
}

// Repeats reports whether a run of the check would only repeat that of an earlier start: nothing has changed,
// and nothing outside the checkout decides it.
func (s Site) Repeats(ctx context.Context, earlier Start) bool {
	rights, _ := s.Runner.Rights(ctx, s.Command)
	sameRights := earlier.Sandboxed == (rights == executor.Sandboxed)
	if earlier.Outcome == "" || !sameRights || !s.inGit() || !earlier.Suite && (!earlier.Sandboxed || earlier.Root != s.Root) {
		return false
	}
	commits, loose, err := s.survey(ctx)
	return err == nil && s.state(commits, loose) == earlier.State
}
