package app

import (
	"cmp"
	"context"
	"strings"

	"ulika/internal/disk"
	"ulika/internal/runs"
	"ulika/templates"
)

// Registry returns the registry of sub-agent runs.
func (a *App) Registry() runs.Registry {
	stored, _ := disk.Text(a.Data("opencode-password")) // a server may have none
	server := runs.Server{URL: a.RunsServer, User: a.Env("OPENCODE_SERVER_USERNAME"), Password: cmp.Or(a.Env("OPENCODE_SERVER_PASSWORD"), strings.TrimSpace(string(stored)))}
	return runs.Registry{Dir: a.Data("runs"), Disk: a.Disk, Server: server, Clock: a.Now}
}

// ResumeRun continues the run behind a key. The words may be empty.
func (a *App) ResumeRun(ctx context.Context, key, words string) (runs.Run, error) {
	opening := a.Write().Fit("resume", templates.Data{"Key": key}, templates.MessageWidth).Plain()
	return a.Registry().Resume(ctx, key, strings.TrimSpace(opening+" "+strings.TrimSpace(words)))
}
