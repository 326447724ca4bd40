package projects

import (
	"cmp"
	"context"
	"slices"
	"time"

	"ulika/internal/sys/disk"
	"ulika/internal/sys/git"
	"ulika/internal/sys/text"
	"ulika/internal/work/executor"
	"ulika/ledger"
)

// A Workplace is where an agent is started for some work.
type Workplace struct {
	Project string
	Folder  string // "" if there is none on this machine
	Agent   string // the name that an agent has there
	Runner  executor.Executor
	// Unclear is set for work that names no project, when there are several.
	Unclear bool
	// TakenAt is when the task was made, by the clock that dates files, if it was taken in this very checkout.
	TakenAt time.Time
}

// Workplace returns the checkout where a task was taken, else its project's main one, else the plain folder where it
// was made or that is named. The task may be nil.
func (p Projects) Workplace(ctx context.Context, project, folder string, task *ledger.Item) Workplace {
	if task == nil {
		task = ledger.NewItem(&ledger.Event{Project: project})
	}
	n := p.note(task)
	if p.Home && project == "" && n.Made == "" {
		return p.named(ctx, folder)
	}
	place := p.usual(ctx, task)
	w := Workplace{Project: project, Runner: place.Runner}
	if place.Missing != "" {
		return w
	}
	w.Folder = cmp.Or(text.If(p.Home, place.Runner.Root), p.Workspace)
	taken := git.Locate(p.takenIn(ctx, task))
	switch {
	case slices.Contains(p.checkouts(ctx, task), taken):
		w.Folder = taken.Root
		w.TakenAt = n.Since
	case !p.Home && task.Latest(ledger.EvTake) != nil:
		w.TakenAt = task.Origin().TS
	}
	w.Agent = p.Caller(w.Folder, "", "").Agent
	return w
}

// named returns the place of work that has only a plain folder, which must be one of Folders.
// Work with none belongs in the only place that there is.
func (p Projects) named(ctx context.Context, folder string) Workplace {
	folders := p.Folders()
	name := folders.NameOf(folder)
	if all := p.Workplaces(ctx); folder == "" && len(all) == 1 {
		name = all[0]
	} else if name == "" {
		return Workplace{Unclear: folder == "" && len(all) > 1}
	}
	if folders[name] == "" {
		return p.Workplace(ctx, name, "", nil)
	}
	return Workplace{Folder: folders[name], Runner: p.Of(Caller{Plain: folders[name]}).Runner}
}

// Present returns the projects that have a checkout on this machine.
func (p Projects) Present(ctx context.Context) []string {
	known := p.registry()
	return slices.DeleteFunc(p.Names(), func(name string) bool { return !p.inPlace(ctx, known[name]) })
}

// OwnFolder returns the checkout or the plain folder that a caller works in, and why it has no right there, if it has none.
func (c Caller) OwnFolder() (folder, foreign string) {
	folder = git.Locate(c.Dir).Root
	if folder == "" && c.Session != "" && disk.Within(c.Session, c.Dir) {
		folder = c.Session
	}
	place := Place{}
	place.Runner.Root = disk.Real(cmp.Or(folder, c.Dir))
	place.Runner.Project = place.Runner.Root
	return place.Runner.Root, c.Foreign(place)
}

// IsElsewhere reports whether a task was made in a plain folder, and the caller works in a repository or in another folder.
func (c Caller) IsElsewhere(task *ledger.Item) bool {
	folder := task.PlainFolder()
	if folder == "" || c.Plain == "" {
		return folder != "" && c.Checkout.Exists()
	}
	return !disk.Within(folder, c.Plain) && !disk.Within(c.Plain, folder)
}
