package main

import (
	"regexp"
	"strings"
	"testing"
)

func TestTheHelpFitsAScreenAndHelpAllHasTheRest(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, "")
	first := w.run("4/10:00", "--help")
	if lines := strings.Count(first, "\n"); lines > 45 {
		t.Errorf("the help has %d lines:\n%s", lines, first)
	}
	if got := w.run("4/10:00", "help"); got != first {
		t.Errorf("help and --help differ:\n%s", got)
	}
	optional := regexp.MustCompile(`(?m)^  (runs|hear|voice|pull|opinion|notice|fact|scan-sent) `)
	if listed := optional.FindString(first); listed != "" {
		t.Errorf("the first screen lists %s", listed)
	}
	all := w.run("4/10:00", "help", "all")
	for _, command := range (&cli{}).root().Commands() {
		if !strings.Contains(all, "\n  "+command.Name()+" ") {
			t.Errorf("help all lacks %s", command.Name())
		}
	}
	if got := w.run("4/10:00", "help", "runs", "resume"); !strings.Contains(got, "--idempotency-key") {
		t.Errorf("help runs resume gave:\n%s", got)
	}
	if code, _, stderr := w.try("4/10:00", "", "help", "nonsense"); code != 2 || !strings.Contains(stderr, "ulika help all") {
		t.Errorf("help nonsense: exit %d: %s", code, stderr)
	}
}
