// Package setup is what is run once, or when something is wrong: setup, init,
// pair, install, doctor and the demo.
package setup

import (
	"cmp"
	"context"
	"embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"ulika/internal/agents"
	"ulika/internal/agents/settings"
	"ulika/internal/config"
	"ulika/internal/sys/command"
	"ulika/internal/sys/disk"
	"ulika/internal/sys/sandbox"
	"ulika/internal/sys/text"
	"ulika/ledger"
	"ulika/templates"
)

//go:embed files
var files embed.FS

func file(name string) string {
	data, _ := files.ReadFile("files/" + name) // embedded
	return string(data)
}

// A Log is what a command did, a line at a time.
type Log struct {
	Lines []string `json:"lines"`
}

func (l Log) String() string { return strings.Join(l.Lines, "\n") }

func (l *Log) say(format string, args ...any) {
	l.Lines = append(l.Lines, fmt.Sprintf(format, args...))
}

// InitInput says what to set up.
type InitInput struct {
	Zone, Language string
	Agent          string // a program to plug in, or ""
	Examples       bool   // of our-bots.json and TEAM-CONTACTS.md
	Program        string // how an agent's settings call ulika
	Consent        Consent
}

// MachineZone returns the name of the machine's time zone.
func MachineZone(env func(string) string) string {
	link, _ := os.Readlink("/etc/localtime") // it may be a copy
	debian, _ := os.ReadFile("/etc/timezone")
	for _, name := range []string{strings.TrimPrefix(env("TZ"), ":"), link, strings.TrimSpace(string(debian))} {
		if _, after, ok := strings.Cut(name, "zoneinfo/"); ok {
			name = after
		}
		if _, err := time.LoadLocation(name); err == nil && name != "" {
			return name
		}
	}
	return "UTC"
}

// MachineLanguage returns ru on a Russian machine, and otherwise en.
func MachineLanguage(env func(string) string) string {
	if strings.HasPrefix(strings.ToLower(cmp.Or(env("AGENT_LANGUAGE"), env("LC_ALL"), env("LC_MESSAGES"), env("LANG"))), "ru") {
		return "ru"
	}
	return "en"
}

// zoneAndLanguage checks the owner's, and takes the machine's for those not given.
func zoneAndLanguage(env func(string) string, zone, language string) (string, string, error) {
	zone = cmp.Or(zone, MachineZone(env))
	language = strings.ToLower(cmp.Or(language, MachineLanguage(env)))
	if _, err := time.LoadLocation(zone); err != nil {
		return "", "", ledger.Refuse(`%q is not a time zone; write its full name, such as "Asia/Tashkent"`, text.Short(zone, 40))
	} else if !slices.Contains(templates.Languages(), language) {
		return "", "", ledger.Refuse("the language is en or ru")
	}
	return zone, language, nil
}

// newSettings returns a new ulika.toml, with more lines at its top.
func newSettings(zone, language, more string) string {
	return fmt.Sprintf(file("ulika.toml"), zone, language, more)
}

// branchSetting names the branch that a folder, perhaps not made yet, is on.
func branchSetting(ctx context.Context, w *config.Workspace) string {
	dir := w.Dir
	for !disk.Exists(dir) && dir != filepath.Dir(dir) {
		dir = filepath.Dir(dir)
	}
	branch := w.GitAt(dir).Branch(ctx)
	if branch == "" {
		return ""
	}
	return fmt.Sprintf("branch = %q # ulika commits only on this one\n", branch)
}

// Init makes a folder a workspace. It overwrites nothing, so it can run twice.
func Init(ctx context.Context, dir string, env func(string) string, in InitInput) (log Log, err error) {
	if in.Zone, in.Language, err = zoneAndLanguage(env, in.Zone, in.Language); err != nil {
		return log, err
	}
	w := &config.Workspace{Dir: dir, Env: env, Sandbox: sandbox.New()}
	source, _ := disk.Text(w.Path(config.FileName)) // a new workspace has the defaults
	w.Settings, _ = config.Parse(source, env)       // and so has a broken one, where its faults are
	repo := w.GitAt(dir)
	if err := spareUsersFiles(ctx, w, repo, &log); err != nil {
		return log, err
	}
	var where site
	var edits settings.Edits
	if in.Agent != "" {
		where, edits, err = planPlugIn(dir, env, in) // before anything is written
		if err != nil {
			return log, err
		}
	}
	if err := createFiles(ctx, w, in, &log); err != nil {
		return log, err
	}
	if in.Agent != "" {
		if err := plugWorkspace(w.Disk, where, edits, in.Consent, &log); err != nil {
			return log, err
		}
	}
	if err := errors.Join(mergeByUnion(w, &log), ignorePrivate(w, &log)); err != nil {
		return log, err
	}
	log.say("\nNext: commit these files, run `ulika pair` to connect a Telegram bot, then `ulika install` to start the timer.")
	log.say("Until then, `ulika tick` and `ulika card morning` print to the terminal.")
	if hasCode(ctx, repo) {
		log.say("\nThis repository has code in it, so ulika's commits will land among yours. Instead, %s.", useSetup)
	}
	return log, nil
}

// createFiles writes those of a workspace's files that are missing.
func createFiles(ctx context.Context, w *config.Workspace, in InitInput, log *Log) error {
	type newFile struct{ name, content string }
	wanted := []newFile{{config.FileName, newSettings(in.Zone, in.Language, branchSetting(ctx, w))}, {config.LedgerPath, ""}}
	if in.Examples {
		wanted = append(wanted,
			newFile{w.Hear.OurBots, file("our-bots.json")}, newFile{"TEAM-CONTACTS.md", file("TEAM-CONTACTS.md")})
	}
	for _, f := range wanted {
		made, err := w.Disk.Create(w.Path(f.name), []byte(f.content), disk.Public)
		switch {
		case err != nil:
			return err
		case made:
			log.say("wrote %s", f.name)
		default:
			log.say("kept  %s", f.name)
		}
	}
	return nil
}

// planPlugIn works out the edits that plug a program into a workspace.
func planPlugIn(dir string, env func(string) string, in InitInput) (site, settings.Edits, error) {
	p, err := agents.Parse(in.Agent)
	if err != nil {
		return site{}, nil, err
	}
	s := site{settings.Site{Env: env, Ulika: in.Program, Workspace: dir}, p}
	if installed := command.OnPath(env, "ulika"); builtByGoRun(s.Ulika) && len(installed) > 0 {
		s.Ulika = installed[0]
	}
	if s.isUsersFolder() {
		return site{}, nil, ledger.Refuse("%s holds your settings for every folder; `ulika setup` plugs ulika in there",
			s.installer().Folder())
	}
	edits, err := settings.Plan(s.installer().PlugIn()...)
	return s, edits, err
}

// plugWorkspace makes the edits that plug a program in, and offers it its rights.
func plugWorkspace(files disk.Disk, s site, edits settings.Edits, consent Consent, log *Log) error {
	if _, err := edits.Apply(files, s.NewFileMode()); err != nil {
		return err
	}
	for _, e := range edits {
		log.say("added ulika to %s", strings.TrimPrefix(e.Path, s.Workspace+"/"))
	}
	offers, err := s.missingRights()
	if err != nil {
		return err
	}
	left, err := offerRights(files, offers, consent, log)
	log.Lines = append(log.Lines, left...)
	return err
}
