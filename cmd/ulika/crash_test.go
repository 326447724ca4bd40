package main

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/google/renameio/v2"

	"ulika/internal/sys/disk"
)

// lingeringCommand returns a command whose grandchild holds a named pipe open for as long as it lives. begun waits
// for that grandchild, and returns the pipe, which ends when it does.
func (w *workspace) lingeringCommand() (command string, begun func() *os.File) {
	path := filepath.Join(w.dir, "alive")
	w.must(syscall.Mkfifo(path, 0o600))
	return fmt.Sprintf(`(trap "" HUP INT QUIT; sleep 120 > '%s'; true) & wait`, path), func() *os.File {
		pipe, err := os.Open(path)
		w.must(err)
		return pipe
	}
}

func (w *workspace) mustEnd(pipe *os.File) {
	w.Helper()
	defer pipe.Close()
	ended := make(chan struct{})
	go func() { _, _ = io.Copy(io.Discard, pipe); close(ended) }()
	select {
	case <-ended:
	case <-time.After(time.Minute):
		w.Error("the command outlived ulika")
	}
}

func TestACommandEndsWithUlika(t *testing.T) {
	if testing.Short() {
		t.Skip("it starts and signals many processes")
	}
	t.Parallel()
	git := func(w *workspace, args ...string) {
		cmd := exec.Command("git", args...)
		cmd.Dir, cmd.Env = w.dir, []string{"HOME=" + w.vars["HOME"]}
		w.must(cmd.Run())
	}
	for name, prepare := range map[string]func(w *workspace, command string) *exec.Cmd{
		"proof": func(w *workspace, command string) *exec.Cmd {
			w.run("4/08:00", "new", "Slow", "--src", "self", "--check", "a=1")
			return w.spawn("4/09:00", "done", "M-1", "--proof", "cmd:"+command)
		},
		"mcp": func(w *workspace, command string) *exec.Cmd {
			server := w.spawn("4/09:00", "mcp")
			client, err := server.StdinPipe() // which stays open
			w.must(err)
			fmt.Fprintf(client, `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"t","version":"1"}}}
{"jsonrpc":"2.0","method":"notifications/initialized"}
{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"new","arguments":{"title":"T","src":"self","check":"a=1","verify":%q}}}
`, command)
			return server
		},
		"branch": func(w *workspace, command string) *exec.Cmd {
			w.run("4/08:00", "ask", "Write?", "--a", "yes", "--b", "no", "--default", "a", "--undo", "recall", "--deadline", "1h", "--run-a", command)
			w.run("4/08:30", "tick")
			return w.spawn("4/09:30", "tick")
		},
		"git filter": func(w *workspace, command string) *exec.Cmd {
			w.run("4/08:00", "new", "Any", "--src", "self", "--check", "a=1")
			git(w, "init", "--quiet")
			w.write(".gitattributes", "ledger.jsonl filter=slow\n")
			git(w, "config", "filter.slow.clean", command)
			return w.spawn("4/09:00", "close-session")
		},
	} {
		for _, signal := range []syscall.Signal{syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM, syscall.SIGKILL} {
			if name == "branch" && (signal == syscall.SIGINT || signal == syscall.SIGTERM) {
				continue // as SIGHUP, and a tick takes five seconds over each
			}
			t.Run(name+"/"+signal.String(), func(t *testing.T) {
				t.Parallel()
				w := newWorkspace(t, "[proof]\ntimeout = \"3m\"\n")
				w.vars["TMPDIR"] = t.TempDir()
				command, begun := w.lingeringCommand()
				ulika := prepare(w, command)
				ulika.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
				w.must(ulika.Start())
				pipe := begun()
				w.must(syscall.Kill(-ulika.Process.Pid, signal)) // the whole group, as a terminal or an agent's tool does
				w.mustEnd(pipe)
				_ = ulika.Wait()
			})
		}
	}
}

func TestAWrappedJobIsKilledWithUlika(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, "[[watch]]\nname = \"job\"\nbeat = \"1h\"\nrisk = \"r\"\nfix = \"f\"\n")
	_, begun := w.lingeringCommand()
	// The job has ulika pass it a signal, which shows that ulika has finished starting it.
	const job = `trap 'exec sleep 120 > "$ULIKA_HOME/alive"' USR1; kill -s USR1 $PPID; while :; do sleep 0.01; done`
	ulika := w.spawn("4/09:00", "wrap", "job", "--", "sh", "-c", job)
	w.must(ulika.Start())
	pipe := begun()
	w.must(ulika.Process.Kill())
	w.mustEnd(pipe)
	_ = ulika.Wait()
}

func TestUnderNohupAHangUpEndsNothing(t *testing.T) {
	t.Parallel()
	const hangUp = "kill -s HUP $PPID $$; cat gate; echo a=1"
	for _, args := range [][]string{{"done", "M-1", "--proof", "cmd:" + hangUp}, {"wrap", "job", "--", "sh", "-c", "cd \"$ULIKA_HOME\"; " + hangUp}} {
		w := newWorkspace(t, "[[watch]]\nname = \"job\"\nbeat = \"1h\"\nrisk = \"r\"\nfix = \"f\"\n")
		w.run("4/08:00", "new", "Slow", "--src", "self", "--check", "a=1")
		_, reached := w.gate()
		ulika := w.spawn("4/09:00", args...)
		ulika.Path, ulika.Args = "/bin/sh", append([]string{"sh", "-c", `exec nohup "$@"`, "sh"}, ulika.Args...)
		w.must(ulika.Start())
		go func() { reached().Close() }()
		if err := ulika.Wait(); err != nil {
			t.Errorf("%s: %v", args[0], err)
		}
	}
}

func TestTheUpkeepRemovesWhatACrashLeft(t *testing.T) {
	w := newWorkspace(t, "")
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	stays := map[string]bool{}
	leave := func(path string, age time.Duration, stay bool) {
		w.must(os.Chtimes(path, time.Time{}, time.Now().Add(-age)))
		stays[path] = stay
	}
	draft := func(path string) string {
		w.must(os.MkdirAll(filepath.Dir(path), 0o700))
		for {
			pending, err := renameio.NewPendingFile(path, renameio.WithTempDir(filepath.Dir(path)))
			w.must(err)
			w.must(pending.Close())
			if len(pending.Name()) > len(path)+15 { // as all but one in 100,000 are
				return pending.Name()
			}
		}
	}
	const old = 25 * time.Hour
	w.run("4/08:00", "alert", "k", "--what", "It broke", "--risk", "r", "--fix", "f")
	for _, name := range []string{"NOW.md", "DECISIONS.md", "ulika.toml", "tasks/OPEN.md", "data/alert-state.json", "data/beats/x.json",
		"channels/alerts.json", "channels/telegram/moved/100123", "channels/ulika/files/a.pdf"} {
		leave(draft(filepath.Join(w.dir, name)), old, false)
		leave(draft(filepath.Join(w.dir, name)), time.Hour, true)
	}
	leave(draft(filepath.Join(w.vars["HOME"], ".local/state/ulika/bot-1-a.json")), old, false)
	leave(draft(filepath.Join(w.dir, "README.md")), old, true)
	for _, name := range []string{".ulika.toml20260804120000", "data/.env", "data/order1234567890123456"} {
		w.write(name, "the user's")
		leave(filepath.Join(w.dir, name), old, true)
	}

	for name, stay := range map[string]bool{"ulika-copy-123": false, "ulika-index-9": false, "ulika-copy-mine": true, "ulika-2026": true} {
		folder := filepath.Join(temp, name)
		w.must(os.MkdirAll(folder+"/read-only/inner", 0o700))
		w.must(os.Symlink(w.dir, folder+"/shared"))
		if !stay {
			w.must(os.Chmod(folder+"/read-only", 0o500))
		}
		leave(folder, old, stay)
	}
	w.must(os.Mkdir(temp+"/ulika-copy-5", 0o700))
	leave(temp+"/ulika-copy-5", time.Hour, true)
	inUse, remove, err := disk.Scratch(disk.ForCopy)
	w.must(err)
	defer remove()
	leave(inUse, old, true)

	w.run("4/21:30", "tick", "--dry-run")
	for path := range stays {
		if !disk.Exists(path) {
			t.Errorf("a dry run removed %s", path)
		}
	}
	w.run("4/21:30", "tick")
	for path, want := range stays {
		if disk.Exists(path) != want {
			t.Errorf("%s: want it kept: %t", path, want)
		}
	}
}
