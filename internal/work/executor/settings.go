package executor

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ulika/internal/agents"
	"ulika/internal/sys/disk"
	"ulika/internal/sys/git"
)

// Settings are the files and folders by which git or an agent program runs commands, later and outside any sandbox.
// They work in any folder of a checkout, and to walk a large one would take longer than most commands do.

// agentSettings returns the names of the agent programs' settings.
func agentSettings() []string {
	return append(agents.ProjectSettings(), ".agents", ".opencode", "opencode.json")
}

func settingsNames() []string { return append(agentSettings(), ".git") }

// foldersDown returns the folders from Root down to the command's own.
func (e Executor) foldersDown() []string {
	folders := []string{e.Root}
	rest, err := filepath.Rel(e.Root, e.Dir)
	if err != nil || rest == "." || !filepath.IsLocal(rest) {
		return folders
	}
	for name := range strings.SplitSeq(rest, string(filepath.Separator)) {
		folders = append(folders, filepath.Join(folders[len(folders)-1], name))
	}
	return folders
}

// settings returns the paths of those in Root that can be found quickly. Some may not exist.
func (e Executor) settings(ctx context.Context) (paths []string) {
	paths = searchSettings(e.Root)
	for _, folder := range e.foldersDown() {
		for _, name := range settingsNames() {
			paths = append(paths, filepath.Join(folder, name))
		}
	}
	for _, path := range e.trackedSettings(ctx) {
		paths = append(paths, filepath.Join(e.Root, path))
	}
	return slices.Compact(slices.Sorted(slices.Values(paths)))
}

// builtFolders hold what tools download or build. A suite must be able to clear them, with any repository that is in there.
const builtFolders = `node_modules .venv venv .tox .nox __pycache__ target build _build .build dist out tmp .tmp .cache .gradle .next`

// searchSettings looks through a folder level by level, for a few milliseconds' worth of it. It follows no link.
func searchSettings(root string) (paths []string) {
	const mostFolders, mostEntries = 400, 6000
	names, built := settingsNames(), strings.Fields(builtFolders)
	folders, left := []string{root}, mostEntries
	for i := 0; i < min(len(folders), mostFolders) && left > 0; i++ {
		entries := firstEntries(folders[i], min(left, mostEntries/3)) // one huge folder does not end the search
		left -= len(entries)
		for _, entry := range entries {
			switch {
			case slices.Contains(names, entry.Name()):
				paths = append(paths, filepath.Join(folders[i], entry.Name()))
			case entry.IsDir() && !slices.Contains(built, entry.Name()):
				folders = append(folders, filepath.Join(folders[i], entry.Name()))
			}
		}
	}
	return paths
}

func firstEntries(path string, most int) []os.DirEntry {
	folder, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer folder.Close()
	entries, _ := folder.ReadDir(most) // what cannot be listed has nothing to find
	return entries
}

// trackedSettings returns those that git's index shows, at any depth, from the top of the checkout.
// A large index is slow to list, so the answer is kept until it changes, where no command can write.
func (e Executor) trackedSettings(ctx context.Context) []string {
	type listing struct {
		Index disk.Stamp `json:"index"`
		Paths []string   `json:"paths"`
	}
	checkout := git.Locate(e.Root)
	folder, err := e.makeCache("settings")
	if err != nil || checkout.Root != e.Root {
		return nil
	}
	file := filepath.Join(folder, disk.Name(e.Root)+".json")
	index := disk.StampOf(filepath.Join(checkout.GitDir, "index"))
	if kept := disk.Load[listing](file); kept.Index == index {
		return kept.Paths
	}
	tracked, err := e.Git(e.Root).Index(ctx)
	found := listing{Index: index, Paths: settingsAmong(tracked.Files, tracked.Submodules)}
	if line, unfit := disk.Line(found); err == nil && unfit == nil {
		_ = disk.Disk{}.Overwrite(file, line) // or the next command lists it again
	}
	return found.Paths
}

// settingsAmong returns the settings that some files are, or are in, and those that some submodules may have at their top.
func settingsAmong(files, submodules []string) (paths []string) {
	names := settingsNames()
	for _, file := range files {
		end := 0
		for name := range strings.SplitSeq(file, "/") {
			end += len(name) + 1
			if slices.Contains(names, name) {
				paths = append(paths, file[:end-1])
				break
			}
		}
	}
	for _, submodule := range submodules {
		for _, name := range names {
			paths = append(paths, submodule+"/"+name)
		}
	}
	return slices.Compact(paths)
}

// hooks returns the folders from which git takes the hooks of the repositories among some settings.
func (e Executor) hooks(ctx context.Context, settings []string) (folders []string) {
	for _, path := range settings {
		root := filepath.Dir(path)
		if filepath.Base(path) != ".git" {
			continue
		}
		checkout := git.Locate(root)
		if checkout.Root != root {
			continue
		}
		folders = append(folders, filepath.Join(checkout.Common, "hooks"))
		if root != e.Root && !checkout.SetsHooksPath() { // a call of git for each of many submodules would be slow
			continue
		}
		for _, folder := range e.Git(root).HooksPaths(ctx) {
			if filepath.Base(folder) == "_" { // Husky's, whose hooks run those in the folder above
				folders = append(folders, filepath.Dir(folder))
			}
			folders = append(folders, folder)
		}
	}
	return slices.DeleteFunc(folders, func(folder string) bool { return disk.Within(folder, e.Root) }) // it must have somewhere to write
}

// linksIn returns the links in some folders. A hook is often a link to a script in the checkout.
func linksIn(folders []string) (links []string) {
	const most = 100
	for _, folder := range folders {
		for _, entry := range firstEntries(folder, most) {
			path := filepath.Join(folder, entry.Name())
			if entry.Type()&os.ModeSymlink == 0 {
				continue
			}
			if target, err := os.Stat(path); err == nil && !target.IsDir() {
				links = append(links, path)
			}
		}
	}
	return links
}
