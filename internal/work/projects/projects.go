// Package projects ties the ledger's items to the git repositories of this machine:
// which project a folder belongs to, where an item's commands run, and whether a
// closure's work has reached the main branch. It only ever reads those repositories.
package projects

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"ulika/internal/sys/disk"
	"ulika/internal/sys/git"
	"ulika/internal/sys/text"
	"ulika/internal/work/executor"
	"ulika/ledger"
)

// All, in place of a project's name, stands for every project.
const All = "all"

// Projects is what one workspace knows of this machine's repositories.
type Projects struct {
	Home      bool     // only a home has projects
	Workspace string   // its folder
	Ignore    []string // folders that belong to no project
	Dir       string   // for what is true of this machine alone, and so is not in the ledger
	Path      string   // the PATH of this process
	MayFetch  bool     // origins are fetched into ulika's own store
	Disk      disk.Disk
	Runner    executor.Executor // of the commands from the ledger
	Git       func(dir string) git.Repo
}

// A Caller is who runs a command, and where.
type Caller struct {
	Agent    string
	Project  string       // "" outside any
	Checkout git.Checkout // none where proofs run in the workspace
	Folder   string       // from the top of the Checkout
	Plain    string       // its folder, if it calls the home from outside git
	Path     string       // its PATH
	Dir      string       // where it stands
	Woken    bool         // ulika started it
	// Session is the folder where its agent program has it work, if that is known. It has no right to other people's.
	Session string
}

// A repository is a project on this machine.
type repository struct {
	Common string `json:"git"`
	Commit string `json:"commit,omitzero"` // one that it had, by which it is known again after a move
	// Config is the stamp of its config file when it was last seen to have that commit, which saves asking git.
	Config disk.Stamp `json:"config,omitzero"`
	// Replaced is set once another repository has taken its place.
	Replaced bool `json:"replaced,omitzero"`
}

func configStamp(common string) disk.Stamp { return disk.StampOf(filepath.Join(common, "config")) }

// inPlace reports whether a repository is where it was. Another one at the same path is another project.
func (p Projects) inPlace(ctx context.Context, r repository) bool {
	switch {
	case r.Replaced || !disk.Exists(r.Common):
		return false
	case r.Commit == "" || r.Config == configStamp(r.Common):
		return true
	}
	repo := p.Git(cmp.Or(git.MainOf(r.Common).Root, r.Common))
	return repo.Resolve(ctx, r.Commit) != "" || !repo.Readable(ctx)
}

// current returns the registry with the repositories marked that another has replaced at a path.
func (p Projects) current(ctx context.Context, common string) registry {
	known := p.registry()
	for name, r := range known {
		if r.Common == common {
			r.Replaced = !p.inPlace(ctx, r)
			known[name] = r
		}
	}
	return known
}

type registry map[string]repository

func (p Projects) registryFile() string { return filepath.Join(p.Dir, "projects.json") }

func (p Projects) registry() registry { return disk.OrEmpty(disk.Load[registry](p.registryFile())) }

// Ignored reports whether ulika is to stay silent in a folder. A worktree may lie anywhere,
// so the same folder of its main checkout counts too.
func (p Projects) Ignored(dir string) bool {
	if len(p.Ignore) == 0 {
		return false
	}
	twin := dir
	if checkout := git.Locate(dir); checkout.Worktree() != "" {
		twin = filepath.Join(cmp.Or(git.MainOf(checkout.Common).Root, checkout.Common), checkout.Rel(dir))
	}
	return slices.ContainsFunc(p.Ignore, func(ignored string) bool {
		return disk.Within(ignored, dir) || disk.Within(ignored, twin)
	})
}

// Caller works out who calls from a folder. It starts no process and writes nothing, so a
// repository that is new to ulika gets the name that Register would give it.
func (p Projects) Caller(dir, agent, path string) Caller {
	caller := Caller{Agent: text.Short(agent, 60), Path: path, Dir: dir}
	checkout := git.Locate(dir)
	own := git.Locate(p.Workspace)
	switch {
	case !checkout.Exists():
		if p.Home && !p.Ignored(dir) && !disk.Within(p.Workspace, dir) {
			caller.Plain = disk.Real(dir)
		}
	case !p.Home && checkout.Common == own.Common && checkout != own: // a worktree of the workspace's own repository
		caller.Checkout = checkout
		caller.Folder = own.Rel(p.Workspace)
	case p.Home && !p.Ignored(dir) && !disk.Within(p.Workspace, dir):
		caller.Checkout = checkout
		caller.Folder = checkout.Rel(dir)
		caller = caller.in(p.registry().nameOf(identity(checkout)))
	}
	return caller
}

// in puts a caller in a project. An agent with no name of its own is called after its checkout.
func (c Caller) in(project string) Caller {
	nameless := c.Agent == "" || c.Project != "" && c.Agent == c.checkoutName()
	c.Project = project
	if nameless {
		c.Agent = c.checkoutName()
	}
	return c
}

func (c Caller) checkoutName() string { return path.Join(c.Project, c.Checkout.Worktree()) }

// identity returns the folder by which a checkout's repository is known. Git clones a submodule
// afresh for each worktree of its parent, and those clones are one project.
func identity(c git.Checkout) string {
	if parent, rest, ok := strings.Cut(c.Common, "/worktrees/"); ok {
		if _, module, ok := strings.Cut(rest, "/modules/"); ok && disk.Exists(filepath.Join(parent, "modules", module)) {
			return filepath.Join(parent, "modules", module)
		}
	}
	return c.Common
}

// nameOf returns a repository's name: the one that it has, else its main checkout's folder,
// with the folder above if that is taken.
func (r registry) nameOf(common string) string {
	for name, known := range r {
		if known.Common == common && !known.Replaced {
			return name
		}
	}
	return r.freeName(cmp.Or(git.MainOf(common).Root, strings.TrimSuffix(strings.TrimSuffix(common, ".git"), ".bare")))
}

func (r registry) freeName(folder string) string {
	short := text.Short(filepath.Base(folder), 40)
	long := text.Short(filepath.Base(filepath.Dir(filepath.Clean(folder))), 40) + "/" + short
	name := short
	for n := 1; r[name].Common != "" || name == All; n++ {
		name = long
		if n > 1 {
			name = fmt.Sprint(long, "-", n)
		}
	}
	return name
}

// Recognize gives a caller whose repository has moved the name that it had before, and one whose
// repository has taken the place of another a name of its own.
func (p Projects) Recognize(ctx context.Context, caller Caller) Caller {
	if caller.Project == "" {
		return caller
	}
	common := identity(caller.Checkout)
	known := p.current(ctx, common)
	caller = caller.in(known.nameOf(common))
	if _, registered := known[caller.Project]; registered {
		return caller
	}
	for _, name := range slices.Sorted(maps.Keys(known)) {
		old := known[name]
		moved := old.Commit != "" && !p.inPlace(ctx, old)
		if moved && p.Git(caller.Checkout.Root).Resolve(ctx, old.Commit) != "" {
			return caller.in(name)
		}
	}
	return caller
}

// Register makes a caller's project known, before an item or a grant of trust names it.
func (p Projects) Register(ctx context.Context, caller Caller) (Caller, error) {
	common := identity(caller.Checkout)
	entry := p.registry()[caller.Project]
	upToDate := entry.Common == common && entry.Commit != "" && entry.Config == configStamp(common)
	if caller.Project == "" || upToDate {
		return caller, nil
	}
	unlock, err := p.Disk.Lock(ctx, p.Dir, 30*time.Second)
	if err != nil {
		return caller, err
	}
	defer unlock()
	caller = p.Recognize(ctx, caller) // its name may have been taken a moment ago
	known := p.current(ctx, common)
	repo := p.Git(caller.Checkout.Root)
	tips := repo.Tips(ctx, repo.MainBranch(ctx))
	known[caller.Project] = repository{Common: common, Commit: cmp.Or(tips...), Config: configStamp(common)}
	return caller, p.Disk.Save(p.registryFile(), known)
}

// Names returns the projects that this machine knows.
func (p Projects) Names() []string { return slices.Sorted(maps.Keys(p.registry())) }

// repositoryOf returns the Common folder of an item's repository, or "". With no project, that is the workspace's.
func (p Projects) repositoryOf(ctx context.Context, it *ledger.Item) string {
	if !p.has(it) {
		return git.Locate(p.Workspace).Common
	}
	if r := p.registry()[it.Project()]; p.inPlace(ctx, r) {
		return r.Common
	}
	return ""
}

// checkouts returns those of an item's repository, the main one first.
func (p Projects) checkouts(ctx context.Context, it *ledger.Item) []git.Checkout {
	if common := p.repositoryOf(ctx, it); common != "" {
		return git.Checkouts(common)
	}
	return nil
}
