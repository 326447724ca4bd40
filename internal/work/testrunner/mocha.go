package testrunner

import "strings"

var (
	mochaPassing = pattern(" passing (", `  (\d+) passing \(\d+(?:ms|s|m|h)\)$`)
	mochaCount   = pattern("ing", `  (\d+) (pending|failing)$`)
	mochaTest    = pattern(" ", `(✔|-|\d+\)) (.+?)(?: \(\d+ms\))?$`)
	mochaHook    = pattern(" hook", `"(?:before|after) (?:all|each)" hook`)
)

// mocha reads the spec reporter. Its lines look like any indented list, so
// they are kept until the counts below them show what they were.
type mocha struct {
	suites  outline
	listed  map[Result][]string
	counted map[Result][]string // the list that the latest "passing" closed
}

func (c *mocha) read(line string, t *tally) {
	if m := mochaPassing(line); m != nil {
		*c = mocha{counted: c.listed}
		c.name(Passed, number(m[1]), t)
		t.add(number(m[1]), 0, false)
	} else if m := mochaCount(line); m != nil && t.seen {
		if m[2] == "pending" {
			c.name(Skipped, number(m[1]), t)
			t.skipped += number(m[1])
		} else {
			c.name(Failed, number(m[1]), t)
			t.note(true)
		}
	} else if indent, text := indented(line); indent >= 2 {
		c.entry(indent, text)
	}
}

func (c *mocha) entry(indent int, text string) {
	m := mochaTest(text)
	if m == nil {
		// Suites are two spaces apart, unlike most of what tests print.
		if indent%2 == 0 && indent <= 2*len(c.suites)+2 && !strings.HasPrefix(text, "at ") {
			c.suites.open(indent, text)
		}
		return
	}
	if c.listed == nil {
		c.listed = map[Result][]string{}
	}
	result := resultOf(m[1])
	c.listed[result] = append(c.listed[result], c.suites.name(indent, m[2]))
}

// name takes the last n of a kind, since earlier ones were some other program's.
func (c *mocha) name(result Result, n int, t *tally) {
	names := c.counted[result]
	delete(c.counted, result)
	for _, name := range names[max(len(names)-n, 0):] {
		if result == Failed && mochaHook(Title(name)) != nil {
			t.broken = true
		} else {
			t.name(name, result)
		}
	}
}
