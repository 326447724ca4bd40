package config

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"time"

	"ulika/internal/sys/command"
	"ulika/internal/sys/git"
	"ulika/internal/sys/proxy"
)

// GitAt returns the repository at a folder, for a caller who works in some folders.
func (w *Workspace) GitAt(dir string, callers ...string) git.Repo {
	runner := command.Runner{Dir: w.Dir, Env: w.gitEnv(), Timeout: time.Minute, Secrets: w.Secrets()}
	limits := git.Limits{Sandbox: w.Sandbox, Hidden: w.hiddenFromGit(), Callers: append(callers, w.Dir), SSHAgent: w.sshAgent}
	return git.At(runner, dir).Limited(limits)
}

// gitEnv returns the variables by which git finds an identity and a way to the remote. An agent may have written
// the files in data/, so nothing is taken from them that chooses a program.
func (w *Workspace) gitEnv() []string {
	path := w.Env("PATH")
	if w.IsHome() {
		recorded, _ := os.ReadFile(w.Data("path")) // there is none before install
		path = cmp.Or(strings.TrimSpace(string(recorded)), path)
	}
	env := []string{"HOME=" + w.Env("HOME"), "PATH=" + path}
	given := w.proofEnv()
	fromFile := func(name string) string { return command.Variable(given, name) }
	proxies := proxy.From(fromFile)
	if proxies == nil {
		proxies = w.Proxy()
	}
	env = append(env, proxies.Environ()...)
	for _, name := range []string{"GIT_SSH_COMMAND", "XDG_CONFIG_HOME", "GIT_CONFIG_GLOBAL",
		"GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL", "GIT_COMMITTER_NAME", "GIT_COMMITTER_EMAIL"} {
		if value := w.Env(name); value != "" {
			env = append(env, name+"="+value)
		}
	}
	return env
}

// hiddenFromGit returns what a program that a repository names must not read.
func (w *Workspace) hiddenFromGit() []string {
	home := HomeDir(w.Env)
	return []string{w.Path("data"), w.Path("channels"), filepath.Join(home, "data"), filepath.Join(home, "channels")}
}
