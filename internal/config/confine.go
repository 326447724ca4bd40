package config

import (
	"os"
	"path/filepath"
	"strings"

	"ulika/internal/sys/disk"
	"ulika/internal/sys/git"
	"ulika/ledger"
)

// IsHome reports whether this is the user's home workspace. That goes by its place, since anyone can write home = true.
func (w *Workspace) IsHome() bool { return isHome(w.Dir, w.Env) }

func isHome(dir string, env func(string) string) bool {
	home := HomeDir(env)
	return home != "" && disk.Destination(home) == disk.Destination(dir)
}

// LoadForAgent is Load for an agent's verb, MCP call or hook, which run outside the agent's sandbox. Any workspace but
// the home may be of the agent's making. So nothing is written outside it, and its settings are told no secret.
func LoadForAgent(dir string, env func(string) string, files disk.Disk) (*Workspace, error) {
	if !isWorkspace(dir) {
		return nil, ledger.Refuse("%s is no workspace; check -C or ULIKA_HOME, or run `ulika init` there", dir)
	}
	if isHome(dir, env) {
		w := Load(dir, env, files)
		w.ForAgent = true
		return w, nil
	}
	if err := checkLinks(dir); err != nil {
		return nil, err
	}
	w := Load(dir, env, disk.Disk{BeforeWrite: func(path string) error {
		if err := mustBeInside(dir, path); err != nil && !isOwnExclude(dir, path) {
			return err
		}
		return files.Allow(path)
	}})
	w.ForAgent = true
	if w.RunsServer != "" && w.RunsServer != homeSettings(env).RunsServer {
		w.Env = without(env, "OPENCODE_SERVER_PASSWORD")
	}
	return w, nil
}

// checkedFirst has the paths that are checked before anything is done: those whose refusal would go unseen, those that
// are changed without asking the Disk, and those from which secrets are read. Each comes after its folder.
const checkedFirst = "tasks " + LedgerPath + " channels " + LocalPath + " " + LocalPath + "/" + WrittenFile + ".new " +
	"data data/last-good.toml data/seen data/cache data/cache/live data/cache/index data/proof.env data/opencode-password"

func checkLinks(dir string) error {
	for name := range strings.FieldsSeq(checkedFirst) {
		path := filepath.Join(dir, name)
		if _, err := os.Readlink(path); err != nil {
			continue
		}
		if err := mustBeInside(dir, path); err != nil {
			return err
		}
	}
	return nil
}

func mustBeInside(dir, path string) error {
	target := disk.Destination(path)
	if target != "" && disk.Within(dir, target) {
		return nil
	}
	return ledger.Refuse("%s leads out of the workspace %s, and an agent's command stays inside it; "+
		"put the file or folder itself in place of the link", path, dir)
}

// isOwnExclude reports whether a path is the list of ignored files of the repository that holds the workspace.
func isOwnExclude(dir, path string) bool {
	checkout := git.Locate(dir)
	return checkout.Acknowledged() && disk.Destination(path) == filepath.Join(checkout.Common, "info", "exclude")
}

func homeSettings(env func(string) string) Settings {
	if HomeDir(env) == "" {
		return Settings{}
	}
	source, _ := disk.Text(filepath.Join(HomeDir(env), FileName)) // no home has no settings
	settings, _ := Parse(source, env)
	return settings
}

func without(env func(string) string, hidden string) func(string) string {
	return func(name string) string {
		if name == hidden {
			return ""
		}
		return env(name)
	}
}
