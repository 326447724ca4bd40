package projects

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"ulika/internal/sys/disk"
	"ulika/internal/sys/git"
	"ulika/internal/sys/text"
	"ulika/internal/work/executor"
	"ulika/ledger"
)

// A Place is where an item's commands run.
type Place struct {
	Checkout git.Checkout // none for the workspace itself, or a plain folder
	Runner   executor.Executor
	// Missing says why there is no such place, as one of the ledger's reasons.
	Missing string
}

// has reports whether an item belongs to a project.
func (p Projects) has(it *ledger.Item) bool { return p.Home && it.Project() != "" }

// workspace is the place of what belongs to no checkout and no folder.
func (p Projects) workspace() Place {
	runner := p.Runner
	runner.Root = cmp.Or(git.Locate(p.Workspace).Root, disk.Real(p.Workspace))
	return Place{Runner: runner}
}

// Of returns a caller's own place.
func (p Projects) Of(caller Caller) Place {
	place := p.workspace()
	if root := cmp.Or(caller.Checkout.Root, caller.Plain); root != "" {
		place.Checkout = caller.Checkout
		place.Runner.Project = cmp.Or(caller.Project, caller.Plain)
		place.Runner.Root = root
		place.Runner.Dir = filepath.Join(root, caller.Folder)
	}
	return place
}

// in returns an item's place in one checkout.
func (p Projects) in(checkout git.Checkout, it *ledger.Item) Place {
	at := Caller{Checkout: checkout, Folder: git.Locate(p.Workspace).Rel(p.Workspace)}
	if p.has(it) {
		at.Project = it.Project()
		at.Folder = text.If(filepath.IsLocal(it.Origin().Folder), it.Origin().Folder)
	}
	return p.withPath(p.Of(at), it)
}

// inPlain returns an item's place in a folder outside git.
func (p Projects) inPlain(folder string, it *ledger.Item) Place {
	if !disk.Exists(folder) {
		return p.Nowhere(ledger.NoFolder)
	}
	return p.withPath(p.Of(Caller{Plain: folder}), it)
}

// withPath gives a place the PATH that an item was made with. What that had inside the checkout where
// it was made, such as a virtual environment, is taken from this one if it is there too.
func (p Projects) withPath(place Place, it *ledger.Item) Place {
	n := p.note(it)
	root := place.Runner.Root
	folders := filepath.SplitList(n.Path)
	for i, folder := range folders {
		if rest, inside := strings.CutPrefix(folder, n.Made+"/"); inside && disk.Exists(filepath.Join(root, rest)) {
			folders[i] = filepath.Join(root, rest)
		}
	}
	if len(folders) > 0 {
		folders = append(folders, filepath.SplitList(p.Path)...) // for a program that was installed since
		place.Runner.Env = append(slices.Clone(place.Runner.Env), "PATH="+strings.Join(folders, ":"))
	}
	return place
}

// AskedIn returns where an ask's commands run: where it was asked, and nowhere else. In another
// checkout, a command such as `git reset --hard` would destroy somebody else's work.
func (p Projects) AskedIn(ctx context.Context, ask *ledger.Item) Place {
	n := p.note(ask)
	if !p.has(ask) && n.MadeIn == "" {
		return p.usual(ctx, ask)
	}
	for _, c := range p.checkouts(ctx, ask) {
		if n.wasMadeIn(candidate{id: checkoutID(c), born: c.Born(), atPath: c.Root == n.Made, vacant: !disk.Exists(n.Made)}) {
			return p.in(c, ask)
		}
	}
	return p.Nowhere(notAskedHere)
}

// usual returns an item's place where nothing names a better one: its project's main checkout,
// the plain folder where it was made, or the workspace.
func (p Projects) usual(ctx context.Context, it *ledger.Item) Place {
	if !p.has(it) {
		if made := p.note(it).Made; p.Home && made != "" {
			return p.inPlain(made, it)
		}
		return p.workspace()
	}
	all := p.checkouts(ctx, it)
	if len(all) == 0 {
		return p.Nowhere(ledger.NoProject)
	}
	if all[0].Worktree() != "" { // a bare repository
		all = append(p.onBranch(ctx, all, p.mainBranch(ctx, all[0].Root)), all...)
	}
	return p.in(all[0], it)
}

const notAskedHere = "not-asked-here"

// Nowhere is a place in which no command starts.
func (p Projects) Nowhere(why string) Place {
	place := p.workspace()
	place.Missing = why
	place.Runner.Held = ledger.ExplainUnchecked(why)
	if why == notAskedHere {
		place.Runner.Held = "the checkout where it was asked is gone, or is on another machine"
	}
	return place
}

func (p Projects) onBranch(ctx context.Context, all []git.Checkout, branch string) []git.Checkout {
	return slices.DeleteFunc(slices.Clone(all), func(c git.Checkout) bool { return p.Git(c.Root).Branch(ctx) != branch })
}

// For returns where a caller runs an item's proofs: in its own checkout or folder. From
// elsewhere that is the checkout where the item was taken, else its usual place.
func (p Projects) For(ctx context.Context, caller Caller, it *ledger.Item) Place {
	var place Place
	taken := git.Locate(p.takenIn(ctx, it))
	switch {
	case caller.Checkout.Exists() && (!p.Home || caller.Project == it.Project()):
		place = p.in(caller.Checkout, it)
	case caller.Plain != "" && !p.has(it):
		place = p.inPlain(caller.Plain, it)
	case p.has(it) && slices.Contains(p.checkouts(ctx, it), taken):
		place = p.in(taken, it)
	default:
		place = p.usual(ctx, it)
	}
	if place.Runner.Root == p.workspace().Runner.Root && p.Home { // the home has nothing of anyone's work to write to
		place.Runner.ReadOnly = caller.Foreign(place) != ""
	} else {
		place.Runner.Foreign = caller.Foreign(place)
	}
	return place
}

// Foreign says why an agent's command may not write in a place, or returns "". ulika gives it no right that it lacks,
// so the place must be in the folder or the checkout of its session, or be a linked worktree of that repository.
func (c Caller) Foreign(place Place) string {
	root := place.Runner.Root
	if c.Session == "" || disk.Within(c.Session, root) {
		return ""
	}
	session := git.Locate(c.Session)
	there := git.Locate(root)
	linkedWorktree := session.Common == there.Common && there.Worktree() != ""
	if session.Exists() && (session == there || linkedWorktree) {
		return ""
	}
	if !there.Exists() && disk.Within(root, c.Session) && place.Runner.Project == "" { // the session is in a part of the workspace
		return ""
	}
	return fmt.Sprintf("it would run in %s, and this agent's session works in %s", place.Runner.Root, c.Session)
}
