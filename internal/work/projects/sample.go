package projects

import (
	"bytes"
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/cespare/xxhash/v2"

	"ulika/internal/sys/disk"
	"ulika/internal/sys/git"
)

const maxFiles, maxLinesOfFile = 40, 20

// A sample is how a closure's work is known again without its commit, as after a squash or a rebase.
type sample struct {
	Added   map[string][]uint64 `json:"added,omitzero"`   // hashes of some lines that it added, by their file
	Changed []string            `json:"changed,omitzero"` // or, if it added none, the files that it changed
	Base    string              `json:"base,omitzero"`    // since this commit
	Loose   []string            `json:"loose,omitzero"`   // untracked files that were left out
	// After has the tips of the main line at the closing. What lies before them, such as a fix that was reverted, is not this work.
	After []string `json:"after,omitzero"`
}

// earlierWork is what a checkout has from before a task. Finding it in the main line says nothing about that task.
type earlierWork struct {
	Commits []string            `json:"commits,omitzero"`
	Lines   map[string][]uint64 `json:"lines,omitzero"` // sorted hashes by their file, since some were never committed
	Last    map[string][]uint64 `json:"last,omitzero"`  // the lines of the latest closure alone
}

// lastIn returns the latest closure's lines, if a checkout still has all of them.
func (e earlierWork) lastIn(root string) map[string][]uint64 {
	if !(sample{Added: e.Last}).countIn(func(path string) string { return textOf(root, path) }, nil).all() {
		return nil
	}
	return e.Last
}

// A share is how much of a sample was found.
type share struct{ found, total int }

func (s share) most() bool { return 2*s.found > s.total }
func (s share) all() bool  { return s.found == s.total }

// lineHashes returns the hashes of the lines that are not blank, sorted.
func lineHashes(content string) (all []uint64) {
	for line := range strings.Lines(content) {
		if line = strings.TrimSpace(line); line != "" {
			all = append(all, xxhash.Sum64String(line))
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}

func without(all, sorted []uint64) []uint64 {
	return slices.DeleteFunc(slices.Clone(all), func(hash uint64) bool {
		_, found := slices.BinarySearch(sorted, hash)
		return found
	})
}

// textOf returns a text file of a checkout, or "".
func textOf(root, path string) string {
	if info, err := os.Lstat(filepath.Join(root, path)); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	content, err := disk.Text(filepath.Join(root, path))
	if err != nil || !utf8.Valid(content) || bytes.Contains(content, []byte{0}) {
		return ""
	}
	return string(content)
}

func first[T any](all []T, count int) []T { return all[:min(len(all), count)] }

// addedLines returns lines that some files of a checkout have, and that are not earlier work.
func addedLines(ctx context.Context, repo git.Repo, root string, paths []string, earlier earlierWork) map[string][]uint64 {
	found := map[string][]uint64{}
	for _, path := range first(paths, maxFiles) {
		fresh := without(lineHashes(textOf(root, path)), earlier.Lines[path])
		for _, commit := range earlier.Commits {
			if commit != "" && len(fresh) > 0 {
				fresh = without(fresh, lineHashes(repo.FileAt(ctx, commit, path)))
			}
		}
		if len(fresh) > 0 {
			found[path] = first(fresh, maxLinesOfFile)
		}
	}
	return found
}

// sampleOf samples what a checkout has changed since it parted from the main branch at base.
func sampleOf(ctx context.Context, repo git.Repo, root, base string, earlier earlierWork, tracked, untracked []string) sample {
	s := sample{Base: base}
	if len(tracked) == 0 { // new files may be litter, such as logs, so they count only when nothing else has changed
		tracked, untracked = untracked, nil
	}
	earlier.Commits = slices.Compact(slices.Sorted(slices.Values(append(earlier.Commits, base))))
	s.Added = addedLines(ctx, repo, root, tracked, earlier)
	if len(s.Added) == 0 && len(tracked) > 0 { // one piece of work may close several tasks
		s.Added = earlier.lastIn(root)
	}
	if len(s.Added) == 0 {
		s.Added = addedLines(ctx, repo, root, tracked, earlierWork{Commits: []string{base}})
	}
	s.Loose = first(untracked, maxFiles)
	if len(s.Added) == 0 {
		s.Changed = first(tracked, maxFiles)
	}
	return s
}

// countIn counts the sample in some files, of which those named differ from its Base.
func (s sample) countIn(content func(path string) string, differing []string) share {
	count := share{total: len(s.Changed)}
	for _, path := range s.Changed {
		if slices.Contains(differing, path) {
			count.found++
		}
	}
	for path, wanted := range s.Added {
		count.total += len(wanted)
		count.found += len(wanted) - len(without(wanted, lineHashes(content(path))))
	}
	return count
}

func (s sample) differing(ctx context.Context, repo git.Repo, commit string) (paths []string) {
	if len(s.Changed) > 0 {
		paths, _ = repo.Changed(ctx, s.Base, commit) // what git cannot show is not found
	}
	return paths
}

func (s sample) inCommit(ctx context.Context, repo git.Repo, commit string) share {
	return s.countIn(func(path string) string { return repo.FileAt(ctx, commit, path) }, s.differing(ctx, repo, commit))
}

func (s sample) isEmpty() bool { return len(s.Added)+len(s.Changed) == 0 }

// bestIn returns the first commit in the history of a tip that has most of the sample. Later ones may have
// changed those lines again, or reverted them.
func (s sample) bestIn(ctx context.Context, repo git.Repo, tip string) (commit string, best share) {
	const mostCommits = 30
	commit, best = tip, s.inCommit(ctx, repo, tip)
	if s.isEmpty() {
		return commit, best
	}
	files := slices.AppendSeq(slices.Clone(s.Changed), maps.Keys(s.Added))
	for _, earlier := range repo.Touching(ctx, s.Base, tip, files, mostCommits) {
		found := s.inCommit(ctx, repo, earlier)
		if !found.all() && found.found <= best.found {
			continue
		}
		if slices.ContainsFunc(s.After, func(old string) bool { return old != earlier && repo.Contains(ctx, old, earlier) }) {
			continue
		}
		if found.all() {
			return earlier, found
		}
		commit, best = earlier, found
	}
	return commit, best
}

// liesIn reports whether the files of a checkout have all of the work, committed or not.
func (s sample) liesIn(ctx context.Context, repo git.Repo, root string) bool {
	changed, untracked, _ := repo.Uncommitted(ctx) // what git cannot show is not found
	gone := func(path string) bool { return !disk.Exists(filepath.Join(root, path)) }
	if slices.ContainsFunc(s.Loose, gone) {
		return false
	}
	differing := slices.Concat(changed, untracked, s.differing(ctx, repo, "HEAD"))
	return s.countIn(func(path string) string { return textOf(root, path) }, differing).all()
}
