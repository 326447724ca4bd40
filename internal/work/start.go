package work

import (
	"cmp"
	"context"

	"ulika/internal/sys/advice"
	"ulika/internal/sys/text"
	"ulika/internal/work/evidence"
	"ulika/ledger"
	"ulika/ledger/proof"
)

// nothingShown is the evidence of a run at the start that timed out, or did not reach its tests.
const nothingShown = "nothing"

// startRun runs a task's verify before the work, at new or at take, and remembers how the checkout stands.
// It returns an event with the outcome, and what to tell the agent.
func (t Tasks) startRun(
	ctx context.Context, task *ledger.Item, at ledger.EventType, e ledger.Event,
) (_ ledger.Event, saw advice.Text, _ error) {
	proofs, unreadable := proof.For(task) // which done will say
	if unreadable != nil || len(proofs) == 0 || task.Latest(ledger.EvTake) != nil || task.Reopened != nil {
		return e, saw, nil
	}
	place := t.placeFor(ctx, task)
	site := t.Trials.site(place.Runner, proofs[0])
	hasFiles := proofs[0].Form == proof.Command && place.Missing == ""
	first, tried := t.Trials.Starts.Load(task.Key(), string(ledger.EvNew)), task.Latest(ledger.EvTried)
	run := first.Run
	if hasFiles && tried != nil && !task.CheckChanged && site.Repeats(ctx, first) {
		e.ProofResult = tried.ProofResult
		e.ProofFile = tried.ProofFile
		saw = describeStart(run, "as at new")
	} else {
		t.Trials.announce(task, "its verify, to see it before the work")
		verdict, err := t.checkerIn(place, task).Check(ctx, task, proofs, t.Now())
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return e, saw, err
		}
		run = evidence.RunOf(verdict.Finding)
		if place.Missing != "" || verdict.Outcome == proof.Unknown && run.Outcome == evidence.Failed && site.Check.Runner {
			run.Outcome = "" // the tests were not even reached
		}
		e.ProofResult = verdict.Outcome
		e.ProofFile = verdict.File
		saw = t.describeRun(run, verdict)
	}
	e.Evidence = cmp.Or(string(run.Outcome), nothingShown)
	e.Sandboxed = run.Sandboxed
	if hasFiles {
		_ = t.Trials.Starts.Save(ctx, task.Key(), string(at), site, run) // done then goes by the ledger
		e.Commit = t.Trials.Starts.Load(task.Key(), string(at)).Commits[""]
	}
	return e, saw, nil
}

func describeStart(run evidence.Run, how string) advice.Text {
	const needsTest = "To earn ✅, add a test that fails without your work; done checks that in a copy."
	switch {
	case run.Outcome == evidence.Failed:
		return advice.Say("Its verify fails now (%s), as it should. Make it pass without changing its tests, and that earns ✅.", how)
	case run.Outcome == evidence.Empty:
		return advice.Plain("Its verify runs no test yet. " + needsTest)
	case run.Suite:
		return advice.Plain("Its verify passes already. If the task changes behaviour, a test that fails without your work earns ✅.")
	}
	return advice.Plain("Its verify passes already, so it closes as ☑️ unless you add a test that fails without your work.")
}

func (t Tasks) describeRun(run evidence.Run, verdict proof.Verdict) advice.Text {
	reason := text.Short(verdict.Reason, 120)
	saw := advice.Say("Its verify could not be checked just now (%s), which shows nothing; see %s.", reason, t.proofPath(verdict.File))
	switch {
	case run.Outcome != "":
		saw = describeStart(run, reason)
	case verdict.Withheld:
		saw = advice.Say("Its verify could not be checked: %s.", verdict.Reason)
	case verdict.TimedOut:
		return advice.Say("%s %s at new or done gives it longer.", saw, advice.Flag("timeout", "10m"))
	}
	if rights := rightsAdvice(verdict.Finding); rights != "" && run.Outcome != evidence.Passed {
		return advice.Say("%s\n%s", saw, rights)
	}
	return saw
}

// rightsAdvice returns how to give a command more rights, unless its tests ran and some of them passed.
func rightsAdvice(f proof.Finding) string {
	if f.Report.Passed > 0 && !evidence.BlamesSandbox(f.Output) {
		return ""
	}
	return f.Advice
}

// rightsAtFailure is rightsAdvice for a proof that did not pass. A test may swallow the error of a connection, so the agent
// is always told of the sandbox. Most such tests simply fail, so without a sign it is not told how to leave it.
func rightsAtFailure(f proof.Finding) string {
	return cmp.Or(rightsAdvice(f), text.If(f.Sandboxed, "It ran in ulika's sandbox, with no network or logins."))
}

// starts returns how a task's checkout stood at new and at its first take. With one start, it is both.
func (t Tasks) starts(task *ledger.Item) (first, latest evidence.Start) {
	first = t.Trials.Starts.Load(task.Key(), string(ledger.EvNew))
	latest = t.Trials.Starts.Load(task.Key(), string(ledger.EvTake))
	switch {
	case first.Root == "" && latest.Root == "": // it began on another machine, or before starts were kept
		return recordedStart(task), recordedStart(task)
	case first.Root == "":
		return latest, latest
	case latest.Root == "":
		return first, first
	}
	return first, latest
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
		switch { // the first release wrote no evidence
		case e.Evidence == "" && e.ProofResult == proof.OK:
			outcome = evidence.Passed
		case e.Evidence == "" && e.ProofResult == proof.Fail:
			outcome = evidence.Failed
		}
		if outcome != "" && outcome != nothingShown {
			start.Outcome = outcome
			start.Sandboxed = e.Sandboxed
		}
	}
	return start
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
