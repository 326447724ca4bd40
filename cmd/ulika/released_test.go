package main

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// These tests hold what a release has promised, from the outside only. Each line of testdata/released/ is one
// promise. More may be offered, and one goes only with an upgrade step in CHANGELOG.md.
// At a release, ULIKA_TEST_PIN=1 adds what is new to the files.

// A surface is what the program offers now, in the words of those files.
type surface map[string]bool

func (s surface) add(format string, args ...any) { s[fmt.Sprintf(format, args...)] = true }

// addJSON adds the path and the type of every field of a JSON text.
func (s surface) addJSON(t *testing.T, name, text string) {
	t.Helper()
	var value any
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Errorf("%s gave %q: %v", name, text, err)
	}
	s.addValue(name+": $", value)
}

func (s surface) addValue(path string, value any) {
	switch value := value.(type) {
	case map[string]any:
		s.add("%s object", path)
		for name, field := range value {
			s.addValue(path+"."+name, field)
		}
	case []any:
		s.add("%s array", path)
		for _, item := range value {
			s.addValue(path+"[]", item)
		}
	case float64:
		s.add("%s number", path)
	case string, bool:
		s.add("%s %T", path, value)
	}
}

func promised(t *testing.T, file string) []string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", "released", file))
	if err != nil {
		t.Fatal(err)
	}
	return strings.FieldsFunc(string(data), func(r rune) bool { return r == '\n' })
}

// pin adds the surface to a file, if that was asked for.
func (s surface) pin(t *testing.T, file string) {
	t.Helper()
	if os.Getenv("ULIKA_TEST_PIN") == "" {
		return
	}
	lines := slices.AppendSeq(promised(t, file), maps.Keys(s))
	slices.Sort(lines)
	text := strings.Join(slices.Compact(lines), "\n") + "\n"
	if err := os.WriteFile(filepath.Join("testdata", "released", file), []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
}

func (s surface) mustKeep(t *testing.T, file string) {
	t.Helper()
	s.pin(t, file)
	for _, promise := range promised(t, file) {
		if !s[promise] {
			t.Errorf("released, and now gone or changed: %s", promise)
		}
	}
}

func TestReleasedCommandsAndFlags(t *testing.T) {
	t.Parallel()
	now := surface{}
	var visit func(path string, command *cobra.Command)
	visit = func(path string, command *cobra.Command) {
		now.add("%s", path)
		flags := command.Flags()
		flags.AddFlagSet(command.PersistentFlags())
		flags.AddFlagSet(command.InheritedFlags())
		flags.VisitAll(func(flag *pflag.Flag) {
			now.add("%s --%s %s %q", path, flag.Name, flag.Value.Type(), flag.DefValue)
			if flag.Shorthand != "" {
				now.add("%s -%s is --%s", path, flag.Shorthand, flag.Name)
			}
		})
		for _, child := range command.Commands() {
			visit(path+" "+child.Name(), child)
		}
	}
	visit("ulika", (&cli{}).root())
	now.mustKeep(t, "commands.txt")
}

// releasedWorkspace has a watch, two sub-agent runs for M-0001 and M-0002, and a stand-in for OpenCode that stores prompts.
func releasedWorkspace(t *testing.T) *workspace {
	t.Helper()
	var mu sync.Mutex
	messages := []any{}
	opencode := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		switch {
		case r.Method == http.MethodPost:
			message := map[string]any{"info": map[string]any{"id": fmt.Sprint("msg_", len(messages)), "role": "user"}}
			_ = json.NewDecoder(r.Body).Decode(&message)
			messages = append(messages, message)
			w.WriteHeader(http.StatusNoContent)
		case strings.HasSuffix(r.URL.Path, "/message"):
			_ = json.NewEncoder(w).Encode(messages)
		case strings.HasSuffix(r.URL.Path, "/session"):
			fmt.Fprint(w, "[]")
		default:
			fmt.Fprint(w, "{}")
		}
	}))
	t.Cleanup(opencode.Close)
	w := newWorkspace(t, fmt.Sprintf("runs.server = %q\n", opencode.URL)+
		"[[watch]]\nname = 'job'\nbeat = '1h'\nrisk = 'r'\nfix = 'f'\n")
	const run = `{"id": "ses_%[1]d", "key": "M-000%[1]d", "session": "ses_%[1]d", "parent": "ses_0", "title": "Look",
		"agent": "general", "status": "error", "error": "refused", "quiet": true, "attempts": 2, "calls": ["call_1"],
		"latest": {"status": "error", "error": "refused", "quiet": true},
		"created": "2026-08-0%[1]dT10:00:00Z", "updated": "2026-08-03T10:00:00Z", "resumed": "2026-08-03T10:00:00Z"}`
	w.write("data/runs/runs.json", `{"format": 1, "read": {}, "runs": [`+fmt.Sprintf(run, 2)+","+fmt.Sprintf(run, 1)+"]}")
	return w
}

// firstLine starts a command, and returns the first line of a stream of it that holds some text.
func (w *workspace) firstLine(cmd *exec.Cmd, pipe func() (io.ReadCloser, error), holding string) string {
	w.Helper()
	stream, err := pipe()
	w.must(err)
	w.must(cmd.Start())
	w.Cleanup(func() { _ = cmd.Wait() }) // the end of the test kills it
	for lines := bufio.NewScanner(stream); lines.Scan(); {
		if strings.Contains(lines.Text(), holding) {
			return lines.Text()
		}
	}
	w.Fatalf("%v never printed %q", cmd.Args[1:], holding)
	return ""
}

// Left out are hook, mcp, run and wrap, which print no result, and uninstall, which would touch the machine's timers.
func TestReleasedJSONOfCommands(t *testing.T) {
	t.Parallel()
	w, now, at := releasedWorkspace(t), surface{}, "4/08:00"
	play := func(script string) {
		for line := range strings.Lines(strings.TrimSpace(script)) {
			args := strings.Fields(line)
			name := args[0]
			if name == "runs" && !strings.HasPrefix(args[1], "-") {
				name += " " + args[1]
			}
			_, stdout, stderr := w.try(at, "send the prices and call", append(args, "--json")...)
			now.addJSON(t, name, cmp.Or(stdout, stderr))
		}
	}
	w.write("inbox-directors/1.json", `{"title": "A key", "need": "access", "cost": "a day"}`)
	w.write("channels/telegram/sent/1.json", `{"chat_id": 555, "message_id": 2, "text": "I'll send it by Friday"}`)
	play(`
		new Pay --src self --check pay=ok --verify=pwd --expect=work --who bakery --due 18:00 --bleed 60/day --tag money --paid
		new Logs --src self --check a=1 --verify false --kind build --once
		new Spare --src self --check a=1
		voice - --item prices --check sent --item call --check called
		take M-1
		note M-1 stuck --failed --proof=pwd
		amend M-1 --due 19:00 --why agreed
		promise --to 555 --who bakery --what prices --due 09:00
		promise --to 555 --what photos --due 20:00
		ask Write? --a yes --b no --default a --undo recall --deadline 48h --task M-2 --run-a true --run-b true --run-undo true
		ask Pay? --a yes --b no --irreversible --cost much
		pull
		show M-1
		done M-2 --proof verify
		drop M-3 --why needless
		opinion Fine
		scan-sent
		alert disk --what full --risk loss --fix clean
		resolve disk
		fact model-auth:acme ok
		notice moved Moved
		beat job`)
	at = "4/10:00"
	play(`
		tick --dry-run
		tick
		broken
		next
		list
		open
		card morning
		done M-1 --proof verify --tokens 900 --minutes 20
		keep P-2 --force --why phoned
		decide A-1 --choice b --text no
		done M-4 --force --why seen --tokens 900 --minutes 20
		done M-5 --force --why seen --tokens 900 --minutes 20
		new Next --src self --check a=1
		next --n 9
		list --all
		show M-1
		show M-2
		show M-3
		show M-4
		show P-1
		show P-2
		show A-1
		show A-2
		runs --limit 1
		runs resume M-0001 Again
		runs rescan
		runs --limit 1
		stats
		regen
		install --print
		install --print --cron
		doctor
		init --timezone UTC --lang en
		demo`)
	for _, args := range []string{"init -q -b main", "init -q --bare origin.git", "remote add origin origin.git",
		"config user.name Test", "config user.email test@example.com"} {
		git := exec.CommandContext(t.Context(), "git", strings.Fields(args)...)
		git.Dir, git.Env = w.dir, []string{"HOME=" + w.vars["HOME"]}
		w.must(git.Run())
	}
	play("close-session\nsync")

	anna := map[string]any{"id": 6, "is_bot": false, "username": "anna"}
	update := w.telegram.Write("edited_message", "", map[string]any{
		"caption": "look", "from": anna, "forward_date": 1, "voice": map[string]any{"file_id": "f"},
		"reply_to_message": map[string]any{"message_id": 1, "text": "hi", "from": anna},
	})
	_, heard, _ := w.try(at, string(update), "hear", "--stdin", "--json")
	now.addJSON(t, "hear", heard)

	w = newWorkspace(t, "")
	var paired strings.Builder
	pair := w.spawn(at, "pair", "--json")
	pair.Stdout = &paired
	_, code, _ := strings.Cut(w.firstLine(pair, pair.StderrPipe, "?start="), "?start=")
	w.telegram.Write("message", "/start "+code, nil)
	w.must(pair.Wait())
	now.addJSON(t, "pair", paired.String())
	now.mustKeep(t, "json.txt")
}

func TestReleasedRoutes(t *testing.T) {
	t.Parallel()
	w, now := releasedWorkspace(t), surface{}
	w.run("4/08:00", "new", "Pay", "--src", "self", "--check", "a=1")
	w.run("4/08:00", "new", "Logs", "--src", "self", "--check", "a=1")
	w.run("4/08:00", "drop", "M-2", "--why", "needless")
	serve := w.spawn("4/08:10", "serve", "--listen", "127.0.0.1:0", "--json")
	printed := w.firstLine(serve, serve.StdoutPipe, "{")
	now.addJSON(t, "serve", printed)
	var link struct{ URL, Token string }
	w.must(json.Unmarshal([]byte(printed), &link))
	address, _, _ := strings.Cut(link.URL, "/?")
	for _, route := range []string{
		"GET /", "GET /today", "GET /api/today", "GET /api/items/M-0001", "GET /api/items/M-0009",
		"POST /api/runs/rescan", // it waits for the server's own first scan, so the lists below are steady
		"GET /api/runs?limit=1", "GET /api/runs?key=M-0001&status=error", "GET /api/runs?limit=0", "GET /api/runs?cursor=bad",
		"POST /api/runs/M-0001/resume", "POST /api/runs/M-0009/resume",
	} {
		method, path, _ := strings.Cut(route, " ")
		request, err := http.NewRequestWithContext(t.Context(), method, address+path, strings.NewReader(`{"text": "Go on."}`))
		w.must(err)
		request.Header.Set("Authorization", "Bearer "+link.Token)
		response, err := http.DefaultClient.Do(request)
		w.must(err)
		body, err := io.ReadAll(response.Body)
		w.must(cmp.Or(err, response.Body.Close()))
		kind, _, _ := strings.Cut(response.Header.Get("Content-Type"), ";")
		now.add("%s: %d %s", route, response.StatusCode, kind)
		if kind == "application/json" {
			now.addJSON(t, route, string(body))
		}
	}
	now.mustKeep(t, "routes.txt")
}

type releasedSchema struct {
	Type       any // a name, or a list of names
	Properties map[string]*releasedSchema
	Items      *releasedSchema
	Required   []string
}

// collect adds each field to fields, and the required ones to required too.
func (s *releasedSchema) collect(path string, fields, required surface) {
	for kind := range strings.FieldsSeq(strings.Trim(fmt.Sprint(s.Type), "[]")) {
		fields.add("%s %s", path, kind)
	}
	for _, name := range s.Required {
		required.add("%s requires %s", path, name)
	}
	for name, field := range s.Properties {
		field.collect(path+"."+name, fields, required)
	}
	if s.Items != nil {
		s.Items.collect(path+"[]", fields, required)
	}
}

func TestReleasedMCPTools(t *testing.T) {
	t.Parallel()
	w := releasedWorkspace(t)
	w.write("archive/voice/note.md", "with a voice note stored, every tool is offered")
	now, demanded := surface{}, surface{}
	listed, err := w.client().ListTools(t.Context(), nil)
	w.must(err)
	data, err := json.Marshal(listed.Tools)
	w.must(err)
	var tools []struct {
		Name                      string
		InputSchema, OutputSchema releasedSchema
	}
	w.must(json.Unmarshal(data, &tools))
	for _, tool := range tools {
		tool.InputSchema.collect(tool.Name+" input", now, demanded)
		tool.OutputSchema.collect(tool.Name+" output", now, now) // a client counts on what an output must have
	}
	now.mustKeep(t, "mcp.txt")

	// What an input requires may only shrink, since an old client sends nothing new.
	demanded.pin(t, "mcp_required.txt")
	fields, allowed := promised(t, "mcp.txt"), promised(t, "mcp_required.txt")
	for demand := range demanded {
		object, _, _ := strings.Cut(demand, " requires ")
		if slices.Contains(fields, object+" object") && !slices.Contains(allowed, demand) {
			t.Errorf("new since the release: %s", demand)
		}
	}
}

// settingsWith returns settings that hold one line of settings.txt, with whatever its section cannot do without.
func settingsWith(section, key, value string) string {
	keys := map[string]string{}
	switch section {
	case "[[report]]":
		keys = map[string]string{"name": "'r'", "at": "'@daily'", "cmd": "'true'"}
	case "[[watch]]":
		section = "[[watch]]\nname = 'router'\nrisk = 'r'\nfix = 'f'\ncmd = 'true'\n" + section
		keys = map[string]string{"name": "'w'", "risk": "'r'", "fix": "'f'"}
		switch key {
		case "beat", "grace", "timezone":
			keys["beat"] = "'@daily'"
		case "file", "max_age":
			keys["file"], keys["max_age"] = "'f'", "'1h'"
		case "url":
		default:
			keys["cmd"] = "'true'"
		}
	}
	keys[key] = value
	settings := section + "\n"
	for name, value := range keys {
		settings += name + " = " + value + "\n"
	}
	return settings
}

func TestReleasedSettingsLoad(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, "")
	for _, line := range promised(t, "settings.txt") {
		place, value, _ := strings.Cut(line, " = ")
		space := strings.LastIndex(place, " ")
		section, key := place[:max(space, 0)], place[space+1:]
		w.write("ulika.toml", settingsWith(section, key, value))
		if code, _, stderr := w.try("4/10:00", "", "list"); code != 0 || stderr != "" {
			t.Errorf("%s: exit %d: %s", line, code, stderr)
		}
		// No key takes a boolean, so a key that is still read refuses one.
		w.write("ulika.toml", settingsWith(section, key, "true"))
		if _, _, stderr := w.try("4/10:00", "", "list"); !strings.Contains(stderr, key+": must be") {
			t.Errorf("%s = true: got %q", place, stderr)
		}
	}
}

func TestReleasedSettingsHaveTheirEffect(t *testing.T) {
	t.Parallel()
	const alert = "alert k --what w --risk r --fix f --tag fire"
	for _, test := range []struct{ settings, at, command, want string }{
		{`timezone = "Europe/Berlin"`, "4/10:00", "promise --to 555 --what w", "2026-08-04 08:00"},
		{`language = "en"`, "4/10:00", "card morning", "Day sheet"},
		{`quiet = "04:00-06:00"`, "4/10:00", alert, "held"},
		{"quiet = '04:00-06:00'\nred_tags = ['fire']", "4/10:00", alert, "sent"},
		{`tick_host = "elsewhere"`, "4/14:00", "tick", "only elsewhere ticks"},
		{`schedule.morning = "0 10 * * *"`, "4/15:00", "tick --dry-run", "morning"},
		{`proof.wrap = ["echo", "wrapped"]`, "4/10:00", "done M-1 --proof verify", "wrapped"},
		{`proof.timeout = "1ms"`, "4/10:00", "done M-1 --proof verify", "1ms"},
		{`watch = [{name = "job", beat = "1h", risk = "r", fix = "f"}]`, "4/10:00", "beat job", "recorded"},
	} {
		w := newWorkspace(t, "")
		w.write("ulika.toml", test.settings) // and so the zone is UTC
		verify := "false"
		if test.want == "1ms" {
			verify = "sleep 9" // which that limit cuts short
		}
		w.run(test.at, "new", "Pay", "--src", "self", "--check", "a=1", "--verify", verify)
		if _, stdout, stderr := w.try(test.at, "", strings.Fields(test.command)...); !strings.Contains(stdout+stderr, test.want) {
			t.Errorf("with %s, `%s` lacks %q: %s%s", test.settings, test.command, test.want, stdout, stderr)
		}
	}
	w := newWorkspace(t, "[telegram]\nchat = -100123\nthread = 7\n")
	w.run("4/10:00", strings.Fields(alert)...)
	if sent := w.telegram.Sent(); len(sent) != 1 || sent[0].Chat != -100123 || sent[0].Thread != 7 {
		t.Errorf("with a chat and a thread, sent %+v", sent)
	}
}
