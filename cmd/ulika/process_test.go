package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"ulika/internal/chat/telegram/telegramtest"
	"ulika/internal/sys/sandbox/sandboxtest"
)

// These tests are about what a story cannot tell: processes that run side by side, wait or die.

// TestMain lets the test binary stand in for ulika, as a process of its own.
// It also fixes the machine's zone, which ulika falls back on when no settings name one.
func TestMain(m *testing.M) {
	time.Local = time.UTC
	if os.Getenv("ULIKA_TEST_AS_MAIN") != "" {
		main()
	}
	m.Run()
}

type workspace struct {
	*testing.T
	dir      string
	vars     map[string]string
	telegram *telegramtest.Server
	arrived  chan struct{} // a message
}

func newWorkspace(t *testing.T, settings string) *workspace {
	t.Helper()
	w := &workspace{T: t, dir: filepath.Join(t.TempDir(), "work space 100%"), telegram: telegramtest.New(when("4/00:00")), arrived: make(chan struct{}, 1000)}
	api := httptest.NewServer(http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
		if w.telegram.ServeHTTP(rw, r); strings.HasSuffix(r.URL.Path, "/sendMessage") {
			w.arrived <- struct{}{}
		}
	}))
	t.Cleanup(api.Close)
	w.vars = map[string]string{"PATH": os.Getenv("PATH"), "HOME": t.TempDir(), "ULIKA_HOME": w.dir, "ULIKA_API_URL": api.URL, "ULIKA_TOKEN": telegramtest.Token, "ULIKA_OWNER": "1001"}
	w.write("ulika.toml", usualSettings+settings)
	if err := sandboxtest.TrustAll(w.vars["HOME"]); err != nil {
		t.Fatal(err)
	}
	return w
}

func (w *workspace) write(name, content string) {
	w.Helper()
	path := filepath.Join(w.dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		w.Fatal(err)
	} else if err := os.WriteFile(path, []byte(content), 0o755); err != nil {
		w.Fatal(err)
	}
}

func (w *workspace) read(name string) string {
	data, _ := os.ReadFile(filepath.Join(w.dir, name))
	return string(data)
}

func (w *workspace) cli(at string, stdin io.Reader, stdout, stderr io.Writer) *cli {
	w.telegram.SetClock(when(at))
	return &cli{stdin: stdin, stdout: stdout, stderr: stderr, env: func(name string) string {
		if name == "ULIKA_NOW" {
			return when(at).Format(time.RFC3339)
		}
		return w.vars[name]
	}}
}

func (w *workspace) try(at, stdin string, args ...string) (code int, stdout, stderr string) {
	var out, errs bytes.Buffer
	code = w.cli(at, strings.NewReader(stdin), &out, &errs).execute(w.Context(), args)
	return code, out.String(), errs.String()
}

func (w *workspace) run(at string, args ...string) string {
	w.Helper()
	code, stdout, stderr := w.try(at, "", args...)
	if code != 0 {
		w.Errorf("ulika %v: exit %d: %s", args, code, stderr)
	}
	return stdout
}

func (w *workspace) spawn(at string, args ...string) *exec.Cmd {
	w.Helper()
	skipIfShort(w.T, "it starts ulika as a process")
	w.telegram.SetClock(when(at))
	cmd := exec.CommandContext(w.Context(), os.Args[0], args...)
	cmd.Env = []string{"ULIKA_TEST_AS_MAIN=1", "ULIKA_NOW=" + when(at).Format(time.RFC3339)}
	for name, value := range w.vars {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	return cmd
}

// gate is a named pipe, by which a command says that it has begun and then waits.
func (w *workspace) gate() (command string, reached func() io.Closer) {
	w.Helper()
	w.must(syscall.Mkfifo(filepath.Join(w.dir, "gate"), 0o600))
	return "cat gate", func() io.Closer {
		pipe, err := os.OpenFile(filepath.Join(w.dir, "gate"), os.O_WRONLY, 0)
		w.must(err)
		return pipe
	}
}

func (w *workspace) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

// expect checks all that was ever sent: one message for each text.
func (w *workspace) expect(texts ...string) {
	w.Helper()
	sent := w.telegram.Sent()
	for i := range max(len(sent), len(texts)) {
		if len(sent) != len(texts) || !strings.Contains(sent[i].Text, texts[i]) {
			w.Fatalf("want %q, got %+v", texts, sent)
		}
	}
}

func skipIfShort(t *testing.T, why string) {
	t.Helper()
	if testing.Short() {
		t.Skip(why)
	}
}

func together(n int, do func(i int)) {
	var group sync.WaitGroup
	for i := range n {
		group.Go(func() { do(i) })
	}
	group.Wait()
}

func TestManyAtOnceDoAThingOnce(t *testing.T) {
	skipIfShort(t, "its commands wait for each other's locks")
	t.Parallel()
	w := newWorkspace(t, "")
	together(8, func(int) { w.run("4/08:30", "tick") })
	together(20, func(int) { w.run("4/08:30", "alert", "k", "--what", "It broke", "--risk", "r", "--fix", "f") })
	together(8, func(int) { w.run("4/08:30", "notice", "k", "It moved") })
	w.expect("Day sheet", "It broke", "It moved")

	together(32, func(i int) {
		w.run("4/10:00", "new", fmt.Sprint("Task ", i), "--src", "self", "--check", "a=1", "--verify", "echo 1")
	})
	together(8, func(int) { w.try("4/10:01", "", "done", "M-32", "--proof", "verify") })
	if open, done := strings.Count(w.run("4/10:02", "list"), "\n"), strings.Count(w.read("tasks/ledger.jsonl"), `"ev":"done"`); open != 31 || done != 1 {
		t.Errorf("%d are open and %d done, want 31 and 1", open, done)
	}
}

func TestATickThatIsStuckOrKilledIsToldAndRunsNothingTwice(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, "")
	wait, reached := w.gate()
	w.run("4/08:00", "ask", "Write?", "--a", "yes", "--b", "no", "--default", "a", "--undo", "recall", "--deadline", "1h", "--run-a", "echo a >> ran; "+wait)
	w.run("4/08:30", "tick")
	stuck := w.spawn("4/09:30", "tick")
	w.must(stuck.Start())
	defer reached().Close()

	w.run("4/09:34", "tick")
	if code, _, stderr := w.try("4/09:35", "", "tick"); code != 1 || !strings.Contains(stderr, fmt.Sprint("kill ", stuck.Process.Pid)) {
		t.Errorf("exit %d: %s", code, stderr)
	}
	w.must(stuck.Process.Kill())
	_ = stuck.Wait()
	w.run("4/09:36", "tick")
	w.run("4/09:37", "tick")
	w.expect("Write?", "stuck since 09:30", "has an unknown outcome", "Over")
	if ran := w.read("ran"); ran != "a\n" {
		t.Errorf("ran %q", ran)
	}
}

func TestWrapPassesASignalOn(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, "[[watch]]\nname = \"job\"\nbeat = \"1h\"\nrisk = \"r\"\nfix = \"f\"\n")
	wrap := w.spawn("4/15:00", "wrap", "job", "--", "sh", "-c", `trap 'echo "stopped $ULIKA_TOKEN."; exit 9' TERM; echo ready; read line`)
	stdin, _ := wrap.StdinPipe()
	stdout, _ := wrap.StdoutPipe()
	w.must(wrap.Start())
	lines := bufio.NewScanner(stdout)
	lines.Scan()
	w.must(wrap.Process.Signal(syscall.SIGTERM))
	lines.Scan()
	w.must(stdin.Close())
	if _ = wrap.Wait(); wrap.ProcessState.ExitCode() != 9 || lines.Text() != "stopped ." {
		t.Errorf("%v, and it said %q", wrap.ProcessState, lines.Text())
	}
	w.run("4/15:01", "tick")
	w.expect("job failed at 15:00, exit 9")
}

func TestRunAnswersBetweenMinutesAndStopsCleanly(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, "")
	loop := w.spawn("4/09:00", "run")
	w.must(loop.Start())
	<-w.arrived
	w.telegram.Write("message", "status", nil)
	<-w.arrived
	w.must(loop.Process.Signal(syscall.SIGTERM))
	w.must(loop.Wait())
	w.run("4/09:01", "tick")
	w.expect("Day sheet", "Status")
}

func TestAFeedCountsAsReadingWhileItLives(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, "[telegram]\nupdates = \"feed\"\n")
	w.run("4/08:00", "ask", "Write?", "--a", "yes", "--b", "no", "--default", "a", "--undo", "recall", "--deadline", "1h")
	w.run("4/08:30", "tick")
	input, feed := io.Pipe()
	ended := make(chan int)
	hear := w.cli("4/08:31", input, io.Discard, io.Discard)
	go func() { ended <- hear.execute(t.Context(), []string{"hear", "--stdin"}) }()
	for deadline := time.Now().Add(time.Minute); !strings.Contains(w.read("tasks/ledger.jsonl"), `"by":"default"`); w.run("4/09:30", "tick") {
		if time.Now().After(deadline) {
			t.Fatal("no default was taken")
		}
	}
	w.must(feed.Close())
	if code := <-ended; code != 0 || w.telegram.Calls("getUpdates") != 0 {
		t.Errorf("exit %d, and %d polls", code, w.telegram.Calls("getUpdates"))
	}
}

func TestTwoBotsThatAnswerEachOtherAllDayAreStopped(t *testing.T) {
	skipIfShort(t, "it plays a whole day by the minute")
	t.Parallel()
	names := []string{"admin_bot", "content_bot"}
	var bots []*workspace
	for i, name := range names {
		w := newWorkspace(t, fmt.Sprintf("[telegram]\nupdates = \"feed\"\n[hear]\nour_bots = \"bots.json\"\nbot_username = %q\n", name))
		w.write("bots.json", fmt.Sprintf("[%q]", names[1-i]))
		bots = append(bots, w)
	}
	// Each answers what it hears within a minute, and the first starts again on the hour.
	var heard [2][]time.Time
	next, id := -1, 0
	for now := when("4/08:00"); now.Before(when("5/08:00")); now = now.Add(time.Minute) {
		if now.Minute() == 0 {
			next = 0
		} else if next < 0 {
			continue
		}
		id++
		update := fmt.Sprintf(`{"update_id":%d,"message":{"message_id":%[1]d,"date":%d,"chat":{"id":-9},"from":{"id":7,"is_bot":true,"username":%q},"text":"@%s and you?"}}`,
			id, now.Unix(), names[1-next], names[next])
		if _, out, _ := bots[next].try(now.Format(time.RFC3339), update, "hear", "--stdin"); out == "" {
			next = -1
			continue
		}
		heard[next], next = append(heard[next], now), 1-next
	}
	for _, times := range heard {
		for i := 20; i < len(times); i++ {
			if times[i].Sub(times[i-20]) < time.Hour {
				t.Fatalf("21 passed within an hour, by %s", times[i])
			}
		}
		if len(times) != 24*20 {
			t.Errorf("%d passed in a day, want 20 an hour", len(times))
		}
	}
	bots[0].expect("@content_bot and your agent keep answering each other")
	bots[1].expect()
}

func TestPairMakesWhoeverOpensTheLinkTheOwner(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, "")
	w.vars["ULIKA_TOKEN"], w.vars["ULIKA_OWNER"] = "", ""
	if code, _, stderr := w.try("4/15:00", "4242:wrong", "pair"); code != 1 || !strings.Contains(stderr, "BotFather") || w.read("data/token") != "" {
		t.Errorf("a wrong token: exit %d: %s", code, stderr)
	}
	output, screen := io.Pipe()
	go func() {
		for lines := bufio.NewScanner(output); lines.Scan(); {
			if _, code, found := strings.Cut(lines.Text(), "https://t.me/acme_bot?start="); found {
				person := func(id int) map[string]any {
					return map[string]any{"chat": map[string]any{"id": id}, "from": map[string]any{"id": id}}
				}
				w.telegram.Write("message", "/start pair-GUESS", person(666))
				w.telegram.Write("message", "/start "+code, person(77))
			}
		}
	}()
	defer screen.Close()
	if code := w.cli("4/15:00", strings.NewReader(telegramtest.Token+"\r\n"), screen, screen).execute(t.Context(), []string{"pair"}); code != 0 {
		t.Fatalf("exit %d", code)
	}
	w.run("4/15:01", "tick")
	w.expect("You are the owner")
	if info, _ := os.Stat(w.dir + "/data/token"); !strings.Contains(w.read("ulika.toml"), "[telegram]\nowner = 77\n") || info.Mode().Perm() != 0o600 {
		t.Errorf("the token has mode %v, and the settings are:\n%s", info.Mode(), w.read("ulika.toml"))
	}
}

func TestEveryCommandHasAnExampleAndCompletesIDs(t *testing.T) {
	t.Parallel()
	for _, command := range (&cli{}).root().Commands() {
		if !strings.Contains(command.Example, "ulika "+command.Name()) {
			t.Errorf("%s has no example", command.Name())
		}
	}
	w := newWorkspace(t, "")
	var made struct{ ID string }
	w.must(json.Unmarshal([]byte(w.run("4/10:00", "new", "Contour", "--src", "self", "--check", "x", "--json")), &made))
	w.run("4/10:00", "promise", "--to", "555", "--what", "prices")
	if offered := w.run("4/10:00", "__complete", "take", ""); !regexp.MustCompile(`\A` + made.ID + "\tContour\n:").MatchString(offered) {
		t.Errorf("offered %q", offered)
	}
	for _, alias := range [][]string{nil, {"-C", "."}} { // a shell puts an alias's own arguments first
		if offered := w.run("4/10:00", append(alias, "__complete", "new", "--kind", "")...); !strings.HasPrefix(offered, "move\nbuild\n:") {
			t.Errorf("after %q offered %q", alias, offered)
		}
	}
}

// connect runs `ulika mcp`, and returns the client's ends of its pipes.
func (w *workspace) connect(at string) (io.ReadCloser, io.WriteCloser) {
	input, requests := io.Pipe()
	replies, output := io.Pipe()
	ctx, stop := context.WithCancel(w.Context())
	ended := make(chan int)
	server := w.cli(at, input, output, io.Discard)
	go func() { ended <- server.execute(ctx, []string{"mcp"}) }()
	w.Cleanup(func() { stop(); <-ended })
	return replies, requests
}
