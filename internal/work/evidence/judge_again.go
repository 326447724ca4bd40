package evidence

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"ulika/internal/sys/text"
	"ulika/internal/work/testrunner"
	"ulika/ledger"
	"ulika/ledger/proof"
)

// The runs of a re-verification.
const (
	Today        Purpose = "the check as it is today"
	TodayAgain   Purpose = "the check as it is today, once more"
	AsItWas      Purpose = "the tests as they were at the closing, against today's code"
	AsItWasAgain Purpose = "the tests as they were at the closing, once more"
	AtClosing    Purpose = "the control: the commit that closed it"
)

// A Closure is all that is known of a closed task that is verified again.
type Closure struct {
	Earned  bool
	Tests   []string // that earned its mark
	Files   []string // that its work changed
	Selects bool     // its check picks some tests out

	// HasControl is set if there is a commit at which it must pass. A check of the outside world has none.
	HasControl  bool
	Uncommitted bool // its work lies in a folder where others may be half way through theirs
	// Narrowed is set if it passed outside the sandbox and now runs inside, and LooksOutside if it seems to need more.
	Narrowed, LooksOutside bool

	TestsChanged bool // since the closing
	TestsPresent bool // today's files still spell the names of its tests
	Namesake     bool // another test of the same name may have been added
	ValuesRemain bool // today's tests still have the values that its own had, if under other names
	WorkRemains  bool // today's files still have most of the lines that it added

	Runs map[Purpose]Run
}

// A Standing says whether a closure holds, or which run must be made before that is known.
type Standing struct {
	Needs Purpose

	Result string  // proof.OK, Fail or Unknown
	Why    string  // for Unknown, one of the ledger's reasons or ""
	By     Purpose // the run that decided
	Test   string  // for Fail, the test that fails
	Red    bool    // today's check fails for something else
}

// JudgeAgain is the whole rule for a fall: a closure falls when its own tests fail twice on today's code, and
// pass at the commit that closed it. Whatever else fails is not its fault.
func JudgeAgain(c Closure) Standing {
	today, made := c.Runs[Today]
	namesMovedTests := c.Selects && c.TestsChanged && len(today.failures()) == 0
	holds := Standing{Result: proof.OK, By: Today, Red: today.Outcome == Failed && !namesMovedTests}
	switch {
	case !made:
		return Standing{Needs: Today}
	case today.Outcome == "":
		return unchecked(Today, today.Lacks)
	case c.holdsIn(today) && !c.mayBeGone():
		return holds
	}

	// Unless its own tests fail by name, the tests as they were must show whether the work is still there.
	by, again := Today, TodayAgain
	if c.TestsChanged && (len(keep(c.Tests, today.failed)) == 0 || c.Namesake) && today.Lacks == "" {
		by, again = AsItWas, AsItWasAgain
	}
	run, made := c.Runs[by]
	othersFailToday := holds.Red && c.stoppedByOthers(today)
	switch {
	case !made:
		return Standing{Needs: by}
	case c.holdsIn(run):
		return holds
	case run.Lacks == ledger.NotInstalled:
		return unchecked(by, run.Lacks)
	case run.Finding.Outcome == proof.Unknown || run.Outcome != Failed:
		return unchecked(by, c.doubt(run))
	case c.Uncommitted:
		return unchecked(by, ledger.Uncommitted)
	case by == AsItWas && run.MissesName && (c.WorkRemains && !othersFailToday || c.passesRenamed(today)):
		return unchecked(by, ledger.Renamed)
	}

	control, made := c.Runs[AtClosing]
	switch {
	case !c.HasControl:
		if why := c.doubt(run); why != "" {
			return unchecked(by, why)
		}
	case !made:
		return Standing{Needs: AtClosing}
	case !c.holdsIn(control):
		return unchecked(by, cmp.Or(c.doubt(control), text.If(c.Narrowed, ledger.NeedsTrust), ledger.FailsAnyway))
	case c.holdsIn(today) && c.TestsPresent && len(c.Tests) > 0 && today.Report.Skipped <= control.Report.Skipped:
		return holds // its tests are there and not skipped, so they were brought up to date
	case run.Suite && !c.Earned, c.stoppedByOthers(run): // no test was ever its own, or none of them has failed
		standing := unchecked(by, ledger.OthersFail)
		standing.Red = today.Outcome == Failed
		return standing
	}

	second, made := c.Runs[again]
	switch {
	case !made:
		return Standing{Needs: again}
	case c.holdsIn(second):
		return Standing{Result: proof.OK, By: again}
	case second.Finding.Outcome != proof.Fail:
		return unchecked(again, second.Lacks)
	}
	failing := append(keep(c.Tests, second.failed), second.failures()...)
	return Standing{Result: proof.Fail, By: again, Test: cmp.Or(failing...)}
}

func unchecked(by Purpose, why string) Standing {
	return Standing{Result: proof.Unknown, By: by, Why: why}
}

// holdsIn reports whether a run passed, as far as the closure's own tests go.
func (c Closure) holdsIn(run Run) bool {
	switch {
	case len(c.Tests) == 0 || !run.Suite:
		return run.Outcome == Passed
	case len(keep(c.Tests, run.passed)) == len(c.Tests):
		return true
	case run.Report.NamesPasses && c.TestsChanged, len(keep(c.Tests, run.failed)) > 0:
		return false
	}
	return run.Outcome == Passed || !run.Report.NamesPasses && run.Outcome == Failed && !run.failedUnnamed()
}

// passesRenamed reports whether today's run passes with the closure's own tests in it, under other names or in other files.
func (c Closure) passesRenamed(today Run) bool {
	isSkipped := func(test string) bool { return today.Report.Tests[test] == testrunner.Skipped }
	maySkipThem := today.Report.Skipped > 0 && (!today.Report.NamesPasses || slices.ContainsFunc(c.Tests, isSkipped))
	return today.Outcome == Passed && c.ValuesRemain && !maySkipThem
}

// stoppedByOthers reports whether a run failed for something else before it could judge the closure's own tests:
// another test under --maxfail, a linter, or a file that does not build and is none of the closure's.
func (c Closure) stoppedByOthers(run Run) bool {
	isNamed := func(name string) bool { return text.Holds(run.Finding.Output, name) }
	switch {
	case len(c.Tests) == 0 || len(keep(c.Tests, run.failed)) > 0 || run.Finding.Code == 0:
		return false
	case run.Suite && !run.Report.Broken:
		return !run.Report.Failed || len(run.failures()) > 0
	}
	namesItsFile := slices.ContainsFunc(c.Files, func(file string) bool { return isNamed(path.Base(file)) })
	namesItsTests := slices.ContainsFunc(c.Tests, func(test string) bool { return isNamed(testrunner.Group(test)) })
	return c.WorkRemains && len(c.Files) > 0 && !namesItsFile && !namesItsTests
}

// mayBeGone reports whether today's run could have passed without running the closure's own tests.
func (c Closure) mayBeGone() bool {
	today := c.Runs[Today]
	switch {
	case !c.TestsChanged || !c.Earned:
		return false
	case len(c.Tests) == 0:
		return !c.WorkRemains
	}
	return !c.TestsPresent || len(keep(c.Tests, today.passed)) < len(c.Tests) && today.Report.Skipped > 0
}

// doubt returns why ulika's own arrangements may be the cause of a failure, or "".
func (c Closure) doubt(run Run) string {
	wrongValue := run.Finding.Code == 0 && strings.TrimSpace(run.Finding.Output) != ""
	switch {
	case c.Narrowed && (c.LooksOutside || run.Lacks != "" || !wrongValue && run.Finding.Outcome == proof.Fail):
		return ledger.NeedsTrust
	case run.Lacks != "":
		return run.Lacks
	case run.Incomplete && (run.Sandboxed || !c.LooksOutside):
		return ledger.NotInCopy
	}
	return ""
}
