package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"reflect"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"ulika/internal/agents/wake"
	"ulika/internal/app"
	"ulika/internal/config"
	"ulika/internal/sys/disk"
	"ulika/internal/sys/sandbox"
	"ulika/ledger"
)

// A cli is one run of the program.
type cli struct {
	cwd            string
	env            func(string) string
	environ        []string // all that env can give, to learn which secrets it holds
	stdin          io.Reader
	stdout, stderr io.Writer

	self        string // the path by which this program was called, if that is a whole one
	dir         string
	json        bool
	disk        disk.Disk
	sandbox     *sandbox.Sandbox // if set, it takes the place of the machine's
	launch      wake.Launcher    // if set, it takes the place of a new process
	longRunning bool             // so a clock set by ULIKA_NOW must advance
	stdoutTaken bool             // by the command itself, so printed messages go to standard error
	started     bool             // the command line was understood
	code        int              // the exit code of a command that ends with no error
}

// A handler does a command's work. A result that is not nil or zero is printed, even beside an error.
type handler func(ctx context.Context, args []string) (fmt.Stringer, error)

// endingSignals are those after which a command ends in good order. Under nohup, a hang-up stays ignored.
func endingSignals() []os.Signal {
	if signal.Ignored(syscall.SIGHUP) {
		return []os.Signal{os.Interrupt, syscall.SIGTERM}
	}
	return []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP}
}

// command makes a command. A signal ends its context, and so its children.
func (c *cli) command(use, short, example string, args cobra.PositionalArgs, handle handler) *cobra.Command {
	return &cobra.Command{
		Use: use, Short: short, Example: "  " + strings.ReplaceAll(example, "\n", "\n  "), Args: args,
		RunE: func(command *cobra.Command, args []string) error {
			c.started = true
			ctx, stop := signal.NotifyContext(command.Context(), endingSignals()...)
			defer stop()
			context.AfterFunc(ctx, stop) // a second signal is not caught
			result, err := handle(ctx, args)
			if !c.worthPrinting(result, err) {
				return err
			}
			return cmp.Or(err, c.print(result))
		},
	}
}

// worthPrinting reports whether a result says anything that its error does not.
func (c *cli) worthPrinting(result fmt.Stringer, err error) bool {
	switch {
	case result == nil:
		return false
	case err == nil:
		return true
	case reflect.ValueOf(result).IsZero():
		return false
	default:
		return c.json || result.String() != err.Error()
	}
}

func (c *cli) print(result fmt.Stringer) (err error) {
	var line []byte
	if c.json {
		line, err = disk.Line(result)
	} else if text := result.String(); text != "" {
		line = []byte(text + "\n")
	}
	_, writeErr := c.stdout.Write(line)
	return cmp.Or(err, writeErr)
}

// inWorkspace makes a command that works on the workspace that open gives.
func (c *cli) inWorkspace(open func() (*app.App, error), use, short, example string, args cobra.PositionalArgs,
	do func(context.Context, *app.App, []string) (fmt.Stringer, error)) *cobra.Command {
	return c.command(use, short, example, args, func(ctx context.Context, args []string) (fmt.Stringer, error) {
		a, err := open()
		if err != nil {
			return nil, err
		}
		return do(ctx, a, args)
	})
}

// usable opens a workspace whose settings can be used.
func (c *cli) usable() (*app.App, error) {
	return c.ifUsable(c.open())
}

// usableByAgent is usable for an agent's verb or MCP call.
func (c *cli) usableByAgent() (*app.App, error) {
	return c.ifUsable(c.openForAgent())
}

func (c *cli) ifUsable(a *app.App, err error) (*app.App, error) {
	if err != nil {
		return nil, err
	}
	if !a.MayRun() {
		return nil, a.Broken
	}
	c.warn(a)
	var once sync.Once
	a.Store.File.Unreadable = func(first ledger.Problem, count int) {
		once.Do(func() {
			fmt.Fprintf(c.stderr, "ulika: warning: ledger line %d: %s (unreadable lines: %d; see `ulika doctor`)\n",
				first.Line, first.Reason, count)
		})
	}
	if terminal(c.stderr) {
		a.Store.File.Progress = c.progress()
	}
	return a, nil
}

// warn reports broken settings and a stopped timer. Every command does, since a stopped timer sends no alert.
func (c *cli) warn(a *app.App) {
	if a.Broken != nil && a.LastGood {
		fmt.Fprintf(c.stderr, "ulika: warning: %v (the last good settings are in use)\n", a.Broken)
	} else if a.Broken != nil {
		fmt.Fprintf(c.stderr, "ulika: warning: %v\n", a.Broken)
	}
	if stopped := a.Memory().Stopped(a.Now()); stopped != "" {
		fmt.Fprintln(c.stderr, "ulika: warning:", stopped)
	}
}

// progress shows a long read of the ledger.
func (c *cli) progress() func(done, total int64) {
	const long = 16 << 20
	shown := int64(-1)
	return func(done, total int64) {
		percent := 100 * done / total
		if done == total && shown >= 0 {
			shown = -1
			fmt.Fprint(c.stderr, "\r\033[K")
		} else if total > long && percent != shown && percent < 99 {
			shown = percent
			fmt.Fprintf(c.stderr, "\rReading the ledger: %d%%", percent)
		}
	}
}

func terminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

func (c *cli) find() (string, error) {
	dir, err := config.Find(c.dir, c.cwd, c.env)
	if err != nil {
		return "", ledger.Refusal(err.Error())
	}
	return dir, nil
}

// open opens the workspace, whatever is broken in it.
func (c *cli) open() (*app.App, error) {
	opener, err := c.opener()
	if err != nil {
		return nil, err
	}
	return opener(), nil
}

// opener finds the workspace once, for a command that opens it again and again.
func (c *cli) opener() (func() *app.App, error) {
	dir, err := c.find()
	if err != nil {
		return nil, err
	}
	clock, err := c.clock()
	return func() *app.App {
		a := app.New(c.load(dir), clock, c.messages())
		a.Launch = c.launch
		return a
	}, err
}

// openForAgent opens the workspace for an agent. Its settings are trusted less, since the agent may have written them.
func (c *cli) openForAgent() (*app.App, error) {
	dir, err := c.find()
	if err != nil {
		return nil, err
	}
	clock, err := c.clock()
	if err != nil {
		return nil, err
	}
	w, err := config.LoadForAgent(dir, c.env, c.disk)
	if err != nil {
		return nil, err
	}
	w.Environ = c.environ
	w.CallerDir = c.cwd
	w.Sandbox = cmp.Or(c.sandbox, w.Sandbox)
	return app.New(w, clock, c.messages()), nil
}

// messages returns where messages are printed when there is no token.
func (c *cli) messages() io.Writer {
	if c.json || c.stdoutTaken {
		return c.stderr
	}
	return c.stdout
}

func (c *cli) load(dir string) *config.Workspace {
	w := config.Load(dir, c.env, c.disk)
	w.Environ = c.environ
	w.Sandbox = cmp.Or(c.sandbox, w.Sandbox)
	return w
}

func (c *cli) clock() (func() time.Time, error) {
	if c.env("ULIKA_NOW") == "" {
		return time.Now, nil
	}
	set, err := time.Parse(time.RFC3339, c.env("ULIKA_NOW"))
	if err != nil {
		return nil, ledger.Refuse("ULIKA_NOW is not an RFC 3339 time such as 2026-08-04T08:30:00+05:00; mend it or unset it")
	}
	if c.longRunning {
		began := time.Now()
		return func() time.Time { return set.Add(time.Since(began)) }, nil
	}
	return func() time.Time { return set }, nil
}
