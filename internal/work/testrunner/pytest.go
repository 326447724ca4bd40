package testrunner

import "strings"

const (
	pytestCount = `\d+ (?:passed|failed|skipped|deselected|xfailed|xpassed|warnings?|errors?|rerun|subtests? \w+)`
	pytestID    = `([^\s:]+::[^\s\[]+)(\[.*?\])?`
	pytestWord  = `(PASSED|FAILED|ERROR|SKIPPED|XFAIL|XPASS)`
)

var (
	pytestSummary = pattern(" in ",
		`(?:=+ )?((?:no tests ran|(?:no|[\d/]+) tests? collected(?: \(\d+ deselected\))?|`+pytestCount+
			`)(?:, \d+ [a-z ]+)*) in \d+\.\d+(?:s| seconds)(?: \([\d:]+\))?(?: =+)?$`)
	pytestBroken = pattern(" ", `ImportError while loading conftest '|ERROR: file or directory not found: |INTERNALERROR> `+
		`|!+ (?:Interrupted: \d+ errors? during collection|KeyboardInterrupt) !+$|_+ ERROR collecting `)
	pytestUsage    = pattern(": error: ", `(?:\S+ -m )?pytest\S*: error: `)
	pytestProgress = pattern("%]", `([.sxXFE]+) +\[ *\d+%\]$`)
	pytestVerbose  = pattern("::", pytestID+`(?: <- \S+)? `+pytestWord+`(?: |$)`)
	// The short summary and pytest-xdist put the result first.
	pytestListed = pattern("::",
		`(?:\[gw\d+\] (?:\[ *\d+%\] )?)?(?:`+pytestWord+`|SUBFAIL\S*?[(\[].*?[)\]]) `+pytestID+`(?: - .*)?$`)
)

// pytest reads the closing summary or, as -qq prints none, the progress marks.
type pytest struct {
	marked     int             // passes that were counted from marks, which a summary counts again
	wasUnnamed bool            // the tally's state before the marks
	passes     map[string]bool // -v and the short summary may both name a test
}

func (p *pytest) read(line string, t *tally) {
	if m := pytestSummary(line); m != nil {
		n := counts(m[1], ", ")
		if p.marked > 0 {
			t.passed -= p.marked
			t.unnamed = p.wasUnnamed
		}
		t.add(n["passed"]+n["xpassed"], n["skipped"]+n["xfailed"], n["failed"]+n["error"]+n["errors"]+n["subtests failed"] > 0)
		t.ran = t.ran || n["xfailed"] > 0
		*p = pytest{}
	} else if m := pytestProgress(line); m != nil {
		p.progress(m[1], t)
	} else if m := pytestVerbose(line); m != nil {
		p.name(m[1], m[2], resultOf(m[3]), t)
	} else if m := pytestListed(line); m != nil {
		p.name(m[2], m[3], resultOf(m[1]), t)
	} else if pytestBroken(line) != nil || pytestUsage(line) != nil {
		t.addBroken()
	} else if strings.HasPrefix(line, "FAIL Required test coverage of ") {
		t.note(true)
	} else if strings.Contains(line, "= test session starts =") {
		*p = pytest{}
	}
}

func (p *pytest) progress(marks string, t *tally) {
	if p.marked == 0 {
		p.wasUnnamed = t.unnamed
	}
	n := strings.Count(marks, ".")
	t.add(n, 0, strings.ContainsAny(marks, "FE"))
	t.ran = t.ran || strings.ContainsAny(marks, "xX")
	p.marked += n
}

func (p *pytest) name(id, parameters string, result Result, t *tally) {
	name := strings.ReplaceAll(id, "::", separator) + parameters
	if result == Passed {
		if p.passes[name] {
			return
		}
		if p.passes == nil {
			p.passes = map[string]bool{}
		}
		p.passes[name] = true
	}
	t.name(name, result)
	if p.marked > 0 && len(p.passes) == p.marked {
		t.unnamed = p.wasUnnamed
	}
}
