package bench

import (
	"bufio"
	"encoding/json"
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"ulika/internal/chat/telegram/telegramtest"
)

// idleAt is between two cards. The generated ledgers end an hour before it.
func idleAt() time.Time { return time.Date(2026, 8, 4, 9, 0, 0, 0, time.UTC) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// build builds a package as a release is built.
func build(b *testing.B, pkg string) string {
	b.Helper()
	program := filepath.Join(b.TempDir(), filepath.Base(pkg))
	cmd := exec.CommandContext(b.Context(), "go", "build", "-trimpath", "-ldflags=-s -w", "-o", program, pkg)
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := cmd.CombinedOutput(); err != nil {
		b.Fatalf("%v: %s", err, out)
	}
	return program
}

// A command is one process to time.
type command struct {
	name, dir, stdin string
	argv, env        []string
	before           func() // is not timed
	// did fails the benchmark unless the command, which printed out, has done its work. It is not timed.
	did func(out string)
	// call, if set, is timed in place of a process.
	call func() (out string)
}

// printing returns the command, which must print some words.
func (c command) printing(b *testing.B, words string) command {
	c.did = func(out string) {
		if !strings.Contains(out, words) {
			b.Fatalf("%s printed %.300q, without %q", c.name, out, words)
		}
	}
	return c
}

type workspace struct {
	dir, program string
	env          []string
	telegram     *telegramtest.Server
}

// newWorkspace makes a paired workspace that has sent its morning card. Its tasks
// have four events each, except the newest, which are open.
func newWorkspace(b *testing.B, program string, tasks, open int, settings string) workspace {
	b.Helper()
	w := emptyWorkspace(b, program, settings)
	w.writeTasks(tasks, open)
	w.ulika("", "tick").run(b)
	return w
}

// emptyWorkspace makes a paired workspace that lies where a home does.
func emptyWorkspace(b *testing.B, program, settings string) workspace {
	b.Helper()
	api := telegramtest.New(idleAt())
	telegram := httptest.NewServer(api)
	b.Cleanup(telegram.Close)
	home := b.TempDir()
	w := workspace{home + "/.ulika", program, []string{"", "HOME=" + home, "PATH=" + os.Getenv("PATH"), "ULIKA_TOKEN=" + telegramtest.Token}, api}
	w.setClock(idleAt())
	w.write("ulika.toml", 1, func(int) string {
		return fmt.Sprintf("timezone = \"UTC\"\nlanguage = \"en\"\n%s\n[telegram]\nowner = 1001\napi_url = %q", settings, telegram.URL)
	})
	return w
}

// setClock also sets that of the commands that were made before.
func (w workspace) setClock(now time.Time) {
	w.env[0] = "ULIKA_NOW=" + now.Format(time.RFC3339)
	w.telegram.SetClock(now)
}

func (w workspace) writeTasks(tasks, open int) {
	w.write("tasks/ledger.jsonl", tasks, func(n int) string {
		at := func(minutes int) string {
			return fmt.Sprintf(`{"ts": "%s", "id": "M-%04d", `, idleAt().Add(time.Duration(minutes-60-30*(tasks-n))*time.Minute).Format("2006-01-02T15:04:05+00:00"), n+1)
		}
		lines := at(0) + fmt.Sprintf(`"ev": "new", "kind": "move", "src": %q, "anchor": "msg:1001/%d", "title": "Второй контур для клиента %[2]d", `+
			`"check": "health gives contours=2", "verify": "echo 2", "due": null, "bleed": null}`, []string{"owner", "self", "director"}[n%3], n+1)
		if n < tasks-open {
			lines += "\n" + at(5) + `"ev": "take"}` + "\n" + at(10) + `"ev": "note", "text": "нашла причину, fixing the config"}` + "\n" +
				at(15) + fmt.Sprintf(`"ev": "done", "proof": "verify", "proof_result": "ok", "proof_file": "tasks/proof/M-%04d-1.txt", "minutes": 10}`, n+1)
		}
		return lines
	})
}

// project makes a git repository with one commit, and returns its folder.
func (w workspace) project(b *testing.B, name string) string {
	b.Helper()
	dir := filepath.Join(filepath.Dir(w.dir), name)
	command{argv: []string{"git", "init", "-q", dir}, env: w.env}.run(b)
	command{argv: []string{"git", "-C", dir, "-c", "user.name=bench", "-c", "user.email=bench@example.com", "commit", "-q", "--allow-empty", "-m", "Begin"}, env: w.env}.run(b)
	return dir
}

// hook returns the hook as Claude Code calls it for a session in a folder. It must find the home by itself.
func (w workspace) hook(dir, session, event string) command {
	return command{name: "hook", argv: []string{w.program, "hook"}, env: w.env, dir: dir, stdin: string(must(json.Marshal(map[string]any{
		"hook_event_name": event, "session_id": session, "cwd": dir, "prompt": "Fix the pay button",
		"tool_name": "Bash", "tool_input": map[string]string{"command": "make"}, "tool_response": map[string]string{"stdout": strings.Repeat("x", 2000)},
	})))}
}

// tickAt returns a tick at a time of day, each time on the next day, which must send a card with some words.
// A tick a minute earlier has done all else that was due.
func (w workspace) tickAt(b *testing.B, name string, hour, minute int, words string) command {
	tick, sent := w.ulika(name, "tick"), 0
	tick.before = func() {
		now := must(time.Parse(time.RFC3339, strings.TrimPrefix(w.env[0], "ULIKA_NOW=")))
		slot := time.Date(now.Year(), now.Month(), now.Day()+1, hour, minute, 0, 0, time.UTC)
		w.setClock(slot.Add(-time.Minute))
		w.ulika("", "tick").run(b)
		w.setClock(slot)
		sent = len(w.telegram.Sent())
	}
	tick.did = func(string) {
		if since := w.telegram.Sent()[sent:]; !slices.ContainsFunc(since, func(m telegramtest.Message) bool { return strings.Contains(m.Text, words) }) {
			b.Fatalf("the tick sent no card with %q, but %.300v", words, since)
		}
	}
	return tick
}

func (w workspace) write(name string, count int, line func(int) string) {
	path := filepath.Join(w.dir, name)
	must(0, os.MkdirAll(filepath.Dir(path), 0o755))
	file := must(os.Create(path))
	defer file.Close()
	buffered := bufio.NewWriter(file)
	for n := range count {
		fmt.Fprintln(buffered, line(n))
	}
	must(0, buffered.Flush())
}

func (w workspace) ulika(name string, args ...string) command {
	return command{name: name, dir: w.dir, argv: append([]string{w.program, "-C", w.dir}, args...), env: w.env}
}

// run returns the time that passed, and the CPU time of the process, which a busy machine changes less.
func (c command) run(b *testing.B, wrapper ...string) (took, cpu time.Duration) {
	b.Helper()
	if c.before != nil {
		c.before()
	}
	var out, errs strings.Builder
	began := time.Now()
	if c.call != nil {
		out.WriteString(c.call())
	} else {
		argv := slices.Concat(wrapper, c.argv)
		cmd := exec.CommandContext(b.Context(), argv[0], argv[1:]...)
		cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = c.dir, c.env, strings.NewReader(c.stdin), &out, &errs
		if err := cmd.Run(); err != nil {
			b.Fatalf("%v: %v: %s", c.argv, err, errs.String())
		}
		cpu = cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	}
	if took = time.Since(began); c.did != nil {
		c.did(out.String() + errs.String())
	}
	return took, cpu
}

// compare runs the commands in turn. It reports each one's median time and CPU time, its peak memory where
// GNU time is installed, and the first one's time and CPU time over the second's.
func compare(b *testing.B, rounds int, commands ...command) {
	b.Helper()
	times, cpus := make([][]time.Duration, len(commands)), make([][]time.Duration, len(commands))
	for b.Loop() {
		for range rounds {
			for i, c := range commands {
				took, cpu := c.run(b)
				times[i], cpus[i] = append(times[i], took), append(cpus[i], cpu)
			}
		}
	}
	b.ReportMetric(0, "ns/op")
	for i, c := range commands {
		b.ReportMetric(median(times[i]), c.name+"-ms")
		if c.call == nil {
			b.ReportMetric(median(cpus[i]), c.name+"-cpu-ms")
		}
		// A child's own count would begin from this process's size.
		if c.call == nil && exec.CommandContext(b.Context(), "/usr/bin/time", "--version").Run() == nil {
			peak := filepath.Join(b.TempDir(), "peak")
			var peaks []float64
			for range min(rounds, 5) { // a peak depends on when the collector happens to run
				c.run(b, "/usr/bin/time", "--format=%M", "--output="+peak)
				peaks = append(peaks, must(strconv.ParseFloat(strings.TrimSpace(string(must(os.ReadFile(peak)))), 64))/1024)
			}
			b.ReportMetric(slices.Sorted(slices.Values(peaks))[len(peaks)/2], c.name+"-MiB")
		}
	}
	if len(commands) > 1 {
		b.ReportMetric(median(times[0])/median(times[1]), "ratio")
		if commands[0].call == nil {
			b.ReportMetric(median(cpus[0])/median(cpus[1]), "cpu-ratio")
		}
	}
}

// median is in milliseconds.
func median(times []time.Duration) float64 {
	return slices.Sorted(slices.Values(times))[len(times)/2].Seconds() * 1000
}

// taskwarrior imports the same tasks into Taskwarrior.
func taskwarrior(b *testing.B, tasks, open int) func(name string, args ...string) command {
	b.Helper()
	program, err := exec.LookPath("task")
	if err != nil {
		b.Skip("Taskwarrior is not installed")
	}
	w := workspace{dir: b.TempDir()}
	w.write("rc", 1, func(int) string { return "data.location=" + w.dir + "\nconfirmation=no\nverbose=nothing\nhooks=off" })
	record := func(n int) string {
		status := `status:"pending"`
		if n < tasks-open {
			status = `end:"1780000600" status:"completed"`
		}
		return fmt.Sprintf(`[description:%s entry:"1780000000" modified:"1780000000" %s uuid:"00000000-0000-4000-8000-%012d"]`, must(json.Marshal(fmt.Sprint("Второй контур для клиента ", n))), status, n)
	}
	w.write("completed.data", tasks-open, record)
	w.write("pending.data", open, func(n int) string { return record(tasks - open + n) })
	return func(name string, args ...string) command {
		return command{name: name, argv: append([]string{program}, args...), env: []string{"TASKRC=" + w.dir + "/rc", "HOME=" + w.dir}}
	}
}
