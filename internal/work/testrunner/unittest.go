package testrunner

import "strings"

var (
	unittestRan     = pattern("Ran ", `Ran (\d+) tests? in \d+\.\d+s$`)
	unittestVerdict = pattern("", `(OK|FAILED|NO TESTS RAN)(?: \((.+)\))?$`)
	unittestStart   = pattern(" (", `([\pL\d_]+) \(([\pL_][\pL\d_.]*)\)(?:$| \.\.\.)`)
	unittestEnd     = pattern("", `(?:.* \.\.\. )?(ok|FAIL|ERROR|skipped|expected failure|unexpected success)(?: ['"].*)?$`)
	unittestFailure = pattern(": ", `(?:FAIL|ERROR|UNEXPECTED SUCCESS): (\S+) \(([\pL\d_.]+)\)`)
)

// unittest reads "Ran 2 tests" and the verdict after it. Django prints the same.
type unittest struct {
	waiting bool // for the verdict
	ran     int
	shown   int    // passes shown one by one
	running string // with -v, a docstring or the test's output can come between its name and its result
	ruled   bool   // the last line was the rule above a failure
	// Other programs print such lines too, so they wait for the verdict.
	names   []string
	results []Result
}

func (u *unittest) read(line string, t *tally) {
	if m := unittestRan(line); m != nil {
		u.waiting = true
		u.ran = number(m[1])
	} else if u.waiting {
		u.verdict(line, t)
	} else if m := unittestFailure(line); m != nil && u.ruled {
		u.running = unittestName(m[1], m[2])
		t.broken = t.broken || u.running == ""
		u.finish(Failed)
	} else {
		u.progress(line)
	}
	u.ruled = strings.HasPrefix(line, "======")
}

func (u *unittest) finish(result Result) {
	if u.running != "" {
		u.names = append(u.names, u.running)
		u.results = append(u.results, result)
	}
	u.running = ""
}

func (u *unittest) progress(line string) {
	if m := unittestStart(line); m != nil {
		u.running = unittestName(m[1], m[2])
	}
	if u.running == "" {
		if strings.Contains(line, "s") && strings.Trim(line, ".sxuFE") == "" {
			u.shown += strings.Count(line, ".")
		}
	} else if m := unittestEnd(line); m != nil {
		u.finish(resultOf(m[1]))
		if m[1] == "ok" {
			u.shown++
		}
	}
}

func (u *unittest) verdict(line string, t *tally) {
	m := unittestVerdict(line)
	if m == nil {
		return
	}
	for i, name := range u.names {
		t.name(name, u.results[i])
	}
	passed := u.ran
	skipped := 0
	for item := range strings.SplitSeq(m[2], ", ") {
		name, n, _ := strings.Cut(item, "=")
		passed = max(passed-number(n), 0)
		t.ran = t.ran || name == "expected failures"
		if name == "skipped" || name == "expected failures" {
			skipped += number(n)
		}
	}
	// A class or subtest that is skipped counts among the skips but not among
	// the tests run, so the subtraction can hide tests that passed.
	t.add(max(passed, min(u.shown, u.ran)), skipped, m[1] == "FAILED")
	*u = unittest{}
}

// unittestName is "" for what unittest lists as a test though it is none.
func unittestName(method, class string) string {
	switch method {
	case "setUpClass", "tearDownClass", "setUpModule", "tearDownModule":
		return ""
	}
	if strings.HasPrefix(class, "unittest.loader.") {
		return ""
	}
	// Python 3.11 and later repeat the method.
	return join(strings.TrimSuffix(class, "."+method), method)
}
