package testrunner

import "strings"

var (
	cargoBinary  = pattern("  ", ` +(?:Running (?:unittests )?(\S+) \(.*/([^/]+)-[0-9a-f]+\)|Doc-tests (\S+))$`)
	cargoRunning = pattern("running ", `running \d+ tests?$`)
	cargoTest    = pattern(" ... ",
		`test (.+?)(?: - should panic| - compile fail| - compile)? \.\.\. (ok|FAILED|ignored)(?:, .*)?$`)
	cargoDocTest = pattern("(line ", `(\S+) - (?:(.+) )?\(line \d+\)`)
	cargoResult  = pattern("test result: ", `test result: (ok|FAILED)\. (\d+) passed; \d+ failed; (\d+) ignored;`)
	cargoFailed  = pattern("error: ", `error: (?:doc)?test failed, to rerun pass `)
)

// cargo reads cargo test, which prints a result for each binary and for the doc-tests.
type cargo struct {
	binary   string
	running  bool     // a binary that crashes prints no result
	listing  bool     // of failures, which is all that -q names
	failures []string // the last list, since the first holds what the tests printed
}

func (c *cargo) read(line string, t *tally) {
	if m := cargoBinary(line); m != nil {
		c.binary = join(m[2], m[1], m[3])
	} else if cargoRunning(line) != nil {
		c.running = true
	} else if m := cargoTest(line); m != nil {
		t.name(c.name(m[1]), resultOf(m[2]))
	} else if m := cargoResult(line); m != nil {
		for _, test := range c.failures {
			t.name(c.name(test), Failed)
		}
		t.add(number(m[2]), number(m[3]), m[1] == "FAILED")
		*c = cargo{}
	} else if strings.HasPrefix(line, "error: could not compile `") {
		t.addBroken()
	} else if cargoFailed(line) != nil {
		t.note(true)
		t.broken = t.broken || c.running
		*c = cargo{}
	} else if line == "failures:" {
		c.listing = true
		c.failures = nil
	} else if test, ok := strings.CutPrefix(line, "    "); ok && c.listing {
		c.failures = append(c.failures, test)
	} else {
		c.listing = false
	}
}

func (c *cargo) name(test string) string {
	m := cargoDocTest(test)
	switch {
	case m == nil:
		return join(c.binary, strings.ReplaceAll(test, "::", separator))
	case m[2] == "":
		return join(c.binary, m[1]+docTest)
	}
	return join(c.binary, m[1], m[2]+docTest)
}
