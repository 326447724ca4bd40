package wake

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"ulika/internal/config"
	"ulika/internal/sys/command"
	"ulika/internal/sys/disk"
	"ulika/internal/sys/text"
)

// A Launcher starts the supervisor of the run whose folder this is, so that it outlives the tick.
type Launcher func(ctx context.Context, folder string, runFor time.Duration) error

// Detached returns the Launcher that starts this very program.
func Detached(w *config.Workspace) Launcher {
	return func(ctx context.Context, folder string, runFor time.Duration) error {
		self, err := os.Executable()
		if err != nil {
			return err
		}
		// A machine's service that runs as a user may have no systemd of that user's to ask. A child then lives as long as the service.
		if w.Env("INVOCATION_ID") != "" && inService() && (os.Getuid() == 0 || w.RuntimeDir() != "") {
			return asUnit(ctx, w.RuntimeDir(), self, folder, runFor)
		}
		supervisor := exec.Command(self, "supervise")
		supervisor.Dir = folder
		supervisor.Env = []string{}
		supervisor.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
		if err := supervisor.Start(); err != nil {
			return err
		}
		go func() { _ = supervisor.Wait() }() // under `ulika run` it would stay as a zombie
		return nil
	}
}

// inService reports whether systemd will kill all that this process has started, as soon as it ends.
func inService() bool {
	groups, _ := os.ReadFile("/proc/self/cgroup") // with none there is no systemd
	return slices.ContainsFunc(text.Lines(string(groups)), func(group string) bool { return strings.HasSuffix(group, ".service") })
}

// asUnit gives the supervisor a unit of its own, which ends with it.
func asUnit(ctx context.Context, runtimeDir, self, folder string, runFor time.Duration) error {
	argv := []string{"systemd-run", "--quiet", "--collect", "--unit=ulika-agent-" + filepath.Base(folder),
		"--description=An agent that ulika woke", "--working-directory=" + folder,
		fmt.Sprintf("--property=RuntimeMaxSec=%d", int((runFor + time.Minute).Seconds()))}
	if os.Getuid() != 0 {
		argv = append(argv, "--user")
	}
	runner := command.Runner{Dir: "/", Env: []string{"XDG_RUNTIME_DIR=" + runtimeDir}, Timeout: 20 * time.Second}
	if result := runner.Exec(ctx, nil, append(argv, "--", self, "supervise")...); result.Outcome != command.OK {
		return fmt.Errorf("systemd-run: %s: %s", result.Reason, text.FirstLine(result.Output))
	}
	return nil
}

// awaitStart waits until the supervisor has taken the run over, so that the rest of the tick sees it as running.
func awaitStart(ctx context.Context, folder string) error {
	ctx, cancel := context.WithTimeout(ctx, 20*time.Second)
	defer cancel()
	pace := time.NewTicker(5 * time.Millisecond)
	defer pace.Stop()
	for disk.Exists(filepath.Join(folder, specFile)) {
		select {
		case <-ctx.Done():
			return errors.New("its supervisor did not start")
		case <-pace.C:
		}
	}
	return nil
}

// AwaitEnd waits until a run's supervisor has ended, and with it the agent.
func (s Store) AwaitEnd(ctx context.Context, run Run, patience time.Duration) error {
	unlock, err := disk.Lock(ctx, s.Folder(run.ID), patience)
	if err == nil {
		unlock()
	}
	return err
}
