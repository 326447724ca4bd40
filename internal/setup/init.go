// Package setup is what is run once, or when something is wrong: init, pair,
// install, doctor and the demo.
package setup

import (
	"cmp"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"ulika/internal/config"
	"ulika/internal/disk"
	"ulika/internal/text"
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
	Agent          string // "claude", or ""
	Examples       bool   // of our-bots.json and TEAM-CONTACTS.md
	Program        string // how an agent's settings call ulika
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

// Init makes a folder a workspace. It overwrites nothing, so it can run twice.
func Init(dir string, env func(string) string, in InitInput) (log Log, err error) {
	in.Zone, in.Language = cmp.Or(in.Zone, MachineZone(env)), strings.ToLower(cmp.Or(in.Language, MachineLanguage(env)))
	if _, err := time.LoadLocation(in.Zone); err != nil {
		return log, ledger.Refuse(`%q is not a time zone; write its full name, such as "Asia/Tashkent"`, text.Short(in.Zone, 40))
	} else if !slices.Contains(templates.Languages(), in.Language) {
		return log, ledger.Refuse("the language is en or ru")
	} else if in.Agent != "" && in.Agent != "claude" {
		return log, ledger.Refuse("--agent takes claude; any other agent can use the command line, or `ulika mcp`")
	}
	w := &config.Workspace{Dir: dir, Env: env}
	var edits []edit
	if in.Agent != "" {
		if edits, err = claudeEdits(w, in.Program); err != nil { // before anything is written
			return log, err
		}
	}
	created := [][2]string{{config.FileName, fmt.Sprintf(file("ulika.toml"), in.Zone, in.Language)}, {config.LedgerPath, ""}}
	if in.Agent != "" {
		created = append(created, [2]string{".claude/skills/ulika/SKILL.md", file("SKILL.md")})
	}
	if in.Examples {
		settings, _ := config.Parse(nil, env)
		if disk.Exists(w.Path(config.FileName)) {
			settings = config.Load(dir, env, w.Disk).Settings
		}
		created = append(created, [2]string{settings.Hear.OurBots, file("our-bots.json")}, [2]string{"TEAM-CONTACTS.md", file("TEAM-CONTACTS.md")})
	}
	for _, f := range created {
		made, err := w.Disk.Create(w.Path(f[0]), []byte(f[1]), disk.Public)
		if err != nil {
			return log, err
		}
		log.say("%s %s", cmp.Or(text.If(made, "wrote"), "kept "), f[0])
	}
	for _, e := range edits {
		if err := w.Disk.Write(w.Path(e.name), e.data, disk.Public); err != nil {
			return log, err
		}
		log.say("added ulika to %s", e.name)
	}
	if err := errors.Join(addLines(w, &log, ".gitattributes", "gitattributes"), addLines(w, &log, ".gitignore", "gitignore")); err != nil {
		return log, err
	}
	log.say("\nNext: commit these files, run `ulika pair` to connect a Telegram bot, then `ulika install` to start the timer.")
	log.say("Until then, `ulika tick` and `ulika card morning` print to the terminal.")
	return log, nil
}

// addLines appends to one of git's files the lines that it lacks.
func addLines(w *config.Workspace, log *Log, name, source string) error {
	old, err := disk.Text(w.Path(name))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	have := text.Lines(string(old))
	missing := slices.DeleteFunc(text.Lines(file(source)), func(line string) bool { return slices.Contains(have, line) })
	if len(missing) == 0 {
		return nil
	}
	log.say("added ulika to %s", name)
	return w.Disk.Append(w.Path(name), []byte(strings.Join(missing, "\n")+"\n"), disk.Public)
}
