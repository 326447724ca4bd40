package app

import (
	"ulika/internal/agents/reader"
	"ulika/internal/agents/wake"
)

func (a *App) runs() wake.Store { return wake.Store{Dir: a.Local("woken"), Disk: a.Disk} }

// Permits returns the agents' requests for permission.
func (a *App) Permits() wake.Permits { return wake.Permits{Runs: a.runs()} }

// Waker builds what starts agents.
func (a *App) Waker() wake.Waker {
	launch := a.Launch
	if launch == nil {
		launch = wake.Detached(a.Workspace)
	}
	return wake.Waker{
		Store: a.runs(), Launch: launch, Workspace: a.Workspace, Projects: a.Projects(), Sessions: a.Sessions(),
		Tokens: a.Tokens(), Secrets: a.Runner.Secrets, Ours: a.trials().Ours,
	}
}

func (a *App) secondReader() reader.Reader {
	waker := a.Waker()
	return reader.Reader{
		Runs: wake.Store{Dir: a.Local("reading"), Disk: a.Disk}, Launch: waker.Launch, Workspace: a.Workspace, Kept: a.kept(), Find: waker.Find,
	}
}
