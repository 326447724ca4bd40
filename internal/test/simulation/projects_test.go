package simulation

import (
	"fmt"
	"path/filepath"
	"slices"
)

// A project is a real repository, whose main checkout is the owner's.
type project struct {
	dir      string
	onOld    bool      // the main checkout is on an old branch
	branches []*branch // that may still be merged
}

// A branch is where one agent works.
type branch struct {
	name     string
	project  *project
	dir      string // of its worktree; "" once that is removed
	dirty    bool
	closures []*closure // that are not merged
}

func (w *world) projectsDir() string { return filepath.Join(w.root, "code") }

// makeProjects makes two or three projects, each with two agents: one with a name, and one that goes by its checkout.
func (w *world) makeProjects() {
	for i, folder := range []string{"shop", "site", "clients/shop"}[:2+w.random.IntN(2)] {
		p := &project{dir: filepath.Join(w.projectsDir(), folder)}
		w.newRepository(p.dir)
		w.crew = append(w.crew, &worker{project: p}, &worker{project: p, name: fmt.Sprint("agent-", i)})
	}
	w.seal = w.projectFiles()
}

// changeProjects is how the owner and the agents change a repository. Any other change is ulika's.
func (w *world) changeProjects(change func()) {
	w.judgeUntouched()
	change()
	w.seal = w.projectFiles()
}

func (w *world) newBranch(p *project) *branch {
	w.serial++
	b := &branch{name: fmt.Sprint("fix-", w.serial), project: p}
	b.dir, p.branches = filepath.Join(w.projectsDir(), "worktrees", b.name), append(p.branches, b)
	w.changeProjects(func() { w.git(p.dir, "worktree", "add", "--quiet", "-b", b.name, b.dir, "main") })
	return b
}

// maintainerActs does to a project what its owner does between the agents' sessions.
func (w *world) maintainerActs() {
	p := oneOf(w, w.crew).project
	worked := slices.DeleteFunc(slices.Clone(p.branches), func(b *branch) bool { return len(b.closures) == 0 })
	w.changeProjects(func() {
		switch chance := w.random.Float64(); {
		case chance < 0.5 && len(worked) > 0:
			w.mergeBranch(oneOf(w, worked))
		case chance < 0.65 && len(p.branches) > 0:
			w.removeWorktree(oneOf(w, p.branches))
		case chance < 0.8:
			w.breakSomething(p)
		case !p.onOld:
			w.git(p.dir, "checkout", "--quiet", "first")
			w.OldBranches, p.onOld = w.OldBranches+1, true
		}
	})
}

func (w *world) backToMain(p *project) {
	if p.onOld {
		w.git(p.dir, "checkout", "--quiet", "main")
		p.onOld = false
	}
}

func (w *world) mergeBranch(b *branch) {
	p, squash := b.project, w.chance(0.5)
	if w.backToMain(p); b.dirty {
		w.commitAll(b.dir)
	}
	if squash {
		w.git(p.dir, "merge", "--quiet", "--squash", "-Xtheirs", b.name)
		w.commitAll(p.dir)
		w.Squashed++
	} else {
		w.git(p.dir, "merge", "--quiet", "--no-edit", "-Xtheirs", b.name)
		w.Merged++
	}
	for _, c := range b.closures {
		c.merged = w.now
	}
	b.closures, b.dirty = nil, false
	if w.chance(0.4) {
		w.removeWorktree(b)
		p.branches = slices.DeleteFunc(p.branches, func(other *branch) bool { return other == b })
	}
}

// removeWorktree leaves the branch, which may be merged later or forgotten. Uncommitted work is lost.
func (w *world) removeWorktree(b *branch) {
	if b.dir == "" {
		return
	}
	w.git(b.project.dir, "worktree", "remove", "--force", b.dir)
	if w.RemovedWorktrees++; b.dirty {
		b.closures = slices.DeleteFunc(b.closures, func(c *closure) bool { return c.uncommitted })
	}
	b.dir, b.dirty = "", false
}

// breakSomething spoils work on the main branch. It waits until ulika has seen that
// work there, since a squash that is spoilt at once cannot be told from none.
func (w *world) breakSomething(p *project) {
	for _, c := range slices.Backward(w.closures) { // the newest is the likeliest to be re-verified soon
		if c.project == p && c.seenLanded && !c.spoilt {
			w.backToMain(p)
			w.put(p.dir, workFile(c.name), "state=red\n")
			w.commitAll(p.dir)
			c.spoilt = true
			return
		}
	}
}
