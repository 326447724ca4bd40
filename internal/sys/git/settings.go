package git

import (
	"context"
	"fmt"
	"strings"
)

// fixedSettings returns the arguments that go before every call. They set aside those of the user's settings that
// would change what ulika reads or commits. A setting that a call's own flags override is not here.
func fixedSettings() []string {
	return settings(
		// No program of the user's runs.
		"core.hooksPath=/dev/null", "core.fsmonitor=", "commit.gpgSign=false", "push.gpgSign=false",
		"log.showSignature=false", "merge.verifySignatures=false",
		// What is printed is whole and plain.
		"color.ui=never", "color.diff=never", "i18n.logOutputEncoding=UTF-8", "log.showRoot=true", "grep.patternType=basic",
		"diff.relative=false", "diff.orderFile=/dev/null", "diff.ignoreSubmodules=none",
		// What is written is what ulika gave.
		"i18n.commitEncoding=UTF-8", "commit.cleanup=whitespace", "core.safecrlf=false", "core.ignoreStat=false", "core.splitIndex=false",
		"merge.log=false", "merge.autoStash=false", "merge.conflictStyle=merge", "rerere.enabled=false", "submodule.recurse=false",
	)
}

// settings returns the arguments that override git's config with some key=value pairs.
func settings(pairs ...string) (args []string) {
	for _, pair := range pairs {
		args = append(args, "-c", pair)
	}
	return args
}

// firesHooks knows the calls that write an index or a ref, or talk to a remote.
func firesHooks(args []string) bool {
	switch subcommand(args) {
	case "add", "checkout-index", "commit", "fetch", "gc", "init", "merge", "push", "read-tree", "reset", "update-index", "update-ref":
		return true
	}
	return false
}

// configHooksOff returns the variables that switch off the hooks that are written in git's config, which core.hooksPath
// does not reach. They are variables because -c cannot take a hook's name with "=" in it.
func (r Repo) configHooksOff(ctx context.Context) (env []string) {
	keys, _ := r.paths(ctx, "config", "-z", "--name-only", "--get-regexp", `^hook\..*\.event$`) // it fails if there is none
	for i, key := range keys {
		env = append(env,
			fmt.Sprintf("GIT_CONFIG_KEY_%d=%s.enabled", i, strings.TrimSuffix(key, ".event")), fmt.Sprintf("GIT_CONFIG_VALUE_%d=false", i))
	}
	return append(env, fmt.Sprint("GIT_CONFIG_COUNT=", len(keys)))
}
