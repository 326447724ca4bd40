package git

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"ulika/internal/sys/command"
	"ulika/internal/sys/disk"
	"ulika/internal/sys/sandbox"
	"ulika/internal/sys/text"
)

// Limits keep git from doing for an agent what the agent's own sandbox forbids.
type Limits struct {
	Sandbox *sandbox.Sandbox // nil for none
	Hidden  []string         // what git cannot read there, unless it is part of the checkout
	Callers []string         // folders that an agent works in; no program is taken from their checkouts
	// SSHAgent, if set, returns the socket of the user's ssh agent. Only a call that talks to a remote is given it.
	SSHAgent func() string
}

// Limited returns the Repo under some limits.
func (r Repo) Limited(limits Limits) Repo {
	r.limits = limits
	return r
}

// path returns the PATH in which git, and what it starts, is looked for.
func (r Repo) path() string {
	var writable []string
	for _, folder := range append([]string{r.runner.Dir}, r.limits.Callers...) {
		for _, folder := range []string{folder, Locate(folder).Root} {
			if folder != "" && !disk.Within(folder, r.variable("HOME")) { // the user's own programs are in their home
				writable = append(writable, folder)
			}
		}
	}
	return command.PathWithout(r.variable("PATH"), writable...)
}

// allowed returns the Repo with one more right in the sandbox, on each of some paths.
func (r Repo) allowed(access sandbox.Access, paths ...string) Repo {
	r.rules = slices.Clone(r.rules)
	for _, path := range paths {
		if path != "/" { // it would cover the sandbox's own /dev and /proc
			r.rules = append(r.rules, sandbox.Rule{Path: path, Access: access})
		}
	}
	return r
}

// committing returns the Repo with the right to write to its git folder.
func (r Repo) committing() (Repo, error) {
	checkout := Locate(r.runner.Dir)
	if !checkout.Exists() {
		return r, ErrNoRepository
	}
	if !checkout.Acknowledged() {
		return r, fmt.Errorf("%[1]s/.git leads to %[2]s, which does not know this checkout; "+
			"if it should, run `git worktree repair` in a worktree, or else `git config core.worktree %[3]s`",
			checkout.Root, checkout.Common, text.Shell(checkout.Root))
	}
	// A filter must not leave behind a program for the user's own git to run.
	readOnly := []string{filepath.Join(checkout.Common, "hooks"), filepath.Join(checkout.Common, "config")}
	r.locks = true
	return r.allowed(sandbox.Write, checkout.Common).allowed(sandbox.Read, readOnly...), nil
}

// ignoreSIGTERM goes before the sandbox, which kills all in it as soon as it or its parent ends. With this shell
// as that parent, and both ignoring SIGTERM, git has the time to remove its locks.
const ignoreSIGTERM = `trap '' TERM; "$@"; exit`

// sandboxed returns the words that go before git, which is looked for in a PATH.
func (r Repo) sandboxed(searched string) []string {
	checkout := Locate(r.runner.Dir)
	root := cmp.Or(checkout.Root, r.runner.Dir)
	// These are named since they may lie in /tmp, which is empty in the sandbox.
	_, needed := sandbox.Reachable(searched)
	needed = append(needed, root)
	for _, name := range []string{"git", "git-lfs"} {
		for _, program := range command.OnPath(func(string) string { return searched }, name) {
			needed = append(needed, program)
			if folder := filepath.Dir(program); resolve("/", program) != program && folder != "/tmp" { // the link is needed too
				needed = append(needed, folder)
			}
		}
	}
	for _, name := range []string{"HOME", "XDG_CONFIG_HOME", "GIT_CONFIG_GLOBAL"} {
		needed = append(needed, r.variable(name))
	}
	if checkout.Exists() && disk.Exists(filepath.Join(checkout.Common, "objects")) {
		needed = slices.Concat(needed, []string{checkout.GitDir, checkout.Common}, borrowed(checkout.Common))
	}
	for _, path := range needed {
		path = resolve("/", path)
		covers := func(rule sandbox.Rule) bool { return rule.Access == sandbox.Write && disk.Within(rule.Path, path) }
		if !slices.ContainsFunc(r.rules, covers) {
			r = r.allowed(sandbox.Read, path)
		}
	}
	lfs := filepath.Join(checkout.Common, "lfs") // its filter stores there whatever it is shown
	if info, err := os.Lstat(lfs); err == nil && info.IsDir() && checkout.Acknowledged() {
		r = r.allowed(sandbox.Write, lfs)
	}
	for _, path := range r.limits.Hidden {
		if !disk.Within(root, path) && !disk.Within(path, root) { // git would take a tracked file for deleted
			r = r.allowed(sandbox.Hide, path)
		}
	}
	words := r.limits.Sandbox.Wrap(sandbox.Policy{Dir: resolve("/", r.runner.Dir), Rules: r.rules})
	if r.locks {
		return append([]string{"/bin/sh", "-c", ignoreSIGTERM, "sh"}, words...)
	}
	return words
}

// borrowed returns the folders of other repositories in which a repository finds objects.
func borrowed(common string) (folders []string) {
	objects := filepath.Join(common, "objects")
	list, _ := disk.Text(filepath.Join(objects, "info", "alternates")) // most borrow nothing
	for _, line := range text.Lines(string(list)) {
		if folder := resolve(objects, line); filepath.Base(folder) == "objects" {
			folders = append(folders, folder)
		}
	}
	return folders
}
