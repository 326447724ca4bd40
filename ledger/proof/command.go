package proof

import (
	"context"
	"maps"
	"slices"
	"time"

	"ulika/internal/sys/git"
	"ulika/internal/sys/secret"
	"ulika/internal/sys/text"
	"ulika/internal/work/check"
	"ulika/internal/work/testrunner"
	"ulika/ledger"
)

// maxSuiteOutput is how much of a test runner's output is read. It names every test.
const maxSuiteOutput = 16 << 20

// CheckOf reads a command as the ledger has it, with its secrets blanked.
func CheckOf(script string) check.Check { return check.Parse(secret.ReplaceMarks(script, "x")) }

// command runs a command, and judges it by its exit code, its output and the tests that it reports.
func (c Checker) command(ctx context.Context, it *ledger.Item, p Proof) Finding {
	parsed, runner := CheckOf(p.Target), c.Runner
	own := parsed.Files(runner.Root, git.Checkout{Root: runner.Root}.Rel(runner.Dir), nil)
	runner.PipesTests = parsed.Piped
	startsRunner := parsed.Runner || slices.ContainsFunc(own.Scripts, func(script string) bool { return check.Parse(script).Runner })
	if startsRunner {
		runner.Env = slices.Concat(runner.Env, testrunner.Verbose(runner.Env))
		runner.Limit = maxSuiteOutput
	}
	began := time.Now() // files' times are by the machine's own clock
	result := runner.Shell(ctx, p.Target)
	report, isSuite := testrunner.Read(result.Output)
	if startsRunner && !report.NamesPasses {
		named := slices.Sorted(maps.Keys(parsed.Files(runner.DirOnDisk(), "", nil).Named))
		if written, found := testrunner.ReadFiles(runner.DirOnDisk(), began, named); found {
			written.Broken = written.Broken || report.Broken
			written.Failed = written.Failed || report.Failed
			written.None = written.None && !written.Failed
			report, isSuite = written, true
		}
	}
	expected := ExpectedOf(it, p)
	if isSuite && !MustShow(parsed, it.Expect, expected) {
		expected = Expected{}
	}
	finding := judge(result, expected)
	if !isSuite {
		return finding
	}
	report.NamesPasses = report.NamesPasses && !result.Cut
	return judgeSuite(finding, report, expected)
}

// MustShow reports whether a suite's output is held to what its task expects. Words that the check only quotes, such as
// a test's name, are not asked of a test runner. A name=value is.
func MustShow(parsed check.Check, expect string, expected Expected) bool {
	return !parsed.Runner || expect != "" || expected.Name != ""
}

// judgeSuite holds a finding against what its test runner reported.
func judgeSuite(f Finding, report testrunner.Report, expected Expected) Finding {
	f.Suite = true
	f.Report = report
	switch {
	case f.TimedOut:
	case report.None:
		f.Outcome = Unknown
		f.Reason += ", but no test ran"
	case report.Failed && f.Outcome == OK:
		f.Outcome = Fail
		f.Reason += ", but the test runner reports a failure"
	}
	switch failed := f.FirstFailure(); {
	case f.Outcome == OK && !expected.IsZero():
	case failed != "":
		f.Detail = text.Short(testrunner.Title(failed), maxDetail)
	case f.Outcome == OK: // a runner's first line says nothing
		f.Detail = ""
	default:
		f.Detail = text.Short(testrunner.FirstError(f.Output), maxDetail)
	}
	return f
}

// FirstFailure returns the first, by name, of the tests that failed, or "".
func (f Finding) FirstFailure() string {
	for _, name := range slices.Sorted(maps.Keys(f.Report.Tests)) {
		if f.Report.Tests[name] == testrunner.Failed {
			return name
		}
	}
	return ""
}
