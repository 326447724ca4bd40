package testrunner

import "strings"

var (
	vitestSummary = pattern(" Test", ` +(Tests|Test Files)  (?:no tests|(\d+ [a-z ]+(?: \| \d+ [a-z ]+)*) \(\d+\))$`)
	vitestNothing = pattern("No test files", `No test files found, exiting with code \d`)
	vitestCover   = pattern("ERROR: ", `ERROR: Coverage for .* does not meet `)
	vitestBroken  = pattern("⎯", `⎯+ (?:Unhandled Errors?|Startup Error|Failed Suites \d+) ⎯+$`)
	vitestVerbose = pattern(" > ", ` (✓|↓) (\S.*?\.[cm]?[jt]sx? > .+?)(?: \d+ms)?$`)
	vitestFailure = pattern(" FAIL  ", ` FAIL  (.+? > .+)$`)
)

// vitest names its failures, and with --reporter=verbose every test.
type vitest struct{}

func (vitest) read(line string, t *tally) {
	if m := vitestSummary(line); m != nil {
		n := counts(m[2], " | ")
		t.note(n["failed"] > 0)
		if m[1] == "Tests" {
			t.add(n["passed"], n["skipped"]+n["todo"], false)
		}
	} else if m := vitestVerbose(line); m != nil {
		t.name(strings.ReplaceAll(m[2], " > ", separator), resultOf(m[1]))
	} else if m := vitestFailure(line); m != nil {
		t.name(strings.ReplaceAll(m[1], " > ", separator), Failed)
	} else if vitestNothing(line) != nil {
		t.note(false)
	} else if vitestCover(line) != nil {
		t.note(true)
	} else if vitestBroken(line) != nil {
		t.addBroken()
	}
}
