package testrunner

var (
	cargoResult = pattern(`test result: (ok|FAILED)\. (\d+) passed; \d+ failed; \d+ ignored;`)
	// A test binary that crashes prints no result.
	cargoError = pattern("error: (?:could not compile `|(?:doc)?test failed, to rerun pass )")
)

// cargo reads cargo test, which prints a result for each binary and for the doc-tests.
type cargo struct{}

func (cargo) read(line string, t *tally) {
	if m := cargoResult(line); m != nil {
		t.add(number(m[2]), m[1] == "FAILED")
	} else if cargoError(line) != nil {
		t.add(0, true)
	}
}
