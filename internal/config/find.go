package config

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"ulika/internal/sys/disk"
	"ulika/internal/sys/git"
)

// ErrNoWorkspace means that no workspace was found.
var ErrNoWorkspace = errors.New("no workspace here or above, and no home; " +
	"run `ulika setup`, or name one with -C DIR or ULIKA_HOME")

// HomeDir returns the folder of the home, or "" for a user who has no folder.
func HomeDir(env func(string) string) string {
	if !filepath.IsAbs(env("HOME")) {
		return ""
	}
	return filepath.Join(env("HOME"), ".ulika")
}

// Find returns the workspace's folder: dir, else ULIKA_HOME, else the nearest one
// upward from cwd, else the home.
func Find(dir, cwd string, env func(string) string) (string, error) {
	if dir = cmp.Or(dir, env("ULIKA_HOME")); dir != "" {
		if !filepath.IsAbs(dir) {
			dir = filepath.Join(cwd, dir)
		}
		if info, err := os.Stat(dir); err != nil || !info.IsDir() {
			return "", fmt.Errorf("%s is not a folder; check -C or ULIKA_HOME", dir)
		}
		return filepath.Clean(dir), nil
	}
	if dir = Nearby(cwd); dir != "" {
		return dir, nil
	}
	if home := HomeDir(env); home != "" && isWorkspace(home) {
		return home, nil
	}
	return "", ErrNoWorkspace
}

// FindForHook is Find for a hook, which goes by its agent's folder before its own. The
// dir that a hook's settings give is the agent's checkout, and so may be a worktree.
func FindForHook(dir, agentDir, cwd string, env func(string) string) (string, error) {
	if filepath.IsAbs(dir) && git.Locate(dir).Worktree() != "" {
		dir = cmp.Or(Nearby(dir), dir)
	}
	if dir == "" && env("ULIKA_HOME") == "" {
		dir = Nearby(agentDir)
	}
	return Find(dir, cwd, env)
}

// Nearby returns the nearest workspace upward from a folder, or "". A worktree uses that of its
// main checkout, since its own copy would fork the ledger, unless the copy has a bot of its own.
func Nearby(dir string) string {
	found := upward(dir)
	checkout := git.Locate(dir)
	if checkout.Worktree() == "" {
		return found
	}
	if found != "" && disk.Within(checkout.Root, found) && disk.Exists(filepath.Join(found, "data", "token")) {
		return found
	}
	if main := git.MainOf(checkout.Common); main.Exists() {
		if shared := upward(filepath.Join(main.Root, checkout.Rel(dir))); shared != "" && disk.Within(main.Root, shared) {
			return shared
		}
	}
	return found
}

func upward(dir string) string {
	for ; filepath.IsAbs(dir); dir = filepath.Dir(dir) {
		if isWorkspace(dir) {
			return dir
		}
		if dir == filepath.Dir(dir) {
			break
		}
	}
	return ""
}

// isWorkspace also knows one whose files a change of branch has taken away.
func isWorkspace(dir string) bool {
	return slices.ContainsFunc([]string{FileName, LedgerPath, filepath.Join(LocalPath, WrittenFile)}, func(name string) bool {
		info, err := os.Stat(filepath.Join(dir, name))
		// The sandbox puts empty folders where a command must make no file.
		return err == nil && (name != FileName || !info.IsDir())
	})
}
