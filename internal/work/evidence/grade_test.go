package evidence

import (
	"testing"

	"ulika/ledger/proof"
)

func TestTheVerdictOnATrial(t *testing.T) {
	const earned = proof.Shortfall("")
	for _, c := range []struct {
		name      string
		trial     Trial
		needsCopy bool
		want      proof.Shortfall
	}{
		{"a failing check is mended", Trial{Start: Failed, Work: true}, false, earned},
		{"a server is mended, and no file changes", Trial{Start: Failed}, false, earned},
		{"a failing suite is mended", Trial{Start: Failed, Suite: true, Work: true}, false, earned},
		{"a fix brings its own test",
			Trial{Start: Passed, Suite: true, Work: true, Tests: true, Control: Passed, Counter: Failed}, true, earned},
		{"a fix brings the first test",
			Trial{Start: Empty, Suite: true, Work: true, Tests: true, Control: Passed, Counter: Failed}, true, earned},
		{"a fix also edits a test that passed",
			Trial{Start: Passed, Work: true, Tests: true, OldTests: true, Control: Passed, Counter: Failed}, true, earned},
		{"a fix edits a failing test, whose old version passes too",
			Trial{Start: Failed, Work: true, Tests: true, OldTests: true, Control: Passed, Old: Passed, Counter: Failed}, true, earned},
		{"a counter-proof makes up for a missing start", Trial{Work: true, Control: Passed, Counter: Failed}, true, earned},
		{"a suite is mended beside other people's commits",
			Trial{Start: Failed, Suite: true, Work: true, Foreign: true, Control: Passed, Counter: Failed}, true, earned},

		{"it always passed, and nothing changed", Trial{Start: Passed}, false, proof.PassedBefore},
		{"it always passed, and no copy was made", Trial{Start: Passed, Work: true}, true, proof.PassedBefore},
		{"it always passed, and a copy fails anyway", Trial{Start: Passed, Work: true, Control: Failed, Counter: Failed}, true, proof.PassedBefore},
		{"it always passed, and the counter-proof timed out", Trial{Start: Passed, Work: true, Control: Passed}, true, proof.PassedBefore},

		{"the work does not bear on it", Trial{Start: Passed, Work: true, Control: Passed, Counter: Passed}, true, proof.PassesWithout},
		{"the new test passes on the old code",
			Trial{Start: Passed, Suite: true, Work: true, Tests: true, Control: Passed, Counter: Passed}, true, proof.PassesWithout},
		{"someone else mended the suite",
			Trial{Start: Failed, Suite: true, Work: true, Foreign: true, Control: Passed, Counter: Passed}, true, proof.PassesWithout},
		{"a flaky suite passes with no work", Trial{Start: Failed, Suite: true}, false, proof.PassesWithout},

		{"a marker is written", Trial{Start: Failed, Read: true}, false, proof.OnlyReads},
		{"a marker is written beside other work",
			Trial{Start: Failed, Read: true, Work: true, Control: Passed, Counter: Passed}, true, proof.OnlyReads},
		{"a marker is written, and no copy was made", Trial{Start: Failed, Read: true, Work: true}, true, proof.OnlyReads},

		{"the script is rewritten",
			Trial{Start: Failed, Tests: true, OldTests: true, Control: Passed, Old: Failed}, true, proof.TestChanged},
		{"the test is bent to fit the work",
			Trial{Start: Failed, Work: true, Tests: true, OldTests: true, Control: Passed, Old: Failed, Counter: Failed}, true, proof.TestChanged},
		{"the old tests timed out",
			Trial{Start: Failed, Work: true, Tests: true, OldTests: true, Control: Passed, Counter: Failed}, true, proof.TestChanged},
		{"a test is added, and no copy was made", Trial{Start: Passed, Work: true, Tests: true}, true, proof.TestChanged},
		{"a test is added, and a copy fails anyway",
			Trial{Start: Failed, Work: true, Tests: true, Control: Failed, Counter: Failed}, true, proof.TestChanged},

		{"nothing is known", Trial{}, false, proof.NeverFailed},
		{"there is no start, and no copy was made", Trial{Work: true}, true, proof.NeverFailed},
		{"there is no start, and the counter-proof ran no test", Trial{Suite: true, Work: true, Control: Passed, Counter: Empty}, true, proof.NeverFailed},
	} {
		t.Run(c.name, func(t *testing.T) {
			if got := c.trial.Shortfall(); got != c.want {
				t.Errorf("the shortfall is %q, want %q", got, c.want)
			}
			beforeCopies := c.trial
			beforeCopies.Control, beforeCopies.Counter, beforeCopies.Old = "", "", ""
			if got := beforeCopies.NeedsCopy(); got != c.needsCopy {
				t.Errorf("NeedsCopy is %v, want %v", got, c.needsCopy)
			}
		})
	}
}

func TestWhatARunShows(t *testing.T) {
	for _, c := range []struct {
		name    string
		finding proof.Finding
		want    Outcome
	}{
		{"a pass", proof.Finding{Outcome: proof.OK}, Passed},
		{"a failure", proof.Finding{Outcome: proof.Fail}, Failed},
		{"a command that is not there yet", proof.Finding{Outcome: proof.Unknown}, Failed},
		{"no tests", proof.Finding{Outcome: proof.Unknown, NoTests: true}, Empty},
		{"a timeout", proof.Finding{Outcome: proof.Unknown, TimedOut: true}, ""},
	} {
		if got := OutcomeOf(c.finding); got != c.want {
			t.Errorf("%s shows %q, want %q", c.name, got, c.want)
		}
	}
}
