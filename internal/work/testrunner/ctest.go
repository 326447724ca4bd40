package testrunner

import "strings"

var (
	ctestTest    = pattern(" sec", ` *\d+/\d+ Test +#\d+: (.+?) \.*(?:   |\*\*\*)(\S.*?) +[\d.]+ sec$`)
	ctestSummary = pattern("% tests passed", `\d+% tests passed(?:, (\d+) tests failed)? out of (\d+)$`)
)

// ctest reads CMake's runner, whose summary counts a skipped test as one that passed.
type ctest struct {
	skipped int
}

func (c *ctest) read(line string, t *tally) {
	if m := ctestTest(line); m != nil {
		switch m[2] {
		case "Not Run": // its program was not built
			t.broken = true
		case "Not Run (Disabled)": // which the summary leaves out
			t.name(m[1], Skipped)
			t.skipped++
		case "Skipped":
			t.name(m[1], Skipped)
			c.skipped++
		default:
			t.name(m[1], resultOf(m[2]))
		}
	} else if m := ctestSummary(line); m != nil {
		t.add(number(m[2])-number(m[1])-c.skipped, c.skipped, number(m[1]) > 0)
		c.skipped = 0
	} else if strings.HasPrefix(line, "No tests were found!!!") {
		t.note(false)
	}
}
