// Package setup is what is run once, or when something is wrong: init, pair,
// install, doctor and the demo.
package setup

import (
	"bytes"
	"cmp"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"ulika/internal/config"
	"ulika/internal/disk"
	"ulika/internal/hook"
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
	created := []edit{{config.FileName, fmt.Sprintf(file("ulika.toml"), in.Zone, in.Language)}, {config.LedgerPath, ""}}
	var edits []edit
	if in.Agent != "" {
		if edits, err = claudeEdits(w, in.Program); err != nil { // before anything is written
			return log, err
		}
		created = append(created, edit{".claude/skills/ulika/SKILL.md", file("SKILL.md")})
	}
	if in.Examples {
		settings, _ := config.Parse(nil, env)
		if disk.Exists(w.Path(config.FileName)) {
			settings = config.Load(dir, env, w.Disk).Settings
		}
		created = append(created, edit{settings.Hear.OurBots, file("our-bots.json")}, edit{"TEAM-CONTACTS.md", file("TEAM-CONTACTS.md")})
	}
	for _, f := range created {
		made, err := w.Disk.Create(w.Path(f.name), []byte(f.content), disk.Public)
		if err != nil {
			return log, err
		}
		log.say("%s %s", cmp.Or(text.If(made, "wrote"), "kept "), f.name)
	}
	for _, e := range edits {
		if err := w.Disk.Write(w.Path(e.name), []byte(e.content), disk.Public); err != nil {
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

// An edit is the new content of a file.
type edit struct{ name, content string }

// claudeEdits works out how Claude Code's settings must change, and writes nothing.
func claudeEdits(w *config.Workspace, program string) (edits []edit, err error) {
	for _, name := range []string{".claude/settings.json", ".mcp.json"} {
		old, err := readObject(w.Path(name))
		changed := old
		if err == nil && name != ".mcp.json" {
			changed, err = addHooks(old, text.Shell(program)+` -C "$CLAUDE_PROJECT_DIR" hook`)
		} else if err == nil && !gjson.GetBytes(old, "mcpServers.ulika").Exists() {
			changed, err = sjson.SetBytes(old, "mcpServers.ulika", map[string]any{"command": program, "args": []string{"mcp"}})
		}
		if err != nil {
			return nil, fmt.Errorf("%s cannot be read, so nothing was written: %w; "+
				"mend it (JSON has no comments or trailing commas) and run this again", name, err)
		} else if merged := jsontext.Value(changed); !bytes.Equal(changed, old) && merged.Indent(jsontext.WithIndent("  ")) == nil {
			edits = append(edits, edit{name, string(merged) + "\n"})
		}
	}
	return edits, nil
}

// readObject reads a file that holds a JSON object. A missing or empty one is an empty object.
func readObject(path string) ([]byte, error) {
	data, err := disk.Text(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	} else if data = bytes.TrimSpace(data); len(data) == 0 || string(data) == "null" {
		return []byte("{}"), nil
	}
	var shape struct {
		Hooks   map[string][]jsontext.Value `json:"hooks"`
		Servers map[string]jsontext.Value   `json:"mcpServers"`
	}
	err = json.Unmarshal(data, &shape)
	if bad, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		err = fmt.Errorf("line %d: %w", 1+bytes.Count(data[:min(int(bad.ByteOffset), len(data))], []byte("\n")), bad.Err)
	}
	return data, err
}

// addHooks adds a command to each event that does not run `ulika hook` yet, however it spells the path.
func addHooks(settings []byte, command string) (_ []byte, err error) {
	ours := regexp.MustCompile(`\bulika['"]? (?:.* )?hook\b`)
	calls := func(old gjson.Result) bool { return old.Str == command || ours.MatchString(old.Str) }
	group := map[string]any{"hooks": []any{map[string]any{"type": "command", "command": command, "timeout": 30}}}
	for _, event := range hook.Events() {
		if err == nil && !slices.ContainsFunc(gjson.GetBytes(settings, "hooks."+event+".#.hooks.#.command|@flatten").Array(), calls) {
			settings, err = sjson.SetBytes(settings, "hooks."+event+".-1", group)
		}
	}
	return settings, err
}
