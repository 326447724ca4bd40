package testrunner

import "strings"

var (
	nextestTest = pattern("] ", ` {0,12}(?:TRY \d+ )?(PASS|FAIL|SKIP|LEAK|TIMEOUT|ABORT|SIG[A-Z]+) \[[ \d.s]+\] `+
		`(?:\([ \d/─]+\) )?(\S+) +(\S+)$`)
	nextestSummary = pattern("Summary [", ` +Summary \[[ \d.]+s\] [\d/]+ tests? run: (.*)$`)
)

// nextest reads cargo nextest run. A build that fails is cargo's to read.
type nextest struct {
	repeating bool // tests are listed again after the summary
}

func (x *nextest) read(line string, t *tally) {
	if m := nextestTest(line); m != nil && !x.repeating {
		t.name(join(m[2], strings.ReplaceAll(m[3], "::", separator)), resultOf(m[1]))
	} else if m := nextestSummary(line); m != nil {
		n := counts(m[1], ", ")
		t.add(n["passed"], n["skipped"], n["failed"]+n["timed out"]+n["exec failed"] > 0)
		x.repeating = true
	} else if strings.HasPrefix(line, "    Starting ") {
		x.repeating = false
	}
}
