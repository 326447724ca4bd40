package evidence

import (
	"cmp"
	_ "embed"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"ulika/internal/disk"
)

// redirect makes Python's editable installs lead to the copy.
//
//go:embed sitecustomize.py
var redirect []byte

// moduleCaches are the folders in node_modules that test runs write to.
const moduleCaches = ".cache .vite .vite-temp .vitest"

// share brings something that git ignores within the copy's reach, unless the copy should build its own.
func (w *workshop) share(file string) error {
	from, to := w.path(file), filepath.Join(w.root(), file)
	info, err := os.Stat(from)
	switch {
	case err != nil || kindOf(file+"/") == cache || info.IsDir() && isOutput(file):
		return nil //nolint:nilerr // it has gone, or leads nowhere
	case info.IsDir() && path.Base(file) == "node_modules":
		return w.shareModules(file)
	case info.IsDir() && (kindOf(file+"/") == dependency || path.Base(file) == "vendor" || disk.Exists(filepath.Join(from, "pyvenv.cfg"))):
		return link(from, to)
	case info.IsDir() || isBuilt(file, info):
		if w.hasUnknown = true; !w.withUnknown {
			return nil
		}
	}
	files, small := smallTree(from)
	if !small {
		return nil // a link would let the old code write to it
	}
	for _, inner := range files {
		err = cmp.Or(err, w.copy(filepath.Join(from, inner), path.Join(file, inner)))
	}
	return err
}

// isBuilt reports whether an ignored file looks compiled, and so may hold the work.
func isBuilt(file string, info fs.FileInfo) bool {
	return info.Mode()&0o100 != 0 || oneOf(path.Ext(file), ".o .a .so .dylib .class .jar .pyc .wasm .tsbuildinfo")
}

// smallTree lists a file or a folder, and stops as soon as it is too large to copy.
func smallTree(root string) (files []string, small bool) {
	var size int64
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		if files, size = append(files, strings.TrimPrefix(path, root)), size+disk.Size(path); size > smallBytes || len(files) > smallFiles {
			return disk.ErrTooBig
		}
		return nil
	})
	return files, err == nil
}

// shareModules links each package on its own. A workspace's link then leads into the copy, and caches stay the copy's own.
func (w *workshop) shareModules(folder string) error {
	entries, err := os.ReadDir(w.path(folder))
	for _, entry := range entries {
		file := path.Join(folder, entry.Name())
		switch name := entry.Name(); {
		case err != nil || oneOf(name, moduleCaches):
		case entry.IsDir() && (name == ".bin" || strings.HasPrefix(name, "@")):
			err = w.shareModules(file)
		case entry.IsDir():
			err = link(w.path(file), filepath.Join(w.root(), file))
		default:
			err = w.copy(w.path(file), file)
		}
	}
	return err
}

// environment returns a command's variables with every path into the checkout leading into the copy.
func (w *workshop) environment(env []string) ([]string, error) {
	python, pythonPath := filepath.Join(w.scratch, "python"), ""
	var translated []string
	for _, variable := range env {
		name, value, _ := strings.Cut(variable, "=")
		paths := filepath.SplitList(value)
		for i := range paths {
			paths[i] = w.translate(paths[i])
		}
		switch value = strings.Join(paths, ":"); name {
		case "HOME":
			translated = append(translated, variable)
		case "PYTHONPATH":
			pythonPath = ":" + value
		case "CARGO_TARGET_DIR": // the old code's build must not end up there
		default:
			translated = append(translated, name+"="+value)
		}
	}
	translated = append(translated, "PYTHONPATH="+python+pythonPath, "PYTHONDONTWRITEBYTECODE=1", "ULIKA_CHECKOUT="+w.Root, "ULIKA_COPY="+w.root(),
		"UV_NO_SYNC=1", "PIP_DRY_RUN=1") // uv and pip would point the shared environment at the copy
	return translated, disk.Disk{}.Overwrite(filepath.Join(python, "sitecustomize.py"), redirect)
}
