package setup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"

	"ulika/internal/sys/disk"
	"ulika/internal/sys/text"
	"ulika/ledger"
)

// systemd starts the tick by a timer and a service.
type systemd struct {
	Timer
	unit   string // their name, with no suffix
	system bool   // they are the machine's units, and not the user's
}

// systemd returns the units that install writes. Root's are the machine's, since root has no session to linger.
func (t Timer) systemd() systemd { return systemd{t, t.Name(), os.Geteuid() == 0} }

// packaged returns the instances of the package's ulika@ units that the user has enabled for this workspace.
func (t Timer) packaged() (instances []scheduler) {
	links, _ := os.ReadDir(filepath.Dir(systemd{Timer: t}.link())) // no folder, no links
	for _, link := range links {
		unit := strings.TrimSuffix(link.Name(), ".timer")
		escaped, ours := strings.CutPrefix(unit, "ulika@")
		dir, _ := strconv.Unquote(`"/` + strings.ReplaceAll(escaped, "-", "/") + `"`) // systemd's \x2d is Go's too
		if ours && sameFile(dir, t.Dir) {
			instances = append(instances, systemd{t, unit, false})
		}
	}
	return instances
}

func (systemd) title() string { return "systemd" }

func (s systemd) timer() string { return s.unit + ".timer" }

func (s systemd) service() string { return s.unit + ".service" }

// path returns a path in the folder of units.
func (s systemd) path(name string) string {
	if s.system {
		return filepath.Join(s.root, "etc/systemd/system", name)
	}
	return filepath.Join(cmp.Or(s.env("XDG_CONFIG_HOME"), filepath.Join(s.env("HOME"), ".config")), "systemd/user", name)
}

// link is what enables the timer.
func (s systemd) link() string { return s.path("timers.target.wants/" + s.timer()) }

// stamp is where systemd notes when the timer last fired.
func (s systemd) stamp() string {
	data := cmp.Or(s.env("XDG_DATA_HOME"), filepath.Join(s.env("HOME"), ".local/share"))
	if s.system {
		data = filepath.Join(s.root, "var/lib")
	}
	return filepath.Join(data, "systemd/timers/stamp-"+s.timer())
}

func (s systemd) enabled() bool {
	_, err := os.Lstat(s.link()) // it may dangle
	return err == nil
}

func (s systemd) installed() bool { return s.enabled() || disk.Exists(s.path(s.timer())) }

func (s systemd) plan() (Plan, error) {
	if strings.ContainsAny(s.Program, "\"'\\\n") {
		return Plan{}, ledger.Refuse("systemd cannot start a program with a quote or a backslash in its path; move ulika, or use --cron")
	}
	quote := func(word string) string {
		return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "%", "%%", "\n", `\n`, "\r", `\r`).Replace(word) + `"`
	}
	plain := strings.NewReplacer("%", "%%", `\`, "/").Replace
	described := plain(text.Short(s.Dir, 200))
	service := fmt.Sprintf(file("ulika.service"), described, plain(s.Program), quote(s.Program), quote(strings.ReplaceAll(s.Dir, "$", "$$")))
	if s.system {
		service += "User=root\n" // which gives it a HOME
	}
	return Plan{Units: []Unit{{s.path(s.service()), service}, {s.path(s.timer()), fmt.Sprintf(file("ulika.timer"), described)}}}, nil
}

func (s systemd) systemctl(ctx context.Context, args ...string) error {
	_, err := s.exec(ctx, append(s.command(), args...)...)
	return err
}

func (s systemd) command() []string {
	if s.system {
		return []string{"systemctl"}
	}
	return []string{"systemctl", "--user"}
}

func (s systemd) answers(ctx context.Context) bool {
	return disk.Exists(filepath.Join(s.root, "run/systemd/system")) && s.systemctl(ctx, "show", "--property=Version") == nil
}

func (s systemd) start(ctx context.Context, plan Plan, log *Log) error {
	isNew := !s.installed()
	err := plan.write()
	if err == nil {
		err = cmp.Or(s.systemctl(ctx, "daemon-reload"), s.systemctl(ctx, "enable", "--now", s.timer()))
	}
	if err != nil {
		if isNew {
			err = errors.Join(err, s.remove(ctx, &Log{}))
		}
		return fmt.Errorf("%w; mend that, or run `ulika install --cron`", err)
	}
	log.say("Started %s.", s.timer())
	if !s.lingers() && s.succeeds(ctx, "loginctl", "--no-ask-password", "enable-linger", userName()) {
		log.say("Turned on lingering, so that it goes on after you log out.")
	}
	return nil
}

// remove deletes the files itself, since a user's systemd does not run between their logins.
func (s systemd) remove(ctx context.Context, log *Log) error {
	if !s.installed() {
		return nil
	}
	running := s.answers(ctx)
	for _, unit := range []string{s.timer(), s.service()} {
		if running && s.systemctl(ctx, "stop", unit) != nil && s.isActive(ctx, unit) { // one whose file is gone cannot be stopped
			return fmt.Errorf("%s does not stop; try `%s stop %[1]s`", unit, strings.Join(s.command(), " "))
		}
	}
	for _, path := range []string{s.link(), s.path(s.timer()), s.path(s.service()), s.stamp()} {
		if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	if running {
		_ = s.systemctl(ctx, "daemon-reload")                        // the timer is stopped either way
		_ = s.systemctl(ctx, "reset-failed", s.timer(), s.service()) // it is an error if they had not failed
	}
	log.say("Removed %s.", s.timer())
	return nil
}

func (s systemd) isActive(ctx context.Context, unit string) bool {
	return s.systemctl(ctx, "is-active", "--quiet", unit) == nil
}

func (s systemd) state(ctx context.Context) timerState {
	if !s.installed() {
		return timerState{}
	}
	plan, err := s.plan()
	state := timerState{
		name:     s.timer(),
		outdated: s.unit == s.Name() && (err != nil || !plan.written()),
		log:      fmt.Sprintf("`%s status %s` has its log", strings.Join(s.command(), " "), text.Shell(s.service())),
	}
	linger := "sudo loginctl enable-linger " + text.Shell(userName())
	switch active := s.isActive(ctx, s.timer()); {
	case !active && !s.lingers() && !s.answers(ctx):
		state.fault, state.fix = "the timer stands still while you have no login session", linger
	case !active:
		state.fault, state.fix = s.timer()+" is stopped", reinstall
	case !s.enabled():
		state.fault, state.fix = s.timer()+" is disabled, so it will not start after a reboot", reinstall
	case !s.lingers():
		state.fault, state.fix = "the timer, and any agent that it woke, stops when you log out", linger
	}
	return state
}

// lingers reports whether the units go on running after logout.
func (s systemd) lingers() bool {
	return s.system || disk.Exists(filepath.Join(s.root, "var/lib/systemd/linger", userName()))
}

// userName asks the system, since USER may be another's after su.
func userName() string {
	if current, err := user.Current(); err == nil {
		return current.Username
	}
	return strconv.Itoa(os.Getuid())
}
