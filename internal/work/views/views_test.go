package views

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"ulika/internal/sys/disk"
	"ulika/internal/test/ledgertest"
	"ulika/templates"
)

func workspace(t *testing.T, events string) Views {
	v := Views{Dir: t.TempDir(), State: ledgertest.Read(t, events), Now: ledgertest.Noon(),
		Write: templates.Load("en", "").At(ledgertest.Noon())}
	must(t, os.Mkdir(v.Dir+"/tasks", 0o700))
	return v
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantFile(t *testing.T, v Views, name, want string) {
	t.Helper()
	got, err := v.read(name)
	if diff := cmp.Diff(want, string(got)); diff != "" || err != nil {
		t.Error(name, diff, err)
	}
}

func TestOpenListsEachTypeUnderItsHeading(t *testing.T) {
	v := workspace(t, `-5h new M-0001 title=T1 check=Works kind=build;-4h take M-0001;-5h new M-0002 title=T2
		-3h ask A-0001 title=Key need=hands task=M-0002;-5h promise P-0001 what=P1 due=-1h`)
	must(t, v.Open())
	wantFile(t, v, "tasks/OPEN.md", `# Open

ulika rewrites this file from the ledger, so an edit here is lost.

## Promises

- P-0001 P1 · broken · due 2026-08-04 11:00

## Tasks

- M-0001 T1 · build · in work · done means: Works
- M-0002 T2 · waits on A-0001

## Waiting for the owner

- A-0001 Key
`)
}

func TestNowBlockTouchesOnlyItsBlock(t *testing.T) {
	const block, folded = blockBegin + "\n- M-0001 T1\n" + blockEnd, blockBegin + blockEnd
	for _, c := range []struct{ name, old, want, refusal string }{
		{"an empty file", "", block + "\n", ""},
		{"no markers", "mine\n", "mine\n" + block + "\n", ""},
		{"no final newline", "mine", "mine\n\n" + block + "\n", ""},
		{"an old block", "a\n" + blockBegin + "\nold\n" + blockEnd + "\nb", "a\n" + block + "\nb", ""},
		{"two folded by a merge", folded + "\n" + folded + "\nb", block + "\nb", ""},
		{"CRLF", "mine\r\n", strings.ReplaceAll("mine\n"+block+"\n", "\n", "\r\n"), ""},
		{"no end", blockBegin, blockBegin, "it needs"},
		{"no beginning", blockEnd, blockEnd, "it needs"},
		{"two beginnings", blockBegin + folded, blockBegin + folded, "it needs"},
		{"UTF-16", "m\x00", "m\x00", "not UTF-8"},
	} {
		t.Run(c.name, func(t *testing.T) {
			v := workspace(t, "-5h new M-0001 title=T1 check=Works")
			must(t, os.WriteFile(v.Dir+"/NOW.md", []byte(c.old), 0o600))
			if err := v.NowBlock(); (err == nil) != (c.refusal == "") || !strings.Contains(fmt.Sprint(err), c.refusal) {
				t.Error(err)
			}
			wantFile(t, v, "NOW.md", c.want)
		})
	}
}

func TestNowBlockHasAtMostTwentyLines(t *testing.T) {
	for tasks, last := range map[int]string{0: "- Nothing is open.", 18: "- M-0018 T", 19: "- 2 hidden, all in OPEN.md"} {
		events := ""
		for n := range tasks {
			events += fmt.Sprintf("-5h new M-%04d title=T;", n+1)
		}
		v := workspace(t, events)
		must(t, v.NowBlock())
		if got, _ := v.read("NOW.md"); !strings.HasSuffix(string(got), last+"\n"+blockEnd+"\n") ||
			strings.Count(string(got), "\n") > 20 {
			t.Errorf("%d tasks:\n%s", tasks, got)
		}
	}
}

func TestFoldEmptiesOnlyAWholeBlock(t *testing.T) {
	for now, want := range map[string]string{
		"a" + blockBegin + "\nx\n" + blockEnd + "b": "a" + blockBegin + blockEnd + "b",
		blockBegin + "x":                         blockBegin + "x",
		blockBegin + "x" + blockBegin + blockEnd: blockBegin + "x" + blockBegin + blockEnd,
	} {
		if got := string(Fold([]byte(now))); got != want {
			t.Errorf("%q gives %q", now, got)
		}
	}
}

func TestDecisionsAreAddedOnceAndOldestFirst(t *testing.T) {
	v := workspace(t, `-9h ask A-0001 title=Q1 a=Yes b=No;-8h delivered A-0001 msg=5;-4h decide A-0001 choice=a by=default
		-2h undone A-0001 msg=7;-9h ask A-0002 title=Key need=hands;-3h decide A-0002 choice=done by=owner msg=6
		-800h ask A-0003 title=Old a=Yes b=No;-720h decide A-0003 choice=a by=owner`)
	must(t, v.Decisions(t.Context()))
	must(t, v.Decisions(t.Context()))
	wantFile(t, v, "DECISIONS.md", "# Decisions\n\n"+
		"- 2026-08-04 08:00 · A-0001 · Q1 → a: Yes. Decided by default, not by the owner: no answer for 4 h. "+
		`Shown 2026-08-04 04:00 in message 5. To undo, reply "undo A-0001". <!-- `+ledgertest.UID(3)+" -->\n"+
		"- 2026-08-04 09:00 · A-0002 · Key → done by the owner (message 6). <!-- "+ledgertest.UID(6)+" -->\n"+
		"- 2026-08-04 10:00 · A-0001 · Q1 → undone by the owner in message 7; the question is open again, with no default. <!-- "+
		ledgertest.UID(4)+" -->\n")
}

const closure = "-5h new M-0001 title=T1;-4h done M-0001 force;-5h new M-0002 title=T2;-4h drop M-0002"

func TestChangelogKeepsTheUsersText(t *testing.T) {
	line := "- 2026-08-04 08:00 ☑️ T1: on the agent's word, no machine check · M-0001 <!-- " + ledgertest.UID(2) + " -->\n"
	for _, c := range []struct {
		old, want string
		added     int
	}{{"", "# Changelog\n\n" + line, 1}, {"mine\n", "mine\n" + line, 1}, {line, line, 0}, {"m\x00", "m\x00", 0}} {
		v := workspace(t, closure)
		must(t, os.WriteFile(v.Dir+"/CHANGELOG.md", []byte(c.old), 0o600))
		if added, err := v.Changelog(t.Context()); added != c.added || (err != nil) != (c.old == "m\x00") {
			t.Errorf("%q: %d added, %v", c.old, added, err)
		}
		wantFile(t, v, "CHANGELOG.md", c.want)
	}
}

func TestTheWaitForTheLockEndsWithItsContext(t *testing.T) {
	v := workspace(t, closure)
	unlock, err := disk.Lock(t.Context(), v.Dir+"/tasks", time.Second)
	must(t, err)
	defer unlock()
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := v.Changelog(ctx); !errors.Is(err, context.Canceled) {
		t.Error(err)
	}
	wantFile(t, v, "CHANGELOG.md", "")
}

func TestAnOpenTaskIsListedWithOneStatus(t *testing.T) {
	const ask = "; -1h ask A-1 task=M-1 a=x b=y"
	for history, want := range map[string]string{
		"-2h take M-1":                         "in work",
		"-25h take M-1":                        "stalled",
		"-30h take M-1; -2h stalled M-1" + ask: "waits on A-0001",
		"-2h later M-1 due=24h" + ask:          "put off until 2026-08-05 12:00",
	} {
		now := ledgertest.Noon()
		v := Views{State: ledgertest.Read(t, "-40h new M-1 title=Fix;"+history), Now: now, Write: templates.Load("en", "").At(now)}
		if got := v.item(v.State.Matches("M-1")[0], templates.LineWidth); got != "- M-0001 Fix · "+want {
			t.Errorf("after %s: %q", history, got)
		}
	}
}
