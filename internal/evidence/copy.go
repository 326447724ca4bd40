package evidence

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"ulika/internal/disk"
	"ulika/internal/git"
)

// An ignored file or folder up to this size is copied, so that no run can write into the user's.
const smallBytes, smallFiles = 16 << 20, 2000

// A kind is how a file that is no source is treated in a copy.
type kind int

const (
	plain      kind = iota
	dependency      // it is shared with the copy
	cache           // it is left out
)

// kindOf goes by the folders above a file, or by a folder's own name if its path ends in a slash.
func kindOf(file string) kind {
	for folder := range strings.SplitSeq(path.Dir(file), "/") {
		switch {
		case oneOf(folder, "node_modules .venv venv .tox .nox bower_components") || strings.HasSuffix(folder, ".egg-info"):
			return dependency
		case oneOf(folder, "__pycache__ .pytest_cache .mypy_cache .ruff_cache .hypothesis .nyc_output .gradle"):
			return cache
		}
	}
	return plain
}

// isOutput reports whether an ignored folder is one that builds write to.
func isOutput(folder string) bool {
	return oneOf(path.Base(folder), "dist build _build target out obj coverage htmlcov tmp .cache .next .nuxt .turbo .svelte-kit")
}

// A workshop makes copies of a site, one at a time and always in one place, so that caches keyed by path serve them all.
type workshop struct {
	Site
	scratch string
	// withUnknown also gives a copy the ignored folders that may as well be a build's output as its input.
	withUnknown bool
	hasUnknown  bool
}

func (w *workshop) root() string { return filepath.Join(w.scratch, "copy", filepath.Base(w.Root)) }

// make copies the checkout afresh, with some changed files as they were.
func (w *workshop) make(ctx context.Context, changes Changes, reverted []string) error {
	disk.RemoveAll(w.root())
	skip := map[string]bool{}
	for _, file := range reverted {
		skip[file] = true
	}
	if err := w.copyRepository(ctx, "", skip); err != nil {
		return err
	}
	for _, file := range reverted {
		if err := w.copy(changes.was(file), file); err != nil {
			return err
		}
	}
	return os.MkdirAll(filepath.Join(w.root(), w.Folder), 0o700)
}

func (w *workshop) copyRepository(ctx context.Context, folder string, skip map[string]bool) error {
	repo := w.Git(w.path(folder))
	var files, ignored []string
	var listing errgroup.Group
	listing.Go(func() (err error) { files, err = repo.Files(ctx); return err })
	listing.Go(func() (err error) { ignored, err = repo.Ignored(ctx); return err })
	if err := cmp.Or(listing.Wait(), w.borrowHistory(ctx, folder)); err != nil {
		return err
	}
	var mu sync.Mutex
	var nested []string
	group, _ := errgroup.WithContext(ctx)
	for some := range slices.Chunk(files, 1+len(files)/runtime.GOMAXPROCS(0)) {
		group.Go(func() (err error) {
			made := "" // the folder of the last file, which the next one mostly shares
			for _, file := range some {
				file = path.Join(folder, file)
				switch info, absent := os.Lstat(w.path(file)); {
				case absent == nil && info.IsDir():
					mu.Lock()
					nested = append(nested, file)
					mu.Unlock()
				case absent != nil || skip[file] || kindOf(file) == cache:
				case info.Mode().IsRegular() && path.Dir(file) == made:
					err = cmp.Or(err, ctx.Err(), copyRegular(w.path(file), filepath.Join(w.root(), file), info.Mode()))
				default:
					err, made = cmp.Or(err, ctx.Err(), w.copy(w.path(file), file)), path.Dir(file)
				}
			}
			return err
		})
	}
	err := group.Wait()
	for _, inner := range nested {
		if err == nil && git.Locate(w.path(inner)).Root == w.path(inner) { // a submodule, or a clone that lies here
			err = w.copyRepository(ctx, inner, skip)
		}
	}
	for _, entry := range ignored {
		if file := path.Join(folder, entry); err == nil && !skip[file] && !w.Ours(w.path(file)) {
			err = w.share(file)
		}
	}
	return err
}

// copy puts a file in the copy. A symlink that leaves the checkout still arrives, and one into it stays in the copy.
func (w *workshop) copy(from, file string) error {
	to := filepath.Join(w.root(), file)
	target, err := os.Readlink(from)
	if err != nil || !filepath.IsAbs(target) && filepath.IsLocal(filepath.Join(filepath.Dir(file), target)) {
		return copyFile(from, to)
	} else if !filepath.IsAbs(target) {
		target = filepath.Join(filepath.Dir(w.path(file)), target)
	}
	return link(w.translate(target), to)
}

// translate turns a path in the checkout into the same in the copy.
func (w *workshop) translate(path string) string {
	if rest, inside := strings.CutPrefix(path+"/", w.Root+"/"); inside {
		return filepath.Join(w.root(), rest)
	}
	return path
}

func link(target, at string) error {
	return cmp.Or(os.MkdirAll(filepath.Dir(at), 0o700), os.Symlink(target, at))
}

// borrowHistory makes the copy a repository that reads the user's objects, for a check that asks git where it is.
func (w *workshop) borrowHistory(ctx context.Context, folder string) error {
	checkout, gitDir := git.Locate(w.path(folder)), filepath.Join(w.root(), folder, ".git")
	files := disk.Disk{}
	return errors.Join(
		files.Overwrite(filepath.Join(gitDir, "HEAD"), []byte(cmp.Or(w.Git(checkout.Root).Resolve(ctx, "HEAD"), "ref: refs/heads/main")+"\n")),
		files.Overwrite(filepath.Join(gitDir, "objects/info/alternates"), []byte(filepath.Join(checkout.Common, "objects")+"\n")),
		os.MkdirAll(filepath.Join(gitDir, "refs"), 0o700),
		copyFile(filepath.Join(checkout.GitDir, "index"), filepath.Join(gitDir, "index")),
	)
}
