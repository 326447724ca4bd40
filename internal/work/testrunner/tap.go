package testrunner

import "strings"

var (
	tapPlan  = pattern("1..", `1\.\.(\d+)(?: +#.*)?$`)
	tapPoint = pattern("ok",
		`(ok|not ok)(?: \d+|$| -)( -)?(?: (.*?))??(?: in \d+ms)?(?: # ?(?:((?i:skip|todo))|time(?:out after |=)).*)?$`)
	// Bats reports these failures as if they were tests.
	batsBroken = pattern("", `bats-gather-tests$|(?:setup|teardown)_(?:file|suite) failed$|(?:setup|teardown)_suite$`)
)

// tap reads the Test Anything Protocol, which bats, tape and node --test print among others.
type tap struct {
	suites    outline
	points    []point
	comment   string
	inYAML    bool
	planned   bool
	planFirst bool
	plan      int
	top       int // points that the plan counts
	bailed    bool
}

// A point is a line with a result.
type point struct {
	indent  int
	name    string
	comment string // tape names the test in a comment, and each assertion in a point
	result  Result
	parent  bool
}

func (p *tap) read(line string, t *tally) {
	indent, text := indented(line)
	if p.inYAML && indent > 0 {
		p.inYAML = text != "..."
		return
	}
	p.inYAML = indent > 0 && text == "---" && len(p.points) > 0
	if strings.HasPrefix(line, "TAP version ") {
		p.end(t)
	} else if name, ok := strings.CutPrefix(text, "# Subtest: "); ok {
		p.suites.open(indent, tapUnescape(name))
	} else if comment, ok := strings.CutPrefix(line, "# "); ok {
		p.comment = comment
	} else if m := tapPlan(line); m != nil {
		if p.planned {
			p.end(t)
		}
		p.planned = true
		p.planFirst = p.top == 0
		p.plan = number(m[1])
	} else if m := tapPoint(text); m != nil {
		result := resultOf(m[1])
		if m[4] != "" {
			result = Skipped
		}
		p.point(indent, tapUnescape(m[3]), result)
		if m[2] == "" {
			p.points[len(p.points)-1].comment = p.comment
		}
	} else if strings.HasPrefix(line, "Bail out!") {
		p.bailed = true
	}
}

func tapUnescape(name string) string {
	return strings.ReplaceAll(strings.ReplaceAll(name, `\#`, "#"), `\\`, `\`)
}

// point records a result. A parent's comes after those of its subtests.
func (p *tap) point(indent int, title string, result Result) {
	next := point{indent: indent, result: result}
	next.parent = len(p.points) > 0 && p.points[len(p.points)-1].indent > indent
	if title != "" {
		next.name = p.suites.name(indent, title)
	}
	p.points = append(p.points, next)
	if indent == 0 {
		p.top++
	}
}

// end adds a run that has a plan and no summary of its own.
func (p *tap) end(t *tally) {
	if p.planned && (p.top > 0 || p.plan == 0 || p.bailed) {
		n := p.name(t)
		t.add(n[Passed], n[Skipped], n[Failed] > 0)
		if p.bailed || p.planFirst && p.top < p.plan {
			t.addBroken()
		}
		t.unnamed = t.unnamed || !p.planFirst && p.top < p.plan
	}
	*p = tap{}
}

// name names the points that have no subtests, and counts them.
func (p *tap) name(t *tally) map[Result]int {
	n := map[Result]int{}
	failedAt := -1 // the indent of the latest failure that no parent has yet taken up
	for _, point := range p.points {
		explained := point.parent && failedAt > point.indent
		if point.result == Failed {
			failedAt = point.indent
		} else {
			failedAt = min(failedAt, point.indent)
		}
		switch {
		case point.parent:
			t.broken = t.broken || point.result == Failed && !explained
		case point.result == Failed && batsBroken(point.name) != nil:
			t.broken = true
		default:
			n[point.result]++
			if point.name != "" {
				t.name(point.name, point.result)
			}
		}
	}
	return n
}
