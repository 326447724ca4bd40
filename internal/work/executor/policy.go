package executor

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ulika/internal/sys/disk"
	"ulika/internal/sys/git"
	"ulika/internal/sys/sandbox"
	"ulika/internal/work/trust"
)

// sandboxPolicy returns the policy and the variables of a command that is not trusted. Call release when it has ended.
func (e Executor) sandboxPolicy(ctx context.Context) (policy sandbox.Policy, env []string, release func(), err error) {
	temporary, removeTemporary := "/tmp", func() {}
	var rules []sandbox.Rule
	if !e.Sandbox.Mounts() {
		if temporary, removeTemporary, err = disk.Scratch(disk.ForCopy); err != nil {
			return policy, nil, nil, err
		}
		rules = append(rules, sandbox.Rule{Path: temporary, Access: sandbox.Write})
	}
	cacheRules, cacheEnv, err := e.prepareCache(temporary)
	if err != nil {
		removeTemporary()
		return policy, nil, nil, err
	}
	rules = append(rules, cacheRules...)
	path, tools := sandbox.Reachable(e.variable("PATH"))
	env = slices.Concat(e.Env, cacheEnv, []string{"PATH=" + path, "TMPDIR=" + temporary})
	env = slices.DeleteFunc(env, func(variable string) bool { return strings.HasPrefix(variable, "XDG_RUNTIME_DIR=") }) // it is hidden

	// These are named only because they may lie under /tmp, which is empty in the sandbox.
	common := git.Locate(e.Root).Common
	for _, folder := range append(tools, e.Home, e.Workspace, e.Root, common, git.MainOf(common).Root) {
		if !e.writes(folder) && disk.Real(folder) != "/" && disk.Real(folder) != "/tmp" {
			rules = append(rules, sandbox.Rule{Path: folder, Access: sandbox.Read})
		}
	}
	unprotect := func() {}
	if e.Copy != nil {
		rules = append(rules, e.Copy.rules(e.Root)...)
	} else if e.writes(e.Root) {
		var protected []sandbox.Rule
		protected, unprotect = e.protect(ctx, common)
		rules = append(rules, sandbox.Rule{Path: e.Root, Access: sandbox.Write})
		rules = append(rules, protected...)
	}
	release = func() {
		unprotect()
		removeTemporary()
	}
	return sandbox.Policy{Dir: e.Dir, Rules: append(rules, e.hidden()...)}, env, release, nil
}

// HoldsHome reports whether Root is the user's home folder or above it. No command writes there, and it is never copied.
func (e Executor) HoldsHome() bool { return disk.Within(e.Root, e.Home) }

// writes reports whether a path is part of what the command may write to: Root, or the copy that is in its place.
func (e Executor) writes(path string) bool {
	if e.Copy != nil {
		return e.Copy.InPlace && disk.Within(e.Root, path)
	}
	return !e.ReadOnly && !e.HoldsHome() && disk.Within(e.Root, path)
}

// protect returns the rules for what a command cannot write to in its own checkout, and sees that it creates
// no settings where it stands or above. Call release when it has ended.
func (e Executor) protect(ctx context.Context, gitFolder string) (rules []sandbox.Rule, release func()) {
	settings := e.settings(ctx)
	hooks := e.hooks(ctx, settings)
	// An empty .git in a subfolder would make some tools take that for the top.
	reserved := append([]string{filepath.Join(e.Root, ".git")}, hooks...)
	for _, folder := range e.foldersDown() {
		for _, name := range agentSettings() {
			reserved = append(reserved, filepath.Join(disk.Real(folder), name))
		}
	}
	reserved = slices.DeleteFunc(reserved, func(path string) bool {
		return !disk.Within(e.Root, filepath.Dir(path)) || strings.Contains(strings.TrimPrefix(path, e.Root), "/.git/")
	})
	blanks, removeBlanks := e.holdBlanks(reserved)
	removePlaceholders := holdPlaceholders(reserved)
	rules = append(e.unchangeable(slices.Concat(settings, hooks, linksIn(hooks), []string{gitFolder})), blanks...)
	return rules, func() {
		removePlaceholders()
		removeBlanks()
	}
}

// unchangeable returns the rules that make some paths read-only, and ulika's own files too.
func (e Executor) unchangeable(paths []string) (rules []sandbox.Rule) {
	paths = append(paths, trust.Folder(e.Home))
	for _, name := range e.Own {
		paths = append(paths, filepath.Join(e.Workspace, name))
	}
	for _, path := range paths {
		if disk.Exists(path) && disk.Within(e.Root, path) { // what a link leads to elsewhere cannot be written anyway
			rules = append(rules, sandbox.Rule{Path: path, Access: sandbox.Read})
		}
	}
	return rules
}

// hidden returns the rules for what no command in the sandbox can read.
func (e Executor) hidden() (rules []sandbox.Rule) {
	paths := slices.Compact(slices.Sorted(slices.Values(slices.Concat(Credentials(e.Home), e.Logins))))
	if disk.Within(e.Root, e.Workspace) { // its data/ may hold the project's files too
		for _, pattern := range e.Private {
			matches, _ := filepath.Glob(filepath.Join(literalPattern(e.Workspace), pattern)) // the patterns are valid
			paths = append(paths, matches...)
		}
	} else {
		paths = append(paths, filepath.Join(e.Workspace, "data"), filepath.Join(e.Workspace, "channels"))
	}
	for _, path := range paths {
		rules = append(rules, sandbox.Rule{Path: path, Access: sandbox.Hide})
	}
	return rules
}

func literalPattern(path string) string {
	return strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`).Replace(path)
}

// trustedPolicy returns the policy of a trusted command in a copy or a read-only folder. Call release when it has ended.
func (e Executor) trustedPolicy() (policy sandbox.Policy, release func(), err error) {
	common := git.Locate(e.Root).Common
	guarded := []string{e.Root, common, git.MainOf(common).Root}
	policy = sandbox.Policy{Dir: e.Dir, Open: true}
	if e.Copy != nil {
		guarded = append(guarded, e.Copy.Linked...)
		policy.Rules = e.Copy.rules(e.Root)
	}
	for _, path := range guarded {
		if disk.Real(path) != "/" { // which would take /dev away
			policy.Rules = append(policy.Rules, sandbox.Rule{Path: path, Access: sandbox.Read})
		}
	}
	if !e.Sandbox.Mounts() || !disk.Exists(sshSettings) {
		return policy, func() {}, nil
	}
	own, release, err := disk.Scratch(disk.ForCopy)
	if err != nil {
		return policy, nil, err
	}
	copySSHSettings(own)
	policy.Rules = append(policy.Rules, sandbox.Rule{Path: disk.Real(sshSettings), Access: sandbox.Read, From: own})
	return policy, release, nil
}

// sshSettings holds files that ssh refuses unless they are root's or the user's. Under bubblewrap root's files
// seem to be nobody's, so a trusted command in the sandbox gets copies.
const sshSettings = "/etc/ssh/ssh_config.d"

func copySSHSettings(to string) {
	entries, _ := os.ReadDir(sshSettings) // what the user cannot read, ssh does not read either
	for _, entry := range entries {
		if content, err := os.ReadFile(filepath.Join(sshSettings, entry.Name())); err == nil {
			_ = os.WriteFile(filepath.Join(to, entry.Name()), content, disk.Private) // ssh then does without it
		}
	}
}
