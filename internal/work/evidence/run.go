// Package evidence decides what a closure is worth, and later whether it still holds. It has three parts:
//
//   - a check, which package check reads from the task;
//   - runs of it, in the checkout and in copies, each with its outcome and its tests;
//   - two pure functions, Judge and JudgeAgain, from runs and changes to a verdict.
//
// A judge asks for one run at a time, so it alone decides which are made. The user's repository is only read.
package evidence

import (
	"maps"
	"slices"

	"ulika/internal/work/testrunner"
	"ulika/ledger/proof"
)

// An Outcome is what one run of a check showed.
type Outcome string

// The outcomes. The zero Outcome is a run that was not made, or that showed nothing.
const (
	Passed Outcome = "passed"
	Failed Outcome = "failed"
	// Empty is a run of no tests. It did not pass, but no test was seen failing either.
	Empty Outcome = "empty"
)

// A Run is one run of a check.
type Run struct {
	Outcome   Outcome           `json:"outcome,omitzero"`
	Sandboxed bool              `json:"sandboxed,omitzero"`
	Suite     bool              `json:"suite,omitzero"` // a test runner printed it
	Report    testrunner.Report `json:"report,omitzero"`

	// Incomplete is set for a run in a copy that lacks ignored files which it might need.
	Incomplete bool `json:"-"`
	// Lacks, in a re-verification, is one of the ledger's reasons if its output blames something besides the code.
	Lacks string `json:"-"`
	// MissesName is set if its tests do not build, or call something that is not there.
	MissesName bool `json:"-"`
	// Finding is the whole of it, for the proof file.
	Finding proof.Finding `json:"-"`
}

// RunOf says what a run showed. A command that could not run at all did not pass, but a timeout shows nothing,
// nor does a command that ulika held back.
func RunOf(f proof.Finding) Run {
	run := Run{Sandboxed: f.Sandboxed, Suite: f.Suite, Report: f.Report, Finding: f}
	switch {
	case f.Outcome == proof.OK:
		run.Outcome = Passed
	case f.TimedOut, f.Withheld:
	case f.Report.None:
		run.Outcome = Empty
	default:
		run.Outcome = Failed
	}
	run.MissesName = run.Outcome != Passed && (f.Report.Broken || complains(f.Output, missingNames))
	return run
}

// tests returns the names of the run's tests that had one of some results, in order.
func (r Run) tests(results ...testrunner.Result) []string {
	names := slices.Sorted(maps.Keys(r.Report.Tests))
	return slices.DeleteFunc(names, func(name string) bool { return !slices.Contains(results, r.Report.Tests[name]) })
}

func (r Run) failures() []string { return r.tests(testrunner.Failed) }

func (r Run) failed(test string) bool { return r.Report.Tests[test] == testrunner.Failed }

func (r Run) passed(test string) bool { return r.Report.Tests[test] == testrunner.Passed }

// failedUnnamed reports whether the run failed for more than the tests that it names, as when they do not build.
func (r Run) failedUnnamed() bool {
	return r.Outcome == Failed && (r.Report.Broken || len(r.failures()) == 0)
}

// A Purpose says which run a judge wants, in the words of the proof file.
type Purpose string

// keep returns the elements that match, and leaves the list as it is.
func keep(list []string, match func(string) bool) []string {
	return slices.DeleteFunc(slices.Clone(list), func(element string) bool { return !match(element) })
}
