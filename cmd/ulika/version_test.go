package main

import (
	"runtime/debug"
	"testing"
)

func TestABuildNamesItsTagOrCommit(t *testing.T) {
	const commit = "v0.0.0-20260804083000-0123456789ab"
	for want, main := range map[string]debug.Module{
		commit + "+dirty": {Version: commit + "+dirty"},
		"v1.2.0":          {Version: "v0.0.0-00010101000000-000000000000", Replace: &debug.Module{Version: "v1.2.0"}},
	} {
		if got := builtFrom(&debug.BuildInfo{Main: main}); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
