// Package testrunner reads what the common test runners print, since an exit
// code does not say whether any test ran, or which.
package testrunner

import "strings"

// Result is how one test ended.
type Result string

// The results of a test. One that failed as expected counts as skipped.
const (
	Passed  Result = "passed"
	Failed  Result = "failed"
	Skipped Result = "skipped"
)

// Report is what the runs in one output add up to. It is stored.
type Report struct {
	Passed  int  `json:"passed,omitzero"` // 0 where the runner does not count, as plain `go test`
	Skipped int  `json:"skipped,omitzero"`
	Failed  bool `json:"failed,omitzero"` // the runner reports a failure or an error, whatever the exit code
	None    bool `json:"none,omitzero"`   // no test ran: none found, none matched, or all skipped; never set with Failed
	// Broken says that something failed outside any test, such as a build or an
	// import, so that tests did not run. Failed is set with it.
	Broken bool `json:"broken,omitzero"`
	// Tests has each result under a name that is the same in every run and folder.
	Tests       map[string]Result `json:"tests,omitzero"`
	NamesPasses bool              `json:"names_passes,omitzero"` // every test that passed is in Tests
}

// A reader picks one runner's lines out of an output. It is given no blank ones.
type reader interface {
	read(line string, t *tally)
}

// longestLine keeps the patterns off lines that are data.
const longestLine = 4096

// Read reads a command's combined output, without colour codes, which may hold
// several runs. ok is false if no runner printed it.
func Read(output string) (report Report, ok bool) {
	var t tally
	golang := &goTest{}
	protocol := &tap{}
	readers := []reader{
		golang,
		&gotestsum{golang: golang},
		&pytest{},
		&unittest{},
		&jest{},
		vitest{},
		&mocha{},
		protocol,
		&node{tap: protocol},
		&bun{},
		&deno{},
		&cargo{},
		&nextest{},
		maven{},
		gradle{},
		&ctest{},
		tox{},
	}
	for line := range strings.Lines(output) {
		line = strings.TrimRight(line, " \r\n")
		// A progress display rewrites its line; the last writing stands.
		line = line[strings.LastIndexByte(line, '\r')+1:]
		if line == "" || len(line) > longestLine {
			continue
		}
		for _, r := range readers {
			r.read(line, &t)
		}
	}
	protocol.end(&t)
	// A report that is printed after a runner's own words repeats them.
	if !t.seen || t.unnamed {
		var printed tally
		readPrintedJUnit(output, &printed)
		if printed.seen && printed.passed >= t.passed {
			printed.failed = printed.failed || t.failed
			printed.broken = printed.broken || t.broken
			return printed.report()
		}
	}
	return t.report()
}
