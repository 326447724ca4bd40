package setup

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"ulika/internal/app"
	"ulika/internal/disk"
	"ulika/internal/outbox"
	"ulika/internal/wording"
	"ulika/ledger"
)

// A Plan is what Install would write.
type Plan struct {
	Units []Unit `json:"units,omitzero"`
	Cron  string `json:"cron,omitzero"`
}

func (p Plan) String() string {
	var parts []string
	for _, unit := range p.Units {
		parts = append(parts, "# "+unit.Path+"\n"+unit.Text)
	}
	return p.Cron + strings.TrimSpace(strings.Join(parts, "\n"))
}

// Plan returns the timer's units, or its crontab line.
func (t Timer) Plan(cron bool) (plan Plan, err error) {
	if cron {
		plan.Cron, err = t.CronLine()
		return plan, err
	} else if strings.ContainsAny(t.Program, "\"'\\\n") {
		return plan, ledger.Refuse("systemd cannot start a program with a quote or a backslash in its path; move ulika, or use --cron")
	}
	return Plan{Units: t.Units()}, nil
}

// Install starts the timer, makes this machine the one that ticks, and sends a test message.
func Install(ctx context.Context, a *app.App, timer Timer, cron bool) (log Log, err error) {
	plan, err := timer.Plan(cron)
	switch {
	case err != nil:
		return log, err
	case a.Broken != nil:
		return log, a.Broken
	case a.Sender == nil || a.Owner == 0:
		return log, ledger.Refuse("the timer needs a bot's token and an owner; run `ulika pair` first")
	case strings.Contains(timer.Program, "/go-build"):
		return log, ledger.Refuse("`go run` leaves no program for the timer to start; run `go install ./cmd/ulika`, then `ulika install`")
	}
	host, err := os.Hostname()
	if err != nil {
		return log, err
	} else if _, err := a.Inbox.Me(ctx); err != nil {
		return log, err
	} else if err := recordEnvironment(a); err != nil {
		return log, err
	}
	if cron {
		err = timer.startCron(ctx, plan, &log)
	} else {
		err = timer.startUnits(ctx, plan, &log)
	}
	if err != nil {
		return log, err
	} else if err := a.Set("", "tick_host", strconv.Quote(host)); err != nil {
		return log, err
	}
	log.say("Only %s ticks now; commit ulika.toml, so that other clones know.", host)
	greeting := wording.TestMessage.Line(a.Write(), wording.TestMessageData{Host: host, Next: a.NextCard(a.Now())})
	if err := a.Outbox().Send(ctx, outbox.Message{Key: "test", Text: greeting}, nil); err != nil {
		return log, fmt.Errorf("the timer is installed, but the test message failed: %w", err)
	}
	log.say("A test message was sent.")
	return log, nil
}

// recordEnvironment stores what this shell knows and the timer would not.
func recordEnvironment(a *app.App) error {
	errs := []error{storeToken(a, a.Token()), a.Disk.Write(a.Data("path"), []byte(a.Env("PATH")+"\n"), disk.Private)}
	for _, setting := range []struct{ variable, section, key, value string }{
		{"ULIKA_OWNER", "telegram", "owner", strconv.FormatInt(a.Owner, 10)},
		{"ULIKA_API_URL", "telegram", "api_url", strconv.Quote(a.APIURL)},
		{"AGENT_LANGUAGE", "", "language", strconv.Quote(a.Language)},
	} {
		if a.Env(setting.variable) != "" {
			errs = append(errs, a.Set(setting.section, setting.key, setting.value))
		}
	}
	if a.Env("TZ") != "" && a.Zone == time.Local {
		errs = append(errs, a.Set("", "timezone", strconv.Quote(MachineZone(a.Env))))
	}
	return errors.Join(errs...)
}

func (t Timer) startCron(ctx context.Context, plan Plan, log *Log) error {
	others, _, err := t.crontab(ctx)
	if err == nil {
		err = t.writeCrontab(ctx, append(others, plan.Cron))
	}
	if err != nil {
		return fmt.Errorf("%w; install cron, or keep `ulika run` going instead", err)
	}
	log.say("Added a line to your crontab.")
	return t.removeUnits(ctx, log)
}

func (t Timer) startUnits(ctx context.Context, plan Plan, log *Log) error {
	for _, unit := range plan.Units {
		if err := (disk.Disk{}).Write(unit.Path, []byte(unit.Text), disk.Public); err != nil {
			return err
		}
	}
	if err := errors.Join(t.systemctl(ctx, "daemon-reload"), t.systemctl(ctx, "enable", "--now", t.Name()+".timer")); err != nil {
		return fmt.Errorf("%w; run this from a login shell, or use --cron", err)
	}
	if log.say("Started %s.timer.", t.Name()); !t.Lingers(ctx) {
		log.say("WARNING: the timer stops when you log out. Run `loginctl enable-linger`.")
	}
	return t.removeCron(ctx, log)
}

// Uninstall removes the timer, and no data.
func Uninstall(ctx context.Context, timer Timer) (log Log, err error) {
	if err := errors.Join(timer.removeUnits(ctx, &log), timer.removeCron(ctx, &log)); err != nil {
		return log, err
	} else if len(log.Lines) == 0 {
		log.say("No timer is installed for this workspace.")
		return log, nil
	}
	log.say("The ledger, the settings and data/ are as they were.")
	return log, nil
}

func (t Timer) removeUnits(ctx context.Context, log *Log) error {
	units := t.Units()
	if !disk.Exists(units[1].Path) {
		return nil
	}
	if err := t.systemctl(ctx, "disable", "--now", t.Name()+".timer"); err != nil && HasSystemd() {
		return err
	}
	if err := errors.Join(disk.Disk{}.Remove(units[0].Path), disk.Disk{}.Remove(units[1].Path)); err != nil {
		return err
	}
	_ = t.systemctl(ctx, "daemon-reload") // the timer is stopped either way
	log.say("Removed %s.timer.", t.Name())
	return nil
}

func (t Timer) removeCron(ctx context.Context, log *Log) error {
	others, installed, _ := t.crontab(ctx) // a machine with no cron has no line
	if !installed {
		return nil
	}
	log.say("Removed the line from your crontab.")
	return t.writeCrontab(ctx, others)
}
