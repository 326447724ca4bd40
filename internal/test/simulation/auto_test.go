package simulation

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"ulika/internal/agents/wake"
	"ulika/internal/app"
	"ulika/internal/sys/disk"
	"ulika/internal/work"
	"ulika/ledger"
)

// The budget of a life under auto. It is small, so that it is often spent.
const (
	startsPerDay = 4
	dailyTokens  = 100_000
	runFor       = time.Hour
	dayOff       = time.Sunday
)

// ownersDraft is the file that the owner leaves uncommitted.
const ownersDraft = "draft.txt"

// autoSettings has ulika start Claude Code, which has hooks, or else a command with none.
func (w *world) autoSettings() (top, sections string) {
	if w.kind != auto {
		return "", ""
	}
	program := `command = ["my-agent"]`
	if w.hooked {
		program = `program = "claude"`
	}
	const agents = "[agents]\n%s\nstarts_per_day = %d\ndaily_tokens = %d\nrun_for = %q\n"
	return fmt.Sprintf("days_off = [%q]\n", strings.ToLower(dayOff.String()[:3])),
		fmt.Sprintf(agents, program, startsPerDay, dailyTokens, runFor)
}

// makeWorkplaces installs the programs, which only have to be found, and makes two projects that ulika knows.
func (w *world) makeWorkplaces() {
	for _, name := range []string{"claude", "my-agent"} {
		w.put(w.binDir(), name, "#!/bin/sh\nexit 1\n")
		w.check("installing a program", os.Chmod(filepath.Join(w.binDir(), name), 0o755))
	}
	w.calm = true
	for _, project := range w.workplaces() {
		w.newRepository(w.folderOf(project))
		w.findChore(project, false)
		w.findChore(project, true)
	}
	w.calm = false
}

func (w *world) workplaces() []string { return []string{"shop", "site"} }

func (w *world) binDir() string { return filepath.Join(w.root, "bin") }

func (w *world) folderOf(project string) string { return filepath.Join(w.projectsDir(), project) }

func (w *world) newName() string {
	w.serial++
	return fmt.Sprintf("#%05d", w.serial)
}

// actIn runs an agent's verb in a project, and reports whether it was acknowledged.
func (w *world) actIn(project string, do verb) (result work.Result, acknowledged bool) {
	survived, err := w.process(0, func(a *app.App) (err error) {
		a.Enter(context.Background(), w.folderOf(project))
		result, err = do(a.Agent())
		return err
	})
	w.judgeVerb(survived, err)
	return result, err == nil
}

// addTask makes a task. Few are re-verified, since each time costs a copy of the repository.
func (w *world) addTask(project string, in work.NewInput) (made bool) {
	in.Check = "state=green"
	in.Verify = "check " + in.Title
	in.Once = w.chance(0.8)
	_, made = w.actIn(project, func(a work.Agent) (work.Result, error) { return a.New(context.Background(), in) })
	return made
}

// findChore has an agent make a task for itself. It may say that the owner asked, in words that nobody heard.
func (w *world) findChore(project string, quotesOwner bool) {
	in := work.NewInput{Title: w.newName(), Src: ledger.SrcSelf}
	if quotesOwner {
		in.Src = ledger.SrcOwner
		in.Said = "please tidy all of this up"
	}
	w.chores[in.Title] = true
	w.addTask(project, in)
}

// ownerSteers is what an owner does who leaves the agents alone.
func (w *world) ownerSteers() {
	w.changeProgram()
	project := oneOf(w, w.workplaces())
	switch p := w.random.Float64(); {
	case w.stopped && p < 0.4:
		w.write("go")
	case !w.machine().Before(w.autoUntil) && p < 0.5:
		w.write("auto " + w.machine().AddDate(0, 0, 29).Format("02.01"))
	case p < 0.1:
		w.request(" in " + project)
	case p < 0.105:
		w.request("")
	case p < 0.12:
		w.addTask(project, work.NewInput{Title: w.newName(), Src: ledger.SrcClient, Who: "Anna"})
	case p < 0.14:
		w.write("wake " + project)
		w.ordered++
	case p < 0.16 && w.lastClosedID != "":
		w.write("undo " + w.lastClosedID + " it is still wrong")
		delete(w.chores, w.lastClosed) // now the owner wants it
	case p < 0.18:
		clear(w.holding) // what was closed breaks
	case p < 0.21:
		w.ownerActs()
	case p < 0.25 && !w.hasUnrecordedRun(project):
		w.leaveDraft(project)
	case p < 0.38:
		w.clearDrafts(project)
	case p < 0.385:
		w.write("stop")
	case p < 0.388:
		w.write("auto off")
	}
}

// changeProgram has the owner use Claude Code for ten days, and then a command for five.
func (w *world) changeProgram() {
	if hooked := w.now.YearDay()%15 < 10; hooked != w.hooked {
		w.hooked = hooked
		w.check("changing the settings", w.configure(0, w.config[0].Zone.String()))
	}
}

// request has the owner ask for something, which no agent may be able to do.
func (w *world) request(where string) {
	name := w.newName()
	w.hopeless[name] = w.chance(0.12)
	w.write("please mend " + name + where)
	w.remarks = append(w.remarks, w.now)
}

// leaveDraft has the owner leave the desk with a file uncommitted, and perhaps write from the phone.
func (w *world) leaveDraft(project string) {
	w.put(w.folderOf(project), ownersDraft, "half a thought\n")
	// Files are dated by the real clock, by which all of a life happens at once.
	later := time.Now().Add(time.Hour)
	w.check("dating a draft", os.Chtimes(filepath.Join(w.folderOf(project), ownersDraft), later, later))
	if w.chance(0.8) {
		w.request(" in " + project)
	}
}

// hasUnrecordedRun reports whether ulika takes an agent to be at work in a project. What changes there meanwhile passes for the agent's.
func (w *world) hasUnrecordedRun(project string) bool {
	live := wake.Store{Dir: w.config[0].Local("woken")}.Live()
	return slices.ContainsFunc(live, func(r wake.Run) bool { return r.Project == project })
}

// clearDrafts is the owner at the desk, who throws away what lies uncommitted.
func (w *world) clearDrafts(project string) {
	for _, file := range []string{ownersDraft, agentsDraft} {
		w.check("removing a draft", os.RemoveAll(filepath.Join(w.folderOf(project), file)))
	}
}

func (w *world) hasDraft(project, file string) bool {
	return disk.Exists(filepath.Join(w.folderOf(project), file))
}

// gapUnderAuto is short while an agent runs, and otherwise leaves a few ticks in each day.
func (w *world) gapUnderAuto() time.Duration {
	switch p := w.random.Float64(); {
	case p < 0.005: // asleep
		return time.Duration(1+w.random.IntN(48)) * time.Hour
	case len(w.runs) > 0 || p < 0.25:
		return time.Duration(1+w.random.IntN(30)) * time.Minute
	case p < 0.65:
		return time.Duration(1+w.random.IntN(4*60)) * time.Minute
	}
	return w.toNextSlot().Sub(w.now)
}
