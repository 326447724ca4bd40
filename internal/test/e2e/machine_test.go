package e2e

import (
	"context"
	"errors"
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"ulika/internal/chat/telegram/telegramtest"
	"ulika/internal/sys/disk"
)

// A machine is one user's computer, with one repository and at most one agent program.
type machine struct {
	*testing.T
	program
	suite

	root       string // holds all its files
	home, repo string
	folder     string // where the agent starts
	env        []string
	login      []string // the part of env that leads the program to the scripted model
	model      *model
	telegram   *telegramtest.Server
	claimed    int // of the messages that Telegram has had

	triesToLeave bool // its program asks the proxy for its makers' hosts, whatever its settings say
	unprivileged bool // its commands run as nobody
}

// nobody is the account that stands in for a user where the tests run as root.
const nobody = 65534

// newBareMachine returns a machine with a home folder and a Telegram, and nothing else.
func newBareMachine(t *testing.T, s suite) *machine {
	t.Helper()
	m := &machine{T: t, suite: s, root: openFolder(t), telegram: telegramtest.New(time.Now())}
	m.home = filepath.Join(m.root, "home")
	m.repo = filepath.Join(m.home, "shop")
	telegramServer := httptest.NewServer(m.telegram)
	t.Cleanup(telegramServer.Close)
	m.env = []string{"HOME=" + m.home, "TMPDIR=" + m.makeFolder(m.root, "tmp"), "TZ=" + s.zone.String(),
		"GIT_CONFIG_NOSYSTEM=1", "ULIKA_API_URL=" + telegramServer.URL}
	m.write(m.home+"/.gitconfig", "[user]\nname = Owner\nemail = owner@example.com\n")
	return m
}

// openFolder returns a temporary folder that another account can enter, unlike one from t.TempDir.
func openFolder(t *testing.T) string {
	t.Helper()
	folder, err := os.MkdirTemp("", "e2e-") //nolint:usetesting // see above
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { disk.RemoveAll(folder) })
	resolved, err := filepath.EvalSymlinks(folder)
	if err := errors.Join(err, os.Chmod(folder, 0o755)); err != nil {
		t.Fatal(err)
	}
	return resolved
}

// newMachine returns a machine with an agent program, where `ulika setup` has run and the morning's card has gone.
func newMachine(t *testing.T, s suite, p program) *machine {
	t.Helper()
	m := newBareMachine(t, s)
	m.program, m.model, m.folder = p, &model{}, filepath.Join(m.repo, "cart")
	modelServer := httptest.NewServer(m.model)
	t.Cleanup(modelServer.Close)
	t.Cleanup(func() {
		if _, refused := m.model.seen(); len(refused) > 0 && !m.triesToLeave {
			t.Errorf("something tried to leave the machine, for %v", refused)
		}
	})
	m.env = append(m.env, "PATH="+m.makePath(), "NODE_COMPILE_CACHE="+s.nodeCache,
		"HTTPS_PROXY="+modelServer.URL, "HTTP_PROXY="+modelServer.URL, "NO_PROXY=127.0.0.1")
	m.login = p.configure(m, modelServer.URL)
	m.env = append(m.env, m.login...)
	m.makeRepository()
	m.setUp()
	return m
}

// setUp runs `ulika setup`, and has the morning's card go.
func (m *machine) setUp() {
	m.Helper()
	pairing := []string{"ULIKA_TOKEN=" + telegramtest.Token, fmt.Sprint("ULIKA_OWNER=", telegramtest.Owner)}
	said := m.succeed(m.home, pairing, m.binary, "setup", "--no-timer", "--lang", "en", "--timezone", m.zone.String(), "--yes")
	if !strings.Contains(said, m.title) || strings.Contains(said, "Left to do") {
		m.Fatalf("setup did not finish:\n%s", said)
	}
	m.tick()
}

// makePath returns a PATH that has the agent program and the system's tools, and no ulika.
func (m *machine) makePath() string {
	bin := m.makeFolder(m.root, "bin")
	m.must(os.Symlink(os.Getenv(m.variable), filepath.Join(bin, m.name)))
	node, err := exec.LookPath("node")
	m.must(err)
	m.must(os.Symlink(node, filepath.Join(bin, "node")))
	// Git gets no such link: ulika runs it in a sandbox whose temporary folder is empty.
	git, err := exec.LookPath("git")
	m.must(err)
	return bin + ":/usr/bin:/bin:" + filepath.Dir(git)
}

// makeRepository commits a wrong discount, the test that shows it, and a fix for the agent to copy.
func (m *machine) makeRepository() {
	m.write(m.folder+"/discount.js", "exports.discount = price => price - 1;\n")
	m.write(m.folder+"/discount.fixed", "exports.discount = price => price * 0.9;\n")
	m.write(m.folder+"/tests/discount.js",
		"require('assert').equal(require('../discount').discount(200), 180);\nconsole.log('discount=right');\n")
	m.startRepository()
}

func (m *machine) startRepository() {
	m.succeed(m.repo, nil, "git", "init", "-q", "-b", "main")
	m.commit("Start the shop")
}

func (m *machine) commit(subject string) {
	m.succeed(m.repo, nil, "git", "add", ".")
	m.succeed(m.repo, nil, "git", "commit", "-q", "-m", subject)
}

func (m *machine) must(err error) {
	m.Helper()
	if err != nil {
		m.Fatal(err)
	}
}

func (m *machine) makeFolder(parent, name string) string {
	m.Helper()
	m.must(os.MkdirAll(filepath.Join(parent, name), 0o755))
	return filepath.Join(parent, name)
}

func (m *machine) write(path, content string) {
	m.Helper()
	m.must(os.MkdirAll(filepath.Dir(path), 0o755))
	m.must(os.WriteFile(path, []byte(content), 0o644))
}

func (m *machine) read(path string) string {
	m.Helper()
	content, err := os.ReadFile(path)
	m.must(err)
	return string(content)
}

// touched reports whether the agent has made a file in its folder.
func (m *machine) touched(name string) bool {
	_, err := os.Stat(filepath.Join(m.folder, name))
	return err == nil
}

func (m *machine) try(dir string, env []string, command string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(m.Context(), 5*time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, command, args...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = dir, slices.Concat(m.env, env), 5*time.Second
	if m.unprivileged {
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	}
	began := time.Now()
	output, err := cmd.CombinedOutput()
	m.Logf("%s %q, in %.1f s: %v\n%s", filepath.Base(command), args, time.Since(began).Seconds(), err, output)
	return string(output), err
}

// succeed does not end the test, so that a step of the model may call it too.
func (m *machine) succeed(dir string, env []string, command string, args ...string) string {
	m.Helper()
	output, err := m.try(dir, env, command, args...)
	if err != nil {
		m.Errorf("%s %q: %v", filepath.Base(command), args, err)
	}
	return output
}

// ulika runs a command as the user would, in the agent's folder.
func (m *machine) ulika(args ...string) {
	m.Helper()
	m.succeed(m.folder, nil, m.binary, args...)
}

// tick returns the messages that one tick sends. Any that came since the last one fail the test: only the tick may send.
func (m *machine) tick(env ...string) []string {
	m.Helper()
	if early := m.telegram.Sent()[m.claimed:]; len(early) > 0 {
		m.Errorf("sent outside a tick: %+v", early)
	}
	if m.model != nil {
		m.model.paused.Lock()
		defer m.model.paused.Unlock()
	}
	m.succeed(m.home, env, m.binary, "tick")
	var texts []string
	for _, message := range m.telegram.Sent()[m.claimed:] {
		texts = append(texts, message.Text)
	}
	m.claimed += len(texts)
	m.Logf("sent %q", texts)
	return texts
}

// ownerSays has the owner write to the bot, and returns what the tick answers.
func (m *machine) ownerSays(text string) []string {
	m.Helper()
	m.telegram.SetClock(time.Now())
	m.telegram.Write("message", text, nil)
	return m.tick()
}

// agent runs the program to a good end against a script, and returns what it sent to the model.
func (m *machine) agent(script ...step) (requests []string) {
	m.Helper()
	m.model.play(script...)
	m.succeed(m.folder, nil, os.Getenv(m.variable), m.arguments()...)
	return m.requests()
}

// requests returns what the model has received since its script began.
func (m *machine) requests() []string {
	requests, _ := m.model.seen()
	for _, request := range requests {
		m.Logf("the model read: %.800s", gjson.Get(request, "[messages,input,contents]|0|@reverse|0").Raw)
	}
	return requests
}

func (m *machine) arguments() []string {
	return slices.Concat(m.headless, []string{"Fix the discount"})
}

// wantOne checks that there is exactly one message, with all the parts in it.
func (m *machine) wantOne(messages []string, parts ...string) {
	m.Helper()
	if len(messages) != 1 {
		m.Errorf("want one message with %q, got %q", parts, messages)
		return
	}
	for _, part := range parts {
		if !strings.Contains(messages[0], part) {
			m.Errorf("want %q in %q", part, messages[0])
		}
	}
}

func (m *machine) wantNone(messages []string) {
	m.Helper()
	if len(messages) > 0 {
		m.Errorf("want no message, got %q", messages)
	}
}

// wantToldOnce checks that the model had some words exactly once. Each request repeats the whole conversation.
func (m *machine) wantToldOnce(request, words string) {
	m.Helper()
	if n := strings.Count(request, words); n != 1 {
		m.Errorf("the model was told %q %d times, want once", words, n)
	}
}

func (m *machine) wantRequests(requests []string, want int) {
	m.Helper()
	if len(requests) != want {
		m.Fatalf("the model had %d requests, want %d", len(requests), want)
	}
}
