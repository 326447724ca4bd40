package app

import (
	"cmp"
	"path/filepath"
	"slices"

	"ulika/internal/agents"
	"ulika/internal/agents/sessions"
	"ulika/internal/config"
	"ulika/internal/sys/disk"
	"ulika/internal/work/executor"
	"ulika/internal/work/trust"
	"ulika/internal/work/views"
)

// Executor builds what runs the ledger's commands. Projects gives it the place to run them in.
func (a *App) Executor() executor.Executor {
	home := a.Env("HOME")
	return executor.Executor{Runner: a.Runner, Machine: executor.Machine{
		Sandbox: a.Sandbox, Trust: trust.File{Home: home, Disk: a.Disk}, Vault: a.Vault(), Wrap: a.Wrap, Git: a.gitAt,
		Home: home, Logins: executor.MovedLogins(a.Env), Workspace: a.Dir,
		Own: slices.Concat(views.Files(),
			[]string{config.FileName, "tasks", "data", channels, config.TemplatesPath, config.VoicePath, "inbox-directors"}),
		Private: config.Private(),
	}}
}

// sessionFolder returns where the agent in whose shell ulika runs was given its work, or "" if no agent runs it.
func (a *App) sessionFolder() string {
	program, session := agents.Under(a.Env)
	if program == "" {
		return ""
	}
	// An agent can make a workspace, and write there what it likes about its session. It cannot write to the user's own.
	users := cmp.Or(a.Env("ULIKA_HOME"), config.HomeDir(a.Env))
	board := sessions.Board{Dir: filepath.Join(users, config.LocalPath, "sessions")}
	if folder := board.FolderOf(sessions.Program(program), session, a.CallerDir); folder != "" {
		return folder
	}
	if disk.Real(users) != disk.Real(a.Dir) {
		return a.Dir
	}
	return ""
}
