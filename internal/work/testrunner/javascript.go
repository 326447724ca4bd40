package testrunner

import "strings"

var (
	jestSummary   = pattern(`(Tests|Test Suites): +((?:\d+ (?:failed|skipped|todo|passed), )*)(?:\d+ of )?\d+ total$`)
	vitestSummary = pattern(` +(Tests|Test Files)  (?:no tests|(\d+ [a-z ]+(?: \| \d+ [a-z ]+)*) \(\d+\))$`)
	jestNothing   = pattern(`No (?:tests|test files) found(?:, exiting with code \d| related to files changed)`)
	jestError     = pattern(`Jest: .*coverage threshold|ERROR: Coverage for .* does not meet |⎯+ (?:Unhandled Errors?|Startup Error) ⎯+$`)

	nodeCount = pattern(`(?:#|ℹ) (tests|suites|pass|fail|cancelled) +(\d+)$`)
	// A file's own entry is named by its path. A relative one must look like a
	// test file's, since people also name tests after the file they test.
	nodeFile = pattern(`(?:ok \d+ - |✔ )((?:/.*|\S*(?:test|spec)\S*)\.[cm]?[jt]s)(?: \([\d.]+ms\))?$`)
	// A test that is marked as to do has a # after its name, and may fail.
	nodeFailed = pattern(`not ok \d+ - [^#]*$|✖ .* \([\d.]+ms\)$`)

	mochaPassing = pattern(`  (\d+) passing \(\d+(?:ms|s|m|h)\)$`)
	mochaFailing = pattern(`  \d+ failing$`)
)

// jest reads Jest, and Vitest, whose summary differs only in punctuation.
type jest struct{}

func (jest) read(line string, t *tally) {
	m, separator := jestSummary(line), ", "
	if m == nil {
		m, separator = vitestSummary(line), " | "
	}
	switch {
	case m != nil:
		// A file that does not load fails in the line for files alone.
		n := counts(m[2], separator)
		t.add(0, n["failed"] > 0)
		if m[1] == "Tests" {
			t.add(n["passed"], false)
		}
	case jestNothing(line) != nil:
		t.add(0, false)
	case jestError(line) != nil:
		t.add(0, true)
	}
}

// node reads the TAP and spec reporters of node --test, and tape.
type node struct {
	inSummary bool
	files     int    // files without a test, each of which node counts as one that passed
	suite     string // the last entry seen to have tests inside it
	failed    bool   // a suite whose hook fails is not among the summary's failures
	previous  string
}

func (n *node) read(line string, t *tally) {
	m := nodeCount(line)
	switch {
	case m == nil:
		n.inSummary = false
		n.entry(line)
	case m[1] == "tests":
		n.inSummary = true
	case !n.inSummary:
	case m[1] == "pass":
		t.add(number(m[2])-n.files, n.failed)
		n.files, n.failed = 0, false
	case m[1] != "suites":
		t.add(0, number(m[2]) > 0)
	}
	n.previous = line
}

func (n *node) entry(line string) {
	if name, ok := strings.CutPrefix(line, "▶ "); ok {
		n.suite = name
	} else if m := nodeFile(line); m != nil {
		if m[1] != n.suite && !strings.HasPrefix(n.previous, "    1..") {
			n.files++
		}
	} else if nodeFailed(line) != nil {
		n.failed = true
	}
}

type mocha struct{}

func (mocha) read(line string, t *tally) {
	if m := mochaPassing(line); m != nil {
		t.add(number(m[1]), false)
	} else if t.seen && mochaFailing(line) != nil {
		t.add(0, true)
	}
}
