package projects

import (
	"context"
	"maps"
	"path/filepath"
	"slices"

	"ulika/internal/sys/disk"
)

// Folders are the plain folders in which agents have made items, by the names that the owner can call them.
type Folders map[string]string

func (p Projects) foldersFile() string { return filepath.Join(p.Dir, "folders.json") }

// noteFolder remembers a plain folder. One that holds the workspace is the user's whole home folder, and no place to send an agent.
func (p Projects) noteFolder(folder string) {
	known := disk.Load[[]string](p.foldersFile())
	holds := func(other string) bool { return disk.Within(other, folder) }
	if folder == "" || disk.Within(folder, p.Workspace) || slices.ContainsFunc(known, holds) {
		return
	}
	known = slices.DeleteFunc(known, func(other string) bool { return !disk.Exists(other) })
	line, _ := disk.Line(append(known, folder)) // it is plain data
	_ = p.Disk.Overwrite(p.foldersFile(), line) // the next item there notes it again
}

// Folders returns those that still exist. Each is named as a project is, and a project has the first claim to a name.
func (p Projects) Folders() Folders {
	folders := Folders{}
	taken := p.registry()
	for _, folder := range disk.Load[[]string](p.foldersFile()) {
		if disk.Exists(folder) && p.Caller(folder, "", "").Plain != "" {
			name := taken.freeName(folder)
			taken[name] = repository{Common: folder}
			folders[name] = folder
		}
	}
	return folders
}

// NameOf returns the name of the nearest one that holds a path, or "".
func (f Folders) NameOf(path string) (nearest string) {
	for name, folder := range f {
		if path != "" && disk.Within(folder, path) && len(folder) > len(f[nearest]) {
			nearest = name
		}
	}
	return nearest
}

// Workplaces returns the names of the projects and the folders where an agent could be started.
func (p Projects) Workplaces(ctx context.Context) []string {
	return append(p.Present(ctx), slices.Sorted(maps.Keys(p.Folders()))...)
}
