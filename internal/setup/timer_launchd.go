package setup

import (
	"context"
	"fmt"
	"html"
	"os"
	"path/filepath"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"ulika/internal/sys/disk"
	"ulika/ledger"
)

// launchd starts the tick on macOS, as an agent of the user's desktop session. Unlike cron, that can reach the keychain,
// where the agent programs keep their logins.
type launchd struct{ Timer }

func (launchd) title() string { return "launchd" }

func (l launchd) label() string { return "local." + l.Name() }

func (l launchd) path() string {
	return filepath.Join(l.env("HOME"), "Library/LaunchAgents", l.label()+".plist")
}

func (launchd) domain() string { return fmt.Sprint("gui/", os.Getuid()) }

func (l launchd) target() string { return l.domain() + "/" + l.label() }

func (l launchd) loaded(ctx context.Context) bool {
	return l.succeeds(ctx, "launchctl", "print", l.target())
}

func (l launchd) plan() (Plan, error) {
	if paths := l.Program + l.Dir; strings.ContainsFunc(paths, unicode.IsControl) || !utf8.ValidString(paths) {
		return Plan{}, ledger.Refuse("launchd cannot take a path with a control character; rename the folder")
	}
	agent := fmt.Sprintf(file("ulika.plist"), l.label(), html.EscapeString(l.Program), html.EscapeString(l.Dir))
	return Plan{Units: []Unit{{l.path(), agent}}}, nil
}

func (l launchd) answers(ctx context.Context) bool {
	return l.succeeds(ctx, "launchctl", "print", l.domain())
}

func (l launchd) start(ctx context.Context, plan Plan, log *Log) error {
	isNew := !disk.Exists(l.path())
	if err := l.unload(ctx); err != nil { // launchd reads the file only when it loads it
		return err
	}
	if err := plan.write(); err != nil {
		return err
	}
	_, _ = l.exec(ctx, "launchctl", "enable", l.target()) // if it stays disabled, bootstrap fails
	if _, err := l.exec(ctx, "launchctl", "bootstrap", l.domain(), l.path()); err != nil {
		if isNew {
			_ = os.Remove(l.path()) // or doctor names it
		}
		return fmt.Errorf("%w; allow ulika under Login Items in System Settings, or run `ulika install --cron`", err)
	}
	log.say("Started the launchd agent %s. It runs while you are logged in.", l.label())
	return nil
}

// unload waits, since bootout may return while a tick is still ending.
func (l launchd) unload(ctx context.Context) error {
	if !l.loaded(ctx) {
		return nil
	}
	_, _ = l.exec(ctx, "launchctl", "bootout", l.target()) // what counts is whether it goes
	for range 40 {
		if !l.loaded(ctx) {
			return ctx.Err()
		}
		time.Sleep(250 * time.Millisecond)
	}
	return fmt.Errorf("%s does not stop; try `launchctl bootout %s`", l.label(), l.target())
}

func (l launchd) remove(ctx context.Context, log *Log) error {
	if !disk.Exists(l.path()) && !l.loaded(ctx) {
		return nil
	}
	if err := l.unload(ctx); err != nil {
		return err
	}
	if err := (disk.Disk{}).Remove(l.path()); err != nil {
		return err
	}
	log.say("Removed the launchd agent %s.", l.label())
	return nil
}

func (l launchd) state(ctx context.Context) timerState {
	if !disk.Exists(l.path()) {
		return timerState{}
	}
	plan, err := l.plan()
	state := timerState{
		name: l.label(), outdated: err != nil || !plan.written(), log: "`launchctl print " + l.target() + "` has its last exit code",
	}
	if !l.loaded(ctx) {
		state.fault, state.fix = "the launchd agent is not loaded", "log in at the Mac's screen, or "+reinstall
	}
	return state
}
