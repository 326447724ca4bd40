// Package sandboxtest is for the tests that need a working sandbox.
package sandboxtest

import (
	"os"
	"testing"

	"ulika/internal/sandbox"
)

// Need returns this machine's sandbox, or skips the test. With ULIKA_TEST_SANDBOX=required it fails the test instead.
func Need(tb testing.TB) *sandbox.Sandbox {
	tb.Helper()
	box := sandbox.New()
	err := box.Check(tb.Context())
	if err != nil && os.Getenv("ULIKA_TEST_SANDBOX") == "required" {
		tb.Fatal(err)
	} else if err != nil {
		tb.Skip(err)
	}
	return box
}
