package app

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"

	"ulika/internal/agents/prompts"
	"ulika/internal/agents/sessions"
	"ulika/internal/agents/wake"
	"ulika/internal/chat/outbox"
	"ulika/internal/config"
	"ulika/internal/opencode"
	"ulika/internal/sys/disk"
	"ulika/internal/work"
	"ulika/internal/work/evidence"
	"ulika/internal/work/executor"
	"ulika/internal/work/kept"
	"ulika/internal/work/projects"
	"ulika/internal/work/views"
)

// Agent builds the agent's verbs.
func (a *App) Agent() work.Agent {
	here := work.Here{Projects: a.Projects(), Caller: a.Caller}
	attacher := work.Attacher{Here: here, Kept: a.kept(), Private: a.privatePlaces}
	history := a.History()
	runs := a.subAgentRuns()
	tasks := work.Tasks{
		Store:     a.Store,
		Here:      here,
		Attacher:  attacher,
		Trials:    a.trials(),
		Prompts:   a.Prompts(),
		Tokens:    a.Tokens(),
		Checker:   a.checker(),
		Write:     a.Write,
		Owner:     a.Owner,
		OwnerChat: a.ChatID,
		Feed:      a.Feed,
		Dir:       a.Dir,
		Disk:      a.Disk,
		Random:    a.Random,
	}
	return work.Agent{
		Tasks:    tasks,
		History:  history,
		Runs:     runs,
		Requests: work.Requests{Store: a.Store, Here: here, Attacher: attacher},
		Queue:    work.Queue{Store: a.Store, Here: here, Tasks: tasks, Runs: runs},
		Promises: work.Promises{Store: a.Store, Here: here, Checker: a.checker(), Chatlog: a.Chatlog, OwnerChats: a.ownerChats()},
		Asks: work.Asks{
			Store:     a.Store,
			Here:      here,
			Attacher:  attacher,
			Workspace: a.Workspace,
			Paired:    a.Sender != nil || a.TickHost != "",
			Decisions: history.RecordDecisions,
		},
		Session: work.Session{
			Store:    a.Store,
			Here:     here,
			Runs:     runs,
			Sessions: a.Sessions(),
			Under:    sessions.Under(a.Env),
			Alerts:   func() []outbox.Record { return a.Outbox().Standing() },
			Faults:   a.faults,
			Recheck:  tasks.Recheck,
			SeenDir:  SeenDir(a.Dir),
			Disk:     a.Disk,
		},
	}
}

func (a *App) kept() kept.Files {
	return kept.Files{Dir: a.Local("kept"), Disk: a.Disk, Secrets: a.Runner.Secrets}
}

// privatePlaces returns where keys and logins are kept, and the chat's records.
func (a *App) privatePlaces() []string {
	return slices.Concat(executor.Credentials(a.Env("HOME")), executor.MovedLogins(a.Env), []string{a.Data(""), a.Path(channels)})
}

func (a *App) subAgentRuns() work.Runs {
	password, _ := disk.Text(a.Data("opencode-password")) // a server may have none
	server := opencode.Server{
		URL:      a.RunsServer,
		User:     a.Env("OPENCODE_SERVER_USERNAME"),
		Password: cmp.Or(a.Env("OPENCODE_SERVER_PASSWORD"), strings.TrimSpace(string(password))),
	}
	registry := opencode.Registry{Dir: a.Data("runs"), Disk: a.Disk, Server: server, Clock: a.Now}
	return work.Runs{Registry: registry, Write: a.Write}
}

// faults lists what is wrong with ulika itself.
func (a *App) faults() (faults []string) {
	memory := a.Memory()
	if stopped := memory.Stopped(a.Now()); stopped != "" {
		faults = append(faults, "Timer: "+stopped)
	}
	faults = append(faults, memory.Failures(a.Zone)...)
	if a.Broken != nil {
		faults = append(faults, "Settings: "+a.Broken.Error())
	}
	return faults
}

// SeenDir returns where a workspace remembers what each session was handed.
func SeenDir(dir string) string { return filepath.Join(dir, "data", "seen") }

// Sessions returns what knows what each agent is doing.
func (a *App) Sessions() sessions.Board {
	return sessions.Board{Dir: a.Local("sessions"), Disk: a.Disk}
}

// NewsFiles returns the files of a workspace whose change may be news to an agent.
func NewsFiles(dir string) (ofLedger, ofAlerts []string) {
	return []string{filepath.Join(dir, config.LedgerPath), filepath.Join(dir, config.LocalPath, config.WrittenFile)},
		[]string{filepath.Join(dir, channels, outbox.AlertsFile)}
}

// Projects builds what ties items to this machine's repositories.
func (a *App) Projects() projects.Projects {
	var ignore []string
	for _, folder := range a.Ignore {
		ignore = append(ignore, a.Path(folder))
	}
	return projects.Projects{
		Home:      a.Home,
		Workspace: a.Dir,
		Ignore:    ignore,
		MayFetch:  a.Fetch,
		Dir:       a.Local(""),
		Path:      a.Env("PATH"),
		Disk:      a.Disk,
		Runner:    a.Executor(),
		Git:       a.gitAt,
	}
}

// Locate makes the agent's verbs those of a caller in a folder. It starts no process.
func (a *App) Locate(dir string) {
	a.Caller = a.Projects().Caller(dir, a.Env("ULIKA_AGENT"), a.Env("PATH"))
	a.Caller.Woken = a.Env(wake.Variable) != ""
}

// Enter is Locate, but may ask git whether a repository that seems new has only moved.
func (a *App) Enter(ctx context.Context, dir string) {
	a.Locate(dir)
	a.Caller = a.Projects().Recognize(ctx, a.Caller)
	a.Caller.Session = a.sessionFolder()
}

// Prompts returns the log of what the owner typed to agents.
func (a *App) Prompts() prompts.Log { return prompts.Log{Dir: a.Local("prompts"), Disk: a.Disk} }

func (a *App) trials() work.Trials {
	return work.Trials{
		Starts:   evidence.Starts{Dir: a.Local("starts"), Disk: a.Disk},
		Git:      a.gitAt,
		Ours:     a.ownFileMatcher(),
		Patterns: a.TestFiles,
		Copies:   a.Counter,
		TurnDir:  a.Data("recheck"),
		Progress: a.Progress,
	}
}

// ownFileMatcher returns a function that reports whether an absolute path is one of ulika's own files.
func (a *App) ownFileMatcher() func(path string) bool {
	workspace := sync.OnceValue(func() string {
		resolved, _ := filepath.EvalSymlinks(a.Dir) // as a checkout's paths have it
		return resolved + "/"
	})
	records := []string{config.FileName, config.LedgerPath, config.ProofPath, config.VoicePath}
	patterns := slices.Concat(views.Files(), config.Private(), records)
	return func(path string) bool {
		file, inside := strings.CutPrefix(path, workspace())
		return inside && slices.ContainsFunc(patterns, func(pattern string) bool {
			fileOrFolder := strings.TrimSuffix(pattern, "/") + "{,/**}"
			return doublestar.MatchUnvalidated(fileOrFolder, file)
		})
	}
}
