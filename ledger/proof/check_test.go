package proof

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"time"

	"ulika/internal/sys/command"
	"ulika/internal/work/executor"
	"ulika/ledger"
)

// chat has the same messages as sent and as received. Message 9 cannot be read.
type chat map[string]*FiledMessage

func (c chat) Received(ref string) (*FiledMessage, error) { return c.Sent(ref) }

func (c chat) Sent(ref string) (*FiledMessage, error) {
	if ref == "5/9" {
		return nil, errors.New("no disk")
	}
	return c[ref], nil
}

// checker runs no process: a command is its own outcome and output, as in "ok pay=ok".
func checker(t *testing.T) Checker {
	return Checker{
		Files: Files{Dir: t.TempDir()},
		Runner: executor.Executor{Runner: command.Runner{Dir: t.TempDir(), StandIn: func(script string) command.Result {
			outcome, output, _ := strings.Cut(script, " ")
			return command.Result{Outcome: command.Outcome(outcome), Reason: "ran", Output: output, Cut: strings.HasSuffix(output, "…")}
		}}},
		Chat: chat{
			"5/1": {Text: "It Works  now", Date: noon()}, "5/2": {Failed: true, Bot: true}, "5/3": {Date: noon().Add(-time.Second)},
		},
	}
}

func TestHowAProofIsParsed(t *testing.T) {
	for written, want := range map[string]string{
		" make test ": "cmd|make test|", "cmd": "cmd|cmd|", "CMD: ls": "cmd|ls|", "probe:ls": "cmd|ls|", "echo a:b": "cmd|echo a:b|",
		"https://a.test/x": "url|https://a.test/x|", "url:http://a.test | Price": "url|http://a.test|Price",
		"msg:-5/1": "msg|-5/1|", "human:5/1 «it works»": "human|5/1|it works", "git:ABCDEF0@../x": "git|ABCDEF0|../x",
		"": "", "cmd:": "", "url:a.test": "", "msg:5": "", "msg:a/1": "", "msg:5/-1": "", "human:5/1": "", "git:abcdef": "",
		"git:abcdefg": "",
	} {
		p, err := Parse(written)
		if got := fmt.Sprint(p.Form, "|", p.Target, "|", p.Extra); want == "" && !errors.As(err, new(ledger.Refusal)) ||
			want != "" && (err != nil || got != want) {
			t.Errorf("%q: got %s and %v", written, got, err)
		}
	}
}

func TestWhatAVerdictSays(t *testing.T) {
	origin := &ledger.Event{TS: noon(), ChatID: "5"}
	for proofs, want := range map[string]string{ // the outcome, how many ran, and the reason
		"ok pay=ok":                          `ok 1 ran, found "pay=ok"`,
		"ok pay=down":                        `fail 1 ran, but "pay=ok" is not in the output`,
		"ok pay=down db=ok":                  `fail 1 ran, but "pay=ok" is not in the output`,
		"ok and so on…":                      `unknown 1 ran, but "pay=ok" is not in the part of the output that is read`,
		"ok ok; msg:5/4; unknown; ok pay=ok": "unknown 4 message 5/4 is not on file as sent",
		"unknown; fail ok; ok ok":            "fail 2 ran",
		"msg:5/1; ok ok":                     "ok 2 sent at 2026-08-04T12:00:00Z",
		"msg:6/1":                            "fail 1 the message is not in chat 5, where P-0001 belongs",
		"msg:5/2":                            "fail 1 the same text is among the failed sends",
		"msg:5/3":                            "fail 1 the message is older than the promise",
		"msg:5/9":                            "unknown 1 the sent messages cannot be read: no disk",
		"human:5/1 it works now":             "ok 1 a person wrote it at 2026-08-04T12:00:00Z",
		"human:5/1 it fails":                 "fail 1 the quote is not in that message",
		"human:5/2 x":                        "fail 1 a bot wrote that message, not a person",
		"human:5/4 x":                        "ok 1 message 5/4 is not on file, so the quote is taken on word",
		"human:5/9 x":                        "unknown 1 the received messages cannot be read: no disk",
	} {
		it := ledger.NewItem(origin)
		it.ID, it.Label, it.Type, it.Check = "P-0001", "P-0001", ledger.Promise, "pay=ok"
		parsed, err := For(it, strings.Split(proofs, ";")...)
		if err != nil {
			t.Fatal(err)
		}
		v, err := checker(t).Check(t.Context(), it, parsed, noon())
		if got := fmt.Sprint(v.Outcome, " ", len(v.All), " ", v.Reason); err != nil || got != want ||
			v.OnWord != strings.HasSuffix(want, "on word") {
			t.Errorf("%s: got %s and %v", proofs, got, err)
		}
	}
}

func TestTheProofFile(t *testing.T) {
	c, it := checker(t), &ledger.Item{ID: "M-0001", Label: "M-0001", Title: "Fix"}
	for _, want := range []string{"M-0001-20260804-120000.txt", "M-0001-20260804-120000-2.txt"} {
		if v, err := c.Run(t.Context(), it, "fail "+strings.Repeat("x\n", keptLines+1), noon()); err != nil ||
			v.File != "tasks/proof/"+want {
			t.Fatalf("got %q and %v", v.File, err)
		}
		text := c.Files.Read(`..\elsewhere/` + want)
		if !strings.HasPrefix(text, "M-0001: Fix\ntime: 2026-08-04T12:00:00Z\nresult: fail\n") ||
			!strings.HasSuffix(text, "\nfail: ran\n"+strings.Repeat("| x\n", keptLines/2)+"| …\n"+strings.Repeat("| x\n", keptLines/2)) {
			t.Error(text)
		}
	}
	c.Files.BeforeWrite = func(string) error { return os.ErrPermission }
	if v, err := c.Run(t.Context(), it, "ok", noon()); !errors.Is(err, os.ErrPermission) || v.Outcome != OK ||
		c.Files.Read(v.File) != "" {
		t.Errorf("got %+v and %v", v, err)
	}
}

// closed returns a ledger with a task for each pair of extra fields: of its new, and of its done at noon.
func closed(t *testing.T, more string, fields ...[2]string) *ledger.State {
	t.Helper()
	var lines strings.Builder
	for i, f := range fields {
		fmt.Fprintf(&lines, `{"ts":"2026-08-04T11:00:00Z","ev":"new","id":"M-%d","check":"a=1"%s}`+"\n", i+1, f[0])
		fmt.Fprintf(&lines, `{"ts":"2026-08-04T12:00:00Z","ev":"done","id":"M-%d","proof_result":"ok","proof_file":"p"%s}`+"\n",
			i+1, f[1])
	}
	file := &ledger.File{Path: t.TempDir() + "/ledger.jsonl"}
	if err := os.WriteFile(file.Path, []byte(lines.String()+more), 0o600); err != nil {
		t.Fatal(err)
	}
	state, err := file.Read(ledger.Everything())
	if err != nil {
		t.Fatal(err)
	}
	return state
}

func TestTheMarkOfAClosureStoredWithNone(t *testing.T) {
	files := Files{Dir: t.TempDir()}
	if err := os.WriteFile(files.Dir+"/p", nil, 0o600); err != nil {
		t.Fatal(err)
	}
	const verify = `,"verify":"ls"`
	for fields, want := range map[[2]string]Mark{
		{verify, ""}:                                             Earned,
		{verify, `,"force":true`}:                                OnWord,
		{verify, `,"proof_result":"fail"`}:                       OnWord,
		{verify, `,"proof_file":"gone"`}:                         OnWord,
		{verify + `,"expect":"exit:0"`, ""}:                      ExitOnly,
		{"", `,"proof":"ls"`}:                                    OwnCheck,
		{"", `,"proof":"git:abcdef0"`}:                           OwnCheck,
		{"", `,"proof":"ls","proofs":["human:5/1 yes"]`}:         Earned,
		{"", `,"proof":"msg:5/1","date":"2026-08-04T10:59:00Z"`}: Earned,
		{"", `,"proof":"msg:5/1","date":"2026-08-04T10:58:59Z"`}: PassedBefore,
		{`,"anchor":"msg:5/1"`, `,"proof":"msg:5/1"`}:            PassedBefore,
	} {
		if got := files.Mark(closed(t, "", fields).All(ledger.Task)[0]); got != want {
			t.Errorf("%s: got %+v", fields, got)
		}
	}
	amended := closed(t, `{"ts":"2026-08-04T11:30:00Z","ev":"amend","id":"M-1","check":"a=2"}`,
		[2]string{verify}).All(ledger.Task)[0]
	if got := files.Mark(amended); got != CheckChanged {
		t.Errorf("amended: got %+v", got)
	}
}

func TestWhichClosuresAreCheckedAgain(t *testing.T) {
	const verify = `,"verify":"ls"`
	state := closed(t, `{"ts":"2026-08-04T13:00:00Z","ev":"checked","id":"M-1","result":"ok"}`,
		[2]string{verify, `,"proof":"cmd:ls","proofs":["Verify","pwd"]`}, [2]string{verify, `,"force":true,"proof":"pwd"`},
		[2]string{verify + `,"once":true`}, [2]string{"", `,"proof":"msg:5/1"`})
	pool := Pool(state, noon().Add(ledger.Memory))
	if len(pool) != 2 || len(Repeatable(pool[0])) != 2 || len(Repeatable(pool[1])) != 1 {
		t.Fatalf("the pool is %v", pool)
	}
	if late := Pool(state, noon().Add(ledger.Memory+1)); len(late) != 0 {
		t.Errorf("beyond memory the pool is %v", late)
	}
	for seed := range uint64(8) {
		if got := Sample(pool, 3, rand.New(rand.NewPCG(seed, 0))); len(got) != 2 || got[0].ID != "M-0002" {
			t.Errorf("seed %d: %s comes before the one that was never checked", seed, got[0].ID)
		}
	}
}
