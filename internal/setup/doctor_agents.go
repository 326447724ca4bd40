package setup

import (
	"context"
	"fmt"
	"path/filepath"

	"ulika/internal/agents/sessions"
	"ulika/internal/agents/settings"
	"ulika/internal/sys/disk"
)

func (d *doctor) agents(context.Context) string {
	for _, s := range sitesOf(d.app, d.timer.Program) {
		if s.Workspace != "" && len(s.hookPrograms()) == 0 {
			s.Workspace = "" // the user's hooks reach this workspace too
		}
		if s.Workspace != "" || s.found() && (isUsersHome(d.app) || len(s.hookPrograms()) > 0) {
			d.agent(s)
		}
	}
	if isUsersHome(d.app) {
		return "no agent program was found to plug in"
	}
	return "none is plugged in, which `ulika setup` or `ulika init --agent` does"
}

func (d *doctor) agent(s site) {
	name := s.program.Title()
	again := "run `" + s.command() + "`"
	for _, path := range s.hookPrograms() {
		if filepath.IsAbs(path) && !disk.Exists(path) {
			d.found(red, fmt.Sprintf("%s's hooks start %s, which is gone", name, path), again)
			return
		}
	}
	if edits, err := settings.Plan(s.installer().PlugIn()...); err != nil {
		d.fault(err.Error(), "")
		return
	} else if len(edits) > 0 {
		d.found(warning, name+" is not plugged in, or not to this ulika: see "+edits.Paths(), again)
		return
	}
	obstacles := s.installer().Obstacles()
	for _, o := range obstacles {
		d.found(warning, name+" does not run ulika's hooks: "+o.What, o.Fix)
	}
	if len(obstacles) > 0 {
		return
	}
	if fired := d.app.Sessions().Fired(sessions.Program(s.program.Name())); fired.IsZero() {
		d.found(warning, name+" is plugged in, but its hooks have never fired",
			"nothing, if you have not used it since; else start a new session"+s.installer().NewSessionAdvice())
	} else {
		d.found(fine, name+" is plugged in, and a hook last fired at "+fired.In(d.app.Zone).Format("02.01 15:04"), "")
	}
	for _, r := range s.installer().Rights() {
		if edits, err := settings.Plan(r.Changes...); err != nil {
			d.fault(err.Error(), "")
		} else if len(edits) > 0 {
			d.found(fine, name+" was not allowed ulika's tools by `"+s.command()+"`, "+
				"so it may ask first, and refuse them when headless", "")
		}
	}
}
