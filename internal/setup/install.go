package setup

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"ulika/internal/app"
	"ulika/internal/chat/outbox"
	"ulika/internal/sys/disk"
	"ulika/internal/sys/host"
	"ulika/internal/sys/proxy"
	"ulika/internal/wording"
	"ulika/ledger"
)

// timerFile, in the workspace's local folder, holds a timerRecord from install until uninstall.
const timerFile = "timer.json"

// A timerRecord lets doctor tell a timer that is new, or gone, from one that was never wanted.
type timerRecord struct {
	Scheduler string    `json:"scheduler"`
	Started   time.Time `json:"started"`
}

// Install starts the timer, makes this machine the one that ticks, and sends a test message.
func Install(ctx context.Context, a *app.App, timer Timer, cron bool) (log Log, err error) {
	name, err := startTimer(ctx, a, timer, cron, &log)
	if err != nil {
		return log, err
	}
	if state := timer.state(ctx); state.fault != "" {
		log.say("WARNING: %s. To mend that: %s", state.fault, state.fix)
	}
	log.say("Only %s ticks now; commit ulika.toml, so that other clones know.", name)
	err = sendTestMessage(ctx, a, name, &log)
	return log, err
}

// startTimer returns the name of this machine, which is then the one that ticks.
func startTimer(ctx context.Context, a *app.App, timer Timer, cron bool, log *Log) (name string, err error) {
	a.UseShellProxy()
	chosen := timer.choose(ctx, cron)
	plan, err := chosen.plan()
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
	if err := checkClaim(a); err != nil { // every tick would fail
		return "", err
	}
	if _, err := a.Inbox.Me(ctx); err != nil {
		return "", err
	}
	if err := errors.Join(recordEnvironment(a), recordProxy(a, log)); err != nil {
		return "", err
	}
	record := timerRecord{chosen.title(), a.Now()}
	if err := chosen.start(ctx, plan, log); err != nil {
		return "", err
	}
	this := host.This(ctx)
	errs := []error{a.Set("", "tick_host", strconv.Quote(this.String())), a.Disk.Save(a.Local(timerFile), record)}
	for _, other := range append(timer.packaged(), timer.otherThan(chosen)) {
		errs = append(errs, other.remove(ctx, log))
	}
	return this.Name, errors.Join(errs...)
}

func sendTestMessage(ctx context.Context, a *app.App, name string, log *Log) error {
	greeting := wording.TestMessage.Line(a.Write(), wording.TestMessageData{Host: name, Next: a.Cards().Next(ctx)})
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
