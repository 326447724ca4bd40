package simulation

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

// A project is a real repository, whose main checkout is the owner's.
type project struct {
	dir         string
	forge       string    // a checkout that is its origin, where the owner merges; "" if it has none
	unreachable bool      // the forge has been moved away from origin's URL
	onOld       bool      // the main checkout is on an old branch
	putBack     func()    // ends an edit that is half way in the main checkout
	nextTest    string    // the name of a test that was committed to the main line before its work
	branches    []*branch // that may still be merged
}

// A branch is where one agent works.
type branch struct {
	name     string
	project  *project
	dir      string // of its worktree; "" once that is removed
	dirty    bool
	putBack  func()     // ends an edit that is half way
	closures []*closure // that are not merged
}

func (w *world) projectsDir() string { return filepath.Join(w.root, "code") }

// makeProjects makes two or three projects, each with two agents: one with a name, and one that goes by its checkout.
// The second has no origin.
func (w *world) makeProjects() {
	for i, folder := range []string{"shop", "site", "clients/shop"}[:2+w.random.IntN(2)] {
		p := &project{dir: filepath.Join(w.projectsDir(), folder)}
		w.putSuite(p.dir)
		w.newRepository(p.dir)
		w.git(p.dir, "branch", "green")
		if i != 1 {
			p.forge = filepath.Join(w.root, fmt.Sprint("forge-", i))
			w.git(w.root, "clone", "--quiet", "--template=", p.dir, p.forge)
			w.git(p.dir, "remote", "add", "origin", p.forge)
		}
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

// newBranch starts from the last state of the local main branch in which the suite passed, so that its work can be closed.
func (w *world) newBranch(p *project) *branch {
	w.serial++
	b := &branch{name: fmt.Sprint("fix-", w.serial), project: p}
	b.dir = filepath.Join(w.projectsDir(), "worktrees", b.name)
	p.branches = append(p.branches, b)
	w.changeProjects(func() {
		if !p.onOld && suitePasses(p.dir) {
			w.git(p.dir, "branch", "--force", "green", "main")
		}
		w.git(p.dir, "worktree", "add", "--quiet", "-b", b.name, b.dir, "green")
	})
	return b
}

// maintainerActs does to a project what its owner does between the agents' sessions.
func (w *world) maintainerActs() {
	p := oneOf(w, w.crew).project
	worked := slices.DeleteFunc(slices.Clone(p.branches), func(b *branch) bool { return len(b.closures) == 0 })
	w.changeProjects(func() {
		if p.forge != "" && (p.unreachable && w.chance(0.4) || w.chance(0.12)) {
			w.toggleForge(p)
		}
		if len(worked) > 0 && w.chance(0.6) {
			w.mergeBranch(oneOf(w, worked))
		}
		switch chance := w.random.Float64(); {
		case chance < 0.15 && len(p.branches) > 0:
			w.removeWorktree(oneOf(w, p.branches))
		case chance < 0.5:
			w.revertSomething(p)
		case chance < 0.65:
			w.commitNextTest(p)
		case chance < 0.8 && p.putBack == nil:
			p.putBack = w.leaveHalfWay(p.dir)
			w.HalfWayInMain++
		case chance < 0.87 && p.forge != "" && !p.unreachable:
			w.backToMain(p)
			w.git(p.dir, "pull", "--quiet", "--ff-only", "origin", "main")
		case !p.onOld:
			w.backToMain(p)
			w.git(p.dir, "checkout", "--quiet", "first")
			p.onOld = true
			w.OldBranches++
		}
	})
}

// toggleForge cuts ulika off from a project's origin, or ends that. The owner reaches it all the while.
func (w *world) toggleForge(p *project) {
	from := p.forgeDir()
	p.unreachable = !p.unreachable
	w.check("moving the forge", os.Rename(from, p.forgeDir()))
}

func (p *project) forgeDir() string {
	if p.unreachable {
		return p.forge + "-away"
	}
	return p.forge
}

// mainLine returns a clean checkout of a project's true main line.
func (w *world) mainLine(p *project) (dir string) {
	if p.forge != "" {
		return p.forgeDir()
	}
	w.backToMain(p)
	return p.dir
}

func (w *world) backToMain(p *project) {
	endEdit(&p.putBack)
	if p.onOld {
		w.git(p.dir, "checkout", "--quiet", "main")
		p.onOld = false
	}
}

func endEdit(putBack *func()) {
	if *putBack != nil {
		(*putBack)()
		*putBack = nil
	}
}

func (w *world) mergeBranch(b *branch) {
	p := b.project
	if b.dirty {
		endEdit(&b.putBack)
		w.commitAll(b.dir)
	}
	main := w.mainLine(p)
	w.git(main, "fetch", "--quiet", p.dir, b.name)
	switch w.random.IntN(3) {
	case 0:
		w.git(main, "merge", "--quiet", "--squash", "-Xtheirs", "FETCH_HEAD")
		w.commitAll(main)
		w.Squashed++
	case 1:
		w.git(main, "rebase", "--quiet", "--force-rebase", "-Xtheirs", "main", "FETCH_HEAD")
		w.git(main, "checkout", "--quiet", "-B", "main")
		w.Rebased++
	default:
		w.git(main, "merge", "--quiet", "--no-edit", "-Xtheirs", "FETCH_HEAD")
		w.Merged++
	}
	if p.forge != "" {
		w.MergedOnForge++
	}
	for _, c := range b.closures {
		c.merged = w.now
	}
	w.bookMainLine(p, main)
	b.closures = nil
	b.dirty = false
	if w.chance(0.4) {
		w.removeWorktree(b)
		p.branches = slices.DeleteFunc(p.branches, func(other *branch) bool { return other == b })
	}
}

// bookMainLine notes which merged work the main line lacks. A later merge may bring reverted work back.
func (w *world) bookMainLine(p *project, main string) {
	for _, c := range w.closures {
		if c.project == p && !c.merged.IsZero() {
			c.broken = !hasWork(main, c.name)
			c.everBroken = c.everBroken || c.broken
		}
	}
}

// removeWorktree leaves the branch, which may be merged later or forgotten. Uncommitted work is lost.
func (w *world) removeWorktree(b *branch) {
	if b.dir == "" {
		return
	}
	w.git(b.project.dir, "worktree", "remove", "--force", b.dir)
	w.RemovedWorktrees++
	if b.dirty {
		b.closures = slices.DeleteFunc(b.closures, func(c *closure) bool { return c.uncommitted })
	}
	b.dir = ""
	b.dirty = false
	b.putBack = nil
}

// revertSomething takes a fix out of the main line, with or without its test.
func (w *world) revertSomething(p *project) {
	for _, c := range slices.Backward(w.closures) { // the newest is the likeliest to be re-verified soon
		if c.project != p || c.merged.IsZero() || c.everBroken {
			continue
		}
		main := w.mainLine(p)
		w.put(main, workFile(c.name), "state=red\n")
		c.testGone = c.suite && w.chance(0.5)
		if c.testGone {
			w.check("removing a test", os.RemoveAll(filepath.Join(main, testFile(c.name))))
		}
		w.commitAll(main)
		w.bookMainLine(p, main)
		return
	}
}

// commitNextTest turns the main line red with the test of work that is still to come, or else brings that work.
func (w *world) commitNextTest(p *project) {
	main := w.mainLine(p)
	if p.nextTest == "" {
		w.serial++
		p.nextTest = fmt.Sprintf("#next-%d", w.serial)
		w.putTest(main, p.nextTest)
		w.NextTests++
	} else {
		w.putWork(main, p.nextTest)
		p.nextTest = ""
	}
	w.commitAll(main)
}
