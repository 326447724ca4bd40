package projects

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"ulika/internal/sys/disk"
	"ulika/internal/sys/git"
	"ulika/internal/sys/text"
	"ulika/ledger"
)

// A note is what this machine remembers of one item.
type note struct {
	sample // of its last closure's work

	Path     string `json:"path,omitzero"`      // the PATH that it was made with
	Made     string `json:"made,omitzero"`      // the checkout or plain folder where it was made,
	Taken    string `json:"taken,omitzero"`     // last taken,
	Closed   string `json:"closed,omitzero"`    // and last closed
	FailedAt string `json:"failed_at,omitzero"` // the main branch's commit at which its proof last failed

	MadeIn   string    `json:"made_in,omitzero"`  // see checkoutID
	Born     time.Time `json:"born,omitzero"`     // of the checkout where an ask was made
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
	e.Project = c.Project
	e.Woken = c.Woken && e.Is(ledger.EvNew, ledger.EvAsk)
	switch {
	case e.Is(ledger.EvNew):
		e.Folder = cmp.Or(text.If(c.Project != "", c.Folder), c.Plain)
	case e.Is(ledger.EvAsk): // its decision is carried out there
		e.Folder = c.Plain
	}
	return e
}

// NoteMade remembers where items were made and with what PATH, so that the timer finds the same folder and programs.
func (p Projects) NoteMade(caller Caller, written ...ledger.Event) {
	where := cmp.Or(caller.Checkout.Root, caller.Plain)
	if len(written) > 0 {
		p.noteFolder(caller.Plain)
	}
	for _, e := range written {
		if where != "" && (p.Home || e.Is(ledger.EvAsk)) {
			p.edit(e.Key(), func(n *note) {
				n.Path = lastingPath(caller.Path)
				n.Made = where
				n.MadeIn = checkoutID(caller.Checkout)
				if e.Is(ledger.EvAsk) {
					n.Born = caller.Checkout.Born()
				}
			})
		}
	}
}

// lastingPath adds to a PATH where its links lead. A version manager such as fnm makes a link for each shell, which goes with it.
func lastingPath(path string) string {
	var folders []string
	for _, folder := range filepath.SplitList(path) {
		folders = append(folders, folder)
		if target := disk.Real(folder); !slices.Contains(filepath.SplitList(path), target) {
			folders = append(folders, target)
		}
	}
	return strings.Join(folders, string(filepath.ListSeparator))
}

// checkoutID tells the checkouts of a repository apart, wherever they are moved. It is "" for none.
func checkoutID(c git.Checkout) string {
	if !c.Exists() {
		return ""
	}
	return "/" + c.Worktree()
}

// A candidate is a checkout in which an ask may have been made.
type candidate struct {
	id     string
	born   time.Time
	atPath bool // it is where the ask was made
	vacant bool // nothing is there now
}

// wasMadeIn reports whether an ask was made in this very checkout, and not in another that had its path or its name.
func (n note) wasMadeIn(c candidate) bool {
	switch {
	case n.MadeIn != "" && c.id != n.MadeIn:
		return false
	case !n.Born.IsZero():
		return c.born.Equal(n.Born)
	case c.born.After(n.Since): // an earlier release noted no birth, but the checkout cannot be younger than the ask
		return false
	}
	return c.atPath || c.vacant && n.MadeIn != ""
}

// NoteTaken remembers the checkout that a claim ends with.
func (p Projects) NoteTaken(caller Caller, task *ledger.Item) {
	if caller.Checkout.Exists() || p.note(task).Taken != "" {
		p.edit(task.Key(), func(n *note) {
			n.Taken = caller.Checkout.Root
			n.Worktree = caller.Checkout.Worktree()
		})
	}
}

// takenIn returns the top of the checkout where a task was last taken, wherever git has moved it, or "".
func (p Projects) takenIn(ctx context.Context, task *ledger.Item) string {
	n := p.note(task)
	if n.Worktree != "" && !disk.Exists(filepath.Join(n.Taken, ".git")) {
		for _, c := range p.checkouts(ctx, task) {
			if c.Worktree() == n.Worktree {
				return c.Root
			}
		}
	}
	return n.Taken
}

// Abandoned returns the events that end the claims whose checkout is gone.
func (p Projects) Abandoned(ctx context.Context, state *ledger.State, now time.Time) (events []ledger.Event) {
	for _, task := range state.Open(ledger.Task) {
		if task.Holder == "" || !state.InWork(task, now) {
			continue
		}
		if root := p.takenIn(ctx, task); root != "" && !disk.Exists(filepath.Join(root, ".git")) {
			events = append(events, task.Event(ledger.NewStalled("its checkout is gone")))
		}
	}
	return events
}
