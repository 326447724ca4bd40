package setup

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"ulika/internal/agents/claude"
	"ulika/internal/agents/codex"
	"ulika/internal/agents/gemini"
	"ulika/internal/agents/program"
	"ulika/internal/agents/settings"
	"ulika/internal/sys/disk"
)

func (m *machine) site(p program.Program) site {
	return site{settings.Site{Env: m.env, Ulika: "/opt/it's mine/ulika"}, p}
}

func (m *machine) plug(s site) (edits settings.Edits, granted Log) {
	m.Helper()
	edits, err := s.apply(disk.Disk{}, s.installer().PlugIn())
	must(m.T, err)
	offers, err := s.missingRights()
	must(m.T, err)
	_, err = offerRights(disk.Disk{}, offers, Consent{Yes: true}, &granted)
	must(m.T, err)
	return edits, granted
}

func TestSettingsComeBackByteForByte(t *testing.T) {
	for _, c := range []struct {
		program       program.Program
		name, content string
	}{
		{claude.Program{}, ".claude/settings.json", "{}\n"},
		{claude.Program{}, ".claude/settings.json", `{"permissions":{"allow":["Bash(ls *)"]},"n":1.0}`},
		{claude.Program{}, ".claude/settings.json", "\ufeff{\r\n\t\"permissions\": {\r\n\t\t\"deny\": [\"x\"]\r\n\t}\r\n}\r\n"},
		{gemini.Program{}, ".gemini/settings.json",
			"// mine\n{\n    \"hooks\": { // none yet\n    },\n    \"a\": \"//\" // why\n}\n// end"},
		{gemini.Program{}, ".gemini/settings.json", "{ /* empty */\n}"},
		{codex.Program{}, ".codex/hooks.json",
			`{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "mine"}]}]}}`},
		{codex.Program{}, ".codex/config.toml",
			"\ufeff# mine\r\nmodel = 'x' # why\r\n\r\n[mcp_servers.other]\r\ncommand = \"o\"\r\n"},
		{codex.Program{}, ".codex/config.toml",
			"note = '''\n[mcp_servers.ulika]\n'''\nmcp_servers.other.command = 'o'\n# last\n"},
	} {
		m := newMachine(t)
		m.write("dotfiles/file", c.content)
		m.write("."+c.program.Name()+"/other", "")
		must(t, os.Symlink(m.root+"/dotfiles/file", m.root+"/"+c.name))
		s := m.site(c.program)
		m.plug(s)
		plugged := m.read("dotfiles/file")
		if !strings.Contains(plugged, "mine/ulika") ||
			strings.Contains(c.content, "\r") && strings.Count(plugged, "\r\n") != strings.Count(plugged, "\n") {
			t.Errorf("%q became %q", c.content, plugged)
		}
		if edits, granted := m.plug(s); len(edits)+len(granted.Lines) > 0 {
			t.Errorf("a second run changed %s: %s", edits.Paths(), granted)
		}
		_, err := s.apply(disk.Disk{}, s.installer().Unplug())
		must(t, err)
		if m.read("dotfiles/file") != c.content {
			t.Errorf("%q came back as %q", c.content, m.read("dotfiles/file"))
		}
	}
}

func TestAFileThatCannotBeEditedIsNamed(t *testing.T) {
	for _, c := range []struct {
		program             program.Program
		name, content, want string
	}{
		{codex.Program{}, ".codex/config.toml", "a = 1\nb = \n", "line 2"},
		{codex.Program{}, ".codex/config.toml", "mcp_servers = {}\n", "inline"},
		{codex.Program{}, ".codex/hooks.json", "{\n// no\n}", "line 2"},
		{gemini.Program{}, ".gemini/settings.json", `{"hooks": {"AfterTool": 1}}`, "hooks.AfterTool should begin with ["},
		{claude.Program{}, ".claude.json", "[]", "array"},
	} {
		m := newMachine(t)
		m.write(c.name, c.content)
		s := m.site(c.program)
		_, err := s.apply(disk.Disk{}, s.installer().PlugIn())
		if err == nil || !strings.Contains(err.Error(), c.name) || !strings.Contains(err.Error(), c.want) ||
			disk.Exists(filepath.Join(s.installer().Folder(), settings.SkillFile)) {
			t.Errorf("%q: %v", c.content, err)
		}
	}
}

func TestAnEarlierReleasesHooksGetTheNewEvents(t *testing.T) {
	m := newMachine(t)
	m.write(".claude/settings.json",
		`{"hooks":{"Stop":[{"hooks":[{"type":"command","command":"/old/ulika hook","timeout":30}]}]}}`)
	m.plug(m.site(claude.Program{}))
	got := m.read(".claude/settings.json")
	if strings.Contains(got, "/old/") || strings.Count(got, ` hook"`) != len(claude.Program{}.Events()) {
		t.Error(got)
	}
}

// The hash is the one that Codex 0.177.3 lists for this hook.
func TestCodexTrustsOnlyOurHooksByItsOwnHash(t *testing.T) {
	m := newMachine(t)
	m.write(".codex/hooks.json", `{"hooks":{"SessionStart":[{"hooks":[{"type":"command","command":"mine"}]}]}}`)
	m.plug(site{settings.Site{Env: m.env, Ulika: "/usr/bin/ulika"}, codex.Program{}})
	if got := m.read(".codex/config.toml"); strings.Contains(got, "session_start:0:0") ||
		!strings.Contains(got, "session_start:1:0\"]\ntrusted_hash = "+
			"\"sha256:a0b36db94d854a31296f0d186e5f082ba2118252c5be016f1d51502add713160\"") {
		t.Error(got)
	}
}

func TestNoRightIsGrantedWithoutAYes(t *testing.T) {
	m := newMachine(t)
	m.vars["CODEX_HOME"], m.vars["GEMINI_CLI_HOME"] = m.root+"/c", m.root+"/g"
	for _, name := range []string{".claude/x", "c/x", "g/.gemini/x", "bin/ulika"} {
		m.write(name, "")
	}
	in := HomeInput{Program: m.root + "/bin/ulika", NoTimer: true}
	rights := func() (count int) {
		all := m.read(".claude/settings.json") + m.read("c/config.toml") + m.read("g/.gemini/settings.json")
		for _, mark := range []string{"mcp__ulika", "trusted_hash", "approval_mode", `"trust"`} {
			count += min(1, strings.Count(all, mark))
		}
		return count
	}
	if result := m.setup(in); rights() != 0 || strings.Count(result.String(), "or with --yes") != 1 {
		t.Errorf("with nobody to ask:\n%s", result)
	}
	m.doctorSays(in.Program, "warn  agents     Codex does not run ulika's hooks: they are not trusted")
	in.Consent.Ask = func(string, bool) bool { return false }
	if result := m.setup(in); rights() != 0 || !strings.Contains(result.String(), "No right was granted") {
		t.Errorf("with a no:\n%s", result)
	}

	var questions []string
	in.Consent.Ask = func(question string, onEnter bool) bool {
		questions = append(questions, question)
		return onEnter
	}
	result := m.setup(in)
	if rights() != 4 || strings.Count(result.String(), "Granted: ") != 4 || m.open(m.root+"/.ulika").Finish {
		t.Errorf("with Enter:\n%s", result)
	}
	if len(questions) != 2 || strings.Count(questions[0], " may ") != 4 || !strings.Contains(questions[1], "finish") {
		t.Errorf("want one question for all the rights, and one for finish, got %q", questions)
	}
	m.doctorSays(in.Program, "warn  agents     Codex is plugged in, but its hooks have never fired")

	in.Consent = Consent{Yes: true, Ask: func(string, bool) bool { return true }}
	m.setup(in)
	if m.open(m.root + "/.ulika").Finish {
		t.Error("--yes turned finish on")
	}
	in.Consent.Yes = false
	m.setup(in)
	if !m.open(m.root + "/.ulika").Finish {
		t.Error("finish was agreed to, and is off")
	}
}

func TestNoRuleAllowsTrust(t *testing.T) {
	m := newMachine(t)
	for p, rules := range map[program.Program]string{
		claude.Program{}: ".claude/settings.json",
		codex.Program{}:  ".codex/rules/ulika.rules",
		gemini.Program{}: ".gemini/policies/ulika.toml",
	} {
		m.plug(m.site(p))
		if got := m.read(rules); !strings.Contains(got, "decide") || strings.Contains(got, "trust") {
			t.Errorf("%s:\n%s", rules, got)
		}
	}
}

func TestCodexKeepsTheUsersOwnValuesForTheServer(t *testing.T) {
	m := newMachine(t)
	m.write(".codex/config.toml", "[mcp_servers.ulika]\ncommand = '/old/ulika'\ntool_timeout_sec = 900\nenv_vars = [\n  'MINE',\n]\n")
	m.plug(m.site(codex.Program{}))
	if got := m.read(".codex/config.toml"); !strings.Contains(got, "tool_timeout_sec = 900\n"+`env_vars = ["MINE", "ULIKA_HOME", `) {
		t.Error(got)
	}
}

func TestASlowToolIsWaitedFor(t *testing.T) {
	m := newMachine(t)
	m.plug(m.site(codex.Program{}))
	m.plug(m.site(gemini.Program{}))
	for file, want := range map[string]string{
		".codex/config.toml":    "tool_timeout_sec = 21600\n",
		".gemini/settings.json": `"timeout": 21600000`,
	} {
		if !strings.Contains(m.read(file), want) {
			t.Errorf("want %q in %s", want, m.read(file))
		}
	}
}

func TestAReadOnlyFileIsLeftToTheUser(t *testing.T) {
	m := newMachine(t)
	const before = `{"env": {"ANTHROPIC_API_KEY": "the-key"}}`
	m.write(".claude/settings.json", before)
	files := disk.Disk{BeforeWrite: func(path string) error { // modes do not bind root
		if filepath.Base(path) == "settings.json" {
			return &fs.PathError{Op: "open", Path: path, Err: syscall.EROFS}
		}
		return nil
	}}
	s := m.site(claude.Program{})
	written, err := s.apply(files, s.installer().PlugIn())
	if len(written) != 2 || !strings.Contains(m.read(".claude.json"), "mine/ulika") || m.read(".claude/settings.json") != before {
		t.Errorf("it wrote %s", written.Paths())
	}
	shown := strings.Split(fmt.Sprint(err), "\n\n")
	if len(shown) != 3 || !strings.Contains(shown[0], "settings.json is read-only") || strings.Contains(shown[1], "the-key") {
		t.Fatalf("it said: %v", err)
	}
	m.write(".claude/settings.json", shown[1])
	if written, err := s.apply(files, s.installer().PlugIn()); err != nil || len(written) > 0 {
		t.Errorf("with that added by hand, it wrote %q: %v", written.Paths(), err)
	}
}
