package simulation

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"ulika/internal/work"
)

const (
	claimLasts  = 24 * time.Hour
	mergeWithin = 48 * time.Hour
	// lookAhead is how long before the evening card ulika may have looked at the branches.
	lookAhead = time.Hour
)

// A claim is a task that an agent was told it holds.
type claim struct {
	id, who string
	branch  *branch
	since   time.Time
}

// A closure is work that was closed in a checkout, and what truly became of it.
type closure struct {
	id, name, branch   string
	project            *project
	closed             time.Time // by the machine's clock
	merged             time.Time
	uncommitted        bool
	suite, flaky       bool // it has a test, which may fail by chance
	mustFall           bool // if it is broken. A suite in which no test is its own cannot blame it
	broken, everBroken bool // on the main line
	testGone           bool // its test was reverted with it
	told               bool // as not merged
}

func (w *world) lasts(c *claim) bool { return c.branch.dir != "" && w.now.Sub(c.since) < claimLasts }

func (w *world) release(id string) {
	w.claims = slices.DeleteFunc(w.claims, func(c *claim) bool { return c.id == id })
}

// judgeClaim looks at a take that was acknowledged.
func (w *world) judgeClaim(k *worker, taken work.Result, over bool) {
	for _, held := range w.claimsOf(func(c *claim) bool { return c.id == taken.ID && c.who != k.who() }) {
		if w.TakenOver++; !over {
			w.fail(heldTwice, "%s %s went to %s, and %s has held it since %s", taken.ID, w.tasks[taken.ID], k.who(), held.who, held.since)
		}
	}
	if !isRepeat(taken) { // which makes no claim last longer
		w.release(taken.ID)
		w.Claims, w.claims = w.Claims+1, append(w.claims, &claim{id: taken.ID, who: k.who(), branch: k.branch, since: w.now})
	}
}

// lastClosure returns a task's latest closure, or nil.
func (w *world) lastClosure(id string) *closure {
	for _, c := range slices.Backward(w.closures) {
		if c.id == id {
			return c
		}
	}
	return nil
}

// judgeVerdict compares what a tick has recorded of a closure with what became of its work.
func (w *world) judgeVerdict(e event) {
	c := w.lastClosure(e.ID)
	switch {
	case c == nil:
	case e.Ev == "checked":
		w.judgeChecked(c, e)
	case e.Ev == "landed" && c.merged.IsZero():
		w.fail(mergeUntold, "it counts as landed: %+v", *c)
	case e.Ev == "unmerged" && w.machine().Sub(c.closed) < mergeWithin:
		w.fail(mergeMistold, "too early: %+v", *c)
	case e.Ev == "unmerged" && !c.merged.IsZero() && (!e.Stale || !c.project.unreachable):
		w.fail(mergeMistold, "%+v", *c)
	}
}

// judgeChecked wants no sound closure to fall, and every broken one that ulika can see.
func (w *world) judgeChecked(c *closure, e event) {
	if e.Stale {
		w.CheckedWithoutOrigin++
	}
	switch {
	case e.Result == "fail" && !c.everBroken:
		w.fail(falseFall, "%+v", *c)
	case e.Result == "fail" && c.testGone:
		w.FellWithoutTest++
	case e.Result == "fail":
		w.FellWithTest++
	case c.broken && c.mustFall && !c.project.unreachable:
		w.fail(missedFall, "%+v: %+v", *c, e)
	case e.Result == "ok" && e.Red != "":
		w.HeldOnRedMain++
	case e.Result == "ok":
		w.Held++
	}
}

// judgeNotMerged reads a message's "not merged" lines. Only an evening card must say it once: status repeats it.
func (w *world) judgeNotMerged(m *received) {
	if w.kind == auto { // it keeps no books of merges
		return
	}
	evening := begins(m.text, "🌙")
	for line := range strings.Lines(m.text) {
		if !strings.Contains(line, "not merged") || begins(m.text, "📋") {
			continue
		}
		c := w.lastClosure(strings.Trim(line[strings.LastIndex(line, " "):], " \"\n"))
		if c != nil && strings.Contains(line, "not merged yet") { // the news of the closure itself
			w.judgeStillUnmerged(c, line, m)
			continue
		}
		if c == nil || !slices.Contains(strings.Fields(strings.ReplaceAll(line, ".", " ")), c.branch) {
			w.fail(mergeMistold, "no such work was closed there: %s", line)
			return
		}
		if c.told = true; !evening {
			continue
		}
		key := fmt.Sprint("not merged ", c.id, c.closed)
		if last := w.lastCopy[key]; last != nil && !last.unsure {
			w.fail(mergeRetold, "%s, first at %s", line, last.machine)
		}
		w.judgeStillUnmerged(c, line, m)
		w.NotMerged, w.lastCopy[key] = w.NotMerged+1, m
	}
	if evening && !strings.Contains(m.text, "did not fit") {
		w.judgeAllTold(lookAhead)
	}
}

// judgeStillUnmerged lets a line call merged work "not merged" only if it says that origin cannot be reached.
func (w *world) judgeStillUnmerged(c *closure, line string, m *received) {
	if !c.merged.IsZero() && m.at.Sub(c.merged) > lookAhead && !strings.Contains(line, "origin cannot be reached") {
		w.fail(mergeMistold, "%s%+v", line, *c)
	}
}

// judgeAllTold wants the owner to have heard of all work that has been unmerged for two days and a grace.
func (w *world) judgeAllTold(grace time.Duration) {
	for _, c := range w.closures {
		if c.merged.IsZero() && !c.told && w.machine().Sub(c.closed) > mergeWithin+grace {
			w.fail(mergeUntold, "%+v", *c)
		}
	}
}

// projectFiles describes every file and folder of the projects, git's own too. A folder's
// time shows even a lock file that has come and gone.
func (w *world) projectFiles() map[string]string {
	files := map[string]string{}
	w.check("listing the projects", filepath.WalkDir(w.projectsDir(), func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		files[path] = fmt.Sprint(info.Mode(), info.Size())
		// Git renews the time of an object that ulika's store borrows, when a fetch brings the same one.
		if entry.IsDir() || !strings.Contains(path, "/.git/objects/") {
			files[path] += fmt.Sprint(" ", info.ModTime().UnixNano())
		}
		return nil
	}))
	return files
}

func (w *world) judgeUntouched() {
	files := w.projectFiles()
	var changed []string
	for _, side := range []map[string]string{files, w.seal} {
		for path := range side {
			if files[path] != w.seal[path] {
				changed = append(changed, strings.TrimPrefix(path, w.projectsDir()))
			}
		}
	}
	if slices.Sort(changed); len(changed) > 0 {
		w.fail(wroteInto, "%q", slices.Compact(changed))
	}
}
