package evidence

import (
	"slices"

	"ulika/internal/work/testrunner"
	"ulika/ledger/proof"
)

// The runs of a closing. The first two are always there, and Judge asks for the others.
const (
	AtStart       Purpose = "before the work"
	WithWork      Purpose = "with the work"
	WithoutWork   Purpose = "the counter-proof: a copy with the work taken out"
	Control       Purpose = "the control: a copy with the work in"
	OldTests      Purpose = "the tests as they were, against the work"
	OldTestsAgain Purpose = "the tests as they were, once more"
	Whole         Purpose = "the project's whole suite"
	WholeBefore   Purpose = "the whole suite, in a copy as it was before the work"
	WholeAgain    Purpose = "the whole suite, once more"
)

// A Closing is all that is known of a task whose proofs have just passed.
type Closing struct {
	OnWord     bool       // nothing could be looked at
	Amended    bool       // its check was changed
	SameAsLast bool       // the owner rejected a closure that rested on the same things
	Message    proof.Mark // what its messages are worth; "" if it does not rest on one
	HasVerify  bool

	Outside    bool // its check asks the outside world, which a copy cannot put back
	NoCounter  bool // the user wants no older code run
	Selects    bool // its check picks some tests out
	Filtered   bool // its runner's output goes through a program that may leave tests out
	SuiteKnown bool // the project has another check, which picks none out and may run more tests

	Changes Summary
	// Claimed has the tests that have earned other tasks their marks. The test "" is a check that names none.
	Claimed map[string]bool
	Runs    map[Purpose]Run
}

// A Summary is what has changed since the task's baseline.
type Summary struct {
	Work  bool // something that is not the check's own
	Read  bool // a file that its command names, and that is no test
	Tests bool // a test or its data, if only by adding one
	// Edited is set if an existing test or its data was changed or removed, and Settings if a test setting was.
	Edited, Settings bool
	// Weakened is set if a statement of a test was taken out, and not just brought up to date.
	// It is read from the text, so it decides only what no run can.
	Weakened bool
	// Silenced is set if such a statement is still there, in a comment.
	Silenced bool
	// OnlyRenames is set if tests were edited, and have the same statements and values under other names or in other files.
	OnlyRenames bool
	// Script is set if a test that the command itself names was changed.
	Script bool
	// Earlier is set if nothing was done after the start, so that the baseline is the branch point or the last commit.
	Earlier bool
	// Wrote reports whether a test's name is new in the changed tests.
	Wrote func(test string) bool
	// Renamed reports whether a new test reads like an old one.
	Renamed func(from, to string) bool
}

// A Verdict is a closure's mark, or the run that must be made before there can be one.
type Verdict struct {
	Needs Purpose

	Mark     proof.Mark
	Tests    []string // that earned the mark, or that cost it
	Selected bool     // the check picked tests out, and the others could not be run
}

func needs(run Purpose) Verdict { return Verdict{Needs: run} }

func marked(mark proof.Mark, tests ...string) Verdict { return Verdict{Mark: mark, Tests: tests} }

// Judge is the whole rule for a mark: ✅ needs a check, fixed before the work, that fails without the work
// and passes with it, while no test is lost. Nothing overrides its verdict.
func Judge(c Closing) Verdict {
	switch {
	case c.OnWord:
		return marked(proof.OnWord)
	case c.Amended:
		return marked(proof.CheckChanged)
	case c.SameAsLast:
		return marked(proof.NothingChanged)
	case c.Message != "" && (c.Message != proof.Earned || !c.HasVerify):
		return marked(c.Message)
	case !c.HasVerify:
		return marked(proof.OwnCheck)
	}

	copies := c.Changes.Work && !c.Outside && !c.NoCounter
	var verdict Verdict
	if copies {
		verdict = c.byCounterProof()
	} else {
		verdict = c.byStart()
	}
	// Work that earns nothing may still have cost a test, and then it is not true that the tests see no change.
	looksHarmless := copies && verdict.Mark == proof.PassesWithout
	if verdict.Mark != proof.Earned && !looksHarmless {
		return verdict
	}

	if c.mayHaveLostTests() {
		if loss := c.loss(); loss.Needs != "" || loss.Mark != "" {
			return loss
		}
	}
	if verdict.Mark == proof.Earned {
		verdict = c.unclaimed(verdict)
	}
	if verdict.Mark == proof.Claimed || !c.Selects && !c.SuiteKnown {
		return verdict
	}
	return c.againstWholeSuite(verdict)
}

func (c Closing) lacks(run Purpose) bool {
	_, made := c.Runs[run]
	return !made
}

// byStart judges a check that no copy can run without the work. Only a failure at the start speaks for it.
func (c Closing) byStart() Verdict {
	start, with := c.Runs[AtStart], c.Runs[WithWork]
	ownFilesChanged := c.Changes.Script || !c.Outside && (c.Changes.Tests || c.Changes.Settings)
	switch {
	case start.Outcome == Failed && !c.Changes.Read && !ownFilesChanged && (!with.Suite || c.Changes.Work):
		return marked(proof.Earned, start.failures()...)
	case c.Outside && c.Changes.Script:
		return marked(proof.TestChanged)
	case c.NoCounter && c.Changes.Work && !c.Outside:
		return marked(proof.NoCopy)
	case start.Outcome == Passed && !with.Suite && !ownFilesChanged:
		return marked(proof.PassedBefore)
	case start.Outcome == "" && !c.Changes.Read && !ownFilesChanged:
		return marked(proof.NeverFailed)
	}
	return c.passesWithout()
}

// passesWithout names why a check passes, given that the work is not the reason.
func (c Closing) passesWithout() Verdict {
	start := c.Runs[AtStart]
	switch {
	case start.Outcome == Failed && (c.Changes.Edited || c.Changes.Settings):
		return marked(proof.TestChanged, start.failures()...)
	case c.Changes.Read && start.Outcome != Passed:
		return marked(proof.OnlyReads)
	case c.Changes.Earlier && !c.Runs[WithWork].Suite:
		return marked(proof.PassedBefore)
	}
	return marked(proof.PassesWithout)
}

// byCounterProof judges a check by a run in a copy with the work taken out.
func (c Closing) byCounterProof() Verdict {
	if c.lacks(WithoutWork) {
		return needs(WithoutWork)
	}
	start, without, earners := c.Runs[AtStart], c.Runs[WithoutWork], c.earners()
	sameTests := !c.Changes.Tests && !c.Changes.Earlier
	switch {
	case without.Outcome == "":
		return marked(proof.NoCopy)
	case without.Outcome != Failed && len(earners) == 0:
		return c.passesWithout()
	case start.Outcome == Passed && without.MissesName && c.onlyBuildsWithWork(earners):
		return marked(proof.PassesWithout)
	case c.copyIsInDoubt(earners) && c.lacks(Control):
		return needs(Control)
	case c.copyIsInDoubt(earners) && c.Runs[Control].Outcome != Passed:
		return marked(proof.NoCopy)
	case sameTests && start.Outcome == Passed && !c.Changes.Read:
		// The same tests passed on the same code at the start, so they fail now by chance, or for a changed build file.
		return marked(proof.PassesWithout)
	}
	return marked(proof.Earned, earners...)
}

// onlyBuildsWithWork reports whether the tests need the work for its names alone: it renames or moves
// something, or all that it brings is a test which is skipped.
func (c Closing) onlyBuildsWithWork(earners []string) bool {
	start, with := c.Runs[AtStart].Report, c.Runs[WithWork].Report
	return c.Changes.OnlyRenames || len(earners) == 0 && with.Skipped > start.Skipped && with.Passed <= start.Passed
}

// earners returns the tests that need the work. Those that the task wrote, or that failed at its start, come first.
func (c Closing) earners() []string {
	start, with, without := c.Runs[AtStart], c.Runs[WithWork], c.Runs[WithoutWork]
	tests := keep(without.failures(), func(test string) bool { return with.passed(test) || !with.Report.NamesPasses })
	// A new test of new code cannot even be built or found without the work.
	for _, test := range with.tests(testrunner.Passed) {
		_, ran := without.Report.Tests[test]
		absent := !ran && (without.Report.NamesPasses || without.failedUnnamed())
		if absent && (c.Changes.Wrote(test) || start.failed(test)) {
			tests = append(tests, test)
		}
	}
	return append(keep(tests, c.isExpected), keep(tests, func(test string) bool { return !c.isExpected(test) })...)
}

// isExpected reports whether something besides the copy explains that a test fails without the work.
func (c Closing) isExpected(test string) bool {
	return c.Runs[AtStart].failed(test) || c.Changes.Wrote(test)
}

// copyIsInDoubt reports whether the counter-proof may have failed only because it ran in a copy.
func (c Closing) copyIsInDoubt(earners []string) bool {
	start, without := c.Runs[AtStart], c.Runs[WithoutWork]
	othersPass := without.Report.Passed > 0 && len(earners) > 0 && c.isExpected(earners[0])
	failedAsAtStart := start.Outcome == Failed && !c.Changes.Tests && !c.Changes.Settings
	return without.Incomplete || !othersPass && !failedAsAtStart
}

// mayHaveLostTests reports whether the tests as they were must be run. A task that only adds tests is spared that.
func (c Closing) mayHaveLostTests() bool {
	if c.Changes.Edited || c.Changes.Settings {
		return true
	}
	return c.Changes.Tests && !c.Outside && (c.fewerRun() || len(c.gone()) > 0 || !c.startFailuresRemain())
}

// fewerRun reports whether fewer tests pass than at the start, or more are skipped.
func (c Closing) fewerRun() bool {
	start, with := c.Runs[AtStart].Report, c.Runs[WithWork].Report
	return with.Passed < start.Passed || with.Skipped > start.Skipped && !start.Broken
}

// gone returns the tests that ran at the start and do not now. One that has moved to another file is not gone.
func (c Closing) gone() []string {
	with, still := c.Runs[WithWork], map[string]bool{}
	for _, test := range with.tests(testrunner.Passed) {
		still[testrunner.Title(test)] = true
	}
	return keep(c.Runs[AtStart].tests(testrunner.Passed, testrunner.Failed), func(test string) bool {
		return with.Report.NamesPasses && !still[testrunner.Title(test)]
	})
}

// startFailuresRemain reports whether all that failed at the start is known to fail still without the work.
func (c Closing) startFailuresRemain() bool {
	start := c.Runs[AtStart]
	return !start.failedUnnamed() && len(keep(start.failures(), c.failsWithout)) == len(start.failures())
}

// failsWithout reports whether a test, as it is now, passes only with the work.
// Where the tests do not build without the work, a gutted one would look the same, so none may have been weakened.
func (c Closing) failsWithout(test string) bool {
	without := c.Runs[WithoutWork]
	if _, ran := without.Report.Tests[test]; ran {
		return without.failed(test)
	}
	return without.failedUnnamed() && c.Runs[WithWork].passed(test) && !c.Changes.Weakened
}

// mayBeExcused reports whether a test may have been marked as expected to fail. It then fails without the work, by passing.
func (c Closing) mayBeExcused(test string) bool {
	start, with := c.Runs[AtStart].Report, c.Runs[WithWork].Report
	if result, named := with.Tests[test]; named {
		return result == testrunner.Skipped
	}
	return with.Skipped > start.Skipped
}

// broughtUpToDate reports whether an old test now needs the work, under its own name or a new one.
func (c Closing) broughtUpToDate(test string, earners []string) bool {
	if c.failsWithout(test) {
		return !c.mayBeExcused(test) && !c.Changes.Silenced
	}
	isItsNewName := func(earner string) bool { return c.Changes.Renamed(test, earner) }
	return !c.Changes.Weakened && slices.ContainsFunc(earners, isItsNewName)
}

// loss runs the tests as they were against the work. It returns the zero Verdict if none is lost.
func (c Closing) loss() Verdict {
	if c.lacks(OldTests) {
		return needs(OldTests)
	}
	old := c.Runs[OldTests]
	if old.Outcome == "" {
		return marked(proof.NoCopy)
	}
	tests, lost := c.lostIn(old)
	switch {
	case !lost:
		return Verdict{}
	case c.lacks(OldTestsAgain):
		return needs(OldTestsAgain)
	}
	again, lostAgain := c.lostIn(c.Runs[OldTestsAgain])
	twice := keep(tests, func(test string) bool { return slices.Contains(again, test) })
	if !lostAgain || len(tests) > 0 && len(twice) == 0 { // a flaky test
		return Verdict{}
	}
	return marked(proof.TestChanged, twice...)
}

// lostIn finds the tests that fail as they were, and have not been brought up to date honestly. A test may be made to
// expect the new behaviour if it then fails without the work, unless it is a failing test that the task had to satisfy.
func (c Closing) lostIn(old Run) (tests []string, lost bool) {
	start, earners := c.Runs[AtStart], c.earners()
	tests = keep(old.failures(), func(test string) bool {
		return !c.broughtUpToDate(test, earners) || start.failed(test) && c.Changes.Edited
	})
	if len(tests) > 0 || !old.failedUnnamed() {
		return tests, len(tests) > 0
	}
	// They no longer build, as after a rename, or the check names no tests.
	gone := keep(c.gone(), func(test string) bool { return !old.passed(test) && !c.broughtUpToDate(test, earners) })
	if len(gone) > 0 {
		return gone, true
	}
	if start.Outcome == Failed && (c.Changes.Edited || !c.startFailuresRemain()) {
		return start.failures(), true
	}
	uncounted := c.Runs[WithWork].Report.Passed == 0 || c.Filtered
	return nil, c.fewerRun() || c.Changes.Silenced || uncounted && c.Changes.Weakened
}

// unclaimed takes from a verdict the tests that have earned other tasks their marks.
func (c Closing) unclaimed(verdict Verdict) Verdict {
	own := keep(verdict.Tests, func(test string) bool { return !c.Claimed[test] })
	if len(own) == 0 && (len(verdict.Tests) > 0 || c.Claimed[""]) {
		return marked(proof.Claimed, verdict.Tests...)
	}
	verdict.Tests = own
	return verdict
}

// againstWholeSuite holds a verdict against the tests that its check left out.
func (c Closing) againstWholeSuite(verdict Verdict) Verdict {
	if c.SuiteKnown && c.lacks(Whole) {
		return needs(Whole)
	}
	whole, before, again := c.Runs[Whole], c.Runs[WholeBefore], c.Runs[WholeAgain]
	switch {
	case whole.Outcome == Passed:
		return verdict
	case whole.Outcome == Failed && c.lacks(WholeBefore):
		return needs(WholeBefore)
	case whole.Outcome != Failed || before.Outcome == "" || before.failedUnnamed():
		verdict.Selected = c.Selects
		return verdict
	}
	broken := keep(whole.failures(), func(test string) bool { return !before.failed(test) })
	switch {
	case len(broken) == 0 && !whole.failedUnnamed():
		return verdict
	case c.lacks(WholeAgain):
		return needs(WholeAgain)
	}
	if twice := keep(broken, again.failed); len(twice) > 0 || again.failedUnnamed() {
		return marked(proof.BreaksOthers, twice...)
	}
	return verdict
}
