package setup

import (
	"bufio"
	"errors"
	"io"
	"net/http/httptest"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"ulika/internal/agents/claude"
	"ulika/internal/agents/settings"
	"ulika/internal/app"
	"ulika/internal/chat/telegram/telegramtest"
	"ulika/internal/config"
	"ulika/internal/sys/disk"
)

// fakeCrontab keeps its table in the home folder.
const fakeCrontab = "#!/bin/sh\nif [ \"$1\" = -l ]; then cat ~/table; else cp \"$1\" ~/table; fi\n"

// A machine has a HOME, a crontab and a Telegram of its own.
type machine struct {
	*testing.T
	root     string
	vars     map[string]string
	telegram *telegramtest.Server
	now      time.Time
	screen   io.Writer
}

func newMachine(t *testing.T) *machine {
	t.Helper()
	m := &machine{T: t, root: t.TempDir() + "/it's 100%", now: time.Date(2026, 8, 4, 12, 0, 0, 0, time.UTC), screen: io.Discard}
	m.write("table", "")
	must(t, disk.Disk{}.Write(m.root+"/bin/crontab", []byte(fakeCrontab), 0o755))
	for _, refusing := range []string{"systemctl", "launchctl"} { // so that no test reaches the real one
		must(t, disk.Disk{}.Write(m.root+"/bin/"+refusing, []byte("#!/bin/sh\nexit 1\n"), 0o755))
	}
	m.startCronDaemon()
	t.Setenv("PATH", m.root+"/bin:"+os.Getenv("PATH"))
	m.telegram = telegramtest.New(m.now)
	api := httptest.NewServer(m.telegram)
	t.Cleanup(api.Close)
	m.vars = map[string]string{"HOME": m.root, "PATH": os.Getenv("PATH"), "ULIKA_API_URL": api.URL}
	return m
}

// startCronDaemon starts a process that only has the name of one.
func (m *machine) startCronDaemon() {
	must(m.T, disk.Disk{}.Write(m.root+"/bin/crond", []byte("#!/bin/sh\nread -r never\n"), 0o755))
	daemon := exec.CommandContext(m.Context(), m.root+"/bin/crond")
	_, err := daemon.StdinPipe()
	must(m.T, errors.Join(err, daemon.Start()))
	m.Cleanup(func() { _ = daemon.Wait() }) // the end of the test kills it
}

func (m *machine) env(name string) string { return m.vars[name] }

func (m *machine) open(dir string) *app.App {
	return app.New(config.Load(dir, m.env, disk.Disk{}), func() time.Time { return m.now }, m.screen)
}

func (m *machine) write(name, content string) {
	must(m.T, disk.Disk{}.Write(m.root+"/"+name, []byte(content), disk.Public))
}

func (m *machine) read(name string) string {
	data, _ := os.ReadFile(m.root + "/" + name)
	return string(data)
}

func (m *machine) setup(in HomeInput) HomeResult {
	m.Helper()
	if testing.Short() {
		m.Skip("a whole setup starts git and the sandbox")
	}
	result, err := Home(m.Context(), m.env, m.open, in)
	must(m.T, err)
	return result
}

func (m *machine) doctorSays(program, want string) {
	m.Helper()
	a := m.open(m.root + "/.ulika")
	if found, _ := Doctor(m.Context(), a, NewTimer(a, program)); !strings.Contains(found.String(), want) {
		m.Errorf("want %q in:\n%s", want, found)
	}
}

func TestUninstallTakesOutAllThatSetupPutIn(t *testing.T) {
	m := newMachine(t)
	m.vars["ULIKA_TOKEN"], m.vars["ULIKA_OWNER"] = telegramtest.Token, "1001"
	theirs := map[string]string{
		".claude/settings.json": `{"z":12345678901234567890,` +
			`"hooks":{"Stop":[{"hooks":[{"type":"command","command":"mine.sh"}]}]}}`,
		".claude.json": `{"history":"\ud83d <` + strings.Repeat("x", 2<<20) + `","mcpServers":{"mine":{"command":"m"}}}`,
	}
	for name, content := range theirs {
		m.write(name, content)
	}
	program := m.root + "/new bin/ulika"
	must(t, disk.Disk{}.Write(program, []byte("#!/bin/sh\necho \"$@\"\n"), 0o755))
	m.setup(HomeInput{Program: m.root + "/old bin/ulika"})
	m.doctorSays(program, "old bin/ulika, which is gone")
	result := m.setup(HomeInput{Program: program, Consent: Consent{Yes: true}})
	if len(result.Left) > 0 || len(m.telegram.Sent()) != 1 {
		t.Errorf("%d messages, after:\n%s", len(m.telegram.Sent()), result)
	}
	m.doctorSays(program, "Claude Code is plugged in")
	plugged := m.read(".claude/settings.json")
	out, err := exec.CommandContext(t.Context(), "sh", "-c", gjson.Get(plugged, "hooks.Stop.1.hooks.0.command").Str).Output()
	if err != nil || string(out) != "hook\n" ||
		strings.Count(plugged, "new bin/ulika' hook") != len(claude.Program{}.Events()) ||
		strings.Contains(plugged+m.read("table"), "old bin") ||
		gjson.Get(m.read(".claude.json"), "mcpServers.ulika.command").Str != program ||
		m.read(".claude/"+settings.SkillFile) == "" {
		t.Errorf("the hook gave %q (%v), and the settings are:\n%s", out, err, plugged)
	}

	home, other := m.open(m.root+"/.ulika"), m.open(t.TempDir())
	must(t, home.BotClaim().Take(t.Context()))
	_, err = Uninstall(t.Context(), other, NewTimer(other, program))
	must(t, err)
	if m.read(".claude/settings.json") != plugged || checkClaim(other) == nil {
		t.Error("another workspace's uninstall touched the home's")
	}
	_, err = Uninstall(t.Context(), home, NewTimer(home, program))
	must(t, err)
	must(t, checkClaim(other))
	for name, content := range theirs {
		if left := m.read(name); left != content {
			t.Errorf("%s is %.300s", name, left)
		}
	}
	if m.read("table") != "" || disk.Exists(m.root+"/.claude/skills/ulika") || m.read(".ulika/data/token") == "" {
		t.Errorf("the skill is left, the token is gone, or the table is %q", m.read("table"))
	}
}

func TestSetupPairsOnceAtATerminal(t *testing.T) {
	m := newMachine(t)
	output, screen := io.Pipe()
	defer screen.Close()
	m.screen = screen
	go func() {
		for lines := bufio.NewScanner(output); lines.Scan(); {
			if _, code, found := strings.Cut(lines.Text(), "?start="); found {
				owner := map[string]any{"id": 77}
				m.telegram.Write("message", "/start "+code, map[string]any{"chat": owner, "from": owner})
			}
		}
	}()
	asked := 0
	askToken := func() string {
		asked++
		return telegramtest.Token
	}
	for range 2 {
		result := m.setup(HomeInput{Program: "/usr/bin/ulika", Consent: Consent{Yes: true}, AskToken: askToken})
		if asked != 1 || len(result.Left) > 0 || !strings.Contains(result.String(), "user 77") ||
			strings.Count(m.read("table"), "\n") != 1 {
			t.Fatalf("asked %d times:\n%s", asked, result)
		}
	}
}

func TestSetupFollowsAMovedConfigAndLeavesABrokenOneAlone(t *testing.T) {
	m := newMachine(t)
	m.vars["CLAUDE_CONFIG_DIR"] = m.root + "/moved"
	m.write("moved/settings.json", "{,}")
	in := HomeInput{Program: "/usr/bin/ulika", NoTimer: true}
	if result := m.setup(in); !strings.Contains(result.Left[0], "settings.json cannot be read") ||
		m.read("moved/.claude.json") != "" {
		t.Error(result)
	}
	m.write("moved/settings.json", `{"hooks":{"Stop":[{"hooks":[{"command":"nice ulika hook"}]}]}}`)
	m.setup(in)
	if strings.Count(m.read("moved/settings.json"), "ulika hook") != len(claude.Program{}.Events()) ||
		m.read("moved/.claude.json") == "" || disk.Exists(m.root+"/.claude") {
		t.Error(m.read("moved/settings.json"))
	}
}

func TestAStoredTokenIsIgnoredAndTheUsersFilesAreNot(t *testing.T) {
	for _, theirs := range []string{"", "*.tmp\n"} {
		m := newMachine(t)
		m.write("shop/data/stock.csv", "x")
		if theirs != "" {
			m.write("shop/data/.gitignore", theirs)
		}
		a := m.open(m.root + "/shop")
		a.Runner.Exec(t.Context(), nil, "git", "init", "--quiet")
		must(t, storeToken(a.Workspace, "1:dummy"))
		if repo := a.Git(); !repo.Ignores(t.Context(), "data/token") || repo.Ignores(t.Context(), "data/stock.csv") ||
			!strings.HasPrefix(m.read("shop/data/.gitignore"), theirs) {
			t.Error(m.read("shop/data/.gitignore"))
		}
	}
}

func TestOnlyWhatIsSetUpIsMentioned(t *testing.T) {
	m := newMachine(t)
	said := m.setup(HomeInput{Program: "/usr/bin/ulika", NoTimer: true}).String()
	a := m.open(m.root + "/.ulika")
	found, _ := Doctor(t.Context(), a, NewTimer(a, "/usr/bin/ulika"))
	optional := regexp.MustCompile(`(?im)^\w+ +runs |opencode|\b(hear\w*|voice|pull|opinion|notice|fact|scan-sent)\b`)
	if all := said + "\n" + found.String(); optional.MatchString(all) {
		t.Errorf("%q is in:\n%s", optional.FindString(all), all)
	}
	m.write(".mila-companion/our-bots.json", "[]")
	m.doctorSays("/usr/bin/ulika", " hearing ")
}
