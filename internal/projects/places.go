package projects

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"ulika/internal/disk"
	"ulika/internal/git"
	"ulika/internal/run"
	"ulika/internal/text"
	"ulika/ledger"
	"ulika/ledger/proof"
)

// A note is what this machine remembers of one item.
type note struct {
	sample // of its last closure's work

	Path     string `json:"path,omitzero"`      // the PATH that it was made with
	Made     string `json:"made,omitzero"`      // the checkout where it was made,
	Taken    string `json:"taken,omitzero"`     // last taken,
	Closed   string `json:"closed,omitzero"`    // and last closed
	FailedAt string `json:"failed_at,omitzero"` // the main branch's commit at which its proof last failed

	Worktree string    `json:"worktree,omitzero"` // git's name for Taken, which a move leaves as it is
	Since    time.Time `json:"since,omitzero"`    // when it was made, by the clock that dates files
}

func (p Projects) noteFile(key string) string {
	return filepath.Join(p.Dir, "items", disk.Name(key)+".json")
}

func (p Projects) note(it *ledger.Item) note { return loadNote(p.noteFile(it.Key())) }

func loadNote(file string) note {
	n := disk.Load[note](file)
	if n.Made != "" && n.Since.IsZero() { // it has not been written since the item was made
		n.Since = modified(file)
	}
	return n
}

// edit changes an item's note. One that is lost costs a reason for "could not check", never a wrong verdict.
func (p Projects) edit(key string, change func(*note)) {
	n := loadNote(p.noteFile(key))
	change(&n)
	line, _ := disk.Line(n) // it is plain data
	_ = p.Disk.Overwrite(p.noteFile(key), line)
}

// Address puts an event that makes an item in the caller's project.
func (c Caller) Address(e ledger.Event) ledger.Event {
	e.Project, e.Folder = c.Project, text.If(c.Project != "" && e.Is(ledger.EvNew), c.Folder)
	return e
}

// NoteMade remembers the PATH that items were made with, so that the timer finds the same programs.
func (p Projects) NoteMade(caller Caller, written ...ledger.Event) {
	for _, e := range written {
		if e.Project != "" {
			p.edit(e.Key(), func(n *note) { n.Path, n.Made = caller.Path, caller.Checkout.Root })
		}
	}
}

// NoteTaken remembers the checkout that a claim ends with.
func (p Projects) NoteTaken(caller Caller, task *ledger.Item) {
	if caller.Checkout.Exists() || p.note(task).Taken != "" {
		p.edit(task.Key(), func(n *note) { n.Taken, n.Worktree = caller.Checkout.Root, caller.Checkout.Worktree() })
	}
}

// takenIn returns the top of the checkout where a task was last taken, wherever git has moved it, or "".
func (p Projects) takenIn(task *ledger.Item) string {
	n := p.note(task)
	if n.Worktree != "" && !disk.Exists(filepath.Join(n.Taken, ".git")) {
		for _, c := range p.checkouts(task) {
			if c.Worktree() == n.Worktree {
				return c.Root
			}
		}
	}
	return n.Taken
}

// Abandoned returns the events that end the claims whose checkout is gone.
func (p Projects) Abandoned(state *ledger.State, now time.Time) (events []ledger.Event) {
	for _, task := range state.Open(ledger.Task) {
		if task.Holder == "" || !state.InWork(task, now) {
			continue
		} else if root := p.takenIn(task); root != "" && !disk.Exists(filepath.Join(root, ".git")) {
			events = append(events, task.Event(ledger.NewStalled("its checkout is gone")))
		}
	}
	return events
}

// A Place is where an item's commands run.
type Place struct {
	Checkout git.Checkout // none for the workspace itself
	Runner   run.Runner
	// Missing says why there is no such place, as one of the ledger's reasons.
	Missing string
}

func (p Projects) has(it *ledger.Item) bool { return p.Home && it.Project() != "" }

// in returns an item's place in one checkout. What its PATH had inside the checkout where it was
// made, such as a virtual environment, is taken from this one if it is there too.
func (p Projects) in(checkout git.Checkout, it *ledger.Item) Place {
	runner, n := p.Runner, p.note(it)
	if runner.Dir = filepath.Join(checkout.Root, git.Locate(p.Workspace).Rel(p.Workspace)); p.has(it) {
		runner.Dir = filepath.Join(checkout.Root, text.If(filepath.IsLocal(it.Origin().Folder), it.Origin().Folder))
	}
	folders := filepath.SplitList(n.Path)
	for i, folder := range folders {
		if rest, inside := strings.CutPrefix(folder, n.Made+"/"); inside && disk.Exists(filepath.Join(checkout.Root, rest)) {
			folders[i] = filepath.Join(checkout.Root, rest)
		}
	}
	if len(folders) > 0 {
		folders = append(folders, filepath.SplitList(p.Path)...) // for a program that was installed since
		runner.Env = append(slices.Clone(runner.Env), "PATH="+strings.Join(folders, ":"))
	}
	return Place{Checkout: checkout, Runner: runner}
}

// Main returns where an ask's commands run: in its project's main checkout, or in the workspace if it has no project.
func (p Projects) Main(ctx context.Context, it *ledger.Item) Place {
	if !p.has(it) {
		return Place{Runner: p.Runner}
	}
	all := p.checkouts(it)
	if len(all) == 0 {
		return p.Nowhere(ledger.NoProject)
	} else if all[0].Worktree() != "" { // a bare repository
		all = append(onBranch(all, p.Git(all[0].Root).MainBranch(ctx)), all...)
	}
	return p.in(all[0], it)
}

// Nowhere is a place in which no command starts.
func (p Projects) Nowhere(why string) Place {
	runner, reason := p.Runner, map[string]string{
		ledger.NoProject:  "its project has no checkout on this machine",
		ledger.NoCheckout: "its work is not merged, and no checkout has it",
		ledger.TooSlow:    "it takes over three minutes, which is too long to be run again unasked",
		ledger.OldBranch:  "the main checkout is on a branch that lacks its work",
		ledger.Behind:     "its work is merged on origin, and the main checkout needs a pull",
		ledger.Rewritten:  "the main branch no longer has the commit that it landed with",
		ledger.NoFolder:   "a folder that its proof needs is gone",
	}[why]
	runner.StandIn = func(string) run.Result { return run.Result{Outcome: run.Unknown, Code: -1, Reason: reason} }
	return Place{Runner: runner, Missing: why}
}

func onBranch(all []git.Checkout, branch string) []git.Checkout {
	return slices.DeleteFunc(slices.Clone(all), func(c git.Checkout) bool { return c.Branch() != branch })
}

// For returns where a caller runs an item's proofs: in its own checkout. From
// elsewhere that is the checkout where the item was taken, else the main one.
func (p Projects) For(ctx context.Context, caller Caller, it *ledger.Item) Place {
	if caller.Checkout.Exists() && (!p.Home || caller.Project == it.Project()) {
		return p.in(caller.Checkout, it)
	}
	if taken := git.Locate(p.takenIn(it)); p.has(it) && slices.Contains(p.checkouts(it), taken) {
		return p.in(taken, it)
	}
	return p.Main(ctx, it)
}

// Holding returns a place that should hold a closure's work, so that a failure there is a fall:
// a checkout of the main branch once it has landed, and until then the one where it was closed.
func (p Projects) Holding(ctx context.Context, task *ledger.Item) Place {
	if !task.InCheckout() {
		return p.Main(ctx, task)
	}
	all := p.checkouts(task)
	if len(all) == 0 {
		return p.Nowhere(ledger.NoProject)
	}
	if task.Landed != nil {
		return p.holdingLanded(ctx, task, all)
	}
	n, done := p.note(task), task.End
	for _, c := range all {
		repo := p.Git(c.Root)
		// Uncommitted work is only in the checkout where it was done, and a stash or a switch takes it from there too.
		if c.Busy() == "" && (c.Branch() == done.Branch || repo.Resolve(ctx, "HEAD") == done.Commit) &&
			(done.Commit == "" || repo.Contains(ctx, "HEAD", done.Commit)) && (!done.Dirty || c.Root == n.Closed && n.liesIn(ctx, repo, c.Root)) {
			return p.again(c, task)
		}
	}
	return p.Nowhere(ledger.NoCheckout)
}

func (p Projects) holdingLanded(ctx context.Context, task *ledger.Item, all []git.Checkout) Place {
	repo, commit := p.Git(all[0].Root), task.Landed.Commit
	main := repo.MainBranch(ctx)
	onMain := onBranch(all, main)
	for _, c := range append(onMain, all[0]) {
		if c.Busy() == "" && (commit == "" || p.Git(c.Root).Contains(ctx, "HEAD", commit)) {
			return p.again(c, task)
		}
	}
	if !slices.ContainsFunc(repo.Tips(ctx, main), func(tip string) bool { return repo.Contains(ctx, tip, commit) }) {
		return p.Nowhere(ledger.Rewritten)
	} else if len(onMain) > 0 && onMain[0].Busy() == "" {
		return p.Nowhere(ledger.Behind)
	}
	return p.Nowhere(ledger.OldBranch)
}

// again returns the place in which a closure's proofs run again in a checkout. They would fail for
// no fault of the work without their subfolder, or if they name a worktree that has been removed.
func (p Projects) again(c git.Checkout, task *ledger.Item) Place {
	place, n := p.in(c, task), p.note(task)
	needsRemoved := func(root string) bool {
		names := func(one proof.Proof) bool { return strings.Contains(one.Target, root) }
		return root != "" && !disk.Exists(root) && slices.ContainsFunc(proof.Repeatable(task), names)
	}
	isCommand := func(one proof.Proof) bool { return one.Form == proof.Command }
	if needsRemoved(n.Made) || needsRemoved(n.Closed) || !disk.Exists(place.Runner.Dir) && slices.ContainsFunc(proof.Repeatable(task), isCommand) {
		return p.Nowhere(ledger.NoFolder)
	}
	return place
}
