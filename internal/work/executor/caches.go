package executor

import (
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"ulika/internal/sys/disk"
	"ulika/internal/sys/sandbox"
)

// unusedAfter is how long a project's cache is kept after its last command.
const unusedAfter = 30 * 24 * time.Hour

// cacheFolder returns a folder that ulika keeps for the project.
func (e Executor) cacheFolder(kind string) string {
	return filepath.Join(e.Home, ".cache", "ulika", kind, disk.Name(filepath.Base(e.Project)+" "+e.Project+" "+e.Workspace))
}

// makeCache makes a folder that ulika keeps for the project, and notes that it is in use.
func (e Executor) makeCache(kind string) (string, error) {
	if !filepath.IsAbs(e.Home) {
		return "", errors.New("HOME does not name the user's folder")
	}
	folder := e.cacheFolder(kind)
	now := time.Now() // files' times are by the machine's own clock
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return "", err
	}
	return folder, os.Chtimes(folder, now, now)
}

// BuildsFolder returns where the project's copies keep what they have built, from one to the next.
func (e Executor) BuildsFolder() (string, error) { return e.makeCache("builds") }

// AgentCache returns a folder for the builds of an agent that works in its own program's sandbox, and the variables that
// lead toolchains there. It is kept apart from the cache in which proofs run.
func (e Executor) AgentCache() (folder string, env []string, err error) {
	folder, err = e.makeCache("agents")
	if err != nil {
		return "", nil, err
	}
	temporary := filepath.Join(folder, "run")
	disk.RemoveAll(temporary)
	return folder, e.toolchainVariables(folder, temporary), e.linkDownloads(folder)
}

// prepareCache returns the rules that let a command write to the project's cache, and the variables that have it do so.
func (e Executor) prepareCache(temporary string) (rules []sandbox.Rule, env []string, err error) {
	folder, err := e.makeCache("projects")
	if err != nil {
		return nil, nil, err
	}
	rules = []sandbox.Rule{{Path: folder, Access: sandbox.Write}}
	if e.Sandbox.Mounts() {
		// Jest keeps what it has compiled in /tmp, and no variable moves it. This is no part of the project's
		// cache, where a command could put a link in its place and so have any folder mounted for writing.
		compiled, err := e.makeCache("jest")
		if err != nil {
			return nil, nil, err
		}
		name := "jest_" + strconv.FormatInt(int64(os.Getuid()), 36)
		rules = append(rules, sandbox.Rule{Path: filepath.Join(temporary, name), Access: sandbox.Write, From: compiled})
	}
	return rules, e.toolchainVariables(folder, temporary), e.linkDownloads(folder)
}

// PruneCaches removes the caches of the projects in which no command has run for a long time.
func (m Machine) PruneCaches() {
	for _, kind := range []string{"projects", "builds", "jest", "agents", "settings"} {
		parent := filepath.Join(m.Home, ".cache", "ulika", kind)
		entries, _ := os.ReadDir(parent) // no folder, no caches
		for _, entry := range entries {
			if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > unusedAfter {
				disk.RemoveAll(filepath.Join(parent, entry.Name()))
			}
		}
	}
}
