// Package command is the one runner for proofs, probes, costs, branches and git: a
// command or a GET, bounded in time and output, that ends in ok, fail or unknown.
package command

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/netip"
	"os/exec"
	"path"
	"slices"
	"strings"
	"syscall"
	"time"

	"ulika/internal/sys/proxy"
	"ulika/internal/sys/secret"
	"ulika/internal/sys/shell"
	"ulika/internal/sys/text"
)

// An Outcome is how a check ended. Unknown means "could not check".
type Outcome string

// The outcomes.
const (
	OK      Outcome = "ok"
	Fail    Outcome = "fail"
	Unknown Outcome = "unknown"
)

// Withheld is the Cause of a command or a request that ulika did not let start.
const Withheld = "withheld"

// MaxOutput is how much output is kept. The rest is read and discarded.
const MaxOutput = 1 << 20

// A Result is what a command or a request gave.
type Result struct {
	Outcome Outcome
	Code    int    // the exit code or HTTP status; -1 if there is none
	Reason  string // the same in words
	Cause   string // when the Code does not say it: timeout, name, certificate, connection, proxy, loop, redirect or Withheld
	Output  string // standard output and error, or the body, with secrets blanked
	Stdout  string // standard output alone; Exec leaves its secrets in, since what git prints there is data
	Cut     bool   // there was more than MaxOutput

	Unstarted bool // nothing of the command ran
	Sandboxed bool
	Advice    string // what to do if its rights were too narrow

	Elsewhere string      // the host of the other site, for the Cause redirect
	Cert      Certificate // of an https site
}

// A Runner runs commands in one folder with one small environment.
type Runner struct {
	Dir     string
	Env     []string
	Proxy   proxy.Vars // for requests, and for commands unless Env names one
	Timeout time.Duration
	Secrets secret.Set // are blanked out of the output
	Limit   int        // of output kept; MaxOutput when zero
	Stdin   io.Reader  // nothing when nil
	Stderr  io.Writer  // if set, takes the standard error, unbounded
	Gently  bool       // asks a program to stop a moment before killing it, so that it can remove its locks
	Quick   bool       // the program mostly ends at once, so it gets a guard only if it has not

	// Interpreter is the shell with its options; /bin/sh when nil.
	Interpreter []string

	Insecure bool // Get takes any certificate
	// MayReach, if set, can refuse Get a host by the address that it turns out to have.
	MayReach func(host string, address netip.Addr) error

	// StandIn, if set, takes the place of sh, where a process costs too much.
	StandIn func(command string) Result
}

// Shell runs a command by sh -c.
func (r Runner) Shell(ctx context.Context, command string) Result {
	return r.ShellUnder(ctx, nil, command)
}

// ShellUnder is Shell with a wrapper's words before sh.
func (r Runner) ShellUnder(ctx context.Context, wrapper []string, command string) Result {
	if r.StandIn != nil {
		return r.StandIn(command)
	}
	interpreter := r.Interpreter
	if interpreter == nil {
		interpreter = []string{"/bin/sh"}
	}
	result := r.Exec(ctx, nil, slices.Concat(wrapper, interpreter, []string{"-c", command})...)
	result.Stdout = r.blank(result.Stdout)
	if gaveNoVerdict(command, result.Code) {
		result.Outcome = Unknown
	}
	return result
}

// gaveNoVerdict reports whether an exit code says that a command could not make its check.
func gaveNoVerdict(script string, code int) bool {
	switch code {
	case 124, 126, 127, 255: // timeout's limit, not executable, not found, and ssh with no connection
		return true
	case 5, 6, 7, 28, 35, 52, 56, 60: // curl's faults of the network
		calls, _ := shell.Calls(script) // a script that cannot be parsed ends with another code
		return slices.ContainsFunc(calls, namesCurl)
	}
	return false
}

// namesCurl also finds curl behind a wrapper, and in a command that is handed to ssh.
func namesCurl(call shell.Call) bool {
	return slices.ContainsFunc(strings.Fields(strings.Join(call.Words, " ")), func(word string) bool {
		return path.Base(word) == "curl"
	})
}

// Exec runs a program, and ends its whole process group at the timeout, or when
// ulika ends. If stdout is not nil, it takes the standard output, unbounded.
func (r Runner) Exec(ctx context.Context, stdout io.Writer, argv ...string) Result {
	ctx, cancel := context.WithTimeout(ctx, r.Timeout)
	defer cancel()
	out, errs := r.buffer(), r.buffer()
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Dir = r.Dir
	cmd.Env = r.environ()
	cmd.Stdin, cmd.Stdout, cmd.Stderr = r.Stdin, out, errs
	if stdout != nil {
		cmd.Stdout = stdout
	}
	if r.Stderr != nil {
		cmd.Stderr = r.Stderr
	}
	// A session of its own is a process group too, and has no terminal to prompt at.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	signal := syscall.SIGKILL
	if r.Gently {
		signal = syscall.SIGTERM
	}
	stopped := false
	cmd.Cancel = func() error {
		stopped = true
		return syscall.Kill(-cmd.Process.Pid, signal)
	}
	cmd.WaitDelay = time.Second // a background child may hold the pipes, and a program may ignore SIGTERM
	err := r.runGuarded(cmd)
	if stopped && r.Gently {
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) // there may be nothing left of the group
	}

	result := Result{Outcome: Unknown, Code: -1, Stdout: out.text(), Cut: out.cut || errs.cut}
	result.Output = result.Stdout
	if len(errs.data) > 0 {
		if result.Output != "" && !strings.HasSuffix(result.Output, "\n") {
			result.Output += "\n"
		}
		result.Output += errs.text()
	}
	result.Output = r.blank(result.Output)
	switch state := cmd.ProcessState; {
	case state != nil && state.Exited():
		result.Code, result.Outcome = state.ExitCode(), Fail
		result.Reason = fmt.Sprint("exit ", result.Code)
		if result.Code == 0 {
			result.Outcome = OK
		}
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		result.Cause, result.Reason = "timeout", fmt.Sprint("timed out after ", r.Timeout)
	case state == nil:
		result.Reason = fmt.Sprint("could not start: ", err)
		result.Unstarted = cmd.Process == nil
	default:
		result.Reason = "ended by " + state.String()
	}
	return result
}

// environ is never nil, which would hand a program all of ulika's variables.
func (r Runner) environ() []string {
	env := append([]string{}, r.Env...)
	if proxy.From(func(name string) string { return Variable(env, name) }) != nil {
		return env
	}
	return slices.Insert(env, 0, r.Proxy.Environ()...)
}

func readable(output string) string {
	return strings.ToValidUTF8(text.WithoutEscapes(output), "\ufffd")
}

func (r Runner) blank(output string) string {
	return r.Secrets.Blank(output)
}

func (r Runner) buffer() *bounded { return &bounded{limit: cmp.Or(r.Limit, MaxOutput)} }

// bounded keeps the start of what is written to it.
type bounded struct {
	data  []byte
	limit int
	cut   bool
}

func (b *bounded) Write(p []byte) (int, error) {
	keep := min(len(p), b.limit-len(b.data))
	b.data = append(b.data, p[:keep]...)
	b.cut = b.cut || keep < len(p)
	return len(p), nil
}

// text returns what was kept, without a word that the limit cut in two: half a secret would not be known for one.
func (b *bounded) text() string {
	const longestSecret = 512
	kept := b.data
	if b.cut {
		from := max(0, len(kept)-longestSecret)
		kept = kept[:from+bytes.LastIndexAny(kept[from:], " \t\n\"")+1]
	}
	return readable(string(kept))
}
