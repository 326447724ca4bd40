// Package gittest gives tests a git that is newer than the system's.
package gittest

import (
	"os"
	"path/filepath"
	"testing"
)

// Global config by which such a git makes new repositories in other formats.
const (
	Reftable = "[init]\ndefaultRefFormat = reftable\n"
	SHA256   = "[init]\ndefaultObjectFormat = sha256\n"
)

// NewPath returns a PATH that finds the git named by ULIKA_TEST_GIT, or skips the test.
func NewPath(tb testing.TB) string {
	tb.Helper()
	program := os.Getenv("ULIKA_TEST_GIT")
	if program == "" {
		tb.Skip("ULIKA_TEST_GIT does not name a git of version 2.54 or later")
	}
	return filepath.Dir(program) + string(filepath.ListSeparator) + os.Getenv("PATH")
}
