package main

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestDoneRefusesATaskThatWasAmendedWhileItsProofRan(t *testing.T) {
	t.Parallel()
	for flag, value := range map[string]string{"--check": "b=1", "--verify": "echo 2", "--expect": "2"} {
		w := newWorkspace(t, "")
		wait, reached := w.gate()
		w.run("4/10:00", "new", "Ship", "--src", "self", "--check", "a=1", "--expect", "1", "--verify", "test -e begun || exit 1; "+wait+"; echo 1")
		w.must(os.WriteFile(filepath.Join(w.dir, "begun"), nil, 0o600))
		var stderr strings.Builder
		done := w.spawn("4/10:01", "done", "M-1", "--proof", "verify")
		done.Stderr = &stderr
		w.must(done.Start())
		proving := reached()
		w.run("4/10:01", "amend", "M-1", flag, value, "--why", "it was wrong")
		w.must(proving.Close())
		if _ = done.Wait(); done.ProcessState.ExitCode() != 2 || !strings.Contains(stderr.String(), "M-0001 was amended while its proof ran") {
			t.Errorf("%s: %v: %s", flag, done.ProcessState, &stderr)
		}
		if ledger := w.read("tasks/ledger.jsonl"); strings.Contains(ledger, `"ev":"done"`) {
			t.Errorf("%s: it was closed:\n%s", flag, ledger)
		}
	}
}

// contents describes each file and folder of the workspace.
func (w *workspace) contents() map[string]string {
	all := map[string]string{}
	w.must(filepath.Walk(w.dir, func(path string, info fs.FileInfo, err error) error {
		if err == nil {
			data, _ := os.ReadFile(path) // a folder has none
			all[strings.TrimPrefix(path, w.dir)] = fmt.Sprint(info.Mode(), info.ModTime(), string(data))
		}
		return err
	}))
	return all
}

func TestADryRunListsItsActionsAndChangesNothing(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, "")
	w.run("4/08:00", "ask", "Write?", "--a", "yes", "--b", "no", "--default", "a", "--undo", "recall", "--deadline", "1h", "--run-a", "touch ran")
	w.run("4/08:30", "tick")
	w.run("4/09:00", "promise", "--to", "555", "--what", "prices")
	// New settings and a foreign line would each have a cache rewritten.
	w.write("ulika.toml", usualSettings+"[[watch]]\nname = \"shop\"\ncmd = \"touch probed\"\nrisk = \"r\"\nfix = \"f\"\n")
	w.write("tasks/ledger.jsonl", w.read("tasks/ledger.jsonl")+
		`{"ts":"2026-08-04T09:00:00+05:00","ev":"promise","id":"P-0002","chat_id":"1001","what":"report","due":"23:00"}`+"\n")
	before, polls := w.contents(), w.telegram.Calls("getUpdates")

	got := w.run("4/21:30", "tick", "--dry-run")
	for _, want := range []string{
		"(never sent): Broken promise: prices",
		"\n- note P-0001 as broken\n",
		"\n- A-0001: take its default, a, and run its command: the time is up and nobody answered\n",
		"\n- re-verify three closures: the slot of 21:00 is due\n",
		"\n- probe shop\n",
		"\n- pull, scan sent messages, rewrite the views and commit: the slot of 21:30 is due\n",
		"\n- send the evening card: the slot of 21:30 is due\n",
	} {
		if !strings.Contains(got, want) {
			t.Errorf("want %q in:\n%s", want, got)
		}
	}
	after := w.contents()
	for name, content := range after {
		if content != before[name] {
			t.Errorf("%s has changed", name)
		}
	}
	if polled := w.telegram.Calls("getUpdates") - polls; len(after) != len(before) || polled != 0 {
		t.Errorf("%d files became %d, and it polled %d times", len(before), len(after), polled)
	}
	w.expect("Write?")
}
