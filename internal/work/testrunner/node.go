package testrunner

import (
	"slices"
	"strings"
)

var (
	nodeCount = pattern(" ", `(?:#|ℹ) (tests|suites|pass|fail|cancelled|skipped|skip|todo) +(\d+)$`)
	nodeTest  = pattern("ms)", `( *)(✔|✖|﹣|▶|⚠) (.*) \([\d.]+ms\)( # .*)?$`)
	// A file's own entry is named by its path. A relative one must look like a
	// test file's, since people also name tests after the file they test.
	nodeFile = pattern(".", `(?:/\S*|/.*/.*|\S*(?:test|spec)\S*)\.[cm]?[jt]s$`)
)

// node reads the summary of node --test and of tape, and node's spec reporter,
// whose lines nest as TAP's do.
type node struct {
	tap       *tap
	inSummary bool
	hasSuites bool // node counts suites, and tape does not
	repeating bool // the spec reporter lists failures again, without their suites
}

func (n *node) read(line string, t *tally) {
	m := nodeCount(line)
	switch {
	case m == nil:
		n.inSummary = false
		n.entry(line)
	case m[1] == "tests":
		*n = node{tap: n.tap, inSummary: true}
	case !n.inSummary:
	case m[1] == "suites":
		n.hasSuites = true
	case m[1] == "pass":
		n.end(number(m[2]), t)
	case m[1] == "fail" || m[1] == "cancelled":
		t.note(number(m[2]) > 0)
	default:
		t.skipped += number(m[2])
	}
}

func (n *node) entry(line string) {
	indent, text := indented(line)
	if line == "✖ failing tests:" {
		n.repeating = true
	} else if m := nodeTest(line); m != nil {
		n.repeating = n.repeating && m[2] != "✔" && m[2] != "▶"
		if n.repeating {
			return
		}
		result := resultOf(m[2])
		if m[2] == "▶" { // older versions end a suite so, whatever its result
			result = Passed
		}
		if m[4] != "" {
			result = Skipped
		}
		n.tap.point(indent, m[3], result)
	} else if name, ok := strings.CutPrefix(text, "▶ "); ok {
		n.repeating = false
		n.tap.suites.open(indent, name)
	}
}

func (n *node) end(passed int, t *tally) {
	// Node counts a file without tests as a test, and one that does not load as a failure.
	n.tap.points = slices.DeleteFunc(n.tap.points, func(p point) bool {
		isFile := p.indent == 0 && !p.parent && nodeFile(p.name) != nil
		if isFile && p.result == Passed {
			passed--
		}
		t.broken = t.broken || isFile && p.result == Failed
		return isFile
	})
	for i, p := range n.tap.points {
		if !n.hasSuites && p.comment != "" {
			n.tap.points[i].name = p.comment
		}
		// Node counts a test that has subtests, and those name it.
		if p.parent && p.result == Passed {
			t.named++
		}
	}
	n.tap.name(t)
	t.add(passed, 0, false)
	*n.tap = tap{}
}
