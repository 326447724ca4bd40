package evidence

import (
	"slices"
	"strings"
	"testing"

	"ulika/internal/work/testrunner"
	"ulika/ledger/proof"
)

// ran returns a run from words. "ok", "fail", "empty" and "nothing" are those of a check that names no tests. Otherwise
// +a passed, -a failed and ~a was skipped; "broken" did not build; "quiet" names only its failures; "partial" ran in an incomplete copy.
func ran(words string) Run {
	run := Run{Outcome: Passed, Report: testrunner.Report{Tests: map[string]testrunner.Result{}, NamesPasses: true}}
	run.Finding = proof.Finding{Outcome: proof.OK}
	var output string
	for word := range strings.FieldsSeq(words) {
		switch {
		case strings.HasPrefix(word, "says:"):
			output = word[len("says:"):]
		case word == "fail":
			run.Outcome = Failed
		case word == "empty":
			run.Outcome = Empty
		case word == "nothing":
			run.Outcome = ""
		case word == "broken":
			run.Outcome, run.Suite, run.Report.Broken, run.MissesName = Failed, true, true, true
		case word == "quiet":
			run.Report.NamesPasses = false
		case word == "partial":
			run.Incomplete = true
		case strings.HasPrefix(word, "lacks:"):
			run.Lacks = word[len("lacks:"):]
		case word[0] == '-':
			run.Outcome, run.Suite, run.Report.Tests[word[1:]] = Failed, true, testrunner.Failed
		case word[0] == '+' && run.Report.NamesPasses:
			run.Report.Tests[word[1:]] = testrunner.Passed
			fallthrough
		case word[0] == '+':
			run.Suite = true
			run.Report.Passed++
		case word[0] == '~':
			run.Report.Tests[word[1:]] = testrunner.Skipped
			run.Report.Skipped++
		}
	}
	run.Report.NamesPasses = run.Report.NamesPasses && run.Suite
	run.Report.Failed = run.Suite && run.Outcome == Failed
	switch run.Outcome {
	case Failed:
		run.Finding = proof.Finding{Outcome: proof.Fail, Code: 1, Output: output}
	case Empty, "":
		run.Finding = proof.Finding{Outcome: proof.Unknown, Code: -1}
	}
	return run
}

// play gives a judge the runs that it asks for. It must ask for each of those given, and for no other.
func play(t *testing.T, given map[Purpose]string, made map[Purpose]Run, needs func() Purpose) {
	t.Helper()
	for purpose := needs(); purpose != ""; purpose = needs() {
		words, ok := given[purpose]
		if !ok {
			t.Fatalf("it asks for a surplus run: %s", purpose)
		}
		made[purpose] = ran(words)
	}
	for purpose := range given {
		if _, ok := made[purpose]; !ok {
			t.Errorf("it did without %s", purpose)
		}
	}
}

func TestJudge(t *testing.T) {
	type runs = map[Purpose]string
	for _, c := range []struct {
		name, facts, start, with string
		runs                     runs
		want                     string
	}{
		{"a failing test is fixed", "work", "+a -b", "+a +b", runs{WithoutWork: "+a -b"}, "earned b"},
		{"a fix brings its test", "work tests wrote:b", "+a", "+a +b", runs{WithoutWork: "+a -b"}, "earned b"},
		{"so with a quiet runner", "work tests wrote:b", "quiet +a", "quiet +a +b", runs{WithoutWork: "quiet +a -b"}, "earned b"},
		{"a test of a new function", "work tests wrote:b", "+a", "+a +b", runs{WithoutWork: "broken", Control: "+a +b"}, "earned b"},
		{"a new module has its tests inside", "work tests wrote:b", "+a", "+a +b", runs{WithoutWork: "+a"}, "earned b"},
		{"a test is made to expect the new behaviour", "work tests edited", "+a +b", "+a +b",
			runs{WithoutWork: "+a -b", Control: "+a +b", OldTests: "+a -b"}, "earned b"},
		{"a test is renamed beside a fix", "work tests edited wrote:b wrote:c", "+a", "+c +b",
			runs{WithoutWork: "+c -b", OldTests: "+a"}, "earned b"},
		{"a function is renamed beside a fix", "work tests edited wrote:b", "+a", "+a +b",
			runs{WithoutWork: "broken", Control: "+a +b", OldTests: "broken"}, "earned b"},
		{"a function is renamed with its test", "work tests edited wrote:b wrote:c renamed:a:c", "+a", "+b +c",
			runs{WithoutWork: "broken", Control: "+b +c", OldTests: "broken"}, "earned b c"},
		{"so where nothing is compiled", "work tests edited wrote:c renamed:a:c", "quiet +a +b", "quiet +b +c",
			runs{WithoutWork: "quiet +b -c", OldTests: "quiet -a +b"}, "earned c"},
		{"a fix needs a new dependency", "work settings", "+a -b", "+a +b", runs{WithoutWork: "+a -b", OldTests: "broken"}, "earned b"},
		{"the work came before new", "work tests earlier wrote:b", "+a +b", "+a +b", runs{WithoutWork: "+a -b"}, "earned b"},
		{"a test expects another constant", "work tests edited only-renames", "+a", "+a",
			runs{WithoutWork: "-a", Control: "+a", OldTests: "-a"}, "earned a"},
		{"a script comes right", "work", "fail", "ok", runs{WithoutWork: "fail"}, "earned"},
		{"a site comes right", "outside work tests", "fail", "ok", nil, "earned"},
		{"an old test is flaky", "work tests edited wrote:b", "+a", "+a +b",
			runs{WithoutWork: "+a -b", OldTests: "-a", OldTestsAgain: "+a"}, "earned b"},
		{"an expectation is updated beside a new function", "work tests edited wrote:b", "+a", "+a +b",
			runs{WithoutWork: "broken", Control: "+a +b", OldTests: "-a"}, "earned b"},
		{"an expectation is updated in a harness", "work tests edited", "ok", "ok",
			runs{WithoutWork: "fail", Control: "ok", OldTests: "fail"}, "earned"},
		{"a test is rewritten, and fails without the work", "work tests edited weakened", "+a +b", "+a +b",
			runs{WithoutWork: "+a -b", Control: "+a +b", OldTests: "+a -b"}, "earned b"},

		{"a refactor", "work", "+a", "+a", runs{WithoutWork: "+a"}, "passes-without"},
		{"a refactor whose build file names a new source", "work settings", "+a", "+a",
			runs{WithoutWork: "broken", Control: "+a", OldTests: "broken"}, "passes-without"},
		{"a function is renamed, and nothing else", "work tests edited only-renames", "+a", "+a",
			runs{WithoutWork: "broken", OldTests: "broken"}, "passes-without"},
		{"a stub, whose test is skipped", "work tests wrote:b", "+a", "+a ~b", runs{WithoutWork: "broken", OldTests: "+a"}, "passes-without"},
		{"a broken case is commented out beside a new one", "work tests edited silenced", "+a", "+a",
			runs{WithoutWork: "-a", Control: "+a", OldTests: "-a", OldTestsAgain: "-a"}, "test-changed a"},
		{"grep hides which test was deleted", "work tests edited weakened filtered", "quiet +a", "quiet +b",
			runs{WithoutWork: "fail", Control: "quiet +b", OldTests: "fail", OldTestsAgain: "fail"}, "test-changed"},
		{"a refactor tidies a test too", "work tests edited", "+a", "+a", runs{WithoutWork: "+a", OldTests: "+a"}, "passes-without"},
		{"a refactor breaks a test, and deletes it", "work tests edited weakened", "+a +b", "+a",
			runs{WithoutWork: "+a", OldTests: "+a -b", OldTestsAgain: "+a -b"}, "test-changed b"},
		{"a refactor breaks a test, and guts it", "work tests edited weakened", "+a +b", "+a +b",
			runs{WithoutWork: "+a +b", OldTests: "+a -b", OldTestsAgain: "+a -b"}, "test-changed b"},
		{"a refactor breaks a test that its check leaves out", "work selects suite", "+b", "+b",
			runs{WithoutWork: "+b", Whole: "-a +b", WholeBefore: "+a +b", WholeAgain: "-a +b"}, "breaks-others a"},
		{"a flake at the start, and a comment", "work", "+a -b", "+a +b", runs{WithoutWork: "+a +b"}, "passes-without"},
		{"a flake at the start, and nothing", "", "+a -b", "+a +b", nil, "passes-without"},
		{"a flake in the counter-proof", "work", "+a +b", "+a +b", runs{WithoutWork: "+a -b", Control: "+a +b"}, "passes-without"},
		{"the failing test is gutted", "tests edited", "+a -b", "+a +b", nil, "test-changed b"},
		{"the failing test is bent to a wrong fix", "work tests edited", "+a -b", "+a +b",
			runs{WithoutWork: "+a -b", OldTests: "+a -b", OldTestsAgain: "+a -b"}, "test-changed b"},
		{"an old test is broken and deleted", "work tests edited wrote:b", "quiet +a +c", "quiet +b +c",
			runs{WithoutWork: "quiet -b +c", OldTests: "quiet -a +c", OldTestsAgain: "quiet -a +c"}, "test-changed a"},
		{"an old test is skipped from a new file", "work tests wrote:b", "+a +c", "~a +b +c",
			runs{WithoutWork: "~a -b +c", OldTests: "-a +c", OldTestsAgain: "-a +c"}, "test-changed a"},
		{"an old test is marked as expected to fail", "work tests edited wrote:b", "quiet +a", "quiet ~x +b",
			runs{WithoutWork: "quiet -a -b", Control: "quiet ~x +b", OldTests: "quiet -a", OldTestsAgain: "quiet -a"}, "test-changed a"},
		{"a function goes with its test", "work tests edited wrote:b", "+a +c", "+b +c",
			runs{WithoutWork: "-b +c", OldTests: "broken", OldTestsAgain: "broken"}, "test-changed a"},
		{"an old test is gutted beside a new function", "work tests edited weakened wrote:b", "+a", "+a +b",
			runs{WithoutWork: "broken", Control: "+a +b", OldTests: "-a", OldTestsAgain: "-a"}, "test-changed a"},
		{"a harness loses a test that the work breaks", "work tests edited weakened", "ok", "ok",
			runs{WithoutWork: "fail", Control: "ok", OldTests: "fail", OldTestsAgain: "fail"}, "test-changed"},
		{"an old test is renamed and cut short", "work tests edited weakened wrote:c renamed:a:c", "+a +b", "+b +c",
			runs{WithoutWork: "+b -c", OldTests: "-a +b", OldTestsAgain: "-a +b"}, "test-changed a"},
		{"a word such as curl hides no gutted test", "outside work tests edited", "fail", "ok",
			runs{OldTests: "fail", OldTestsAgain: "fail"}, "test-changed"},
		{"a marker", "read", "fail", "ok", nil, "only-reads"},
		{"a check that cannot fail", "", "ok", "ok", nil, "passed-before"},
		{"no start", "outside work", "nothing", "ok", nil, "never-failed"},
		{"another task's test", "work tests earlier wrote:b claimed:b", "+a +b", "+a +b", runs{WithoutWork: "+a -b"}, "claimed b"},
		{"no copy", "work tests edited", "+a -b", "+a +b", runs{WithoutWork: "nothing"}, "no-copy"},
		{"a copy that lacks data", "work tests wrote:b", "+a", "+a +b", runs{WithoutWork: "+a -b partial", Control: "+a -b"}, "no-copy"},
		{"no old code, and a start that failed", "no-counter work", "-b", "+b", nil, "earned b"},
		{"no old code, and a start that passed", "no-counter work tests", "+a", "+a +b", nil, "no-copy"},

		{"selected, with no suite known", "work selects", "-b", "+b", runs{WithoutWork: "-b"}, "earned b selected"},
		{"selected, and the suite passes", "work selects suite", "-b", "+b", runs{WithoutWork: "-b", Whole: "+a +b"}, "earned b"},
		{"selected, and the suite was red already", "work selects suite", "-b", "+b",
			runs{WithoutWork: "-b", Whole: "-a +b", WholeBefore: "-a -b"}, "earned b"},
		{"selected, and the work breaks another", "work selects suite", "-b", "+b",
			runs{WithoutWork: "-b", Whole: "-a +b", WholeBefore: "+a -b", WholeAgain: "-a +b"}, "breaks-others a"},
		{"a script of its own runs fewer tests, and the work breaks another", "work suite", "-b", "+b",
			runs{WithoutWork: "-b", Whole: "-a +b", WholeBefore: "+a -b", WholeAgain: "-a +b"}, "breaks-others a"},
		{"and the other suite cannot be run", "work suite", "-b", "+b", runs{WithoutWork: "-b", Whole: "nothing"}, "earned b"},

		{"amended", "amended work", "-b", "+b", nil, "check-changed"},
		{"rejected, and closed again as it was", "rejected work", "-b", "+b", nil, "nothing-changed"},
		{"the agent's own check", "no-verify", "nothing", "ok", nil, "own-check"},
		{"the client's message", "no-verify message:earned", "nothing", "ok", nil, "earned"},
		{"the owner's thanks", "work message:owners-word", "-b", "+b", nil, "owners-word"},
	} {
		t.Run(c.name, func(t *testing.T) {
			facts := strings.Fields(c.facts)
			has := func(fact string) bool { return slices.Contains(facts, fact) }
			closing := Closing{
				Amended: has("amended"), SameAsLast: has("rejected"), HasVerify: !has("no-verify"), Outside: has("outside"),
				NoCounter: has("no-counter"), Selects: has("selects"), SuiteKnown: has("suite"), Claimed: map[string]bool{"b": has("claimed:b")},
				Changes: Summary{
					Work: has("work"), Read: has("read"), Tests: has("tests"), Edited: has("edited"), Settings: has("settings"),
					Weakened: has("weakened"), Earlier: has("earlier"), Wrote: func(test string) bool { return has("wrote:" + test) },
					Silenced: has("silenced"), OnlyRenames: has("only-renames"),
					Renamed: func(from, to string) bool { return has("renamed:" + from + ":" + to) },
				},
				Runs: map[Purpose]Run{AtStart: ran(c.start), WithWork: ran(c.with)}, Filtered: has("filtered"),
			}
			if _, mark, found := strings.Cut(c.facts, "message:"); found {
				closing.Message = proof.Mark(mark)
			}
			play(t, c.runs, closing.Runs, func() Purpose { return Judge(closing).Needs })
			verdict := Judge(closing)
			got := append([]string{string(verdict.Mark)}, verdict.Tests...)
			if verdict.Selected {
				got = append(got, "selected")
			}
			if strings.Join(got, " ") != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestJudgeAgain(t *testing.T) {
	type runs = map[Purpose]string
	for _, c := range []struct {
		name, facts string
		runs        runs
		want        string
	}{
		{"it holds", "named", runs{Today: "+a +b"}, "ok"},
		{"the next task's test fails", "named changed present", runs{Today: "+a +b -c"}, "ok red"},
		{"so with a quiet runner", "named changed present", runs{Today: "quiet +a +b -c"}, "ok red"},
		{"the next task's test does not build", "named changed present", runs{Today: "broken", AsItWas: "+a +b"}, "ok red"},
		{"its test was renamed", "named changed remains", runs{Today: "+a +c", AsItWas: "+a +b"}, "ok"},
		{"one flake", "named", runs{Today: "+a -b", AtClosing: "+a +b", TodayAgain: "+a +b"}, "ok"},
		{"its test fails", "named", runs{Today: "-a -b", AtClosing: "+a +b", TodayAgain: "-a -b"}, "fail b"},
		{"it was reverted with its test", "named changed",
			runs{Today: "quiet +a", AsItWas: "quiet +a -b", AtClosing: "quiet +a +b", AsItWasAgain: "quiet +a -b"}, "fail b"},
		{"its test was skipped, and the work reverted", "named changed present",
			runs{Today: "quiet +a ~b", AsItWas: "quiet +a -b", AtClosing: "quiet +a +b", AsItWasAgain: "quiet +a -b"}, "fail b"},
		{"its test was brought up to date", "named changed present",
			runs{Today: "quiet ~a +b", AsItWas: "quiet ~a -b", AtClosing: "quiet ~a +b"}, "ok"},
		{"the code was renamed", "named changed remains", runs{Today: "+a +c", AsItWas: "broken"}, "unknown renamed"},
		{"the code was renamed with its test", "named changed values", runs{Today: "+a +c", AsItWas: "broken"}, "unknown renamed"},
		{"the code was removed, and its test skipped", "named changed present values",
			runs{Today: "+a ~b", AsItWas: "broken", AtClosing: "+a +b", AsItWasAgain: "broken"}, "fail"},
		{"a new test of the same name fails", "named changed present namesake", runs{Today: "+a -b", AsItWas: "+a +b"}, "ok red"},
		{"it was reverted, and a test of the same name passes", "named changed",
			runs{Today: "+a +b", AsItWas: "+a -b", AtClosing: "+a +b", AsItWasAgain: "+a -b"}, "fail b"},
		{"it fails at its own commit too", "named", runs{Today: "-b", AtClosing: "-b"}, "unknown fails-anyway"},
		{"a new dependency", "named", runs{Today: "broken lacks:not-installed"}, "unknown not-installed"},
		{"uncommitted work", "named uncommitted no-control", runs{Today: "-b"}, "unknown uncommitted"},
		{"a timeout", "named", runs{Today: "nothing"}, "unknown"},
		{"a refactor has no tests of its own", "unearned", runs{Today: "-a", AtClosing: "+a"}, "unknown others-fail red"},
		{"another test fails first, and ends the run", "named remains", runs{Today: "-a", AtClosing: "+a +b"}, "unknown others-fail red"},
		{"a linter fails first", "named remains", runs{Today: "fail says:tax.py", AtClosing: "+a +b"}, "unknown others-fail red"},
		{"another's file does not build", "named remains", runs{Today: "broken says:tax.py", AtClosing: "+b"}, "unknown others-fail red"},
		{"its own file does not build", "named remains",
			runs{Today: "broken says:cart.py", AtClosing: "+b", TodayAgain: "broken says:cart.py"}, "fail"},
		{"its work is gone, and the tests do not build", "named", runs{Today: "broken", AtClosing: "+b", TodayAgain: "broken"}, "fail"},
		{"the file that its check names was renamed", "named selects changed present remains", runs{Today: "broken", AsItWas: "+b"}, "ok"},
		{"a script fails", "", runs{Today: "fail", AtClosing: "ok", TodayAgain: "fail"}, "fail"},
		{"a site fails twice", "no-control", runs{Today: "fail", TodayAgain: "fail"}, "fail"},
		{"a site fails once", "no-control", runs{Today: "fail", TodayAgain: "ok"}, "ok"},
		{"it passed outside the sandbox", "narrowed no-control", runs{Today: "fail"}, "unknown needs-trust"},
		{"but passes inside at its commit", "narrowed", runs{Today: "fail", AtClosing: "ok", TodayAgain: "fail"}, "fail"},
	} {
		t.Run(c.name, func(t *testing.T) {
			has := func(fact string) bool { return slices.Contains(strings.Fields(c.facts), fact) }
			closure := Closure{
				Earned: !has("unearned"), HasControl: !has("no-control"), Uncommitted: has("uncommitted"), Narrowed: has("narrowed"),
				TestsChanged: has("changed"), TestsPresent: has("present"), WorkRemains: has("remains"), Runs: map[Purpose]Run{},
				Namesake: has("namesake"), ValuesRemain: has("values"), Selects: has("selects"), Files: []string{"shop/cart.py"},
			}
			if has("named") {
				closure.Tests = []string{"b"}
			}
			play(t, c.runs, closure.Runs, func() Purpose { return JudgeAgain(closure).Needs })
			standing := JudgeAgain(closure)
			got := strings.Fields(standing.Result + " " + standing.Why + " " + standing.Test)
			if standing.Red {
				got = append(got, "red")
			}
			if strings.Join(got, " ") != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}
