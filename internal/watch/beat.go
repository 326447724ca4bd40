package watch

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"ulika/internal/sys/command"
	"ulika/internal/sys/disk"
	"ulika/internal/sys/secret"
	"ulika/internal/sys/text"
	"ulika/schedule"
)

const (
	statesFile = "watches.json"
	// sleepGap is the gap between two ticks past which the machine was asleep.
	sleepGap = time.Hour
	// slotLead is how much before its slot a job may end and still count for it.
	slotLead = time.Minute
)

// A Beat is what a job has last said of itself.
type Beat struct {
	Started time.Time `json:"started,omitzero"` // the earliest start with no end yet
	OK      time.Time `json:"ok,omitzero"`
	Failed  time.Time `json:"failed,omitzero"` // if that was its last end
	Code    int       `json:"code,omitzero"`
	Tail    []string  `json:"tail,omitzero"`
}

// Files is where jobs leave their beats, and the tick how the watches stand.
type Files struct {
	BeatDir, StateDir string
	Disk              disk.Disk
}

func (f Files) path(name string) string { return filepath.Join(f.BeatDir, disk.Name(name)+".json") }

// States reads how the watches stood at the last tick.
func (f Files) States() States {
	return disk.OrEmpty(disk.Load[States](filepath.Join(f.StateDir, statesFile)))
}

// Save writes them. Only the tick may.
func (f Files) Save(states States) error {
	return f.Disk.Save(filepath.Join(f.StateDir, statesFile), states)
}

// Beat returns a job's beat.
func (f Files) Beat(name string) Beat { return disk.Load[Beat](f.path(name)) }

// Start records that a job has begun.
func (f Files) Start(name string, now time.Time) error {
	beat := f.Beat(name)
	if beat.Started.IsZero() || beat.Started.After(now) {
		beat.Started = now
	}
	return f.Disk.Save(f.path(name), beat)
}

// Pass records that a job has ended well.
func (f Files) Pass(name string, now time.Time) error {
	return f.Disk.Save(f.path(name), Beat{OK: now})
}

// Fail records that a job has failed, with its exit code if known and its last lines.
func (f Files) Fail(name string, now time.Time, code int, tail []string) error {
	return f.Disk.Save(f.path(name), Beat{OK: f.Beat(name).OK, Failed: now, Code: code, Tail: tail})
}

// Listen judges a heartbeat, given when the tick before this one ran.
func (s States) Listen(w Watch, beat Beat, lastTick, now time.Time) {
	state := s[w.Name]
	if spec := fmt.Sprint(w.Slot, w.Period); state.Spec != spec || !schedule.Believable(state.Seen, now) {
		state = State{Spec: spec, Seen: now}
	}
	from := state.Seen
	if schedule.Believable(beat.OK, now) && !beat.OK.Before(from) {
		if from = beat.OK; w.Period == 0 {
			from = from.Add(slotLead)
		}
	}
	// The grace runs from the start of a job that is running, else from its next slot.
	status, since := Running, beat.Started
	if since.IsZero() || !schedule.Believable(since, now) {
		if status, since = Late, from.Add(w.Period); w.Period == 0 {
			since = w.Slot.Next(from)
		}
		if beat.OK.IsZero() {
			status = Never
		}
	}
	fellInGap := since.After(lastTick) || status == Running && since.Add(w.Grace).After(lastTick)
	if !lastTick.IsZero() && now.Sub(lastTick) > sleepGap && fellInGap && !since.After(now) && !state.Excused.Equal(since) {
		state.Excused, state.Woke = since, now
	}
	deadline := since.Add(w.Grace)
	if state.Excused.Equal(since) {
		deadline = state.Woke.Add(w.Grace)
	}
	switch {
	case !beat.Failed.IsZero():
		state.Status, state.Since, state.Sample = Failed, beat.Failed, Sample{Code: beat.Code, Output: beat.Tail}
	case !now.Before(deadline):
		state.Status, state.Since, state.Sample = status, since, Sample{}
	case status == Running && state.Status.Bad() && !beat.OK.After(state.Since): // to start is not yet to recover
	case status != Never && !beat.OK.IsZero():
		state.Status, state.Since, state.Sample = OK, beat.OK, Sample{}
	default:
		state.Status = ""
	}
	s[w.Name] = state
}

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
