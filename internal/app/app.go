// Package app wires a workspace to the ledger, the chat, the runner and the
// templates, once, for every way in: the CLI, MCP, hooks, the page and the tick.
package app

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"time"

	"ulika/internal/chatlog"
	"ulika/internal/config"
	"ulika/internal/disk"
	"ulika/internal/git"
	"ulika/internal/run"
	"ulika/internal/telegram"
	"ulika/internal/views"
	"ulika/ledger"
	"ulika/ledger/proof"
	"ulika/templates"
)

// An App is one workspace, open for use.
type App struct {
	*config.Workspace
	Clock    func() time.Time
	Terminal io.Writer // takes messages when there is no token
	Ledger   *ledger.File
	Proofs   proof.Files
	Chatlog  chatlog.Log
	Words    *templates.Set
	Runner   run.Runner
	Random   *rand.Rand

	// Chat is nil when there is no token, or when BadToken says why it is no good.
	Chat     telegram.Chat
	BadToken error
}

// New wires a workspace.
func New(w *config.Workspace, clock func() time.Time, terminal io.Writer) *App {
	token := w.Token()
	_, secret, _ := strings.Cut(token, ":")
	a := &App{
		Workspace: w, Clock: clock, Terminal: terminal,
		Ledger:  &ledger.File{Path: w.Path(config.LedgerPath), Zone: w.Zone, Cache: w.Data("cache"), BeforeWrite: w.Disk.BeforeWrite},
		Proofs:  proof.Files{Dir: w.Path("tasks/proof"), BeforeWrite: w.Disk.BeforeWrite},
		Chatlog: chatlog.Log{Dir: w.Path("channels"), Disk: w.Disk, StateDir: w.Path(w.StateDir), SentFile: w.Path("tasks/sent.jsonl")},
		Words:   templates.Load(w.Language, w.Path("templates")),
		Runner:  run.Runner{Dir: w.Dir, Env: w.CommandEnv(), Timeout: w.ProofTimeout, Wrap: w.Wrap, Secret: secret},
		Random:  rand.New(rand.NewPCG(rand.Uint64(), rand.Uint64())),
	}
	if token != "" {
		var client *telegram.Client
		if client, a.BadToken = telegram.New(w.APIURL, token); a.BadToken == nil {
			a.Chat = client
		}
	}
	return a
}

// Now returns the time in the workspace's zone.
func (a *App) Now() time.Time { return a.Clock().In(a.Zone) }

// Write returns a writer of the owner's words, for now.
func (a *App) Write() templates.Writer { return a.Words.At(a.Now()) }

// Update is ledger.File.Update at the present time.
func (a *App) Update(scope ledger.Scope, rule func(*ledger.State) ([]ledger.Event, error)) ([]ledger.Event, error) {
	return a.Ledger.Update(a.Now(), scope, rule)
}

// Checker returns the checker of proofs.
func (a *App) Checker() proof.Checker {
	return proof.Checker{Files: a.Proofs, Runner: a.Runner, Chat: letters{a.Chatlog, a.Zone}}
}

// Git returns the workspace's repository. Git also gets the variables by which
// it finds an identity and a way to the remote.
func (a *App) Git() git.Repo {
	runner := a.Runner
	runner.Timeout, runner.Env = time.Minute, append([]string{}, runner.Env...)
	for _, name := range []string{"SSH_AUTH_SOCK", "GIT_SSH_COMMAND", "XDG_CONFIG_HOME", "GIT_CONFIG_GLOBAL", "HTTPS_PROXY", "https_proxy",
		"GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL", "GIT_COMMITTER_NAME", "GIT_COMMITTER_EMAIL"} {
		if value := a.Env(name); value != "" {
			runner.Env = append(runner.Env, name+"="+value)
		}
	}
	return git.At(runner, a.Dir)
}

// KnownBot returns the token's bot as far as that is known without asking Telegram.
func (a *App) KnownBot() telegram.Bot {
	bot := disk.Load[telegram.Bot](a.Data("bot.json"))
	if token := a.Token(); token != "" && !strings.HasPrefix(token, fmt.Sprint(bot.ID, ":")) {
		return telegram.Bot{}
	}
	return bot
}

// Bot returns the token's bot, asking Telegram the first time. It is the zero
// Bot when that fails.
func (a *App) Bot(ctx context.Context) telegram.Bot {
	bot := a.KnownBot()
	if bot.Username == "" && a.Chat != nil {
		var err error
		if bot, err = a.Chat.Me(ctx); err == nil {
			_ = a.Disk.Save(a.Data("bot.json"), bot) // only a cache
		}
	}
	return bot
}

// Views returns the writer of the Markdown views of a state.
func (a *App) Views(state *ledger.State) views.Views {
	return views.Views{Dir: a.Dir, Disk: a.Disk, State: state, Now: a.Now(), Write: a.Write(), Proofs: a.Proofs}
}

// RecordDecisions brings DECISIONS.md up to date with the ledger.
func (a *App) RecordDecisions() error {
	state, err := a.Ledger.Read(ledger.Recent(a.Now()))
	if err != nil {
		return err
	}
	return a.Views(state).Decisions(context.TODO())
}
