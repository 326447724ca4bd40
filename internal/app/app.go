// Package app is the wiring: it builds each part of one workspace from the few
// things that the part needs. Only cmd/ulika and the adapters import it.
package app

import (
	"io"
	"log/slog"
	"math/rand/v2"
	"time"

	"ulika/internal/agents/tokens"
	"ulika/internal/agents/wake"
	"ulika/internal/chat"
	"ulika/internal/chat/chatlog"
	"ulika/internal/config"
	"ulika/internal/overview/stats"
	"ulika/internal/sys/command"
	"ulika/internal/tick/jobs"
	"ulika/internal/watch"
	"ulika/internal/work/projects"
	"ulika/internal/work/store"
	"ulika/ledger"
	"ulika/ledger/proof"
	"ulika/templates"
)

// An App is one workspace, open for use. A demo or a test may replace its fields before it builds a part.
type App struct {
	*config.Workspace
	Store     store.Store
	Chatlog   chatlog.Log
	Runner    command.Runner
	Log       *slog.Logger
	Random    *rand.Rand
	Templates *templates.Set
	Caller    projects.Caller // the zero one for the tick, which is in no project
	Progress  io.Writer       // if set, is told which slow run is under way
	Launch    wake.Launcher   // if set, starts a woken agent's supervisor
	Terminal  io.Writer       // takes messages when there is no token

	// These are zero when there is no token, or when BadToken says why it is no good.
	Sender   chat.Sender
	Inbox    chat.Inbox
	BotID    int64
	BadToken error
}

// New opens a workspace.
func New(w *config.Workspace, clock func() time.Time, terminal io.Writer) *App {
	token := w.Token()
	now := func() time.Time { return clock().In(w.Zone) }
	secrets := w.Secrets()
	a := &App{
		Workspace: w, Terminal: terminal,
		Store: store.Store{
			File: &ledger.File{
				Path: w.Path(config.LedgerPath), Zone: w.Zone, Cache: w.Data("cache"), Memo: &ledger.Memo{},
				Limits: w.Limits, BeforeWrite: w.Disk.BeforeWrite,
			},
			Proofs: proof.Files{Dir: w.Path(config.ProofPath), BeforeWrite: w.Disk.BeforeWrite},
			Now:    now,
		},
		Chatlog: chatlog.Log{
			Dir: w.Path(channels), Disk: w.Disk, Zone: w.Zone, StateDir: w.Path(w.StateDir), SentFile: w.Path("tasks/sent.jsonl"),
		},
		Runner: command.Runner{Dir: w.Dir, Env: w.CommandEnv(), Proxy: w.Proxy(), Timeout: w.ProofTimeout, Secrets: secrets},
		Log:    newLog(w, secrets, now),
		Random: rand.New(rand.NewPCG(rand.Uint64(), rand.Uint64())),
	}
	a.keepSecretsOut()
	a.Templates = a.loadTemplates()
	a.enableLedgerBackup()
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
		a.Templates = a.loadTemplates()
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
func (a *App) Stats() stats.Counter {
	return stats.Counter{Store: a.Store, Chatlog: a.Chatlog, Tokens: a.Tokens()}
}

// Tokens returns the counter of what the agents use.
func (a *App) Tokens() tokens.Meter {
	return tokens.Meter{Dir: a.Local("tokens"), Disk: a.Disk, Sessions: a.Sessions()}
}

func (a *App) checker() proof.Checker {
	return proof.Checker{Files: a.Store.Proofs, Runner: a.Executor(), Chat: a.Chatlog, Git: a.gitAt}
}

func (a *App) ownerChats() []int64 { return []int64{a.Owner, a.ChatID} }
