package app

import (
	"context"

	"ulika/internal/chat"
	"ulika/internal/overview"
	"ulika/internal/sys/text"
	"ulika/internal/tick"
	"ulika/internal/work"
	"ulika/ledger"
)

// Tick builds the tick. For one that is to run, call CheckState first.
func (a *App) Tick(ctx context.Context) tick.Tick {
	if a.Printing() { // channels/ may be gone, but the ledger knows too whether there was a token
		if state, err := a.Store.Read(ctx, ledger.Scope{}); err == nil && state.Delivered() {
			a.BadToken = errNoToken
		}
	}
	w := a.Workspace
	cards := a.Cards()
	as := a.Agent()
	memory := cards.Memory
	alerts := tick.Alerts{Box: cards.Box, Write: a.Write}
	files, _ := a.Sender.(chat.Files)
	menu, _ := a.Sender.(chat.Menu)
	groupBot := func() string { return text.If(w.Group(), a.Receiver().KnownBot()) }
	return tick.Tick{
		Store: a.Store, Memory: memory, Alerts: alerts, Log: a.Log, Cards: cards,
		Health: tick.Health{
			Alerts: alerts, Workspace: w, Memory: memory, Runner: a.Runner,
			Commits: as.Commits, Witness: a.Store.Witness,
		},
		Replies: tick.Replies{
			Alerts: alerts, Store: a.Store, Workspace: w, Receiver: a.Receiver(), Memory: memory, Cards: cards,
			Decisions: as.RecordDecisions, Land: as.Land, Waker: a.Waker(),
			Files: tick.Attachments{From: files, Dir: a.Path(filesPath), Disk: a.Disk}, Kept: a.kept(), Menu: menu,
		},
		Lapses: tick.Lapses{Alerts: alerts, Store: a.Store, Projects: a.Projects(), OwnerChats: a.ownerChats()},
		Defaults: tick.Defaults{
			Alerts: alerts, Store: a.Store, Workspace: w, Chatlog: a.Chatlog, Memory: memory, Decisions: as.RecordDecisions,
		},
		Commands: tick.Commands{
			Alerts: alerts, Store: a.Store, Checker: a.checker(), Projects: a.Projects(),
			Chatlog: a.Chatlog, MayRun: w.MayRun(), Decisions: as.RecordDecisions,
		},
		Watches:     tick.Watches{Alerts: alerts, Workspace: w, Files: a.WatchFiles(), Runner: a.Runner},
		Agents:      tick.Agents{Alerts: alerts, Sessions: a.Sessions(), Secrets: a.Runner.Secrets, Permits: a.Permits()},
		Waking:      tick.Waking{Alerts: alerts, Waker: a.Waker(), Store: a.Store, Chatlog: a.Chatlog, Bot: groupBot},
		Permissions: tick.Permissions{Alerts: alerts, Permits: a.Permits(), Bot: groupBot},
		Reading:     tick.Reading{Reader: a.secondReader(), Store: a.Store, Meter: a.Tokens()},
		Files:       tick.Files{Alerts: alerts, Store: a.Store, Kept: a.kept()},
		Tokens:      tick.Tokens{Alerts: alerts, Meter: a.Tokens(), Budget: w.DailyTokens},
		Reports:     tick.Reports{Alerts: alerts, Workspace: w, Memory: memory, Runner: a.Runner, Stats: a.Stats()},
		Chores: tick.Chores{
			Store: a.Store, Workspace: w, Memory: memory, Recheck: as.Tasks.Recheck, Land: as.Land,
			Upkeep: func(ctx context.Context) error { a.removeLeftovers(ctx); return as.Upkeep(ctx) },
			Sync:   func(ctx context.Context) error { _, err := as.Sync(ctx, work.NoInput{}); return err },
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
		Box: a.Outbox(), Store: a.Store, Workspace: a.Workspace, Receiver: a.Receiver(), Memory: a.Memory(),
		Projects: a.Projects(), Words: a.Words,
		Sessions: a.Sessions(), Tokens: a.Tokens(), Runs: a.runs(),
	}
}

// Today builds what the Today page looks at.
func (a *App) Today() overview.Source {
	return overview.Source{Cards: a.Cards(), Watches: a.WatchFiles(), Stats: a.Stats(), Secrets: a.Runner.Secrets}
}
