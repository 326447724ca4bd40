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

	"ulika/internal/telegram/telegramtest"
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
	name, stdin string
	argv, env   []string
	before      func() // is not timed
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
	api := telegramtest.New(idleAt())
	telegram := httptest.NewServer(api)
	b.Cleanup(telegram.Close)
	w := workspace{b.TempDir(), program, []string{"PATH=" + os.Getenv("PATH"), "ULIKA_TOKEN=" + telegramtest.Token, "ULIKA_NOW=" + idleAt().Format(time.RFC3339)}, api}
	w.write("ulika.toml", 1, func(int) string {
		return fmt.Sprintf("timezone = \"UTC\"\nlanguage = \"en\"\n[telegram]\nowner = 1001\napi_url = %q\n%s", telegram.URL, settings)
	})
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
	w.ulika("", "tick").run(b)
	return w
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
	return command{name: name, argv: append([]string{w.program, "-C", w.dir}, args...), env: w.env}
}

func (c command) run(b *testing.B, wrapper ...string) (took time.Duration, stderr string) {
	b.Helper()
	if c.before != nil {
		c.before()
	}
	argv := slices.Concat(wrapper, c.argv)
	cmd := exec.CommandContext(b.Context(), argv[0], argv[1:]...)
	var errs strings.Builder
	cmd.Env, cmd.Stdin, cmd.Stderr = c.env, strings.NewReader(c.stdin), &errs
	began := time.Now()
	if err := cmd.Run(); err != nil {
		b.Fatalf("%v: %v: %s", c.argv, err, errs.String())
	}
	return time.Since(began), errs.String()
}

// compare runs the commands in turn. It reports each one's median time, its peak
// memory where GNU time is installed, and the first one's time over the second's.
func compare(b *testing.B, rounds int, commands ...command) {
	b.Helper()
	times := make([][]time.Duration, len(commands))
	for b.Loop() {
		for range rounds {
			for i, c := range commands {
				took, _ := c.run(b)
				times[i] = append(times[i], took)
			}
		}
	}
	b.ReportMetric(0, "ns/op")
	var medians []float64
	for i, c := range commands {
		slices.Sort(times[i])
		medians = append(medians, times[i][len(times[i])/2].Seconds()*1000)
		b.ReportMetric(medians[i], c.name+"-ms")
		// A child's own count would begin from this process's size.
		if exec.CommandContext(b.Context(), "/usr/bin/time", "--version").Run() == nil {
			_, out := c.run(b, "/usr/bin/time", "--format= %M")
			fields := strings.Fields(out)
			b.ReportMetric(must(strconv.ParseFloat(fields[len(fields)-1], 64))/1024, c.name+"-MiB")
		}
	}
	if len(medians) > 1 {
		b.ReportMetric(medians[0]/medians[1], "ratio")
	}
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
