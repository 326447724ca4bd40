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

	"ulika/internal/sys/command"
	"ulika/internal/sys/secret"
	"ulika/internal/sys/text"
)

const (
	tailBytes = 8 << 10
	tailLines = 5
)

// Wrap runs a job as if nothing stood around it: its input, output, signals and
// exit code pass through. It returns that code and the job's last lines, with secrets blanked.
func Wrap(argv []string, stdin io.Reader, stdout, stderr io.Writer, secrets secret.Set) (code int, last []string) {
	kept := &tail{}
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = stdin, io.MultiWriter(kept, stdout), io.MultiWriter(kept, stderr)
	cmd.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool { return strings.HasPrefix(variable, "ULIKA_TOKEN=") })
	cmd.WaitDelay = time.Second // a background child may hold the pipes
	signals := make(chan os.Signal, 8)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM, syscall.SIGQUIT, syscall.SIGUSR1, syscall.SIGUSR2, syscall.SIGPIPE)
	if !signal.Ignored(syscall.SIGHUP) { // under nohup, the job is to ignore it too
		signal.Notify(signals, syscall.SIGHUP)
	}
	defer close(signals)
	defer signal.Stop(signals)
	if err := cmd.Start(); err != nil {
		fmt.Fprintln(stderr, "ulika:", err)
		if errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist) {
			return 127, nil
		}
		return 126, nil
	}
	defer command.KillWithUlika(cmd.Process)() // the one signal that cannot be passed on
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
	lines := text.Lines(secrets.Blank(kept.text()))
	for _, line := range lines[max(0, len(lines)-tailLines):] {
		last = append(last, text.Cut(line, 200))
	}
	return code, last
}

// A tail keeps the end of what two streams write to it.
type tail struct {
	mu   sync.Mutex
	data []byte
	cut  bool
}

// text returns what was kept, without a word that was cut in two: half a secret would not be known for one.
func (t *tail) text() string {
	const longestSecret = 512
	kept := string(t.data)
	if t.cut {
		if end := strings.IndexAny(kept[:longestSecret], " \t\n\""); end >= 0 {
			kept = kept[end:]
		} else {
			kept = kept[longestSecret:]
		}
	}
	lines := strings.Split(strings.ToValidUTF8(text.WithoutEscapes(kept), ""), "\n")
	for i, line := range lines { // a progress bar draws over itself, and what a terminal shows is its last state
		line = strings.TrimRight(line, "\r ")
		lines[i] = line[strings.LastIndex(line, "\r")+1:]
	}
	return strings.Join(lines, "\n")
}

func (t *tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.cut = t.cut || len(t.data)+len(p) > tailBytes
	t.data = append(t.data, p[max(0, len(p)-tailBytes):]...)
	t.data = t.data[max(0, len(t.data)-tailBytes):]
	return len(p), nil
}
