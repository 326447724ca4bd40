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
	"ulika/internal/chat/outbox"
	"ulika/internal/sys/disk"
	"ulika/internal/sys/proxy"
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
	}
	if strings.ContainsAny(t.Program, "\"'\\\n") {
		return plan, ledger.Refuse("systemd cannot start a program with a quote or a backslash in its path; " +
			"move ulika, or use --cron")
	}
	return Plan{Units: t.Units()}, nil
}

// Install starts the timer, makes this machine the one that ticks, and sends a test message.
func Install(ctx context.Context, a *app.App, timer Timer, cron bool) (log Log, err error) {
	host, err := startTimer(ctx, a, timer, cron, &log)
	if err != nil {
		return log, err
	}
	log.say("Only %s ticks now; commit ulika.toml, so that other clones know.", host)
	err = sendTestMessage(ctx, a, host, &log)
	return log, err
}

// startTimer returns the name of this machine, which is then the one that ticks.
func startTimer(ctx context.Context, a *app.App, timer Timer, cron bool, log *Log) (host string, err error) {
	a.UseShellProxy()
	plan, err := timer.Plan(cron)
	switch {
	case err != nil:
		return "", err
	case a.Broken != nil:
		return "", a.Broken
	case a.Sender == nil || a.Owner == 0:
		return "", ledger.Refuse("the timer needs a bot's token and an owner; run `ulika pair` first")
	case builtByGoRun(timer.Program):
		return "", ledger.Refuse("`go run` leaves no program for the timer to start; " +
			"run `go install ./cmd/ulika`, then `ulika install`")
	}
	if host, err = os.Hostname(); err != nil {
		return "", err
	}
	if err := checkClaim(a); err != nil { // every tick would fail
		return "", err
	}
	if _, err := a.Inbox.Me(ctx); err != nil {
		return "", err
	}
	if err := errors.Join(recordEnvironment(a), recordProxy(a, log)); err != nil {
		return "", err
	}
	if cron {
		err = timer.startCron(ctx, plan, log)
	} else {
		err = timer.startUnits(ctx, plan, log)
	}
	if err != nil {
		return "", err
	}
	return host, a.Set("", "tick_host", strconv.Quote(host))
}

func sendTestMessage(ctx context.Context, a *app.App, host string, log *Log) error {
	greeting := wording.TestMessage.Line(a.Write(), wording.TestMessageData{Host: host, Next: a.NextCard(a.Now())})
	if err := a.Outbox().Send(ctx, outbox.Message{Key: "test", Text: greeting}, nil); err != nil {
		return fmt.Errorf("the timer is installed, but the test message failed: %w", err)
	}
	log.say("A test message was sent.")
	return nil
}

// recordEnvironment stores what this shell knows and the timer would not.
func recordEnvironment(a *app.App) error {
	return errors.Join(
		storeToken(a.Workspace, a.Token()),
		a.Disk.Write(a.Data("path"), []byte(a.Env("PATH")+"\n"), disk.Private),
		recordSettings(a),
	)
}

func recordProxy(a *app.App, log *Log) error {
	vars, before := proxy.From(a.Env), a.RecordedProxy()
	if err := a.RecordProxy(vars); err != nil {
		return err
	}
	if vars != nil {
		log.say("The timer will use this shell's proxy (%s).", vars.Names())
	} else if before != nil {
		log.say("This shell has no proxy, so the timer no longer uses one.")
	}
	return nil
}

// recordSettings writes into ulika.toml the settings that come from variables.
func recordSettings(a *app.App) error {
	var errs []error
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
		disk.RemoveDrafts(unit.Path, time.Now()) // of a run that crashed
		if err := (disk.Disk{}).Write(unit.Path, []byte(unit.Text), disk.Public); err != nil {
			return err
		}
	}
	if err := errors.Join(t.systemctl(ctx, "daemon-reload"), t.systemctl(ctx, "enable", "--now", t.Name()+".timer")); err != nil {
		return fmt.Errorf("%w; run this from a login shell, or use --cron", err)
	}
	log.say("Started %s.timer.", t.Name())
	if !t.Lingers(ctx) {
		log.say("WARNING: the timer stops when you log out. Run `loginctl enable-linger`.")
	}
	return t.removeCron(ctx, log)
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
