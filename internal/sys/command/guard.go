package command

import (
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"time"
)

// A guard ends a command's process group if ulika dies while the command runs, as it may by SIGKILL or a panic.
// It is a shell that reads from a pipe what to kill: a process id, or a negative one for a group.
// Then it waits for the pipe to close, which the kernel does however ulika ends.
type guard struct {
	shell *exec.Cmd
	pipe  *os.File
}

const (
	guardKills = `read target || exit; read end; kill -s KILL -- "$target"`
	guardWarns = `read target || exit; read end; kill -s TERM -- "$target" && sleep 1 && kill -s KILL -- "$target"`
	nameGroup  = `echo -$$ >&3 && exec "$@" 3>&-`
)

func startGuard(gently bool) (*guard, error) {
	reader, pipe, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	script := guardKills
	if gently {
		script = guardWarns
	}
	shell := exec.Command("/bin/sh", "-c", script, "ulika-guard")
	shell.Dir, shell.Stdin = "/", reader
	shell.Env = []string{"PATH=" + systemPath}
	shell.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // so that a signal to ulika's whole group spares it
	if err := shell.Start(); err != nil {
		pipe.Close()
		return nil, err
	}
	return &guard{shell, pipe}, nil
}

// dismiss ends the guard before its pipe, so that what a finished command left in the background goes on.
func (g *guard) dismiss() {
	_ = g.shell.Process.Kill() // it fails only if the guard has ended
	_ = g.shell.Wait()
	g.pipe.Close()
}

// runGuarded runs a command that leads a process group. The command names its group to the guard before it does anything.
func (r Runner) runGuarded(cmd *exec.Cmd) error {
	if r.Quick {
		return r.runQuick(cmd)
	}
	g, err := startGuard(r.Gently)
	if err != nil {
		return err
	}
	defer g.dismiss()
	cmd.Args = append([]string{"/bin/sh", "-c", nameGroup, "sh", cmd.Path}, cmd.Args[1:]...)
	cmd.Path, cmd.ExtraFiles = "/bin/sh", []*os.File{g.pipe}
	return cmd.Run()
}

// quickTime is how long a Quick program runs with no guard, which costs as much as most calls of git do.
const quickTime = 20 * time.Millisecond

func (r Runner) runQuick(cmd *exec.Cmd) error {
	if err := cmd.Start(); err != nil {
		return err
	}
	ended := make(chan error, 1)
	go func() { ended <- cmd.Wait() }()
	select {
	case err := <-ended:
		return err
	case <-time.After(quickTime):
	}
	defer guardStarted(-cmd.Process.Pid, r.Gently)()
	return <-ended
}

// KillWithUlika has one process killed if ulika dies before dismiss is called.
func KillWithUlika(process *os.Process) (dismiss func()) {
	return guardStarted(process.Pid, false)
}

// guardStarted guards a process that is running already. If no guard can start, the process goes on without one.
func guardStarted(target int, gently bool) (dismiss func()) {
	g, err := startGuard(gently)
	if err != nil {
		return func() {}
	}
	fmt.Fprintln(g.pipe, target)
	return g.dismiss
}
