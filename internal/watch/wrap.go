package watch

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"ulika/internal/run"
	"ulika/internal/text"
)

const (
	tailBytes = 8 << 10
	tailLines = 5
)

// Wrap runs a job as if nothing stood around it: its input, output, signals and
// exit code pass through. It returns that code and the job's last lines.
func Wrap(argv []string, stdin io.Reader, stdout, stderr io.Writer, secret string) (code int, last []string) {
	kept := &tail{}
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = stdin, io.MultiWriter(kept, stdout), io.MultiWriter(kept, stderr)
	cmd.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool { return strings.HasPrefix(variable, "ULIKA_TOKEN=") })
	cmd.WaitDelay = time.Second // a background child may hold the pipes
	signals := make(chan os.Signal, 8)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT, syscall.SIGUSR1, syscall.SIGUSR2, syscall.SIGPIPE)
	defer close(signals)
	defer signal.Stop(signals)
	if err := cmd.Start(); err != nil {
		fmt.Fprintln(stderr, "ulika:", err)
		if errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist) {
			return 127, nil
		}
		return 126, nil
	}
	go func() {
		for received := range signals {
			_ = cmd.Process.Signal(received) // it may have ended
		}
	}()
	_ = cmd.Wait() // its state says all
	if code = cmd.ProcessState.ExitCode(); code < 0 {
		status, _ := cmd.ProcessState.Sys().(syscall.WaitStatus)
		code = 128 + int(status.Signal())
	}
	lines := text.Lines(run.Redact(strings.ToValidUTF8(string(kept.data), ""), secret))
	for _, line := range lines[max(0, len(lines)-tailLines):] {
		last = append(last, text.Cut(line, 200))
	}
	return code, last
}

// A tail keeps the end of what two streams write to it.
type tail struct {
	mu   sync.Mutex
	data []byte
}

func (t *tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.data = append(t.data, p[max(0, len(p)-tailBytes):]...)
	t.data = t.data[max(0, len(t.data)-tailBytes):]
	return len(p), nil
}
