// Package evidence finds out whether a check that passes depends on the work: it remembers how
// a checkout stood at the start, and runs the check in copies with the work taken out. The
// user's repository is only read.
package evidence

import "ulika/ledger/proof"

// An Outcome is what one run of the check showed.
type Outcome string

// The outcomes. The zero Outcome is a run that was not made, or that showed nothing.
const (
	Passed Outcome = "passed"
	Failed Outcome = "failed"
	// Empty is a run of no tests. It did not pass, but no test was seen failing either.
	Empty Outcome = "empty"
)

// OutcomeOf says what a run showed. A command that could not run at all did not pass, but a timeout shows nothing,
// nor does one that ulika held back.
func OutcomeOf(f proof.Finding) Outcome {
	switch {
	case f.Outcome == proof.OK:
		return Passed
	case f.TimedOut, f.Withheld:
		return ""
	case f.NoTests:
		return Empty
	}
	return Failed
}

// A Trial is all that is known of a check that passes now.
type Trial struct {
	Start Outcome
	// Unseen is a check that failed at the start, but with other rights, so that it may or may not have failed with these.
	Unseen bool
	Suite  bool // a test runner decides it, so only the checkout can have mended it

	// What has changed since the start.
	Work     bool // files that are not the check's own
	Tests    bool // its own tests, scripts or settings
	OldTests bool // of these, some that can bend a test that was there
	Read     bool // other files that its command names
	Foreign  bool // other people's commits came in
	// Surroundings are dependencies, other ignored files, and the variables that steer a test runner.
	Surroundings bool
	// Broken is a check that passed at new, and failed at take only after the agent's own changes.
	Broken bool

	// The runs in copies.
	Control Outcome // with the work in
	Counter Outcome // with the work taken out
	Old     Outcome // with the work in, and the tests as they were
}

// settled reports whether the run at the start is enough.
func (t Trial) settled() bool {
	mendedOtherwise := t.Suite && (!t.Work || t.Foreign || t.Surroundings || t.Broken)
	return (t.Start == Failed || t.Start == Empty && !t.Suite) && !t.Tests && !t.Read && !mendedOtherwise
}

// NeedsCopy reports whether a run in a copy could change the verdict.
func (t Trial) NeedsCopy() bool { return !t.settled() && (t.Work || t.mayBeBent()) }

func (t Trial) mayBeBent() bool {
	return (t.Start == Failed || t.Start == "" && t.Unseen) && t.OldTests
}

// Shortfall is the verdict: why the check has not earned its mark, or nothing.
func (t Trial) Shortfall() proof.Shortfall {
	copied := t.Control == Passed
	switch {
	case t.settled():
		return ""
	case t.mayBeBent() && (!copied || t.Old == Failed || t.Old == ""):
		return proof.TestChanged
	case copied && t.Counter == Failed:
		return ""
	case t.Work && (!copied || t.Counter != Passed):
		return t.withoutCounterProof()
	case t.Read && t.Start != Passed: // from here on it passes without the work, if only because there is none
		return proof.OnlyReads
	case t.Start == Passed && !t.Work:
		return proof.PassedBefore
	case t.Start == "" && !t.Work && !t.Tests:
		return proof.NeverFailed
	}
	return proof.PassesWithout
}

func (t Trial) withoutCounterProof() proof.Shortfall {
	switch {
	case t.Tests:
		return proof.TestChanged
	case t.Start == Passed:
		return proof.PassedBefore
	case t.Read:
		return proof.OnlyReads
	case t.Start == Failed: // something else may have mended it, but nothing shows that
		return ""
	}
	return proof.NeverFailed
}
