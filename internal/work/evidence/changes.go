package evidence

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"ulika/internal/sys/disk"
)

// Changes are the files of a site that the agent has changed since a start.
type Changes struct {
	Roles   map[string]role
	Foreign bool // other people's commits came in too

	foreignOwn bool // and changed a script that the command runs

	site Site
	own  ownFiles
	old  string // a folder with each file as it was, unless it is new
}

// Since finds the changes, and keeps the files as they were in a scratch folder. With no start,
// what is uncommitted counts as changed.
func (s Site) Since(ctx context.Context, start Start, scratch string) (Changes, error) {
	c := Changes{Roles: map[string]role{}, site: s, own: s.own(), old: scratch}
	commits, candidates, err := s.survey(ctx)
	if err != nil {
		return c, err
	}
	candidates = slices.AppendSeq(candidates, maps.Keys(start.Loose))
	if start.Root == "" && !s.inGit() {
		return c, nil // nothing is known of how it stood
	}
	foreign := map[string][]string{}
	for folder, head := range commits {
		since, known := start.Commits[folder]
		if !known || since == head {
			continue
		}
		repo := s.Git(s.path(folder))
		own, others, err := repo.Arrivals(ctx, since, filepath.Join(start.Root, folder), s.path(folder))
		touched, unread := repo.Touched(ctx, own)
		if err := cmp.Or(err, unread); err != nil {
			return c, err
		}
		for _, file := range touched {
			candidates = append(candidates, path.Join(folder, file))
		}
		if foreign[folder] = others; len(others) > 0 {
			theirs, err := repo.Touched(ctx, others)
			if err != nil {
				return c, err
			}
			c.Foreign = true
			c.foreignOwn = c.foreignOwn || slices.ContainsFunc(theirs, func(file string) bool {
				file = path.Join(folder, file)
				return c.own.names(file) && c.own.roleOf(file) == test
			})
			foreign[folder] = slices.DeleteFunc(others, func(commit string) bool { // one on top of the work has the work in it
				return len(own) > 0 && repo.Contains(ctx, commit, own[len(own)-1])
			})
		}
	}
	slices.Sort(candidates)
	candidates = slices.DeleteFunc(slices.Compact(candidates), func(file string) bool { return s.Ours(s.path(file)) && !c.own.named[file] })
	if err := c.restoreOld(ctx, start, commits, foreign, candidates); err != nil {
		return c, err
	}
	for _, file := range candidates {
		if start.changed(file, s.path(file), c.was(file)) {
			if c.Roles[file] = c.own.roleOf(file); c.narrowsModule(file) {
				c.Roles[file] = test
			}
		}
	}
	return c, nil
}

// narrowsModule reports whether a changed go.mod takes packages out of ./..., as a new one inside
// a module does, or an ignore directive. Any other change to it, such as an upgrade, is work.
func (c Changes) narrowsModule(file string) bool {
	if path.Base(file) != "go.mod" {
		return false
	}
	if disk.Exists(c.was(file)) {
		return ignoreDirectives(c.was(file)) != ignoreDirectives(c.site.path(file))
	}
	for folder := path.Dir(file); folder != "."; {
		if folder = path.Dir(folder); disk.Exists(c.site.path(path.Join(folder, "go.mod"))) {
			return true
		}
	}
	return false
}

func ignoreDirectives(goMod string) string {
	content, _ := disk.Text(goMod) // one that was removed ignores nothing
	return strings.Join(regexp.MustCompile(`(?m)^\s*ignore\s*(?:\([^)]*\)|.*)`).FindAllString(string(content), -1), "\n")
}

func (c Changes) was(file string) string { return filepath.Join(c.old, "was", file) }

// restoreOld writes files as they were at the start, with what other people's commits have done to them since.
func (c Changes) restoreOld(ctx context.Context, start Start, commits map[string]string, foreign map[string][]string, files []string) error {
	byFolder := map[string][]string{}
	for _, file := range files {
		folder := ""
		for submodule := range commits {
			if strings.HasPrefix(file, submodule+"/") && len(submodule) > len(folder) {
				folder = submodule
			}
		}
		byFolder[folder] = append(byFolder[folder], strings.TrimPrefix(strings.TrimPrefix(file, folder), "/"))
	}
	for folder, head := range commits {
		since, known := start.Commits[folder]
		if !known {
			since = head
		}
		if err := c.site.Git(c.site.path(folder)).Export(ctx, since, byFolder[folder], c.was(folder)); err != nil {
			return err
		}
	}
	for file, loose := range start.Loose {
		if saved := start.saved(file); saved != "" || loose.Absent {
			if err := replaceFile(saved, c.was(file)); err != nil {
				return err
			}
		}
	}
	for folder, others := range foreign {
		if len(others) > 0 {
			if err := c.addForeign(ctx, folder, start.Commits[folder], others[0], byFolder[folder]); err != nil {
				return err
			}
		}
	}
	return nil
}

// addForeign keeps other people's changes in the old versions, so that taking the work out leaves theirs in.
func (c Changes) addForeign(ctx context.Context, folder, since, theirs string, files []string) error {
	repo := c.site.Git(c.site.path(folder))
	before, after := filepath.Join(c.old, "before", folder), filepath.Join(c.old, "after", folder)
	if err := cmp.Or(repo.Export(ctx, repo.MergeBase(ctx, since, theirs), files, before), repo.Export(ctx, theirs, files, after)); err != nil {
		return err
	}
	for _, file := range files {
		old, from, to := c.was(path.Join(folder, file)), filepath.Join(before, file), filepath.Join(after, file)
		if sameFile(from, to) {
			continue
		}
		if sameFile(old, from) || repo.Replay(ctx, old, from, to) != nil {
			if err := replaceFile(to, old); err != nil {
				return err
			}
		}
	}
	return nil
}

// files returns the changed files that have one of some roles.
func (c Changes) files(roles ...role) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(c.Roles)), func(file string) bool { return !slices.Contains(roles, c.Roles[file]) })
}

// bending returns the changed tests that can bend one that was there. A new test or setting can, as
// by skipping it. New data cannot, nor can a new file that the command has been waiting for.
func (c Changes) bending() []string {
	return slices.DeleteFunc(c.files(test, fixture), func(file string) bool {
		_, err := os.Lstat(c.was(file))
		return err != nil && (c.Roles[file] == fixture || c.own.named[file])
	})
}

// Hash is the same for two states of a site only if the same files have changed in the same way.
func (c Changes) Hash() uint64 {
	sum := xxhash.New()
	for _, file := range slices.Sorted(maps.Keys(c.Roles)) {
		fmt.Fprintln(sum, file, describeFile(c.site.path(file)))
	}
	return sum.Sum64()
}
