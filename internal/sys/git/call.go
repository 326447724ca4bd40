package git

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"ulika/internal/sys/command"
	"ulika/internal/sys/text"
)

// call is the one place where git is started. A repository's files can name programs for git to run, and an agent
// can write those files. So hooks are off, and whatever might still start a program runs in the sandbox.
// If stdout is not nil, it takes the standard output.
func (r Repo) call(ctx context.Context, stdout io.Writer, args ...string) command.Result {
	path := r.path()
	programs := command.OnPath(func(string) string { return path }, "git")
	if len(programs) == 0 {
		return command.Result{Outcome: command.Unknown, Code: -1, Reason: "could not start: git is not installed"}
	}
	runner := r.with("PATH=" + path).runner
	runner.Quick = !r.locks && !r.online && subcommand(args) != "fetch"
	argv := append(programs[:1], fixedSettings()...)
	if firesHooks(args) {
		runner.Env = append(runner.Env, r.offline().configHooksOff(ctx)...)
	}
	switch {
	case r.online:
		if r.limits.SSHAgent != nil {
			runner.Env = append(runner.Env, "SSH_AUTH_SOCK="+r.limits.SSHAgent())
		}
	case startsNoProgram(args):
		// A partial clone fetches what it lacks, by a program of its config's choosing.
		runner.Env = append(runner.Env, "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=none")
	case r.limits.Sandbox != nil && r.limits.Sandbox.Check(ctx) == nil:
		// Upkeep in the background would be killed with the sandbox, and leave its locks.
		argv = slices.Concat(r.sandboxed(path), argv, settings("maintenance.auto=false", "gc.auto=0"))
	}
	return runner.Exec(ctx, stdout, append(argv, args...)...)
}

// startsNoProgram knows the frequent calls that no config can make run anything. They are spared the sandbox's cost.
func startsNoProgram(args []string) bool {
	switch subcommand(args) {
	case "rev-parse", "rev-list", "symbolic-ref", "merge-base", "for-each-ref", "ls-tree", "config", "var", "merge-file", "init":
		return true
	case "cat-file":
		return !slices.Contains(args, "--filters")
	}
	return false
}

func subcommand(args []string) string {
	for args[0] == "-c" || args[0] == "--git-dir" {
		args = args[2:]
	}
	return args[0]
}

func (r Repo) offline() Repo {
	r.online = false
	return r
}

// git returns what a call prints, up to command.MaxOutput and without the space around it.
func (r Repo) git(ctx context.Context, args ...string) (string, error) {
	result := r.call(ctx, nil, args...)
	if result.Outcome != command.OK {
		return "", failure(args, result)
	}
	return strings.TrimSpace(result.Stdout), nil
}

// stream writes all that a call prints.
func (r Repo) stream(ctx context.Context, to io.Writer, args ...string) error {
	if result := r.call(ctx, to, args...); result.Outcome != command.OK {
		return failure(args, result)
	}
	return nil
}

func failure(args []string, result command.Result) error {
	lines := slices.DeleteFunc(text.Lines(result.Output), func(line string) bool { return strings.HasPrefix(line, "hint:") })
	return fmt.Errorf("git %s: %s: %s", subcommand(args), result.Reason, text.Cut(strings.Join(lines, " "), 300))
}

// with returns the Repo with more variables, as NAME=value.
func (r Repo) with(variables ...string) Repo {
	r.runner.Env = slices.Concat(r.runner.Env, variables)
	return r
}

// variable returns the value that git gets for a variable.
func (r Repo) variable(name string) string {
	return command.Variable(r.runner.Env, name)
}
