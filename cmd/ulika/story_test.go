package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"ulika/internal/chat/telegram/telegramtest"
	"ulika/internal/sys/disk"
	"ulika/internal/sys/git/gittest"
	"ulika/internal/sys/sandbox"
	"ulika/internal/sys/sandbox/sandboxtest"
)

// TestStories plays testdata/*.txtar. docs/testing.md lists the commands. Every
// message must be claimed before the clock moves on, so a surplus one fails.
func TestStories(t *testing.T) {
	if !testing.Short() {
		play(t, "testdata")
		return
	}
	var files []string
	for name := range strings.FieldsSeq(coreStories) {
		files = append(files, "testdata/"+name+".txtar")
	}
	playWith(t, testscript.Params{Files: files})
}

// coreStories are played under -short: one or two quick ones for each part of ulika, and every stored format.
const coreStories = `
new queue claims done done_git drop evidence_labels reverify projects init
ask_default ask_silence ask_at_most_once ask_gap replies inbox
cards_day alerts watch_beats telegram_commands secrets
wake_word phone_meaning reader hook agents_briefing agents_finish harm_asks
stored_format_1 stored_format_2 stored_format_3 stored_format_4 stored_format_5`

// play plays every story in a folder.
func play(t *testing.T, dir string) {
	skipIfShort(t, "only the core stories are played")
	playWith(t, testscript.Params{Dir: dir})
}

func playWith(t *testing.T, params testscript.Params) {
	commands := map[string]func(*testscript.TestScript, bool, []string){}
	for name, command := range map[string]func(*story, []string){
		"at": (*story).at, "tick": (*story).tick, "ulika": (*story).ulika, "exit": (*story).exit, "settings": (*story).settings,
		"owner": (*story).owner, "sent": (*story).sent, "card": (*story).card, "skip-sent": (*story).skipSent, "fault": (*story).fault,
		"event": (*story).event, "events": (*story).events, "write": (*story).write, "append": (*story).append, "site": (*story).site, "input": (*story).input,
		"repo": (*story).repo, "commit": (*story).commit, "hook": (*story).hook,
		"react": (*story).react, "upload": (*story).upload, "bot-menu": (*story).botMenu, "sandbox": (*story).useSandbox,
		"runs-end": (*story).runsEnd, "permission": (*story).permission, "permitted": (*story).permitted,
		"new-git": (*story).useNewGit,
	} {
		commands[name] = func(ts *testscript.TestScript, _ bool, args []string) {
			s, _ := ts.Value(story{}.key()).(*story)
			s.TestScript = ts
			command(s, args)
		}
	}
	params.Cmds = commands
	params.Setup = begin
	params.RequireExplicitExec = true
	testscript.Run(t, params)
}

type story struct {
	*testscript.TestScript
	now      time.Time
	telegram *telegramtest.Server
	claimed  int
	commits  int
	stdin    string
	page     *page
	sandbox  *sandbox.Sandbox
	woken    *woken
	tb       testing.TB
}

func (story) key() any { return "story" }

// A page is what the story's own web site answers.
type page struct {
	sync.Mutex
	status int
	body   string
	paths  []string
}

func (p *page) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	p.Lock()
	defer p.Unlock()
	if p.paths = append(p.paths, r.URL.Path); p.status == 0 {
		panic(http.ErrAbortHandler)
	}
	w.WriteHeader(p.status)
	_, _ = io.WriteString(w, p.body)
}

func begin(env *testscript.Env) error {
	s := &story{now: when("4/00:00"), page: &page{status: http.StatusOK}, sandbox: sandbox.None()}
	s.tb, _ = env.T().(testing.TB)
	ctx, endRuns := context.WithCancel(context.Background())
	s.woken = &woken{ctx: ctx, answers: make(chan string, 8)}
	s.telegram = telegramtest.New(s.now)
	api, site := httptest.NewServer(s.telegram), httptest.NewServer(s.page)
	env.Values[s.key()] = s
	env.Vars = append(env.Vars, "HOME="+env.WorkDir, "SITE="+site.URL, "ULIKA_API_URL="+api.URL, "ULIKA_TOKEN="+telegramtest.Token, "ULIKA_OWNER=1001",
		"GIT_CONFIG_NOSYSTEM=1", "GIT_AUTHOR_NAME=a", "GIT_AUTHOR_EMAIL=a@example.com", "GIT_COMMITTER_NAME=a", "GIT_COMMITTER_EMAIL=a@example.com")
	env.Defer(func() {
		endRuns()
		s.woken.runs.Wait()
		api.Close()
		site.Close()
		if surplus := s.telegram.Sent()[s.claimed:]; len(surplus) > 0 {
			env.T().Fatal("a surplus message:\n" + surplus[0].Text)
		}
	})
	_, err := disk.Disk{}.Create(env.WorkDir+"/ulika.toml", []byte(usualSettings), disk.Public)
	return cmp.Or(err, sandboxtest.TrustAll(env.WorkDir))
}

// useSandbox: the story goes on in this machine's sandbox, with nothing trusted. Until then it has none, and trusts everything.
func (s *story) useSandbox([]string) {
	s.sandbox = sandboxtest.Need(s.tb)
	s.ulika([]string{"trust", "--remove", "--all"})
}

// useNewGit: the story goes on with a git that makes reftable repositories with SHA-256, or is skipped.
func (s *story) useNewGit([]string) {
	s.Setenv("PATH", gittest.NewPath(s.tb))
	s.append([]string{".gitconfig", gittest.Reftable + gittest.SHA256})
}

const usualSettings = "timezone = \"Asia/Tashkent\"\nlanguage = \"en\"\n"

// when reads 4/08:30 as that day of August 2026 in Tashkent, or else RFC 3339.
func when(text string) time.Time {
	t, err := time.Parse("2006-01-2/15:04Z07", "2026-08-"+text+"+05")
	if err != nil {
		if t, err = time.Parse(time.RFC3339, text); err != nil {
			panic(err)
		}
	}
	return t
}

func (s *story) at(args []string) {
	if surplus := s.telegram.Sent()[s.claimed:]; len(surplus) > 0 {
		s.Fatalf("a surplus message at %s:\n%s", surplus[0].At.Format("2/15:04"), surplus[0].Text)
	}
	s.move(when(args[0]))
}

func (s *story) move(to time.Time) {
	s.now = to
	s.telegram.SetClock(to)
}

// tick: [-fails] FROM [TO EVERY]. A tick that works must also print nothing.
func (s *story) tick(args []string) {
	want := 0
	if args[0] == "-fails" {
		want, args = 1, args[1:]
	}
	s.at(args)
	end, every := s.now, time.Minute
	if len(args) == 3 {
		var err error
		end = when(args[1])
		every, err = time.ParseDuration(args[2])
		s.Check(err)
	}
	for now := s.now; !now.After(end); now = now.Add(every) {
		s.move(now)
		if output := s.run(want, []string{"tick"}); want == 0 && output != "" {
			s.Fatalf("the tick printed: %s", output)
		}
	}
}

func (s *story) ulika(args []string) { s.run(0, args) }

func (s *story) exit(args []string) {
	want, err := strconv.Atoi(args[0])
	s.Check(err)
	s.run(want, args[1:])
}

func (s *story) run(want int, args []string) string {
	var stdout, stderr bytes.Buffer
	env := func(name string) string {
		return cmp.Or(s.Getenv(name), map[string]string{"ULIKA_NOW": s.now.Format(time.RFC3339), "ULIKA_HOME": s.MkAbs(".")}[name])
	}
	c := &cli{cwd: s.MkAbs("."), env: env, stdin: strings.NewReader(s.stdin), stdout: &stdout, stderr: &stderr, sandbox: s.sandbox}
	c.launch = s.woken.launch
	for name := range strings.FieldsSeq(s.Getenv("ENVIRON")) { // testscript cannot list its variables
		c.environ = append(c.environ, name+"="+s.Getenv(name))
	}
	code := c.execute(context.Background(), args)
	s.stdin = ""
	fmt.Fprint(s.Stdout(), stdout.String())
	fmt.Fprint(s.Stderr(), stderr.String())
	if code != want {
		s.Fatalf("exit %d at %s, want %d", code, s.now.Format("2/15:04"), want)
	} else if strings.Contains(stdout.String()+stderr.String(), "SECRET") {
		s.Fatalf("the token leaked")
	}
	return stdout.String() + stderr.String()
}

// input: TEXT, or <FILE, is the next command's standard input.
func (s *story) input(args []string) {
	if name, isFile := strings.CutPrefix(args[0], "<"); isFile {
		s.stdin = s.ReadFile(name)
	} else {
		s.stdin += strings.Join(args, "\n") + "\n"
	}
}

func (s *story) settings(lines []string) {
	s.write([]string{"ulika.toml", usualSettings + strings.Join(lines, "\n")})
}

// owner: [flags] TEXT. With -feed the update is the next command's input.
func (s *story) owner(args []string) {
	flags := flag.NewFlagSet("owner", flag.ContinueOnError)
	chat, from, raw := flags.Int("chat", 1001, ""), flags.Int("from", 1001, ""), flags.String("with", "{}", "")
	reply, edit, feed := flags.Bool("reply", false, ""), flags.Bool("edit", false, ""), flags.Bool("feed", false, "")
	s.Check(flags.Parse(args))
	fields := map[string]any{"chat": map[string]any{"id": *chat}, "from": map[string]any{"id": *from, "is_bot": false}}
	s.Check(json.Unmarshal([]byte(*raw), &fields))
	if *reply {
		fields["reply_to_message"] = s.telegram.Sent()[s.claimed-1].Wire()
	}
	if update := s.telegram.Write(map[bool]string{false: "message", true: "edited_message"}[*edit], flags.Arg(0), fields); *feed {
		s.stdin += string(update) + "\n"
	}
}

func (s *story) claim() telegramtest.Message {
	sent := s.telegram.Sent()
	if s.claimed++; s.claimed > len(sent) {
		s.claimed--
		s.Fatalf("no message was sent")
	}
	return sent[s.claimed-1]
}

// sent: TEXT... claims the next message, which must hold each text, and none that
// begins with !. Its time, chat, buttons and markup can be matched too.
func (s *story) sent(args []string) {
	m := s.claim()
	whole := fmt.Sprintf("%s\n@%s chat=%d thread=%d [%s] reply=%d reaction=%t\n%s", m.Text, m.At.In(when("4/00:00").Location()).Format("2/15:04"), m.Chat, m.Thread, strings.Join(m.Buttons, "]["), m.ReplyTo, m.Reaction, m.Markup)
	if m.FileName != "" {
		whole += "\nfile=" + m.FileName + "\n" + m.File
	}
	for _, arg := range args {
		if text, absent := strings.CutPrefix(arg, "!"); strings.Contains(whole, text) == absent {
			s.Fatalf("want %q in:\n%s", arg, whole)
		}
	}
}

// card: FILE claims the next message, which must be just that.
func (s *story) card(args []string) {
	if got, want := s.claim().Text, strings.TrimSpace(s.ReadFile(args[0])); got != want {
		s.Fatalf("got:\n%s\nwant:\n%s", got, want)
	}
}

// skipSent claims the daily cards that come next.
func (s *story) skipSent([]string) {
	for sent := s.telegram.Sent(); s.claimed < len(sent) && regexp.MustCompile(`^(☀️|🕑|🌙)`).MatchString(sent[s.claimed].Text); {
		s.claimed++
	}
}

func (s *story) fault(args []string) {
	switch args[0] {
	case "clock": // Telegram's own, until the story's clock next moves
		s.telegram.SetClock(when(args[1]))
	case "ids":
		s.telegram.RestartIDs()
	default:
		s.telegram.Fail(args[0], args[1])
	}
}

// event: TIME EV ID FIELD=VALUE... writes a line as another program would.
func (s *story) event(args []string) {
	event := map[string]any{"ts": when(args[0]), "ev": args[1], "id": args[2]}
	for _, field := range args[3:] {
		name, value, _ := strings.Cut(field, "=")
		event[name] = value
	}
	line, err := json.Marshal(event)
	s.Check(err)
	s.append([]string{"tasks/ledger.jsonl", string(line)})
}

// events: COUNT EV FIELD=VALUE... counts the ledger's lines.
func (s *story) events(args []string) {
	count := 0
	s.Check(disk.Records(s.ledger(), 0, func(event map[string]any, _ int64) error {
		if (event["ev"] == args[1] || args[1] == "any") && !slices.ContainsFunc(args[2:], func(field string) bool {
			name, value, _ := strings.Cut(field, "=")
			return fmt.Sprint(event[name]) != value
		}) {
			count++
		}
		return nil
	}))
	if strconv.Itoa(count) != args[0] {
		s.Fatalf("found %d in:\n%s", count, s.ReadFile(s.ledger()))
	}
}

func (s *story) ledger() string {
	return cmp.Or(s.Getenv("ULIKA_HOME"), s.MkAbs(".")) + "/tasks/ledger.jsonl"
}

// repo: FOLDER makes a repository with a failing check and one commit, and the home if there is none yet.
func (s *story) repo(args []string) {
	if home := s.Getenv("WORK") + "/.ulika"; !disk.Exists(home) {
		s.Setenv("ULIKA_HOME", home)
		s.write([]string{home + "/ulika.toml", usualSettings + "home = true"})
	}
	s.write([]string{args[0] + "/app.conf", "pay=off"})
	s.write([]string{args[0] + "/tests/pay.sh", "cat app.conf"})
	s.Check(s.Exec("git", "init", "-q", "-b", "main", args[0]))
	s.commit(args)
}

// commit: FOLDER commits all that is in a checkout.
func (s *story) commit(args []string) {
	s.Check(s.Exec("git", "-C", args[0], "add", "-A"))
	s.commits++ // or the same change, made twice within a second, would be the same commit
	s.Check(s.Exec("git", "-C", args[0], "commit", "-q", "--allow-empty", "-m", "chore: work", "-m", strconv.Itoa(s.commits)))
}

func (s *story) write(args []string) {
	s.Check(os.RemoveAll(s.MkAbs(args[0])))
	s.append(args)
}

func (s *story) append(args []string) {
	s.Check(disk.Disk{}.Append(s.MkAbs(args[0]), []byte(strings.Join(args[1:], "\n")+"\n"), disk.Public))
}

// site: STATUS BODY sets what $SITE answers, and 0 hangs up. It prints the paths asked for so far.
func (s *story) site(args []string) {
	s.page.Lock()
	defer s.page.Unlock()
	s.page.status, _ = strconv.Atoi(args[0])
	s.page.body = strings.Join(args[1:], " ")
	fmt.Fprintln(s.Stdout(), strings.Join(s.page.paths, " "))
}
