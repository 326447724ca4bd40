// Package testrunner knows the common test runners by their commands and by
// what they print, since an exit code does not say whether any test ran.
package testrunner

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
)

// Report is what the runs in one output add up to.
type Report struct {
	Passed int  // tests that ran and passed, where the runner counts them; 0 where it does not (plain `go test`)
	Failed bool // the runner reports a failure or an error, whatever the exit code
	None   bool // no test ran: none found, none matched, or all skipped; never set with Failed
}

// Read reads a command's combined output, without colour codes, which may hold
// several runs. ok is false if no runner printed it.
func Read(output string) (report Report, ok bool) {
	var t tally
	readers := []reader{&goTest{}, &pytest{}, &unittest{}, jest{}, &node{}, mocha{}, cargo{}}
	for line := range strings.Lines(output) {
		if line = strings.TrimRight(line, " \r\n"); line == "" {
			continue
		}
		// A progress display rewrites its line; the last writing stands.
		line = line[strings.LastIndexByte(line, '\r')+1:]
		for _, r := range readers {
			r.read(line, &t)
		}
	}
	if !t.seen {
		return Report{}, false
	}
	return Report{Passed: t.passed, Failed: t.failed, None: !t.failed && !t.ran}, true
}

// A reader picks one runner's lines out of an output. It is given no blank ones.
type reader interface {
	read(line string, t *tally)
}

type tally struct {
	seen   bool // a runner spoke
	ran    bool // some test ran, counted or not
	failed bool
	passed int
}

// add records a run.
func (t *tally) add(passed int, failed bool) {
	t.seen = true
	t.ran = t.ran || passed > 0
	t.failed = t.failed || failed
	t.passed += max(passed, 0)
}

// pattern returns a function that matches a line from its start. The
// expression is compiled at first use, which most commands never reach.
func pattern(expr string) func(line string) []string {
	compiled := sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?:` + expr + `)`) })
	return func(line string) []string { return compiled().FindStringSubmatch(line) }
}

// number reads a count. One too large to be real is 0, so sums cannot overflow.
func number(s string) int {
	n, err := strconv.ParseUint(s, 10, 30)
	if err != nil {
		return 0
	}
	return int(n)
}

// counts reads a list such as "1 failed, 2 passed".
func counts(list, separator string) map[string]int {
	found := map[string]int{}
	for item := range strings.SplitSeq(list, separator) {
		n, name, _ := strings.Cut(item, " ")
		found[name] = number(n)
	}
	return found
}
