package setup

import (
	"slices"

	"ulika/internal/agents"
	"ulika/internal/agents/program"
	"ulika/internal/agents/settings"
	"ulika/internal/app"
	"ulika/internal/sys/command"
	"ulika/internal/sys/disk"
)

// A site is one agent program at the place where ulika is plugged into it.
type site struct {
	settings.Site
	program program.Program
}

// sitesOf returns where a workspace may be plugged in: the home for all of the user's folders, and another for itself.
func sitesOf(a *app.App, ulika string) (sites []site) {
	place := settings.Site{Env: a.Env, Ulika: ulika}
	if !isUsersHome(a) {
		place.Workspace = a.Dir
	}
	for _, p := range agents.All() {
		if s := (site{place, p}); !s.isUsersFolder() {
			sites = append(sites, s)
		}
	}
	return sites
}

func (s site) installer() settings.Installer { return s.program.Installer(s.Site) }

// command is what plugs ulika in here.
func (s site) command() string { return s.SetupCommand(s.program.Name()) }

// found reports whether the user has the program.
func (s site) found() bool {
	return disk.Exists(s.installer().UserFolder()) || len(command.OnPath(s.Env, s.program.Name())) > 0
}

// isUsersFolder reports whether a workspace's settings of the program are the user's own, as in a workspace made in HOME.
func (s site) isUsersFolder() bool {
	here, users := s.installer().Folder(), s.installer().UserFolder()
	return s.Workspace != "" && (here == users || sameFile(here, users))
}

// hookPrograms returns the paths that ulika's hooks start.
func (s site) hookPrograms() (paths []string) {
	hooks := s.installer().Hooks()
	hooks.Read(func(f *settings.JSONFile) {
		for _, p := range hooks.Placed(f) {
			paths = append(paths, p.Ulika)
		}
	})
	slices.Sort(paths)
	return slices.Compact(paths)
}

// apply makes changes: none if a file cannot be read. It returns the edits that it wrote.
func (s site) apply(files disk.Disk, changes []settings.Change) (settings.Edits, error) {
	edits, err := settings.Plan(changes...)
	if err != nil {
		return nil, err
	}
	return edits.Apply(files, s.NewFileMode())
}
