package setup

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"ulika/internal/agents/sessions"
	"ulika/internal/app"
	"ulika/internal/sys/disk"
)

// sitesOf returns where a workspace may be plugged in: the home for all of the user's folders, and another for itself.
func sitesOf(a *app.App, ulika string) (sites []site) {
	for _, program := range sessions.Programs() {
		s := site{program: program, env: a.Env, ulika: ulika}
		if !isUsersHome(a) {
			s.workspace = a.Dir
		}
		if !s.isUsersFolder() {
			sites = append(sites, s)
		}
	}
	return sites
}

// isUsersFolder reports whether a workspace's settings of the program are the user's own, as in a workspace made in HOME.
func (s site) isUsersFolder() bool {
	return s.workspace != "" && (s.path("") == s.agent().userFolder() || sameFile(s.path(""), s.agent().userFolder()))
}

// hookPrograms returns the paths that ulika's hooks start.
func (s site) hookPrograms() (paths []string) {
	hooks := s.agent().hooks()
	hooks.read(func(f *jsonFile) {
		for _, p := range hooks.placed(f) {
			paths = append(paths, p.program)
		}
	})
	slices.Sort(paths)
	return slices.Compact(paths)
}

func (d *doctor) agents(context.Context) string {
	for _, s := range sitesOf(d.app, d.timer.Program) {
		if s.workspace != "" && len(s.hookPrograms()) == 0 {
			s.workspace = "" // the user's hooks reach this workspace too
		}
		if s.workspace != "" || s.found() && (isUsersHome(d.app) || len(s.hookPrograms()) > 0) {
			d.agent(s)
		}
	}
	if isUsersHome(d.app) {
		return "no agent program was found to plug in"
	}
	return "none is plugged in, which `ulika setup` or `ulika init --agent` does"
}

func (d *doctor) agent(s site) {
	name, again := s.program.Title(), "run `"+s.command()+"`"
	for _, path := range s.hookPrograms() {
		if filepath.IsAbs(path) && !disk.Exists(path) {
			d.found(red, fmt.Sprintf("%s's hooks start %s, which is gone", name, path), again)
			return
		}
	}
	if edits, err := plan(s.agent().plugIn()...); err != nil {
		d.fault(err.Error(), "")
		return
	} else if len(edits) > 0 {
		d.found(warning, name+" is not plugged in, or not to this ulika: see "+editedNames(edits), again)
		return
	}
	obstacles := s.agent().obstacles()
	for _, o := range obstacles {
		d.found(warning, name+" does not run ulika's hooks: "+o.what, o.fix)
	}
	if len(obstacles) > 0 {
		return
	}
	if fired := d.app.Sessions().Fired(s.program); fired.IsZero() {
		d.found(warning, name+" is plugged in, but its hooks have never fired", s.howToFire())
	} else {
		d.found(fine, name+" is plugged in, and a hook last fired at "+fired.In(d.app.Zone).Format("02.01 15:04"), "")
	}
	for _, r := range s.agent().rights() {
		if edits, err := plan(r.changes...); err != nil {
			d.fault(err.Error(), "")
		} else if len(edits) > 0 {
			d.found(fine, name+" was not allowed ulika's tools by `"+s.command()+"`, so it may ask first, and refuse them when headless", "")
		}
	}
}

// howToFire says what a program needs before it runs hooks that are in place.
func (s site) howToFire() string {
	const start = "nothing, if you have not used it since; else start a new session"
	switch {
	case s.program == sessions.Gemini:
		return start + " in a folder that it trusts"
	case s.workspace == "":
		return start + ", and see that its /hooks lists ulika's"
	case s.program == sessions.Codex:
		return start + " here, and trust the project when it asks"
	default:
		return start + " in this very folder, since from a subfolder it loads no project's hooks (`ulika setup` covers every folder)"
	}
}
