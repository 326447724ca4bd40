// Package check reads a task's verify without running it: whether it runs tests, whether it picks some of them
// out, whether their failure would be seen, and which files are its own.
package check

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"ulika/internal/sys/shell"
	"ulika/internal/sys/text"
)

// A Check is a shell command that says whether a task is done.
type Check struct {
	Script string
	// Runner is set if it starts a test runner: directly, behind a wrapper such as npx, or through npm or make.
	Runner bool
	// Selects is set if it has that runner run only some of its tests.
	Selects bool
	// Piped is set if the runner's output goes into a pipe, so that only pipefail passes its failure on.
	Piped bool

	calls   []shell.Call
	invalid error
	hides   bool
}

// Parse reads a check. One that is no valid shell has no parts, and Usable says why.
func Parse(script string) Check {
	c := Check{Script: script}
	c.calls, c.invalid = shell.Calls(script)
	actsOnExitCode := strings.Contains(script, "$?") && (strings.Contains(script, "[[") || slices.ContainsFunc(c.calls, canFail))
	heedsExitCodes := actsOnExitCode || slices.ContainsFunc(c.calls, exitsOnError)
	whole := false
	for _, call := range c.calls {
		runner, found := runnerOf(call.Words)
		if !found {
			continue
		}
		c.Runner = true
		c.Piped = c.Piped || call.Piped
		if runner.mayOnlyBuild() {
			continue
		}
		// With its output in sight, a failure is read there whatever the exit code.
		c.hides = c.hides || call.Excused || call.Followed && (call.Redirected || call.Piped) && !heedsExitCodes
		c.Selects = c.Selects || runner.selects()
		whole = whole || !runner.selects()
	}
	c.Selects = c.Selects && !whole
	return c
}

// canFail reports whether a call can turn an exit code that was kept into the check's own. Printing it cannot.
func canFail(call shell.Call) bool { return text.OneOf(call.Program(), "exit test [") }

func exitsOnError(call shell.Call) bool {
	return call.Program() == "set" && slices.ContainsFunc(call.Words[1:], func(word string) bool {
		return word == "errexit" || strings.HasPrefix(word, "-") && strings.Contains(word, "e")
	})
}

// Usable returns why a task cannot have this check, or nil.
func (c Check) Usable() error {
	switch {
	case c.invalid != nil:
		return fmt.Errorf("it is not a valid shell command: %w", c.invalid)
	case c.hides:
		return errors.New("it could pass even if its tests failed; give the test command alone, with no `|| true` or other command after it")
	}
	return nil
}

// IsWholeSuite reports whether the check runs tests, and picks none out.
func (c Check) IsWholeSuite() bool {
	return !c.Selects && !c.hides && slices.ContainsFunc(c.calls, func(call shell.Call) bool {
		runner, found := runnerOf(call.Words)
		return found && !runner.mayOnlyBuild()
	})
}

// Redirects reports whether some of the check's output goes elsewhere than to ulika.
func (c Check) Redirects() bool {
	return slices.ContainsFunc(c.calls, func(call shell.Call) bool { return call.Redirected })
}

// Uncut returns a check whose test runner prints everything. Agents add `| tail` by habit, and it would hide the tests' names.
func Uncut(script string) string {
	return shell.WithoutTail(script, func(call shell.Call) bool {
		_, found := runnerOf(call.Words)
		return found
	})
}
