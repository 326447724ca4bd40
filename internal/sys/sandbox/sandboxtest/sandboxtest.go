// Package sandboxtest is for the tests that need a working sandbox.
package sandboxtest

import (
	"context"
	"os"
	"testing"

	"ulika/internal/sys/sandbox"
	"ulika/internal/work/trust"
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

// TrustAll lets every command run for the user of a home folder, as a test must that needs no sandbox.
func TrustAll(home string) error {
	_, err := trust.File{Home: home}.Obey(context.Background(), trust.Order{All: true})
	return err
}
