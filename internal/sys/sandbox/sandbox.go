// Package sandbox confines a program with what the system provides: bubblewrap on Linux, and
// sandbox-exec on macOS. It knows how to apply a policy, and nothing of what ulika runs.
package sandbox

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"ulika/internal/sys/disk"
)

// Access is what a confined program may do with a file or a folder.
type Access int

// The kinds of access. Of two rules for one path, the one further down this list holds.
const (
	Write Access = iota
	Read
	Hide
)

// A Rule gives the access to a path and to all below it. A rule for a deeper path overrides it, except
// that what is hidden stays hidden. A rule for something that does not exist has no effect.
type Rule struct {
	Path   string
	Access Access
	From   string // if set, this is what the program finds at Path; see Sandbox.Mounts
}

// A Policy is what a program may do. It can read whatever no rule names, and write nothing.
// It has a loopback of its own, an empty /tmp and /run, and ends with all that it has started.
type Policy struct {
	Dir   string // where it starts
	Rules []Rule
	// Open takes away every limit but the Rules.
	Open bool
}

// A Sandbox is this machine's way to confine a program. It is safe for concurrent use.
type Sandbox struct {
	system  string
	program string // "" if it is not installed

	probed sync.Once
	fault  error
}

// New returns this machine's sandbox. It starts nothing.
func New() *Sandbox {
	// PATH is not searched, since an agent may be able to write to a folder on it.
	var candidates []string
	switch runtime.GOOS {
	case "linux":
		candidates = []string{"/usr/bin/bwrap", "/bin/bwrap", "/usr/local/bin/bwrap", "/run/current-system/sw/bin/bwrap"}
	case "darwin":
		candidates = []string{"/usr/bin/sandbox-exec"}
	}
	s := &Sandbox{system: runtime.GOOS}
	if i := slices.IndexFunc(candidates, disk.Exists); i >= 0 {
		s.program = candidates[i]
	}
	return s
}

// None returns the sandbox of a machine that has none installed.
func None() *Sandbox { return &Sandbox{system: runtime.GOOS} }

// Check returns nil if the sandbox works here. Otherwise its error gives the cause and, after "; ", the fix.
// The first call runs a probe.
func (s *Sandbox) Check(ctx context.Context) error {
	if s == nil || s.program == "" {
		return errors.New(notInstalled(runtime.GOOS))
	}
	s.probed.Do(func() { s.fault = s.probe(context.WithoutCancel(ctx)) })
	return s.fault
}

// Mounts reports whether a Rule can have a From, and a program gets an empty /tmp of its own.
func (s *Sandbox) Mounts() bool { return s.system == "linux" }

// Wrap returns the words that go before a program and its arguments. Call it only if Check passes.
// They are started with the caller's variables, so those must not be an agent's to choose.
func (s *Sandbox) Wrap(policy Policy) []string {
	if s.system == "darwin" {
		return append([]string{s.program}, seatbelt(policy.Open, ordered(policy.Rules))...)
	}
	rules := policy.Rules
	if !policy.Open {
		rules = slices.Concat(rules, socketRules(rules))
	}
	return append([]string{s.program}, bubblewrap(policy.Dir, policy.Open, ordered(rules))...)
}

// ordered returns the rules that have an effect, by their real paths, each after those that it overrides.
func ordered(rules []Rule) []Rule {
	var kept []Rule
	for _, rule := range rules {
		if !filepath.IsAbs(rule.Path) {
			continue
		}
		if rule.From != "" {
			kept = append(kept, rule)
		} else if path, err := filepath.EvalSymlinks(rule.Path); err == nil {
			kept = append(kept, Rule{Path: path, Access: rule.Access})
		}
	}
	hiding := slices.DeleteFunc(slices.Clone(kept), func(rule Rule) bool { return rule.Access != Hide })
	kept = slices.DeleteFunc(kept, func(rule Rule) bool {
		source := cmp.Or(rule.From, rule.Path)
		return slices.ContainsFunc(hiding, func(hidden Rule) bool {
			return rule != hidden && (source == hidden.Path || strings.HasPrefix(source, hidden.Path+"/"))
		})
	})
	slices.SortStableFunc(kept, func(a, b Rule) int {
		return cmp.Or(cmp.Compare(len(a.Path), len(b.Path)), cmp.Compare(a.Path, b.Path), cmp.Compare(a.Access, b.Access))
	})
	return slices.Compact(kept)
}

// Reachable returns a PATH as it works in the sandbox, where /tmp and /run are empty, and the folders there that its
// programs need. A version manager may keep only a link in them.
func Reachable(path string) (inside string, needed []string) {
	isEmptied := func(folder string) bool {
		return strings.HasPrefix(folder, "/tmp/") || strings.HasPrefix(folder, "/run/")
	}
	folders := filepath.SplitList(path)
	for i, folder := range folders {
		if isEmptied(folder) {
			folders[i] = disk.Real(folder)
		}
		if !isEmptied(folders[i]) {
			continue
		}
		needed = append(needed, folders[i])
		if installation := filepath.Dir(folders[i]); isEmptied(installation) { // it has their libraries
			needed = append(needed, installation)
		}
	}
	return strings.Join(folders, ":"), needed
}
