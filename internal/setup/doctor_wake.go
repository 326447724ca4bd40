package setup

import (
	"context"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"ulika/internal/agents/program"
	"ulika/internal/config"
	"ulika/internal/sys/command"
	"ulika/internal/sys/disk"
	"ulika/ledger"
)

// waking says whether the timer could start an agent. Linger is among the timer's findings.
func (d *doctor) waking(ctx context.Context) string {
	waker, settings := d.app.Waker(), d.app.Agents
	if _, err := d.app.EnvFile(config.AgentEnvFile); err != nil {
		d.found(red, err.Error(), "edit that line; it is left out meanwhile")
	}
	const putOnPath = "install it, and run `ulika install` from a shell that has it on PATH"
	if len(settings.Command) > 0 {
		if name := settings.Command[0]; waker.Find(name, "") == "" && !strings.HasPrefix(name, "./") {
			d.found(red, "the timer cannot find [agents] command, "+name, putOnPath)
		}
		return "wake starts " + settings.Command[0]
	}
	state, err := d.app.Store.Read(ctx, ledger.Scope{})
	if err != nil {
		return "not looked at, since the ledger cannot be read"
	}
	chosen := waker.Look(state, d.app.Now()).Program("", "")
	switch {
	case waker.Find(chosen.Name(), "") == "" && settings.Program != "":
		d.found(red, "the timer cannot find "+chosen.Name()+", so wake starts nothing", putOnPath)
	case waker.Find(chosen.Name(), "") == "":
		d.found(warning, "the timer finds no agent program, so wake starts nothing", putOnPath)
	case !hasLogin(chosen, d.app.AgentEnv()):
		d.found(warning, chosen.Title()+" has no login that the timer can see, so wake may fail",
			"log in to it, or put its key in data/agent.env, as "+chosen.LoginVariables()[0]+"=...")
	}
	for _, needed := range chosen.SandboxNeeds() {
		if waker.Find(chosen.Name(), "") != "" && waker.Find(needed, "") == "" {
			d.found(warning, chosen.Title()+" has no sandbox without "+needed+", so a woken one asks you before each build and test",
				"install "+needed)
		}
	}
	return "wake can start " + chosen.Title()
}

// hasLogin looks for a stored login or a key. On macOS it may lie in the keychain, which cannot be asked without a prompt.
func hasLogin(p program.Program, env []string) bool {
	variable := func(name string) string { return command.Variable(env, name) }
	isKey := func(name string) bool {
		return (strings.HasSuffix(name, "_KEY") || strings.HasSuffix(name, "_TOKEN")) && variable(name) != ""
	}
	isLogin := func(file string) bool { return disk.Exists(file) && filepath.Base(file) != ".claude.json" }
	return runtime.GOOS == "darwin" || slices.ContainsFunc(p.LoginVariables(), isKey) || slices.ContainsFunc(p.LoginFiles(variable), isLogin)
}
