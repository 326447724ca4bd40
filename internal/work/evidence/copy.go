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
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"ulika/internal/sys/disk"
	"ulika/internal/sys/git"
	"ulika/internal/sys/text"
	"ulika/internal/work/executor"
)

// maxCopy is how many bytes of tracked and untracked files a copy may have.
const maxCopy = 4 << 30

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
		case text.OneOf(folder, "node_modules .venv venv .tox .nox bower_components") || strings.HasSuffix(folder, ".egg-info"):
			return dependency
		case text.OneOf(folder, "__pycache__ .pytest_cache .mypy_cache .ruff_cache .hypothesis .nyc_output .gradle"):
			return cache
		}
	}
	return plain
}

// isOutput reports whether an ignored folder is one that builds write to.
func isOutput(folder string) bool {
	return text.OneOf(path.Base(folder), "dist build _build target out obj coverage htmlcov tmp .cache .next .nuxt .turbo .svelte-kit")
}

// A copier makes copies of a site, one at a time and always in one place, so that caches keyed by path serve them all.
type copier struct {
	Site
	scratch string
	remove  func()
	// withUnknown also gives a copy the ignored folders that may as well be a build's output as its input.
	withUnknown bool
	withOutput  bool // and those that are known to be its output
	// withUntracked gives a copy of a commit the files that were never added to git.
	withUntracked bool

	// Of the latest copy.
	copy         *executor.Copy
	lacksUnknown bool     // it lacks a folder that withUnknown would give it
	lacksBuilt   []string // the names of what builds have made, which it lacks
	leftOut      bool     // something was too large to copy, and could not be shown safely
	size         atomic.Int64
	mu           sync.Mutex // for copy.Linked and leftOut, while files are copied side by side

	builds       string
	unlockBuilds func()
}

// whyNoCopy says why the check cannot run in a copy, or returns "".
func (s Site) whyNoCopy(ctx context.Context) string {
	rights, _ := s.Runner.Rights(ctx, s.Command)
	switch {
	case !s.inGit():
		return "it does not run in a git checkout"
	case rights == executor.Sandboxed && s.Runner.HoldsHome():
		return "its checkout is the user's home folder"
	}
	return ""
}

// newCopier returns a copier with a scratch folder of its own. Call close afterwards.
func (s Site) newCopier(ctx context.Context) (*copier, error) {
	scratch, remove, err := newScratch(ctx)
	if err != nil {
		return nil, err
	}
	return &copier{Site: s, scratch: scratch, remove: remove, copy: &executor.Copy{Layout: s.Runner.Layout(ctx, s.Command)}}, nil
}

func (c *copier) close() {
	c.remove()
	if c.unlockBuilds != nil {
		c.unlockBuilds()
	}
}

func (c *copier) root() string { return filepath.Join(c.scratch, "copy", filepath.Base(c.Root)) }

// An overlay says which files of a copy come from elsewhere. Where there is nothing at a path, the file is left out.
type overlay map[string]string

// make copies the checkout as it stands, with an overlay, and returns what runs the check there.
func (c *copier) make(ctx context.Context, files overlay) (executor.Executor, error) {
	c.reset()
	if err := c.copyRepository(ctx, "", files); err != nil {
		return c.Runner, err
	}
	return c.finish(files)
}

func (c *copier) reset() {
	disk.RemoveAll(c.root())
	c.copy = &executor.Copy{Layout: c.copy.Layout, Dir: c.root(), Aids: filepath.Join(c.scratch, "python")}
	c.size.Store(0)
	c.lacksUnknown, c.lacksBuilt, c.leftOut = false, nil, false
}

func (c *copier) finish(files overlay) (runner executor.Executor, err error) {
	for file, from := range files {
		if err := c.copyFile(from, file); err != nil {
			return runner, err
		}
	}
	if err := c.makeFolder(c.Folder); err != nil {
		return runner, err
	}
	runner = c.Runner
	runner.Copy = c.copy
	runner.Dir = c.translate(c.path(c.Folder))
	runner.Env, err = c.environment()
	return runner, err
}

// incomplete reports whether the latest copy lacks something that the check might need. A test runner builds
// for itself, unless its output says otherwise.
func (c *copier) incomplete(output string) bool {
	isNeeded := func(built string) bool { return !c.Check.Runner || missesFile(output, built) }
	return c.leftOut || c.lacksUnknown || slices.ContainsFunc(c.lacksBuilt, isNeeded)
}

// couldHaveMore reports whether the latest copy lacks ignored files that withUnknown may give it.
func (c *copier) couldHaveMore() bool {
	return !c.withUnknown && (c.lacksUnknown || len(c.lacksBuilt) > 0)
}

// makeFolder makes a folder in the copy. A link on the way there could lead a write out of it, and is refused.
func (c *copier) makeFolder(folder string) error {
	if err := os.MkdirAll(c.root(), 0o700); err != nil {
		return err
	}
	root, err := os.OpenRoot(c.root())
	if err != nil {
		return err
	}
	defer root.Close()
	return root.MkdirAll(cmp.Or(folder, "."), 0o700)
}

func (c *copier) copyRepository(ctx context.Context, folder string, skip overlay) error {
	repo := c.Git(c.path(folder))
	var files, ignored []string
	var listing errgroup.Group
	listing.Go(func() (err error) {
		files, err = repo.Files(ctx)
		return err
	})
	listing.Go(func() (err error) {
		_, _, ignored, err = repo.Status(ctx)
		return err
	})
	if err := cmp.Or(listing.Wait(), c.borrowHistory(ctx, folder, "")); err != nil {
		return err
	}
	nested := make([][]string, runtime.GOMAXPROCS(0))
	var group errgroup.Group
	for i, some := range slices.Collect(slices.Chunk(files, 1+len(files)/len(nested))) {
		group.Go(func() (err error) {
			nested[i], err = c.copyFiles(ctx, folder, some, skip)
			return err
		})
	}
	err := group.Wait()
	for _, inner := range slices.Concat(nested...) {
		// A submodule, or a clone that lies here. Another agent's worktree is no part of this checkout.
		if checkout := git.Locate(c.path(inner)); checkout.Root == c.path(inner) && checkout.Common != git.Locate(c.Root).Common {
			err = cmp.Or(err, c.copyRepository(ctx, inner, skip))
		}
	}
	return cmp.Or(err, c.shareAll(ctx, folder, ignored, skip))
}

// copyFiles copies some of a repository's files, and returns those that turn out to be folders.
func (c *copier) copyFiles(ctx context.Context, folder string, files []string, skip overlay) (folders []string, err error) {
	made := "" // the folder of the last file, which the next one mostly shares
	for _, file := range files {
		file = path.Join(folder, file)
		info, absent := os.Lstat(c.path(file))
		switch {
		case absent == nil && info.IsDir():
			folders = append(folders, file)
		case absent != nil || skip[file] != "" || kindOf(file) == cache:
		case c.size.Add(info.Size()) > maxCopy:
			return nil, errors.New("the checkout has over 4 GiB of files that git does not ignore")
		case info.Mode().IsRegular() && path.Dir(file) == made:
			err = copyRegular(c.path(file), filepath.Join(c.root(), file), info.Mode())
		default:
			err = c.copyFile(c.path(file), file)
			made = path.Dir(file)
		}
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
	}
	return folders, nil
}

// shareAll brings what a repository ignores within the copy's reach, unless the copy has something of that name.
func (c *copier) shareAll(ctx context.Context, folder string, ignored []string, skip overlay) error {
	for _, entry := range ignored {
		file := path.Join(folder, entry)
		if _, err := os.Lstat(filepath.Join(c.root(), file)); err == nil || skip[file] != "" || c.Ours(c.path(file)) {
			continue
		}
		if err := c.share(ctx, file); err != nil {
			return err
		}
	}
	return nil
}

// copyFile puts a file in the copy. A symlink into the checkout stays in the copy. One that leaves it
// is kept only where nothing can be written through it, or if it leads to dependencies.
func (c *copier) copyFile(from, file string) error {
	to := filepath.Join(c.root(), file)
	if _, err := os.Lstat(from); err != nil {
		return nil //nolint:nilerr // a file that git lists may have been deleted
	} else if err := c.makeFolder(path.Dir(file)); err != nil {
		return err
	}
	target, err := os.Readlink(from)
	if err != nil || !filepath.IsAbs(target) && filepath.IsLocal(filepath.Join(filepath.Dir(file), target)) {
		return copyFile(from, to)
	} else if !filepath.IsAbs(target) {
		target = filepath.Join(filepath.Dir(c.path(file)), target)
	}
	if strings.HasPrefix(target+"/", c.Root+"/") {
		return link(c.translate(target), to)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	info, err := os.Stat(target)
	switch {
	case err != nil:
		return nil //nolint:nilerr // a write through a link that leads nowhere would create its target
	case !info.IsDir() && !info.Mode().IsRegular(): // such as /dev/null
	case c.copy.Guarded || c.isDependency(file):
		c.copy.Linked = append(c.copy.Linked, target)
	case info.Mode().IsRegular() && info.Size() <= smallBytes:
		return copyFile(disk.Real(target), to)
	default:
		c.leftOut = true
		return nil
	}
	return link(target, to)
}

// translate turns a path in the checkout into the one by which a command finds the same in the copy.
func (c *copier) translate(path string) string {
	if rest, inside := strings.CutPrefix(path+"/", c.Root+"/"); inside && !c.copy.InPlace {
		return filepath.Join(c.root(), rest)
	}
	return path
}

func link(target, at string) error {
	return cmp.Or(os.MkdirAll(filepath.Dir(at), 0o700), os.Symlink(target, at))
}
