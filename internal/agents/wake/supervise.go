package wake

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"ulika/internal/sys/command"
	"ulika/internal/sys/disk"
)

const (
	// keptOutput is how much of the end of an agent's output is kept.
	keptOutput = 64 << 10
	lookEvery  = 200 * time.Millisecond
)

// A Spec is all that a supervisor needs. It knows no workspace.
type Spec struct {
	Argv   []string      `json:"argv"`
	Folder string        `json:"folder"` // "" for an empty one
	Env    []string      `json:"env"`
	Prompt string        `json:"prompt"`
	RunFor time.Duration `json:"run_for"`
	// OnlyStdout leaves its standard error out of what is kept.
	OnlyStdout bool `json:"only_stdout,omitzero"`

	exports []string // the variables for the agent's commands alone, which go to the exportsFile
}

// Supervise runs the agent of the run whose folder this is, and ends it with all its processes when its time is up or a
// tick says so. A run can be supervised once: a second call finds no spec.
func Supervise(ctx context.Context, folder string) error {
	unlock, err := disk.Lock(ctx, folder, 5*time.Second) // a tick takes it for a moment to look
	if err != nil {
		return err
	}
	defer unlock()
	s := disk.Load[Spec](filepath.Join(folder, specFile))
	if err := os.Remove(filepath.Join(folder, specFile)); err != nil || len(s.Argv) == 0 {
		return errors.New("there is no run to start in " + folder)
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go cancelOnHalt(ctx, folder, cancel)

	if s.Folder == "" {
		if s.Folder, err = os.MkdirTemp("", "ulika-reader-"); err != nil {
			return err
		}
		defer os.RemoveAll(s.Folder)
	}
	output := &lastBytes{}
	runner := command.Runner{Dir: s.Folder, Env: s.Env, Timeout: s.RunFor, Stdin: strings.NewReader(s.Prompt), Gently: true, Stderr: output}
	if s.OnlyStdout {
		runner.Stderr = io.Discard
	}
	result := runner.Exec(ctx, output, s.Argv...)
	sweep(filepath.Base(folder))

	end := Ending{Cause: Failed, Reason: result.Reason}
	halt, _ := os.ReadFile(filepath.Join(folder, haltFile)) // most runs are not halted
	switch {
	case len(halt) > 0:
		end.Cause = Cause(halt)
	case result.Cause == "timeout":
		end.Cause = TimeUp
	case ctx.Err() != nil: // the machine is shutting down
		end.Cause = Lost
	case result.Outcome == command.OK:
		end.Cause = Finished
	}
	files := disk.Disk{}
	return errors.Join(files.Overwrite(filepath.Join(folder, outputFile), output.whole()), files.Save(filepath.Join(folder, endFile), end))
}

// cancelOnHalt also ends a run whose record is gone, since nothing could stop that one later.
func cancelOnHalt(ctx context.Context, folder string, cancel func()) {
	pace := time.NewTicker(lookEvery)
	defer pace.Stop()
	for !disk.Exists(filepath.Join(folder, haltFile)) && disk.Exists(filepath.Join(folder, runFile)) {
		select {
		case <-ctx.Done():
			return
		case <-pace.C:
		}
	}
	cancel()
}

// sweep kills the processes of a run that have left its process group, as the shells of agent programs do.
// It knows them by the run's variable.
func sweep(id string) {
	mark := Variable + "=" + id
	for range 5 { // one may start another meanwhile
		pids := processesWith(mark)
		if len(pids) == 0 {
			return
		}
		for _, pid := range pids {
			_ = syscall.Kill(pid, syscall.SIGKILL) // it may have ended
		}
	}
}

// processesWith returns the user's processes that have a variable.
func processesWith(variable string) (pids []int) {
	if runtime.GOOS == "darwin" {
		listed, _ := exec.Command("/bin/ps", "-xEww", "-o", "pid=,command=").Output() // with no list there is nothing to end
		for line := range strings.Lines(string(listed)) {
			if words := strings.Fields(line); slices.Contains(words, variable) {
				pid, _ := strconv.Atoi(words[0])
				pids = append(pids, pid)
			}
		}
		return slices.DeleteFunc(pids, func(pid int) bool { return pid <= 1 })
	}
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil || pid == os.Getpid() {
			continue
		}
		environ, _ := os.ReadFile(filepath.Join("/proc", entry.Name(), "environ")) // it may be another user's
		if slices.Contains(strings.Split(string(environ), "\x00"), variable) {
			pids = append(pids, pid)
		}
	}
	return pids
}

// lastBytes keeps the end of what is written to it.
type lastBytes struct {
	mu   sync.Mutex
	kept []byte
	cut  bool
}

func (b *lastBytes) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.kept = append(b.kept, p...)
	if len(b.kept) > keptOutput {
		b.kept = b.kept[len(b.kept)-keptOutput:]
		b.cut = true
	}
	return len(p), nil
}

// whole leaves out a first line that was cut, since half a secret would not be known for one.
func (b *lastBytes) whole() []byte {
	b.mu.Lock()
	defer b.mu.Unlock()
	if !b.cut {
		return b.kept
	}
	_, rest, _ := bytes.Cut(b.kept, []byte("\n"))
	return rest
}
