package agent

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"

	"ulika/internal/disk"
	"ulika/internal/evidence"
	"ulika/internal/git"
	"ulika/internal/projects"
	"ulika/internal/testrunner"
	"ulika/internal/text"
	"ulika/ledger"
	"ulika/ledger/proof"
)

// Trials is how a task's verify is tried before the work and without it.
type Trials struct {
	Dir      string // keeps how each task's checkout stood at the start
	Git      func(dir string) git.Repo
	Ours     func(path string) bool // ulika's own files are no work
	Patterns []string               // name more test files
	Copies   bool                   // runs in a copy are allowed
	Progress io.Writer              // is told which run is under way
}

// startDir returns where one of a task's starts is kept: that of new, or of take.
func (t Trials) startDir(task *ledger.Item, at ledger.EventType) string {
	return filepath.Join(t.Dir, disk.Name(task.Key()), string(at))
}

func (t Trials) site(place projects.Place, verify proof.Proof) evidence.Site {
	site := evidence.Site{Root: place.Runner.Dir, Command: verify.Target, Env: place.Runner.Env, Git: t.Git, Patterns: t.Patterns, Ours: t.Ours}
	if checkout := git.Locate(site.Root); checkout.Exists() {
		site.Root, site.Folder = checkout.Root, checkout.Rel(site.Root)
	}
	return site
}

func (t Trials) announce(task *ledger.Item, run string) {
	if t.Progress != nil {
		fmt.Fprintf(t.Progress, "ulika: %s: running %s\n", task.Label, run)
	}
}

// checkerIn returns the checker that runs a task's proofs in a place.
func (t Tasks) checkerIn(place projects.Place, task *ledger.Item) proof.Checker {
	checker := t.Checker
	checker.Runner = place.Runner
	checker.Runner.Timeout = cmp.Or(t.timeout, time.Duration(task.Origin().Seconds)*time.Second, checker.Runner.Timeout)
	return checker
}

// startRun runs a task's verify before the work, at new or at take, and remembers how the checkout stands.
// It returns an event with the outcome, and what to tell the agent.
func (t Tasks) startRun(ctx context.Context, task *ledger.Item, at ledger.EventType, e ledger.Event) (_ ledger.Event, saw string, _ error) {
	proofs, unreadable := proof.For(task) // which done will say
	if unreadable != nil || len(proofs) == 0 || task.Latest(ledger.EvTake) != nil || task.Reopened != nil {
		return e, "", nil
	}
	place := t.Projects.For(ctx, t.Caller, task)
	t.Trials.announce(task, "its verify, to see it before the work")
	verdict, err := t.checkerIn(place, task).Check(ctx, task, proofs, t.Now())
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return e, "", err
	}
	outcome, site := evidence.OutcomeOf(verdict.Finding), t.Trials.site(place, proofs[0])
	if place.Missing != "" || verdict.Outcome == proof.Unknown && outcome == evidence.Failed && testrunner.Named(task.Verify) {
		outcome = "" // the tests were not even reached
	}
	e.ProofResult, e.ProofFile, e.Evidence = verdict.Outcome, verdict.File, cmp.Or(string(outcome), nothingShown)
	if proofs[0].Form == proof.Command && place.Missing == "" {
		dir := t.Trials.startDir(task, at)
		_ = site.SaveStart(ctx, dir, outcome, verdict.Suite, t.Disk) // done says that it is missing
		e.Commit = evidence.LoadStart(dir).Commits[""]
	}
	return e, t.describeStart(outcome, verdict), nil
}

// nothingShown is the evidence of a run at the start that timed out, or did not reach its tests.
const nothingShown = "nothing"

func (t Tasks) describeStart(outcome evidence.Outcome, verdict proof.Verdict) string {
	const needsTest = "To earn ✅, add a test that fails without your work; done checks that in a copy."
	switch reason := text.Short(verdict.Reason, 120); {
	case outcome == evidence.Failed:
		return fmt.Sprintf("Its verify fails now (%s), as it should. Make it pass without changing its tests, and that earns ✅.", reason)
	case outcome == evidence.Passed && verdict.Suite:
		return "Its verify passes already. " + needsTest
	case outcome == evidence.Passed:
		return `Its verify passes already, so the closure will say "passed before the work" unless you add a test that fails without it.`
	case outcome == evidence.Empty:
		return "Its verify runs no test yet. " + needsTest
	default:
		return fmt.Sprintf("Its verify could not be checked just now (%s), which shows nothing; see %s.%s", reason, t.proofPath(verdict.File),
			text.If(verdict.TimedOut, " `--timeout 10m` at new or done gives it longer."))
	}
}

// startOutcome returns what the ledger says of the latest run before the work that showed anything.
func startOutcome(task *ledger.Item) (outcome evidence.Outcome) {
	for _, e := range task.History {
		switch {
		case !e.Is(ledger.EvTried, ledger.EvTake) || e.Evidence == nothingShown:
		case e.Evidence != "":
			outcome = evidence.Outcome(e.Evidence)
		case e.ProofResult != proof.Unknown: // as the first release wrote it
			outcome = cmp.Or(map[string]evidence.Outcome{proof.OK: evidence.Passed, proof.Fail: evidence.Failed}[e.ProofResult], outcome)
		}
	}
	return outcome
}

// openCase looks at what has changed since a task's start. A verify that is no command has no files.
func (t Tasks) openCase(ctx context.Context, task *ledger.Item, place projects.Place) *evidence.Case {
	verify, err := proof.Parse(task.Verify)
	if err != nil || verify.Form != proof.Command || task.CheckChanged {
		return &evidence.Case{Trial: evidence.Trial{Start: startOutcome(task)}}
	}
	first, latest := evidence.LoadStart(t.Trials.startDir(task, ledger.EvNew)), evidence.LoadStart(t.Trials.startDir(task, ledger.EvTake))
	if latest.Root == "" {
		latest = first
	}
	if latest.Root == "" { // it began on another machine, or before starts were kept
		for _, e := range task.History {
			if e.Is(ledger.EvTried, ledger.EvTake) && e.Commit != "" {
				latest.Commits = map[string]string{"": e.Commit}
			}
		}
		latest.Outcome = startOutcome(task)
	}
	return t.Trials.site(place, verify).Open(ctx, first, latest)
}

// weigh finds out whether a verify that has just passed depends on the work, adds every run to the
// proof file, and puts the verdict in the done event.
func (t Tasks) weigh(ctx context.Context, c *evidence.Case, task *ledger.Item, checker proof.Checker, verdict proof.Verdict, done *ledger.Event) {
	var shortfall proof.Shortfall
	if own := verdict.All[0]; task.Verify != "" && !task.CheckChanged {
		if c.Passes(own.Suite); !t.Trials.Copies && c.NeedsCopy() {
			c.Hindrance = "[proof] counter is off"
		} else {
			c.Try(ctx, checker.Runner.Env, func(purpose, dir string, env []string) proof.Finding {
				t.Trials.announce(task, purpose)
				inCopy := checker
				inCopy.Runner.Dir, inCopy.Runner.Env = dir, env
				finding := inCopy.Try(ctx, task, own.Proof)
				_ = checker.Annotate(verdict.File, purpose, finding) // the verdict holds without it
				return finding
			})
		}
		shortfall = c.Shortfall()
		done.Evidence = cmp.Or(string(shortfall), proof.Earned)
	}
	if shortfall != "" && c.Hindrance != "" {
		_ = checker.Annotate(verdict.File, "no counter-proof could be made: "+c.Hindrance)
	}
	done.Work = workHash(c, verdict)
	if shortfall == "" && proof.Predates(task, done) {
		done.Evidence = string(proof.PassedBefore)
	} else if before := task.Rejected; shortfall == "" && before != nil && cmp.Or(before.Work, text.If(!c.Work, done.Work)) == done.Work {
		done.Evidence = string(proof.NothingChanged)
	}
}

// workHash stands for what a closure rests on: the changed files, the messages and commits that it names, and a page's text.
func workHash(c *evidence.Case, verdict proof.Verdict) string {
	sum := xxhash.New()
	fmt.Fprintln(sum, c.Hash())
	for _, finding := range verdict.All {
		if finding.Proof.Form != proof.Command {
			fmt.Fprintln(sum, finding.Proof.Target, finding.Output)
		}
	}
	return strconv.FormatUint(sum.Sum64(), 16)
}

// advice tells the agent what would have earned the mark.
func advice(grade proof.Grade, c *evidence.Case) string {
	own := text.Short(strings.Join(c.Own(), ", "), 160)
	why := map[proof.Shortfall]string{
		proof.PassedBefore:   "Its proof held before the work began. To earn ✅, give new a verify that fails then, or add a test that fails without the work.",
		proof.PassesWithout:  "The check passes with your changes taken out. To earn ✅, a test must fail on the old code and pass on the new.",
		proof.OnlyReads:      "The check reads " + own + ", which you changed. To earn ✅, check what the work does, not a file that says so.",
		proof.TestChanged:    "You changed " + own + ". To earn ✅, the tests that were there must pass as they were; add new ones beside them.",
		proof.NeverFailed:    "No run shows it failing. To earn ✅, give new a verify that fails before the work.",
		proof.NothingChanged: "The owner rejected this very closure. To earn ✅, deal with the reason that `ulika show` gives.",
	}[grade.Shortfall]
	switch {
	case grade.OwnCheck:
		return "To earn ✅, give the command to new as --verify, before the work."
	case why != "" && c.Hindrance != "":
		return "No counter-proof could be made: " + text.Short(c.Hindrance, 200) + ". " + why
	}
	return why
}

// proofPath returns where an agent finds a proof file: from a project, the workspace is elsewhere.
func (t Tasks) proofPath(file string) string {
	return filepath.Join(text.If(t.Caller.Checkout.Exists(), t.Dir), file)
}

// pruneStarts removes the starts of the tasks that can no longer be opened again by a fall.
func (t Tasks) pruneStarts(ctx context.Context) error {
	entries, _ := os.ReadDir(t.Trials.Dir) // no folder, no starts
	if len(entries) == 0 {
		return nil
	}
	state, err := t.Recent(ctx)
	if err != nil {
		return err
	}
	kept := map[string]bool{}
	for _, task := range state.All(ledger.Task) {
		kept[disk.Name(task.Key())] = true
	}
	for _, entry := range entries {
		if dir := filepath.Join(t.Trials.Dir, entry.Name()); !kept[entry.Name()] && time.Since(time.Unix(0, disk.StampOf(dir).Modified)) > time.Hour {
			err = cmp.Or(err, t.Disk.Allow(dir), os.RemoveAll(dir))
		}
	}
	return err
}
