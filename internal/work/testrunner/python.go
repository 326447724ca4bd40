package testrunner

import "strings"

const pytestCount = `\d+ (?:passed|failed|skipped|deselected|xfailed|xpassed|warnings?|errors?|rerun|subtests? \w+)`

var (
	pytestSummary = pattern(`(?:=+ )?((?:no tests ran|(?:no|[\d/]+) tests? collected(?: \(\d+ deselected\))?|` + pytestCount +
		`)(?:, \d+ [a-z ]+)*) in \d+\.\d+(?:s| seconds)(?: \([\d:]+\))?(?: =+)?$`)
	pytestError = pattern(`ImportError while loading conftest '|ERROR: file or directory not found: |INTERNALERROR> |(?:\S+ -m )?pytest\S*: error: ` +
		`|!+ (?:Interrupted: \d+ errors? during collection|KeyboardInterrupt) !+$|FAIL Required test coverage of `)
	pytestProgress = pattern(`([.sxXFE]+) +\[ *\d+%\]$`)

	unittestRan     = pattern(`Ran (\d+) tests? in \d+\.\d+s$`)
	unittestVerdict = pattern(`(OK|FAILED|NO TESTS RAN)(?: \((.+)\))?$`)
)

// pytest reads the closing summary or, as -qq prints none, the progress marks.
type pytest struct {
	marked int // passes that were counted from marks, which a summary counts again
}

func (p *pytest) read(line string, t *tally) {
	if m := pytestSummary(line); m != nil {
		n := counts(m[1], ", ")
		t.add(n["passed"]-p.marked, n["failed"]+n["error"]+n["errors"]+n["subtests failed"] > 0)
		t.ran = t.ran || n["xfailed"]+n["xpassed"] > 0
		p.marked = 0
	} else if m := pytestProgress(line); m != nil {
		n := strings.Count(m[1], ".")
		t.add(n, strings.ContainsAny(m[1], "FE"))
		t.ran = t.ran || strings.ContainsAny(m[1], "xX")
		p.marked += n
	} else if pytestError(line) != nil {
		t.add(0, true)
	} else if strings.Contains(line, "= test session starts =") {
		p.marked = 0
	}
}

// unittest reads "Ran 2 tests" and the verdict after it.
type unittest struct {
	waiting bool // for the verdict
	ran     int
	shown   int // passes shown one by one
}

func (u *unittest) read(line string, t *tally) {
	if m := unittestRan(line); m != nil {
		u.waiting, u.ran = true, number(m[1])
		return
	}
	if !u.waiting {
		if strings.HasSuffix(line, " ... ok") && !strings.HasPrefix(line, "test ") {
			u.shown++
		} else if strings.Contains(line, "s") && strings.Trim(line, ".sxuFE") == "" {
			u.shown += strings.Count(line, ".")
		}
		return
	}
	m := unittestVerdict(line)
	if m == nil {
		return
	}
	passed := u.ran
	for item := range strings.SplitSeq(m[2], ", ") {
		name, n, _ := strings.Cut(item, "=")
		passed = max(passed-number(n), 0)
		t.ran = t.ran || name == "expected failures"
	}
	// A class or subtest that is skipped counts among the skips but not among
	// the tests run, so the subtraction can hide tests that passed.
	t.add(max(passed, min(u.shown, u.ran)), m[1] == "FAILED")
	*u = unittest{}
}
