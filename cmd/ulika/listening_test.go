package main

import (
	"strings"
	"testing"
)

func TestATickBesideASlowCommandAnswersAndLeavesTheCommandAlone(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, "")
	wait, reached := w.gate()
	w.run("4/08:00", "ask", "Write?", "--a", "yes", "--b", "no", "--default", "a", "--undo", "recall", "--deadline", "1h",
		"--run-a", "echo a >> ran; "+wait+"; false", "--run-b", "echo b >> ran", "--run-undo", "echo undo >> ran")
	w.run("4/08:30", "tick")
	slow := w.spawn("4/09:30", "tick")
	w.must(slow.Start())
	gate := reached()

	w.telegram.SetClock(when("4/09:31"))
	for _, text := range []string{"undo A-1", "b A-1"} {
		w.telegram.Write("message", text, nil)
	}
	w.run("4/09:31", "tick")
	answered := []string{"Write?", "Undone", "once the undo has worked"}
	w.expect(answered...)

	w.must(gate.Close())
	w.must(slow.Wait())
	w.run("4/09:32", "tick")
	w.expect(append(answered, "failed")...)
	if ran := w.read("ran"); ran != "a\nundo\nb\n" {
		t.Errorf("ran %q", ran)
	}
	if open := w.run("4/09:33", "list"); strings.Contains(open, "M-0001") {
		t.Errorf("a branch that was undone became a task: %s", open)
	}
}
