package work

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"

	"ulika/internal/sys/advice"
	"ulika/internal/sys/git"
	"ulika/internal/sys/text"
	"ulika/internal/work/evidence"
	"ulika/internal/work/executor"
	"ulika/internal/work/projects"
	"ulika/internal/work/testrunner"
	"ulika/ledger"
	"ulika/ledger/proof"
)

// Trials is how a task's verify is tried before the work and without it.
type Trials struct {
	Starts   evidence.Starts
	Git      func(dir string) git.Repo
	Ours     func(path string) bool // ulika's own files are no work
	Patterns []string               // name more test files
	Copies   bool                   // runs in a copy are allowed
	Progress io.Writer              // is told which run is under way
}

func (t Trials) site(runner executor.Executor, verify proof.Proof) evidence.Site {
	return evidence.Site{
		Root: runner.Root, Folder: git.Checkout{Root: runner.Root}.Rel(runner.Dir), Command: verify.Target,
		Runner: runner, Git: t.Git, Patterns: t.Patterns, Ours: t.Ours,
	}
}

func (t Trials) announce(task *ledger.Item, run string) {
	if t.Progress != nil {
		fmt.Fprintf(t.Progress, "ulika: %s: running %s\n", task.Label, run)
	}
}

// placeFor returns where the caller runs an item's proofs. Under the owner's stop, no command starts there.
func (t Tasks) placeFor(ctx context.Context, it *ledger.Item) projects.Place {
	place := t.Projects.For(ctx, t.Caller, it)
	if state, err := t.Read(ctx, ledger.Summary()); err == nil && state.Stopped(it.Project()) {
		place.Runner.Held = "the owner has said stop, so no command runs until they say go"
	}
	return place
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
func (t Tasks) startRun(ctx context.Context, task *ledger.Item, at ledger.EventType, e ledger.Event) (_ ledger.Event, saw advice.Text, _ error) {
	proofs, unreadable := proof.For(task) // which done will say
	if unreadable != nil || len(proofs) == 0 || task.Latest(ledger.EvTake) != nil || task.Reopened != nil {
		return e, advice.Text{}, nil
	}
	place := t.placeFor(ctx, task)
	t.Trials.announce(task, "its verify, to see it before the work")
	verdict, err := t.checkerIn(place, task).Check(ctx, task, proofs, t.Now())
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return e, advice.Text{}, err
	}
	outcome, site := evidence.OutcomeOf(verdict.Finding), t.Trials.site(place.Runner, proofs[0])
	if place.Missing != "" || verdict.Outcome == proof.Unknown && outcome == evidence.Failed && testrunner.Named(task.Verify) {
		outcome = "" // the tests were not even reached
	}
	e.ProofResult, e.ProofFile, e.Evidence = verdict.Outcome, verdict.File, cmp.Or(string(outcome), nothingShown)
	e.Sandboxed = verdict.Sandboxed
	if proofs[0].Form == proof.Command && place.Missing == "" {
		start := evidence.Start{Outcome: outcome, Suite: verdict.Suite, Sandboxed: verdict.Sandboxed}
		_ = t.Trials.Starts.Save(ctx, task.Key(), string(at), site, start) // done says that it is missing
		e.Commit = t.Trials.Starts.Load(task.Key(), string(at)).Commits[""]
	}
	saw = t.describeStart(outcome, verdict)
	if verdict.Advice != "" && (outcome == evidence.Failed || outcome == "") && !verdict.TimedOut {
		saw = advice.Say("%s\n%s", saw, verdict.Advice)
	}
	return e, saw, nil
}

// nothingShown is the evidence of a run at the start that timed out, or did not reach its tests.
const nothingShown = "nothing"

func (t Tasks) describeStart(outcome evidence.Outcome, verdict proof.Verdict) advice.Text {
	const needsTest = "To earn ✅, add a test that fails without your work; done checks that in a copy."
	reason := text.Short(verdict.Reason, 120)
	switch {
	case outcome == evidence.Failed:
		return advice.Say("Its verify fails now (%s), as it should. Make it pass without changing its tests, and that earns ✅.",
			reason)
	case outcome == evidence.Passed && verdict.Suite:
		return advice.Plain("Its verify passes already. " + needsTest)
	case outcome == evidence.Passed:
		return advice.Plain(`Its verify passes already, so the closure will say "passed before the work" ` +
			"unless you add a test that fails without it.")
	case outcome == evidence.Empty:
		return advice.Plain("Its verify runs no test yet. " + needsTest)
	case verdict.Withheld:
		return advice.Say("Its verify could not be checked: %s.", verdict.Reason)
	}
	unchecked := advice.Say("Its verify could not be checked just now (%s), which shows nothing; see %s.",
		reason, t.proofPath(verdict.File))
	if verdict.TimedOut {
		return advice.Say("%s %s at new or done gives it longer.", unchecked, advice.Flag("timeout", "10m"))
	}
	return unchecked
}

// recordedStart returns what the ledger says of the latest run before the work that showed anything.
func recordedStart(task *ledger.Item) (start evidence.Start) {
	for _, e := range task.History {
		if !e.Is(ledger.EvTried, ledger.EvTake) {
			continue
		}
		if e.Commit != "" {
			start.Commits = map[string]string{"": e.Commit}
		}
		outcome := evidence.Outcome(e.Evidence)
		if e.Evidence == "" { // as the first release wrote it
			outcome = map[string]evidence.Outcome{proof.OK: evidence.Passed, proof.Fail: evidence.Failed}[e.ProofResult]
		}
		if outcome != "" && outcome != nothingShown {
			start.Outcome, start.Sandboxed = outcome, e.Sandboxed
		}
	}
	return start
}

// openCase looks at what has changed since a task's start. A verify that is no command has no files.
func (t Tasks) openCase(ctx context.Context, task *ledger.Item, runner executor.Executor) *evidence.Case {
	verify, err := proof.Parse(task.Verify)
	if err != nil || verify.Form != proof.Command || task.CheckChanged {
		return &evidence.Case{Trial: evidence.Trial{Start: recordedStart(task).Outcome}}
	}
	first, latest := t.Trials.Starts.Load(task.Key(), string(ledger.EvNew)), t.Trials.Starts.Load(task.Key(), string(ledger.EvTake))
	if latest.Root == "" {
		latest = first
	}
	if latest.Root == "" { // it began on another machine, or before starts were kept
		latest = recordedStart(task)
	}
	return t.Trials.site(runner, verify).Open(ctx, first, latest)
}

// weigh finds out whether a verify that has just passed depends on the work, adds every run to the
// proof file, and puts the verdict in the done event.
func (t Tasks) weigh(ctx context.Context, c *evidence.Case, task *ledger.Item, checker proof.Checker, verdict proof.Verdict, done *ledger.Event) {
	var shortfall proof.Shortfall
	if own := verdict.All[0]; task.Verify != "" && !task.CheckChanged {
		if c.Passes(own.Suite); !t.Trials.Copies && c.NeedsCopy() {
			c.Hindrance = "[proof] counter is off"
		} else {
			c.Try(ctx, func(purpose string, runner executor.Executor) proof.Finding {
				t.Trials.announce(task, purpose)
				inCopy := checker
				inCopy.Runner = runner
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

// howToEarn tells the agent what would have earned the mark.
func howToEarn(task *ledger.Item, grade proof.Grade, c *evidence.Case) advice.Text {
	own := text.Short(strings.Join(c.Own(), ", "), 160)
	why := map[proof.Shortfall]string{
		proof.PassedBefore:  "Its proof held before the work began. To earn ✅, give new a verify that fails then, or add a test that fails without the work.",
		proof.PassesWithout: "The check passes with your changes taken out. To earn ✅, a test must fail on the old code and pass on the new.",
		proof.OnlyReads:     "The check reads " + own + ", which you changed. To earn ✅, check what the work does, not a file that says so.",
		proof.TestChanged:   "You changed " + own + ". To earn ✅, the tests that were there must pass as they were; add new ones beside them.",
		proof.NeverFailed:   "No run shows it failing. To earn ✅, give new a verify that fails before the work.",
	}[grade.Shortfall]
	remedy := advice.Plain(why)
	if grade.Shortfall == proof.NothingChanged {
		remedy = advice.Say("The owner rejected this very closure. To earn ✅, deal with the reason that %s gives.",
			advice.Run("show", advice.ID(task.Label)))
	}
	switch {
	case grade.OwnCheck:
		return advice.Say("To earn ✅, give the command to new as %s, before the work.", advice.Flag("verify"))
	case !remedy.Empty() && c.Hindrance != "":
		return advice.Say("No counter-proof could be made: %s. %s", text.Short(c.Hindrance, 200), remedy)
	}
	return remedy
}

// proofPath returns where an agent finds a proof file: from a project, the workspace is elsewhere.
func (t Tasks) proofPath(file string) string {
	return filepath.Join(text.If(t.Caller.Checkout.Exists() || t.Caller.Plain != "", t.Dir), file)
}

// pruneStarts removes what was saved of the checkouts of tasks that have ended.
func (t Tasks) pruneStarts(ctx context.Context) error {
	return t.Trials.Starts.Prune(ctx, func() (map[string]bool, error) {
		state, err := t.Recent(ctx)
		if err != nil {
			return nil, err
		}
		open := map[string]bool{}
		for _, task := range state.All(ledger.Task) {
			open[task.Key()] = task.Open()
		}
		return open, nil
	})
}
