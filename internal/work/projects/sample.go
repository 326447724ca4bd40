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
	"ulika/internal/sys/text"
)

const maxFiles, maxLinesOfFile = 40, 20

// A sample is how a closure's work is known again without its commit, as after a squash or a rebase.
type sample struct {
	Added   map[string][]uint64 `json:"added,omitzero"`   // hashes of some lines that it added, by their file
	Changed []string            `json:"changed,omitzero"` // or, if it added none, the files that it changed
	Base    string              `json:"base,omitzero"`    // since this commit
	Loose   []string            `json:"loose,omitzero"`   // untracked files that were left out
}

// A share is how much of a sample was found.
type share struct{ found, of int }

func (s share) most() bool { return 2*s.found > s.of }
func (s share) all() bool  { return s.found == s.of }

func hashes(content string) (all []uint64) {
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
	return text.If(err == nil && utf8.Valid(content) && !bytes.Contains(content, []byte{0}), string(content))
}

func first[T any](all []T, count int) []T { return all[:min(len(all), count)] }

// added returns lines that some files of a checkout have, and have at none of the commits.
func added(ctx context.Context, repo git.Repo, root string, paths []string, commits ...string) map[string][]uint64 {
	found := map[string][]uint64{}
	for _, path := range first(paths, maxFiles) {
		fresh := hashes(textOf(root, path))
		for _, commit := range commits {
			if commit != "" && len(fresh) > 0 {
				fresh = without(fresh, hashes(repo.FileAt(ctx, commit, path)))
			}
		}
		if len(fresh) > 0 {
			found[path] = first(fresh, maxLinesOfFile)
		}
	}
	return found
}

// sampleOf samples what a checkout has changed since it parted from the main branch, which is now at tips.
func sampleOf(ctx context.Context, repo git.Repo, root, base string, tips, tracked, untracked []string) sample {
	s := sample{Base: base}
	if len(tracked) == 0 { // new files may be litter, such as logs, so they count only when nothing else has changed
		tracked, untracked = untracked, nil
	}
	// Lines that the main branch has already are earlier work that was squashed, unless there are no others.
	if s.Added = added(ctx, repo, root, tracked, slices.Compact(append([]string{base}, tips...))...); len(s.Added) == 0 {
		s.Added = added(ctx, repo, root, tracked, base)
	}
	if s.Loose = first(untracked, maxFiles); len(s.Added) == 0 {
		s.Changed = first(tracked, maxFiles)
	}
	return s
}

// among counts the sample in some files, of which those named differ from its Base.
func (s sample) among(content func(path string) string, differing []string) share {
	count := share{of: len(s.Changed)}
	for _, path := range s.Changed {
		if slices.Contains(differing, path) {
			count.found++
		}
	}
	for path, wanted := range s.Added {
		count.of += len(wanted)
		count.found += len(wanted) - len(without(wanted, hashes(content(path))))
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
	return s.among(func(path string) string { return repo.FileAt(ctx, commit, path) }, s.differing(ctx, repo, commit))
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
		if found.all() {
			return earlier, found
		}
		if found.found > best.found {
			commit, best = earlier, found
		}
	}
	return commit, best
}

// liesIn reports whether the files of a checkout have all of the work, committed or not.
func (s sample) liesIn(ctx context.Context, repo git.Repo, root string) bool {
	changed, untracked, _ := repo.Uncommitted(ctx) // what git cannot show is not found
	gone := func(path string) bool { return !disk.Exists(filepath.Join(root, path)) }
	return !slices.ContainsFunc(s.Loose, gone) &&
		s.among(func(path string) string { return textOf(root, path) }, slices.Concat(changed, untracked, s.differing(ctx, repo, "HEAD"))).all()
}
