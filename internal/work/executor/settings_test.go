package executor

import (
	"slices"
	"testing"
)

func TestSettingsAmongTrackedFiles(t *testing.T) {
	for file, want := range map[string][]string{
		".mcp.json":                       {".mcp.json"},
		"a/b/c/.claude/hooks/.codex/x.sh": {"a/b/c/.claude"},
		"web/opencode.json":               {"web/opencode.json"},
		"web/my.claude/.mcp.json.example": nil,
		".github/workflows/ci.yml":        nil,
	} {
		if got := settingsAmong([]string{file}, nil); !slices.Equal(got, want) {
			t.Errorf("%s: got %q", file, got)
		}
	}
	if got := settingsAmong(nil, []string{"a/lib"}); !slices.Contains(got, "a/lib/.git") || !slices.Contains(got, "a/lib/.claude") {
		t.Errorf("of a submodule: got %q", got)
	}
}
