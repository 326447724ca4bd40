package simulation

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"ulika/internal/app"
	"ulika/internal/work"
	"ulika/ledger"
	"ulika/ledger/proof"
)

// A worker is one of the agents of a home.
type worker struct {
	name    string // its ULIKA_AGENT, if it has one
	project *project
	branch  *branch
}

// who tells agents apart as the judge does.
func (k *worker) who() string { return cmp.Or(k.name, k.branch.name) }

// actAs runs a verb in an agent's checkout.
func (w *world) actAs(k *worker, do verb) (result work.Result, took, survived bool) {
	survived, err := w.process(0, func(a *app.App) (err error) {
		setVariable(a, "ULIKA_AGENT", k.name)
		a.Enter(context.Background(), k.branch.dir)
		result, err = do(a.Agent())
		return err
	})
	w.judgeVerb(survived, err)
	return result, err == nil, survived
}

func (w *world) workerActs() {
	k := oneOf(w, w.crew)
	if k.branch == nil || k.branch.dir == "" {
		k.branch = w.newBranch(k.project)
	}
	rivals := w.claimsOf(func(c *claim) bool { return c.branch.project == k.project && c.who != k.who() })
	own := w.claimsOf(func(c *claim) bool { return c.who == k.who() })
	switch p := w.random.Float64(); {
	case p < 0.4 && len(rivals) > 0:
		w.contest(k, oneOf(w, rivals).id)
	case p < 0.8 && len(own) > 0:
		w.finish(k, oneOf(w, own).id)
	case p > 0.88 && k.branch.putBack == nil:
		w.changeProjects(func() { k.branch.putBack = w.leaveHalfWay(k.branch.dir) })
		w.HalfWayInWorktree++
	default:
		if w.chance(0.6) {
			w.newTask(k)
		}
		if id := w.takeNext(k); id != "" && w.chance(0.4) {
			w.finish(k, id)
		}
	}
}

func (w *world) newTask(k *worker) {
	w.serial++
	name := fmt.Sprintf("#%05d", w.serial)
	in := work.NewInput{Title: name, Src: "self", Check: "its test passes", Verify: runSuite, Expect: proof.ExitCodeOnly}
	if w.chance(0.2) {
		in.Check = "state=green"
		in.Expect = ""
		in.Verify = "cat " + workFile(name)
	}
	w.hasSuite[name] = in.Verify == runSuite
	made, took, survived := w.actAs(k, func(a work.Agent) (work.Result, error) { return a.New(context.Background(), in) })
	if took {
		w.tasks[made.ID] = name
	}
	if took && survived {
		w.created(0, made.ID, ack{name, "new"})
	}
}

func (w *world) takeNext(k *worker) (id string) {
	result, took, survived := w.actAs(k, func(a work.Agent) (work.Result, error) {
		listing, err := a.Next(context.Background(), work.NextInput{Take: true})
		return work.Result{ID: listing.ID, Text: listing.Taken}, err
	})
	if !took || !survived || result.ID == "" {
		return ""
	}
	w.judgeClaim(k, result, false)
	return result.ID
}

// contest has an agent take what another holds.
func (w *world) contest(k *worker, id string) {
	over := w.chance(0.5)
	result, took, survived := w.actAs(k, func(a work.Agent) (work.Result, error) {
		return a.Take(context.Background(), work.TakeInput{ID: id, Over: over})
	})
	switch {
	case !survived && over: // nobody knows who holds it now
		w.release(id)
	case survived && took:
		w.judgeClaim(k, result, over)
	case survived && !over:
		w.RefusedTakes++
	}
}

// finish does a task's work in the agent's checkout and closes it there, trying again after a crash.
func (w *world) finish(k *worker, id string) {
	name, b := w.tasks[id], k.branch
	in := work.DoneInput{ID: id, Proof: []string{"verify"}}
	if name == "" { // it carries out a decision, and has no proof
		in = work.DoneInput{ID: id, Force: true, Why: "seen"}
	} else {
		w.changeProjects(func() { w.doWork(b, name) })
	}
	var took, survived bool
	for !took && !survived {
		_, took, survived = w.actAs(k, func(a work.Agent) (work.Result, error) { return a.Done(context.Background(), in) })
	}
	if w.release(id); name == "" {
		return
	} else if !took {
		w.fail("an error", "%s %s has its work, and could not be closed", id, name)
		return
	}
	c := &closure{id: id, name: name, project: k.project, branch: b.name, closed: w.machine(), uncommitted: b.dirty}
	c.suite = w.hasSuite[name]
	c.flaky = c.suite && w.chance(0.6)
	c.mustFall = !c.suite || w.hasOwnTest(id)
	w.closures = append(w.closures, c)
	b.closures = append(b.closures, c)
	w.acknowledged = append(w.acknowledged, ack{name, "done"})
}

func (w *world) doWork(b *branch, name string) {
	endEdit(&b.putBack)
	w.putWork(b.dir, name)
	if w.hasSuite[name] {
		w.putTest(b.dir, name)
	}
	if b.dirty = w.chance(0.2); b.dirty {
		w.Uncommitted++
		return
	}
	w.commitAll(b.dir)
	for _, c := range b.closures {
		c.uncommitted = false
	}
}

// hasOwnTest reports whether a test earned a closure its mark. None does where the checkout had the work already.
func (w *world) hasOwnTest(id string) bool {
	state, err := w.inForce(0).Read(ledger.Everything())
	w.check("reading the ledger", err)
	return err == nil && slices.ContainsFunc(state.All(ledger.Task), func(task *ledger.Item) bool {
		return task.Label == id && task.Closed() && proof.Mark(task.End.Evidence) == proof.Earned
	})
}

// claimsOf returns the claims that still last, and that a test accepts.
func (w *world) claimsOf(accept func(*claim) bool) []*claim {
	return slices.DeleteFunc(slices.Clone(w.claims), func(c *claim) bool { return !w.lasts(c) || !accept(c) })
}

func isRepeat(taken work.Result) bool { return strings.Contains(taken.Text, "in work already") }
