package app

import (
	"cmp"
	"path/filepath"
	"strings"

	"ulika/internal/agent"
	"ulika/internal/config"
	"ulika/internal/disk"
	"ulika/internal/outbox"
	"ulika/internal/runs"
)

// Agent builds the agent's verbs.
func (a *App) Agent() agent.Agent {
	password, _ := disk.Text(a.Data("opencode-password")) // a server may have none
	server := runs.Server{
		URL: a.RunsServer, User: a.Env("OPENCODE_SERVER_USERNAME"),
		Password: cmp.Or(a.Env("OPENCODE_SERVER_PASSWORD"), strings.TrimSpace(string(password))),
	}
	subAgents := agent.Runs{Registry: runs.Registry{Dir: a.Data("runs"), Disk: a.Disk, Server: server, Clock: a.Now}, Write: a.Write}
	history := a.History()
	tasks := agent.Tasks{Store: a.Store, Checker: a.checker(), Write: a.Write, OwnerChat: a.ChatID, Dir: a.Dir, Disk: a.Disk, Random: a.Random}
	return agent.Agent{
		Tasks: tasks, History: history, Runs: subAgents,
		Promises: agent.Promises{Store: a.Store, Checker: a.checker(), Chatlog: a.Chatlog, OwnerChats: a.ownerChats()},
		Asks:     agent.Asks{Store: a.Store, Workspace: a.Workspace, Paired: a.Sender != nil || a.TickHost != "", Decisions: history.RecordDecisions},
		Queue:    agent.Queue{Store: a.Store, Runs: subAgents},
		Session: agent.Session{
			Store: a.Store, Runs: subAgents, Faults: a.faults, Recheck: tasks.Recheck, SeenDir: SeenDir(a.Dir), Disk: a.Disk,
			Alerts: func() []outbox.Record { return a.Outbox().Standing() },
		},
	}
}

// faults lists what is wrong with ulika itself.
func (a *App) faults() (faults []string) {
	memory := a.Memory()
	if stopped := memory.Stopped(a.Now()); stopped != "" {
		faults = append(faults, "Timer: "+stopped)
	}
	if faults = append(faults, memory.Failures(a.Zone)...); a.Broken != nil {
		faults = append(faults, "Settings: "+a.Broken.Error())
	}
	return faults
}

// SeenDir returns where a workspace remembers what each session was handed.
func SeenDir(dir string) string { return filepath.Join(dir, "data", "seen") }

// NewsFiles returns the files of a workspace whose change may be news to an agent.
func NewsFiles(dir string) []string {
	return []string{
		filepath.Join(dir, config.LedgerPath), filepath.Join(dir, config.LocalPath, config.WrittenFile),
		filepath.Join(dir, channels, outbox.AlertsFile), filepath.Join(dir, "data", printed, outbox.AlertsFile),
	}
}
