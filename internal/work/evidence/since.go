package evidence

import (
	"cmp"
	"context"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"ulika/internal/work/check"
)

// Since finds what the agent has changed since a start, and keeps the files as they were in a scratch folder.
func (s Site) Since(ctx context.Context, start Start, scratch string) (Changes, error) {
	c := s.newChanges(s.Root, scratch)
	if start.Root == "" && !s.inGit() {
		return c, nil // nothing is known of how it stood
	}
	commits, candidates, err := s.survey(ctx)
	if err != nil {
		return c, err
	}
	candidates = slices.AppendSeq(candidates, maps.Keys(start.Loose))
	foreign := map[string][]string{}
	for folder, head := range commits {
		if since, known := start.Commits[folder]; known && since != head {
			touched, others, err := c.committedSince(ctx, start, folder)
			if err != nil {
				return c, err
			}
			candidates = append(candidates, touched...)
			foreign[folder] = others
		}
	}
	slices.Sort(candidates)
	candidates = keep(slices.Compact(candidates), func(file string) bool { return !s.Ours(s.path(file)) || c.own.Named[file] })
	if err := c.restoreOld(ctx, start, commits, foreign, candidates); err != nil {
		return c, err
	}
	for _, file := range candidates {
		if start.changed(file, s.path(file), c.was(file)) {
			err = cmp.Or(err, c.add(file))
		}
	}
	return c, err
}

// committedSince returns the files that the agent's own commits have touched in one repository, and other people's commits.
func (c *Changes) committedSince(ctx context.Context, start Start, folder string) (files, others []string, err error) {
	repo := c.site.Git(c.site.path(folder))
	own, others, err := repo.Arrivals(ctx, start.Commits[folder], filepath.Join(start.Root, folder), c.site.path(folder))
	touched, unread := repo.Touched(ctx, own)
	theirs, theirsUnread := repo.Touched(ctx, others)
	if err := cmp.Or(err, unread, theirsUnread); err != nil {
		return nil, nil, err
	}
	for _, file := range touched {
		files = append(files, path.Join(folder, file))
	}
	for _, file := range theirs {
		file = path.Join(folder, file)
		c.othersChangedScript = c.othersChangedScript || c.own.Names(file) && c.own.Role(file) >= check.Test
	}
	// A commit on top of the work has the work in it.
	others = keep(others, func(commit string) bool { return len(own) == 0 || !repo.Contains(ctx, commit, own[len(own)-1]) })
	return files, others, nil
}

// testsBetween returns how the tests differ from one commit to another.
func (s Site) testsBetween(ctx context.Context, from, to, scratch string) (Changes, error) {
	c := s.newChanges(filepath.Join(scratch, "now"), scratch)
	repo := s.Git(s.Root)
	files, err := repo.Changed(ctx, from, to)
	if err != nil {
		return c, err
	}
	files = keep(files, func(file string) bool {
		role := c.own.Role(file)
		return role == check.Test || role == check.Fixture || role == check.Setting && c.own.Names(file) || isRust(file)
	})
	err = cmp.Or(repo.Export(ctx, from, files, c.was("")), repo.Export(ctx, to, files, c.now))
	for _, file := range files {
		err = cmp.Or(err, c.add(file))
	}
	return c, err
}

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
	before, after := filepath.Join(c.scratch, "before", folder), filepath.Join(c.scratch, "after", folder)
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
