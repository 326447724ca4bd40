package setup

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func played(t *testing.T, path string) string {
	t.Helper()
	if testing.Short() {
		t.Skip("the demo starts many processes")
	}
	var out strings.Builder
	must(t, Demo(t.Context(), "en", path, &out))
	return out.String()
}

func TestTheReadmesCardIsTheDemos(t *testing.T) {
	t.Parallel()
	readme, err := os.ReadFile("../../README.md")
	must(t, err)
	card := regexp.MustCompile("(?s)```text\n(.*?)```").FindSubmatch(readme)[1]
	if demo := strings.ReplaceAll(played(t, os.Getenv("PATH")), "  │ ", ""); !strings.Contains(demo, string(card)) {
		t.Errorf("the README has\n%s\nand the demo\n%s", card, demo)
	}
}

func TestTheDemoPlaysWithoutGit(t *testing.T) {
	t.Parallel()
	path := t.TempDir()
	for _, name := range []string{"sh", "grep"} {
		program, err := exec.LookPath(name)
		must(t, err)
		must(t, os.Symlink(program, filepath.Join(path, name)))
	}
	demo := played(t, path)
	for _, want := range []string{"git is not installed", "✅ Fix the pay button",
		"its test was changed", "Broke again", "Undone"} {
		if !strings.Contains(demo, want) {
			t.Errorf("want %q in:\n%s", want, demo)
		}
	}
}
