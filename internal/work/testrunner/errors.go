package testrunner

import (
	"encoding/json"
	"strings"
)

var (
	compilerError = pattern(":",
		`(\S+\.go:\d+:\d+: .+|\S+:\d+(?::\d+)?: (?:fatal )?error: .+|error\[E\d+\]: .+|\S+: error TS\d+: .+)`+
			`|(?:\[ERROR\] |.*: )(\S+:\[\d+,\d+\] .+|undefined reference to .+)`)
	exception = pattern("",
		`(?:E +|# |error: )?((?:[\w.]*(?:Error|Exception|ComparisonFailure)(?: \[\w+\])?: |panic: |fatal error: ).+)`+
			`|E +(assert .+)|(expect\(.+\)\..+|assertion .*failed.*|.*: Assertion .+ failed\.)`)
	weakError = pattern(" ",
		`error: '(.+)'$|(error: [^|>].+|.*: (?:command )?not found|.*: (?:No module named|syntax error).+|.*Segmentation fault.*)$|# +(.+' failed.*)`)
	goMessage = pattern(".go:", `\S+\.go:\d+: \S`)
	rustPanic = pattern("panicked at ", `thread '.*panicked at .*:$`)
)

// FirstError is the line that best says why a run failed, or "" if none is recognised.
// A compiler's error comes before an exception or assertion, and that before any other error.
func FirstError(output string) string {
	var thrown, weak string
	var logged string // by the Go test that is running; it is an error only if that test fails
	var goTestFailed, panicked bool
	for line := range strings.Lines(output) {
		if len(line) > longestLine {
			continue
		}
		var event struct{ Output string }
		if strings.HasPrefix(line, `{"`) && json.Unmarshal([]byte(line), &event) == nil {
			line = event.Output
		}
		line = strings.TrimSpace(line)
		if m := compilerError(line); m != nil {
			return m[1] + m[2]
		}
		if thrown != "" {
			continue
		}
		switch {
		case panicked:
			thrown = line
		case strings.HasPrefix(line, "--- FAIL: "), strings.HasPrefix(line, "=== FAIL: "):
			thrown = logged
			goTestFailed = true
		case strings.HasPrefix(line, "=== "), strings.HasPrefix(line, "--- "):
			logged = ""
			goTestFailed = false
		case goMessage(line) != nil:
			if goTestFailed {
				thrown = line
			}
			logged = line
		case strings.ContainsAny(line, ": ("):
			if m := exception(line); m != nil {
				thrown = m[1] + m[2] + m[3]
			} else if m := weakError(line); m != nil && weak == "" {
				weak = m[1] + m[2] + m[3]
			}
		}
		panicked = rustPanic(line) != nil
	}
	if thrown != "" {
		return thrown
	}
	return weak
}
