// Package app is the wiring: it builds each part of one workspace from the few
// things that the part needs. Only cmd/ulika and the adapters import it.
package app

import (
	"cmp"
	"context"
	"io"
	"log/slog"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"ulika/internal/agent"
	"ulika/internal/chat"
	"ulika/internal/chatlog"
	"ulika/internal/config"
	"ulika/internal/disk"
	"ulika/internal/git"
	"ulika/internal/jobs"
	"ulika/internal/outbox"
	"ulika/internal/run"
	"ulika/internal/runs"
	"ulika/internal/stats"
	"ulika/internal/store"
	"ulika/internal/tick"
	"ulika/internal/watch"
	"ulika/ledger"
	"ulika/ledger/proof"
	"ulika/templates"
)

// An App is one workspace, open for use. A demo or a test may replace its fields before it builds a part.
type App struct {
	*config.Workspace
	Store     store.Store
	Chatlog   chatlog.Log
	Runner    run.Runner
	Log       *slog.Logger
	Random    *rand.Rand
	Templates *templates.Set
	Terminal  io.Writer // takes messages when there is no token

	// These are zero when there is no token, or when BadToken says why it is no good.
	Sender   chat.Sender
	Inbox    chat.Inbox
	BotID    int64
	BadToken error
}

// New opens a workspace.
func New(w *config.Workspace, clock func() time.Time, terminal io.Writer) *App {
	token, now := w.Token(), func() time.Time { return clock().In(w.Zone) }
	_, secret, _ := strings.Cut(token, ":")
	a := &App{
		Workspace: w, Terminal: terminal,
		Store: store.Store{
			File:   &ledger.File{Path: w.Path(config.LedgerPath), Zone: w.Zone, Cache: w.Data("cache"), BeforeWrite: w.Disk.BeforeWrite},
			Proofs: proof.Files{Dir: w.Path(config.ProofPath), BeforeWrite: w.Disk.BeforeWrite},
			Now:    now,
		},
		Chatlog:   chatlog.Log{Dir: w.Path(channels), Disk: w.Disk, Zone: w.Zone, StateDir: w.Path(w.StateDir), SentFile: w.Path("tasks/sent.jsonl")},
		Runner:    run.Runner{Dir: w.Dir, Env: w.CommandEnv(), Timeout: w.ProofTimeout, Wrap: w.Wrap, Secret: secret},
		Log:       newLog(w, secret, now),
		Random:    rand.New(rand.NewPCG(rand.Uint64(), rand.Uint64())),
		Templates: templates.Load(w.Language, w.Path(config.TemplatesPath)),
	}
	if token != "" {
		a.BadToken = a.Connect(token)
	}
	return a
}

// Now returns the time in the workspace's zone.
func (a *App) Now() time.Time { return a.Store.Now() }

// Words returns the templates of the owner's language, which a tap in the menu may just have changed.
func (a *App) Words() *templates.Set {
	if a.Templates.Language() != a.Language {
		a.Templates = templates.Load(a.Language, a.Path(config.TemplatesPath))
	}
	return a.Templates
}

// Write returns a writer of the owner's words, for now.
func (a *App) Write() templates.Writer { return a.Words().At(a.Now()) }

// Memory reads what the tick remembers.
func (a *App) Memory() *jobs.Memory { return jobs.Load(a.State(""), a.Disk, a.Printing()) }

// WatchFiles returns where the watches keep their state.
func (a *App) WatchFiles() watch.Files {
	return watch.Files{BeatDir: a.Data("beats"), StateDir: a.State(""), Disk: a.Disk}
}

// Stats returns the counter of the weekly figures.
func (a *App) Stats() stats.Counter { return stats.Counter{Store: a.Store, Chatlog: a.Chatlog} }

func (a *App) checker() proof.Checker {
	return proof.Checker{Files: a.Store.Proofs, Runner: a.Runner, Chat: a.Chatlog}
}

func (a *App) ownerChats() []int64 { return []int64{a.Owner, a.ChatID} }

// Git returns the workspace's repository. Git also gets the variables by which
// it finds an identity and a way to the remote.
func (a *App) Git() git.Repo {
	runner := a.Runner
	runner.Timeout, runner.Env = time.Minute, slices.Clone(runner.Env)
	for _, name := range []string{"SSH_AUTH_SOCK", "GIT_SSH_COMMAND", "XDG_CONFIG_HOME", "GIT_CONFIG_GLOBAL", "HTTPS_PROXY", "https_proxy",
		"GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL", "GIT_COMMITTER_NAME", "GIT_COMMITTER_EMAIL"} {
		if value := a.Env(name); value != "" {
			runner.Env = append(runner.Env, name+"="+value)
		}
	}
	return git.At(runner, a.Dir)
}

// Agent builds the agent's verbs.
func (a *App) Agent() agent.Agent {
	password, _ := disk.Text(a.Data("opencode-password")) // a server may have none
	server := runs.Server{
		URL: a.RunsServer, User: a.Env("OPENCODE_SERVER_USERNAME"),
		Password: cmp.Or(a.Env("OPENCODE_SERVER_PASSWORD"), strings.TrimSpace(string(password))),
	}
	subAgents := agent.Runs{Registry: runs.Registry{Dir: a.Data("runs"), Disk: a.Disk, Server: server, Clock: a.Now}, Write: a.Write}
	history := agent.History{Store: a.Store, Repo: a.Git(), Dir: a.Dir, Cache: a.Store.File.Cache, Disk: a.Disk, Write: a.Write}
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
		filepath.Join(dir, config.LedgerPath),
		filepath.Join(dir, channels, outbox.AlertsFile), filepath.Join(dir, "data", printed, outbox.AlertsFile),
	}
}

// Tick builds the tick. For one that is to run, call CheckState first.
func (a *App) Tick(ctx context.Context) tick.Tick {
	if a.Printing() { // channels/ may be gone, but the ledger knows too whether there was a token
		if state, err := a.Store.Read(ctx, ledger.Scope{}); err == nil && state.Delivered() {
			a.BadToken = errNoToken
		}
	}
	w, cards, as := a.Workspace, a.Cards(), a.Agent()
	memory, alerts := cards.Memory, tick.Alerts{Box: cards.Box, Write: a.Write}
	return tick.Tick{
		Store: a.Store, Memory: memory, Alerts: alerts, Log: a.Log, Cards: cards,
		Health: tick.Health{Alerts: alerts, Workspace: w, Memory: memory, Runner: a.Runner, LostLines: as.LostLines},
		Replies: tick.Replies{
			Alerts: alerts, Store: a.Store, Workspace: w, Receiver: a.Receiver(), Memory: memory, Cards: cards, Decisions: as.RecordDecisions,
		},
		Lapses:   tick.Lapses{Alerts: alerts, Store: a.Store, OwnerChats: a.ownerChats()},
		Defaults: tick.Defaults{Alerts: alerts, Store: a.Store, Workspace: w, Chatlog: a.Chatlog, Memory: memory, Decisions: as.RecordDecisions},
		Commands: tick.Commands{
			Alerts: alerts, Store: a.Store, Checker: a.checker(), Chatlog: a.Chatlog, MayRun: w.MayRun(), Decisions: as.RecordDecisions,
		},
		Watches: tick.Watches{Alerts: alerts, Workspace: w, Files: a.WatchFiles(), Runner: a.Runner},
		Reports: tick.Reports{Alerts: alerts, Workspace: w, Memory: memory, Runner: a.Runner, Stats: a.Stats()},
		Chores: tick.Chores{
			Workspace: w, Memory: memory, Recheck: as.Tasks.Recheck, Upkeep: as.Upkeep,
			Sync: func(ctx context.Context) error { _, err := as.Sync(ctx, agent.NoInput{}); return err },
		},
	}
}

// RunTick does one tick.
func (a *App) RunTick(ctx context.Context) (tick.Report, error) {
	a.CheckState()
	return a.Tick(ctx).Run(ctx)
}

// Cards builds the maker of cards.
func (a *App) Cards() tick.Cards {
	return tick.Cards{
		Box: a.Outbox(), Store: a.Store, Workspace: a.Workspace, Receiver: a.Receiver(), Memory: a.Memory(), Runner: a.Runner, Words: a.Words,
	}
}
