package setup

import (
	"context"
	"maps"
	"time"

	"ulika/internal/sys/disk"
	"ulika/internal/sys/host"
	"ulika/internal/sys/proxy"
	"ulika/schedule"
)

// firstTickWithin is how long after install a timer has surely fired.
const firstTickWithin = 3 * time.Minute

// timerFacts is all that is known of a workspace's ticking.
type timerFacts struct {
	timer    timerState
	record   timerRecord
	pulse    schedule.Pulse
	tickHost string
	this     host.Machine
}

func (d *doctor) ticking(ctx context.Context) string {
	facts := timerFacts{
		timer: d.timer.state(ctx), record: disk.Load[timerRecord](d.app.Local(timerFile)), pulse: d.app.Memory().Pulse,
		tickHost: d.app.TickHost, this: host.This(ctx),
	}
	facts.timer.outdated = facts.timer.outdated && !builtByGoRun(d.timer.Program)
	level, what, fix := facts.judge(d.app.Now())
	d.found(level, what, fix)
	if shell := proxy.From(d.app.Env); facts.timer.installed() && shell != nil && !maps.Equal(shell, d.app.RecordedProxy()) {
		d.found(warning, "the timer does not have this shell's proxy", "run `ulika install` here, if it should")
	}
	return ""
}

// judge returns the worst that is true of the ticking.
func (f timerFacts) judge(now time.Time) (level, what, fix string) {
	stamp := func(t time.Time) string { return t.In(now.Location()).Format("Mon 02.01 15:04") }
	named := host.Parse(f.tickHost)
	elsewhere := f.tickHost != "" && !f.this.Is(named)
	installed := f.timer.installed()
	awaited := installed && f.pulse.Last.Before(f.record.Started) // no tick has run since install
	fix = reinstall + ", or keep `ulika run` going"
	if f.timer.outdated {
		fix = reinstall
	} else if installed {
		fix = f.timer.log
	}
	switch {
	case elsewhere && installed:
		return red, "this machine has a timer, but every tick is refused: tick_host is " + f.tickHost + ", and this is " + f.this.String(),
			reinstall + " to tick here, or remove this timer with `ulika uninstall`"
	case elsewhere:
		return fine, "it runs on " + named.Name, ""
	case f.timer.fault != "":
		return red, f.timer.fault, f.timer.fix
	case !installed && f.record.Scheduler != "":
		return red, "the timer that was given to " + f.record.Scheduler + " is gone", reinstall
	case awaited && schedule.Elapsed(f.record.Started, firstTickWithin, now):
		return red, "the tick has not run since the timer was installed, " + stamp(f.record.Started), fix
	case !awaited && f.pulse.Overdue(now):
		return red, "the tick has not run since " + stamp(f.pulse.Last), fix
	case f.timer.outdated:
		return warning, "the timer was written by another version or copy of ulika", fix
	case installed && f.tickHost != "" && named.ID == "" && f.this.ID != "":
		return warning, "tick_host is only a host name, and the tick stops if that changes", reinstall
	case awaited, installed && f.pulse.Last.IsZero():
		return fine, f.timer.name + " is on, and ticks within a minute", ""
	case f.pulse.Last.IsZero():
		return warning, "the tick has never run", fix
	case !installed && f.tickHost != "":
		return warning, "no timer is installed; the last tick was at " + stamp(f.pulse.Last), fix
	}
	return fine, "the last tick was at " + f.pulse.Last.In(now.Location()).Format("02.01 15:04"), ""
}
