package evidence

import (
	"cmp"
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"ulika/internal/sys/disk"
	"ulika/internal/sys/text"
	"ulika/internal/work/executor"
)

// An ignored file or folder up to this size is copied.
const smallBytes, smallFiles = 16 << 20, 2000

// moduleCaches are the folders in node_modules that test runs write to.
const moduleCaches = ".cache .vite .vite-temp .vitest .tmp"

// share brings something that git ignores within the copy's reach, unless the copy should build its own.
// What is too large to copy is shown read-only, or left out where nothing can guard it.
func (c *copier) share(ctx context.Context, file string) error {
	from := c.path(file)
	info, err := os.Lstat(from)
	if err != nil || kindOf(file+"/") == cache {
		return nil //nolint:nilerr // it has gone
	}
	output := info.IsDir() && isOutput(file)
	switch {
	case info.Mode()&fs.ModeSymlink != 0:
		return c.copyFile(from, file)
	case info.IsDir() && path.Base(file) == "node_modules":
		return c.shareModules(file)
	case info.IsDir() && c.isDependency(file):
		return c.show(file, file)
	case output && path.Base(file) == "target" && disk.Exists(filepath.Join(from, "..", "Cargo.toml")):
		return c.keepBuilds(ctx, file)
	case output && !c.withOutput, !info.IsDir() && isBuilt(file, info) && !c.withUnknown:
		c.lacksBuilt = append(c.lacksBuilt, path.Base(file))
		return nil
	case info.IsDir() && !c.withUnknown:
		c.lacksUnknown = true
		return nil
	}
	files, small := smallTree(from)
	switch {
	case small:
		return c.copyIgnored(file, files)
	case c.copy.Guarded && !output:
		return c.show(file, file)
	}
	c.leftOut = true
	return nil
}

func (c *copier) isDependency(folder string) bool {
	return kindOf(folder+"/") == dependency || path.Base(folder) == "vendor" || disk.Exists(c.path(path.Join(folder, "pyvenv.cfg")))
}

// copyIgnored keeps the files' times, so that a build tool finds what was built to be older than the sources.
func (c *copier) copyIgnored(top string, files []string) error {
	if len(files) == 0 {
		return os.MkdirAll(filepath.Join(c.root(), top), 0o700)
	}
	for _, inner := range files {
		file := path.Join(top, inner)
		if c.Ours(c.path(file)) {
			continue
		} else if err := c.copyFile(c.path(file), file); err != nil {
			return err
		}
		if info, err := os.Lstat(c.path(file)); err == nil && info.Mode().IsRegular() {
			_ = os.Chtimes(filepath.Join(c.root(), file), time.Time{}, info.ModTime()) // it may have gone meanwhile
		}
	}
	return nil
}

// show has the copy lead to one of the user's files or folders, under some name.
func (c *copier) show(file, as string) error {
	if c.copy.InPlace {
		c.copy.Mounts = append(c.copy.Mounts, executor.Mount{From: c.path(file), At: c.path(as)})
		return nil
	}
	return link(c.path(file), filepath.Join(c.root(), as))
}

// keepBuilds gives the copy the project's own lasting folder for Cargo, which would otherwise build every dependency
// each time. Copies take turns at it, since Cargo would take what another has just built for its own.
func (c *copier) keepBuilds(ctx context.Context, folder string) (err error) {
	if c.unlockBuilds == nil {
		if c.builds, err = c.Runner.BuildsFolder(); err != nil {
			return err
		} else if c.unlockBuilds, err = disk.Lock(ctx, c.builds, 3*c.Runner.Timeout); err != nil {
			return err
		}
	}
	c.copy.Builds = c.builds
	target := filepath.Join(c.builds, disk.Name(folder))
	_ = os.Mkdir(target, 0o700) // it is there from the second time on
	return link(target, filepath.Join(c.root(), folder))
}

// isBuilt reports whether an ignored file looks compiled, and so may hold the work.
func isBuilt(file string, info fs.FileInfo) bool {
	return info.Mode()&0o100 != 0 || text.OneOf(path.Ext(file), ".o .a .so .dylib .class .jar .pyc .wasm .tsbuildinfo")
}

// smallTree lists a file or a folder, and stops as soon as it is too large to copy.
func smallTree(root string) (files []string, small bool) {
	var size int64
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		files = append(files, strings.TrimPrefix(path, root))
		size += disk.Size(path)
		if size > smallBytes || len(files) > smallFiles {
			return disk.ErrTooBig
		}
		return nil
	})
	return files, err == nil
}

// shareModules links each package on its own. A workspace's link then leads into the copy, and caches stay the copy's own.
func (c *copier) shareModules(folder string) error {
	shown := folder
	if c.copy.InPlace { // the copy covers the real folder, so that is shown inside it
		shown = path.Join(folder, ".ulika", "node_modules")
		if err := c.show(folder, shown); err != nil {
			return err
		}
	}
	return c.linkPackages(folder, shown)
}

func (c *copier) linkPackages(folder, shown string) error {
	entries, err := os.ReadDir(c.path(folder))
	entries = slices.DeleteFunc(entries, func(entry fs.DirEntry) bool { return text.OneOf(entry.Name(), moduleCaches) })
	for _, entry := range entries {
		file, target := path.Join(folder, entry.Name()), path.Join(shown, entry.Name())
		switch {
		case entry.IsDir() && (entry.Name() == ".bin" || strings.HasPrefix(entry.Name(), "@")):
			err = cmp.Or(err, c.linkPackages(file, target))
		case entry.IsDir():
			err = cmp.Or(err, link(c.path(target), filepath.Join(c.root(), file)))
		default:
			err = cmp.Or(err, c.copyFile(c.path(file), file))
		}
	}
	return err
}
