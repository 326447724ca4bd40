// Package executor runs the commands and requests that come from the ledger, for every caller.
// An agent wrote them, so there is one rule: a command runs in the sandbox, unless the user has trusted it.
package executor

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"ulika/internal/sys/command"
	"ulika/internal/sys/disk"
	"ulika/internal/sys/git"
	"ulika/internal/sys/sandbox"
	"ulika/internal/sys/secret"
	"ulika/internal/sys/text"
	"ulika/internal/work/check"
	"ulika/internal/work/trust"
)

// A Machine is what is the same for all the commands of one workspace.
type Machine struct {
	Sandbox   *sandbox.Sandbox
	Trust     trust.File
	Vault     secret.Vault
	Git       func(dir string) git.Repo
	Wrap      []string // goes before a trusted script
	Home      string   // the user's folder
	Logins    []string // more files to hide, where the user has moved an agent program's folder
	Workspace string
	Own       []string // ulika's files in the workspace, which a script may read and not change
	Private   []string // patterns for those that it may not read
}

// An Executor runs commands in one place.
type Executor struct {
	command.Runner // its Dir is where they start
	Machine

	Project string // whose trust and cache apply: a project's name, outside git a folder, or "" for the workspace
	Root    string // the checkout or folder that Dir is in
	// ReadOnly keeps even a trusted command from writing to Root, where there is a sandbox.
	ReadOnly bool
	// Copy, if set, takes the place of Root.
	Copy *Copy
	// PipesTests says that a test runner's output goes into a pipe. The pipe then fails if the runner does, where
	// there is bash, and does not cut that output short.
	PipesTests bool
	// Held, if set, says why no command starts here.
	Held string
	// Foreign, if set, says why the caller has no right to Root, so that only a trusted command starts here.
	Foreign string
}

// Rights are how a command runs.
type Rights int

// The rights.
const (
	Withheld Rights = iota // it does not run
	Sandboxed
	Trusted
)

// Rights says how a command would run, and for Withheld why.
func (e Executor) Rights(ctx context.Context, script string) (_ Rights, why string) {
	if e.StandIn != nil && e.Held == "" {
		return Trusted, ""
	}
	whole, _, known := e.Vault.Whole(script)
	switch {
	case e.Held != "":
		return Withheld, e.Held
	case !known:
		return Withheld, "it holds a secret that only the machine where it was given has kept"
	case e.Trusts(whole):
		return Trusted, ""
	case e.Foreign != "":
		return Withheld, e.Foreign
	}
	if err := e.Unavailable(ctx); err != nil {
		return Withheld, err.Error()
	}
	return Sandboxed, ""
}

// Unavailable returns why a command that is not trusted cannot run on this machine, with the fix, or nil.
func (e Executor) Unavailable(ctx context.Context) error {
	if e.TrustsAll() {
		return nil
	}
	return e.Sandbox.Check(ctx)
}

// TrustsAll reports whether the user has trusted every command on this machine.
func (e Executor) TrustsAll() bool {
	list, _ := e.Trust.Read() // a list that cannot be read trusts nothing
	return list.All
}

// interpreter returns bash where the system has one, since agents write for it. None is taken from an agent's PATH.
func (e Executor) interpreter() []string {
	for _, bash := range []string{"/bin/bash", "/usr/bin/bash", "/usr/local/bin/bash", "/run/current-system/sw/bin/bash"} {
		if !disk.Exists(bash) {
			continue
		}
		words := []string{disk.Real(bash), "--norc"}
		if e.PipesTests {
			words = append(words, "-o", "pipefail")
		}
		return words
	}
	return nil
}

// Grant returns what would trust a command here.
func (e Executor) Grant(script string) trust.Grant {
	whole, secrets, _ := e.Vault.Whole(strings.TrimSpace(script)) // one that is not known matches no other
	return trust.NewGrant(trust.Scope{Workspace: disk.Real(e.Workspace), Project: e.Project}, whole, secrets.Blank(whole))
}

// Trusts reports whether the user has trusted a command here.
func (e Executor) Trusts(script string) bool {
	list, _ := e.Trust.Read() // doctor and `ulika trust` report a list that cannot be read
	return list.Allows(e.Grant(script))
}

// Shell runs a command as the ledger has it, with the rights that it has.
func (e Executor) Shell(ctx context.Context, script string) command.Result {
	if e.StandIn != nil && e.Held == "" {
		return e.StandIn(script)
	}
	rights, why := e.Rights(ctx, script)
	whole, secrets, known := e.Vault.Whole(script)
	if e.PipesTests {
		whole = check.Uncut(whole)
	}
	e.Secrets = secrets
	e.Interpreter = e.interpreter()
	e.Env = append([]string{command.Locale()}, e.Env...) // not the caller's, which the timer lacks
	switch rights {
	case Trusted:
		return e.runTrusted(ctx, e.Copy.redirect(whole, e.Root))
	case Sandboxed:
		result := e.runSandboxed(ctx, whole)
		result.Sandboxed = true
		result.Advice = "It ran in ulika's sandbox: no network, no logins, and no writing outside its checkout. " +
			"If it needs more, the user can allow that: " + e.HowToTrust(script)
		return result
	}
	result := withheld(why)
	if known && e.Held == "" {
		result.Advice = "The user can let it run outside the sandbox: " + e.HowToTrust(script)
	}
	return result
}

// HowToTrust returns the command line that trusts a command, with no secret in it.
func (e Executor) HowToTrust(script string) string {
	const longest = 300
	stored, err := e.Vault.Keep(script)
	if err != nil || len(stored) > longest || strings.Contains(stored, "\n") {
		return "ulika trust 'THE EXACT COMMAND'"
	}
	return "ulika trust " + text.Shell(stored)
}

func withheld(why string) command.Result {
	return command.Result{Outcome: command.Unknown, Code: -1, Cause: command.Withheld, Reason: why, Unstarted: true}
}

// runTrusted runs a command with all of the user's rights. Only what it must not change is fenced off.
func (e Executor) runTrusted(ctx context.Context, script string) command.Result {
	runner := e.Runner
	if (e.Copy == nil && !e.ReadOnly) || e.Sandbox.Check(ctx) != nil {
		return runner.ShellUnder(ctx, e.Wrap, script)
	}
	policy, release, err := e.trustedPolicy()
	if err != nil {
		return withheld(fmt.Sprint("the sandbox could not be prepared: ", err))
	}
	defer release()
	return unlessSandboxFailed(runner.ShellUnder(ctx, slices.Concat(e.Sandbox.Wrap(policy), e.Wrap), script))
}

// runSandboxed hands over the command's variables on standard input. As variables of the sandbox's
// own program, one such as LD_PRELOAD would act before the sandbox is there.
func (e Executor) runSandboxed(ctx context.Context, script string) command.Result {
	policy, env, release, err := e.sandboxPolicy(ctx)
	if err != nil {
		return withheld(fmt.Sprint("the sandbox could not be prepared: ", err))
	}
	defer release()
	runner := e.Runner
	runner.Dir = "/"
	runner.Env = nil
	runner.Proxy = nil
	runner.Stdin = strings.NewReader(exports(env) + `exec "$@" </dev/null` + "\n")
	return unlessSandboxFailed(runner.ShellUnder(ctx, append(e.Sandbox.Wrap(policy), "/bin/sh", "-s", "--"), script))
}

// exports returns the lines of a script that set some variables. A name that a shell cannot have is left out.
func exports(env []string) string {
	const first = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_"
	var script strings.Builder
	for _, variable := range env {
		name, value, _ := strings.Cut(variable, "=")
		if name != "" && strings.Contains(first, name[:1]) && strings.Trim(name, first+"0123456789") == "" {
			fmt.Fprintf(&script, "export %s=%s\n", name, text.Shell(value))
		}
	}
	return script.String()
}

// unlessSandboxFailed returns a result, or Unknown if the sandbox did not start or passed on a signal as an exit code.
func unlessSandboxFailed(result command.Result) command.Result {
	const killed, terminated = 128 + 9, 128 + 15
	switch {
	case result.Outcome != command.Fail:
	case strings.HasPrefix(result.Output, "bwrap: "), strings.HasPrefix(result.Output, "sandbox-exec: "):
		return withheld("the sandbox did not start: " + text.FirstLine(result.Output))
	case result.Code == killed, result.Code == terminated:
		result.Outcome = command.Unknown
	}
	return result
}
