package testrunner

import "strings"

var (
	bunFile    = pattern(":", `(?:::group::)?(\S+\.[cm]?[jt]sx?):$`)
	bunTest    = pattern(") ", `\((pass|fail|skip|todo)\) (.+?)(?: \[[\d.]+m?s\])?$`)
	bunCount   = pattern(" ", ` +(\d+) (pass|fail|skip|todo|errors?)$`)
	bunRan     = pattern("Ran ", `Ran \d+ tests? across \d+ files?\. \[`)
	bunRepeats = pattern(" tests ", `\d+ tests (?:failed|skipped|todo):$`)
	bunNothing = pattern(" ",
		`The following filters did not match any test files|No tests found!$|error: regex ".*" matched 0 tests`)
)

// bun reads bun test.
type bun struct {
	file   string
	counts map[string]int
}

func (b *bun) read(line string, t *tally) {
	if strings.HasPrefix(line, "bun test v") {
		*b = bun{}
	} else if m := bunFile(line); m != nil {
		b.file = m[1]
	} else if bunRepeats(line) != nil {
		b.file = ""
	} else if m := bunTest(line); m != nil && b.file != "" {
		if strings.HasSuffix(m[2], "(unnamed)") { // a hook
			t.broken = t.broken || m[1] == "fail"
			return
		}
		t.name(join(b.file, strings.ReplaceAll(m[2], " > ", separator)), resultOf(m[1]))
	} else if m := bunCount(line); m != nil {
		if b.counts == nil {
			b.counts = map[string]int{}
		}
		b.counts[m[2]] = number(m[1])
	} else if bunRan(line) != nil {
		t.add(b.counts["pass"], b.counts["skip"]+b.counts["todo"], b.counts["fail"] > 0)
		t.broken = t.broken || b.counts["error"]+b.counts["errors"] > 0
		*b = bun{}
	} else if bunNothing(line) != nil {
		t.note(false)
	}
}
