package run

import (
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"time"
)

// A guard ends a command's process group if ulika dies while the command runs, as it may by SIGKILL or a panic.
// It is a shell that reads the group's id from a pipe, and then waits for the pipe to close, which the
// kernel sees to however ulika ends.
type guard struct {
	shell *exec.Cmd
	pipe  *os.File
}

const (
	guardKills = `read group || exit; read end; kill -s KILL -- "-$group"`
	guardWarns = `read group || exit; read end; kill -s TERM -- "-$group" && sleep 1 && kill -s KILL -- "-$group"`
	nameGroup  = `echo $$ >&3 && exec "$@" 3>&-`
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
	shell.Env = []string{"PATH=/usr/bin:/bin:" + os.Getenv("PATH")}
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
	if g, err := startGuard(r.Gently); err == nil { // a program under way is not failed for want of a guard
		defer g.dismiss()
		fmt.Fprintln(g.pipe, cmd.Process.Pid)
	}
	return <-ended
}
