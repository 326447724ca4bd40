package setup

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"ulika/internal/app"
	"ulika/internal/sys/command"
	"ulika/internal/sys/disk"
	"ulika/internal/sys/text"
	"ulika/ledger"
)

// A Timer is how one workspace's tick is started: by systemd units or a crontab line.
type Timer struct {
	Program, Dir string
	env          func(string) string
}

// NewTimer returns the timer that runs a program in a workspace.
func NewTimer(a *app.App, program string) Timer { return Timer{program, a.Dir, a.Env} }

// Name is the same for a workspace however often it is installed.
func (t Timer) Name() string {
	name := disk.Name(t.Dir)
	return "ulika-" + name[len(name)-8:]
}

// A Unit is a systemd unit file.
type Unit struct {
	Path string `json:"path"`
	Text string `json:"text"`
}

// Units returns the service and the timer.
func (t Timer) Units() []Unit {
	folder := filepath.Join(cmp.Or(t.env("XDG_CONFIG_HOME"), filepath.Join(t.env("HOME"), ".config")), "systemd", "user")
	if t.system() {
		folder = "/etc/systemd/system"
	}
	quote := func(word string) string {
		return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "%", "%%", "\n", `\n`, "\r", `\r`).Replace(word) + `"`
	}
	described := strings.NewReplacer("%", "%%", `\`, "/").Replace(text.Short(t.Dir, 200))
	service := fmt.Sprintf(file("ulika.service"), described, quote(t.Program), quote(strings.ReplaceAll(t.Dir, "$", "$$")))
	if t.system() {
		service += "User=root\n" // which gives it a HOME
	}
	return []Unit{
		{filepath.Join(folder, t.Name()+".service"), service},
		{filepath.Join(folder, t.Name()+".timer"), fmt.Sprintf(file("ulika.timer"), described)},
	}
}

// system reports whether the units are the machine's: root has no session to linger.
func (t Timer) system() bool { return os.Geteuid() == 0 }

// CronLine returns the crontab line.
func (t Timer) CronLine() (string, error) {
	if strings.ContainsAny(t.Program+t.Dir, "\\\n\r") {
		return "", ledger.Refuse("cron cannot take a path with a backslash or a line break; rename the folder")
	}
	command := text.Shell(t.Program) + " -C " + text.Shell(t.Dir) + " tick"
	return "* * * * * " + strings.ReplaceAll(command, "%", `\%`) + " # " + t.Name(), nil
}

// HasSystemd reports whether systemd runs this machine.
func HasSystemd() bool { return disk.Exists("/run/systemd/system") }

func (t Timer) exec(ctx context.Context, argv ...string) (string, error) {
	runner := command.Runner{Timeout: 30 * time.Second, Env: []string{"LC_ALL=C"}}
	for _, name := range []string{"PATH", "HOME", "USER", "LOGNAME", "XDG_RUNTIME_DIR", "XDG_CONFIG_HOME", "DBUS_SESSION_BUS_ADDRESS"} {
		if value := t.env(name); value != "" {
			runner.Env = append(runner.Env, name+"="+value)
		}
	}
	result := runner.Exec(ctx, nil, argv...)
	if result.Outcome != command.OK {
		return "", fmt.Errorf("%s: %s: %s", strings.Join(argv, " "), result.Reason, text.Short(result.Output, 300))
	}
	return result.Stdout, nil
}

func (t Timer) systemctl(ctx context.Context, args ...string) error {
	if !t.system() {
		args = append([]string{"--user"}, args...)
	}
	_, err := t.exec(ctx, append([]string{"systemctl"}, args...)...)
	return err
}

// crontab returns the user's other lines, and whether ulika's was among them.
func (t Timer) crontab(ctx context.Context) (others []string, installed bool, err error) {
	table, err := t.exec(ctx, "crontab", "-l")
	if err != nil && !strings.Contains(err.Error(), "no crontab") {
		return nil, false, err
	}
	lines := slices.Collect(strings.Lines(table))
	all := len(lines)
	others = slices.DeleteFunc(lines, func(line string) bool { return strings.HasSuffix(strings.TrimSpace(line), " # "+t.Name()) })
	return others, len(others) < all, nil
}

func (t Timer) writeCrontab(ctx context.Context, lines []string) error {
	scratch, remove, err := disk.Scratch(disk.ForCrontab)
	if err != nil {
		return err
	}
	defer remove()
	var table []byte
	for _, line := range lines {
		table = fmt.Appendln(table, strings.TrimSuffix(line, "\n"))
	}
	path := filepath.Join(scratch, "table")
	if err := os.WriteFile(path, table, disk.Private); err != nil {
		return err
	}
	_, err = t.exec(ctx, "crontab", path)
	return err
}

// Lingers reports whether the user's units go on running after logout.
func (t Timer) Lingers(ctx context.Context) bool {
	if t.system() {
		return true
	}
	linger, _ := t.exec(ctx, "loginctl", "show-user", strconv.Itoa(os.Getuid()), "--property=Linger") // no answer is no lingering
	return strings.Contains(linger, "yes")
}

// Installed says which kind of timer is there: "systemd", "cron" or "".
func (t Timer) Installed(ctx context.Context) string {
	if disk.Exists(t.Units()[1].Path) {
		return "systemd"
	} else if _, installed, _ := t.crontab(ctx); installed { // a machine with no cron has no line
		return "cron"
	}
	return ""
}
