package bench

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

const ulika = "ulika/cmd/ulika"

// Of 25,000 tasks, one in twenty is open.
const tasks, open = 25_000, 1_250

func BenchmarkNext(b *testing.B) {
	task := taskwarrior(b, tasks, open)
	compare(b, 21, newWorkspace(b, build(b, ulika), tasks, open, "").ulika("ulika", "next").printing(b, "для клиента"),
		task("taskwarrior", "next").printing(b, "клиента"))
}

func BenchmarkNew(b *testing.B) {
	program := build(b, ulika)
	for _, open := range []int{1_250, 125} {
		b.Run(fmt.Sprint(open, "open"), func(b *testing.B) {
			const title = "Fix the pay button"
			task, w := taskwarrior(b, 20*open, open), newWorkspace(b, program, 20*open, open, "")
			add, made := w.ulika("ulika", "new", title, "--src", "self", "--check", "pay=ok"), 0
			add.did = func(string) { made++ }
			compare(b, 41, add, task("taskwarrior", "add", title))
			w.ulika("list", "list", "--json").printing(b, fmt.Sprintf(`"total":%d`, open+made)).run(b)
		})
	}
}

func BenchmarkIdleTick(b *testing.B) {
	program := build(b, ulika)
	ticks := []command{
		newWorkspace(b, program, 250_094, 125, "").ulika("1M", "tick"),
		newWorkspace(b, program, 344, 125, "").ulika("1k", "tick"),
		newWorkspace(b, program, 2_594, 125, "").ulika("10k", "tick"),
	}
	if other := os.Getenv("ULIKA_BENCH_AGAINST"); other != "" {
		ticks = append(ticks, newWorkspace(b, other, 250_094, 125, "").ulika("other", "tick"))
	}
	compare(b, 41, ticks...)
}

func BenchmarkFirstRead(b *testing.B) {
	w := newWorkspace(b, build(b, ulika), 250_094, 125, "")
	first := w.ulika("ulika", "next")
	first.before = func() { must(0, os.RemoveAll(w.dir+"/data/cache")) }
	compare(b, 5, first, command{name: "encodingjson", argv: []string{build(b, "./testdata/fold"), w.dir + "/tasks/ledger.jsonl"}})
}

// BenchmarkAge gives a workspace all that five years leave beside the ledger, and
// has the owner write before every tick, since an idle one reads none of it.
func BenchmarkAge(b *testing.B) {
	const days = 5 * 365
	program := build(b, ulika)
	old, fresh := newWorkspace(b, program, 48*days, 125, ""), newWorkspace(b, program, 48*31, 125, "")
	ago := func(n, perDay int) string { return idleAt().AddDate(0, 0, n/perDay-days-2).Format(time.RFC3339) }
	old.write("channels/telegram/received.jsonl", 100*days, func(n int) string {
		return fmt.Sprintf(`{"chat_id":555,"message_id":%d,"ts":%q,"from":{"id":555},"text":"hello"}`, n+1, ago(n, 100))
	})
	old.write("channels/telegram/ours.jsonl", 10*days, func(n int) string { return fmt.Sprintf(`{"ts":%q,"msg":"1001/%d"}`, ago(n, 10), n) })
	old.write("tasks/sent.jsonl", 100*days, func(n int) string {
		return fmt.Sprintf(`{"ts":%q,"chat_id":"555","ids":["%d"],"text":"hello"}`, ago(n, 100), n)
	})
	old.write("data/ulika.log", 10_000, func(int) string { return strings.Repeat("x", 99) })
	old.write("data/alert-state.json", 1, func(int) string {
		var records []string
		for n := range 200 { // ulika prunes its own; these are other programs'
			records = append(records, fmt.Sprintf(`"job-%d":{"essence":"failed","lastSentAt":1700000000000}`, n))
		}
		return "{" + strings.Join(records, ",") + "}"
	})
	for n := range 10 * days {
		old.write(fmt.Sprintf("tasks/proof/M-%04d-1.txt", n), 1, func(int) string { return "result: ok" })
		old.write(fmt.Sprintf("channels/telegram/sent/%d.result.json", n), 1, func(int) string { return `{"ok":true}` })
		old.write(filepath.Join("channels/claims", fmt.Sprint(n/10)), 0, nil)
	}
	old.ulika("", "tick").run(b)
	b.Run("idle", func(b *testing.B) { compare(b, 41, old.ulika("5years", "tick"), fresh.ulika("1month", "tick")) })
	b.Run("answering", func(b *testing.B) {
		commands := []command{old.ulika("5years", "tick"), fresh.ulika("1month", "tick")}
		for i, w := range []workspace{old, fresh} {
			commands[i].before = func() { w.telegram.Write("message", "status", nil) }
		}
		compare(b, 21, commands...)
	})
}

// BenchmarkHook times the hook after a tool call, in a session that works in a project of a home.
func BenchmarkHook(b *testing.B) {
	w := newWorkspace(b, build(b, ulika), tasks, 5_000, "home = true")
	shop := w.project(b, "shop")
	inShop := func(args ...string) command {
		c := w.ulika(args[0], args...)
		c.dir = shop
		return c
	}
	inShop("new", "Fix the pay button", "--src", "self", "--check", "pay=ok").printing(b, "M-25001").run(b)
	w.hook(shop, "s", "SessionStart").printing(b, "Next:").run(b)
	w.hook(shop, "s", "UserPromptSubmit").run(b)
	inShop("take", "M-25001").run(b)
	hook, version := w.hook(shop, "s", "PostToolUse"), command{name: "version", argv: []string{w.program, "--version"}, env: w.env}
	hook.did = func(out string) {
		if out != "" { // it exits 0 even on an error
			b.Fatalf("the hook printed %q, though nothing is new", out)
		}
	}
	// hears shows that the hook which was timed does hand over news.
	hears := func(b *testing.B, words string) {
		w.telegram.Write("message", words, nil)
		w.ulika("", "tick").run(b)
		hook.printing(b, words).run(b)
	}
	b.Run("unchanged", func(b *testing.B) {
		compare(b, 201, hook, version)
		hears(b, "Make the button green")
	})
	b.Run("written", func(b *testing.B) {
		afterWrite := hook
		afterWrite.before = func() { inShop("note", "M-25001", "on it").run(b) }
		compare(b, 41, afterWrite, version)
		hears(b, "No, make it blue")
	})
}

// BenchmarkEvening times the tick that rewrites the views and sends the evening card.
func BenchmarkEvening(b *testing.B) {
	evening := func(name, program string) command {
		w := newWorkspace(b, program, 50_000, 50_000, "")
		tick := w.tickAt(b, name, 21, 30, "Evidence")
		sent := tick.did
		tick.did = func(out string) {
			sent(out)
			if listed := strings.Count(string(must(os.ReadFile(w.dir+"/tasks/OPEN.md"))), "\n- M-"); listed != 50_000 {
				b.Fatalf("OPEN.md has %d tasks", listed)
			}
			must(0, os.Remove(w.dir+"/tasks/OPEN.md"))
		}
		return tick
	}
	ticks := []command{evening("ulika", build(b, ulika))}
	if other := os.Getenv("ULIKA_BENCH_AGAINST"); other != "" {
		ticks = append(ticks, evening("other", other))
	}
	compare(b, 5, ticks...)
}

func BenchmarkProbes(b *testing.B) {
	var watches strings.Builder
	for n := range 200 {
		fmt.Fprintf(&watches, "[[watch]]\nname = \"probe %d\"\ncmd = \"sleep 1; echo %[1]d >> probed\"\nrisk = \"r\"\nfix = \"f\"\n", n)
	}
	w := newWorkspace(b, build(b, ulika), 344, 125, watches.String())
	tick := w.ulika("tick", "tick")
	tick.before = func() {
		if probed := strings.Count(string(must(os.ReadFile(w.dir+"/probed"))), "\n"); probed != 200 {
			b.Fatalf("the last tick ran %d probes", probed)
		}
		must(0, errors.Join(os.Remove(w.dir+"/data/watches.json"), os.Remove(w.dir+"/probed")))
	}
	compare(b, 1, tick)
}
