package setup

import (
	"context"
	"fmt"
	"runtime"
	"strings"
	"time"

	"ulika/internal/app"
	"ulika/internal/sys/command"
	"ulika/internal/sys/disk"
	"ulika/internal/sys/text"
)

// A Timer is how one workspace's tick is started: by systemd units, a launchd agent or a crontab line.
type Timer struct {
	Program, Dir string

	env        func(string) string
	runtimeDir string // where the user's systemd listens, or ""
	mac        bool
	root       string // of the machine's own folders, such as /etc and /proc
}

// NewTimer returns the timer that runs a program in a workspace.
func NewTimer(a *app.App, program string) Timer {
	return Timer{Program: program, Dir: a.Dir, env: a.Env, runtimeDir: a.RuntimeDir(), mac: runtime.GOOS == "darwin", root: "/"}
}

// Name is the same for a workspace however often it is installed.
func (t Timer) Name() string {
	name := disk.Name(t.Dir)
	return "ulika-" + name[len(name)-8:]
}

// A scheduler is one of the programs that can start the tick.
type scheduler interface {
	title() string
	plan() (Plan, error)
	// answers reports whether it can be given a timer from here.
	answers(ctx context.Context) bool
	// start installs or renews its timer.
	start(ctx context.Context, plan Plan, log *Log) error
	// remove takes its timer away with all that it left, and does nothing if there is none.
	remove(ctx context.Context, log *Log) error
	state(ctx context.Context) timerState
}

// A timerState is what a scheduler says of its timer. The zero one is no timer.
type timerState struct {
	name     string // such as ulika-1a2b3c4d.timer
	outdated bool   // it is not as this program would write it
	fault    string // why it does not fire, or will not for long
	fix      string
	log      string // where to look when it fires and no tick follows
}

func (s timerState) installed() bool { return s.name != "" }

const reinstall = "run `ulika install`"

// native returns the system's own scheduler.
func (t Timer) native() scheduler {
	if t.mac {
		return launchd{t}
	}
	return t.systemd()
}

// schedulers returns all that may hold a timer of this workspace.
func (t Timer) schedulers() []scheduler {
	return append([]scheduler{t.native(), crontab{t}}, t.packaged()...)
}

// choose prefers the system's own scheduler. It does not answer a user who has no login session, and cron does.
func (t Timer) choose(ctx context.Context, cron bool) scheduler {
	if native := t.native(); !cron && native.answers(ctx) {
		return native
	}
	return crontab{t}
}

// otherThan returns the one that choose passed over.
func (t Timer) otherThan(chosen scheduler) scheduler {
	if _, isCron := chosen.(crontab); isCron {
		return t.native()
	}
	return crontab{t}
}

// state returns that of the workspace's timer, whichever scheduler has it. Of several, one that works counts.
func (t Timer) state(ctx context.Context) (found timerState) {
	for _, s := range t.schedulers() {
		if state := s.state(ctx); state.installed() && (!found.installed() || found.fault != "" && state.fault == "") {
			found = state
		}
	}
	return found
}

// A Plan is what Install would write.
type Plan struct {
	Units []Unit `json:"units,omitzero"`
	Cron  string `json:"cron,omitzero"`
}

// A Unit is a file of systemd's or launchd's.
type Unit struct {
	Path string `json:"path"`
	Text string `json:"text"`
}

// Plan returns the timer's files, or its crontab line.
func (t Timer) Plan(cron bool) (Plan, error) {
	if cron {
		return crontab{t}.plan()
	}
	return t.native().plan()
}

func (p Plan) String() string {
	var parts []string
	for _, unit := range p.Units {
		parts = append(parts, "# "+unit.Path+"\n"+unit.Text)
	}
	return p.Cron + strings.TrimSpace(strings.Join(parts, "\n"))
}

func (p Plan) write() error {
	for _, unit := range p.Units {
		disk.RemoveDrafts(unit.Path, time.Now()) // of a run that crashed
		if err := (disk.Disk{}).Write(unit.Path, []byte(unit.Text), disk.Public); err != nil {
			return err
		}
	}
	return nil
}

// written reports whether the plan's files are there, as it has them.
func (p Plan) written() bool {
	for _, unit := range p.Units {
		if there, _ := disk.Text(unit.Path); string(there) != unit.Text { // an unreadable one differs
			return false
		}
	}
	return true
}

func (t Timer) exec(ctx context.Context, argv ...string) (string, error) {
	runner := command.Runner{Timeout: 90 * time.Second, Env: []string{"LC_ALL=C"}} // a busy systemd reloads slowly
	for _, name := range []string{"PATH", "HOME", "USER", "LOGNAME", "XDG_CONFIG_HOME"} {
		if value := t.env(name); value != "" {
			runner.Env = append(runner.Env, name+"="+value)
		}
	}
	if t.runtimeDir != "" {
		runner.Env = append(runner.Env, "XDG_RUNTIME_DIR="+t.runtimeDir)
	}
	result := runner.Exec(ctx, nil, argv...)
	if result.Outcome != command.OK {
		return "", fmt.Errorf("%s: %s: %s", strings.Join(argv, " "), result.Reason, text.Short(result.Output, 300))
	}
	return result.Stdout, nil
}

func (t Timer) succeeds(ctx context.Context, argv ...string) bool {
	_, err := t.exec(ctx, argv...)
	return err == nil
}
