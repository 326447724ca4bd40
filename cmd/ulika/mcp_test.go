package main

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/tidwall/gjson"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

func (w *workspace) client() *sdk.ClientSession {
	w.Helper()
	replies, requests := w.connect("4/10:00")
	client := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil)
	session, err := client.Connect(w.Context(), &sdk.IOTransport{Reader: replies, Writer: requests}, nil)
	w.must(err)
	w.Cleanup(func() { _ = session.Close() })
	return session
}

func TestMCPFollowsTheRulesOfTheCommandLine(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, "")
	session := w.client()
	for _, step := range []struct {
		tool, arguments string
		refused         bool
		want            string
	}{
		{"new", `{"title": "Pay", "src": "owner", "check": "pay=ok"}`, true, "anchor"},
		{"new", `{"title": "Pay", "src": "self", "check": "pay=ok", "verify": "cat pay"}`, false, `"id":"M-0001"`},
		{"take", `{"id": "m1"}`, false, "in work"},
		{"done", `{"id": "M-1"}`, true, "force=true"},
		{"done", `{"id": "M-1", "proof": ["verify"]}`, true, "stays open"},
		{"note", `{"id": "M-1", "text": "no file", "failed": true, "proof": "echo pay=ok > pay"}`, false, "failed attempt"},
		{"done", `{"id": "M-1", "proof": ["verify"]}`, false, "only reads what the agent wrote"},
		{"ask", `{"title": "Go?", "a": "yes", "b": "no", "default": "a", "undo": "recall", "deadline": "48h"}`, false, "A-0001"},
		{"decide", `{"id": "A-1", "choice": "b", "text": "no", "by": "owner"}`, true, "by"},
		{"decide", `{"id": "A-1", "choice": "b", "text": "better not"}`, false, "relayed"},
		{"promise", `{"to": "555", "what": "prices"}`, false, "P-0001"},
		{"next", `{}`, false, "prices"},
		{"next", `{"dir": "~/"}`, false, "prices"},
		{"open", `{}`, false, "Next"},
		{"show", `{"id": "M-1"}`, false, "cat pay"},
	} {
		call := &sdk.CallToolParams{Name: step.tool, Arguments: json.RawMessage(step.arguments)}
		result, err := session.CallTool(t.Context(), call)
		w.must(err)
		if got, _ := json.Marshal(result); result.IsError != step.refused || !strings.Contains(string(got), step.want) {
			t.Errorf("%s %s: want %q, got %s", step.tool, step.arguments, step.want, got)
		}
	}
	if ledger := w.read("tasks/ledger.jsonl"); strings.Contains(ledger, `"by":"owner"`) {
		t.Errorf("an agent signed for the owner:\n%s", ledger)
	}
}

func TestOptionalToolsAreOfferedOnceTheyAreSetUp(t *testing.T) {
	t.Parallel()
	optional := []string{"close_session", "opinion", "scan_sent", "task_resume", "task_status", "voice"}
	for settings, want := range map[string]string{
		"": "",
		"[runs]\nserver = 'http://127.0.0.1:4096'": "task_resume task_status",
		"[telegram]\nupdates = 'feed'":             "voice",
	} {
		w := newWorkspace(t, settings)
		listed, err := w.client().ListTools(t.Context(), nil)
		w.must(err)
		var offered []string
		for _, tool := range listed.Tools {
			if slices.Contains(optional, tool.Name) {
				offered = append(offered, tool.Name)
			}
		}
		if got := strings.Join(offered, " "); got != want {
			t.Errorf("with %q: offered %q, want %q", settings, got, want)
		}
	}
}

func TestTheToolsForRuns(t *testing.T) {
	t.Parallel()
	w := releasedWorkspace(t)
	session := w.client()
	for _, step := range []struct {
		call toolCall
		want string
	}{
		{toolCall{"task_status", `{"limit": 201}`}, "1 to 200"},
		{toolCall{"task_status", `{}`}, "M-0002"},
		{toolCall{"task_resume", `{"key": "M-0001"}`}, "the tool task_status shows"},
	} {
		if said := w.callTool(session, step.call); !strings.Contains(said, step.want) {
			t.Errorf("%s: want %q, got %s", step.call, step.want, said)
		}
	}
}

func TestTheToolListIsSmall(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, "")
	tools, err := w.client().ListTools(t.Context(), nil)
	w.must(err)
	listed, _ := json.Marshal(tools.Tools)
	if len(listed) > 9_500 { // about 2,300 tokens
		t.Errorf("the list has %d bytes", len(listed))
	}
}

// A toolCall is a tool's name and its arguments as JSON.
type toolCall [2]string

// callTool returns the text of a call's result or refusal.
func (w *workspace) callTool(session *sdk.ClientSession, call toolCall) string {
	w.Helper()
	result, err := session.CallTool(w.Context(), &sdk.CallToolParams{Name: call[0], Arguments: json.RawMessage(call[1])})
	w.must(err)
	data, err := json.Marshal(result)
	w.must(err)
	return gjson.GetBytes(data, "content.0.text").Str
}

func TestMCPSpeaksOfToolsAndArguments(t *testing.T) {
	t.Parallel()
	const title, verify = "Fix --force in `ulika done`: ulika list", "printf 'no %sall here' -- ; false --check"
	task := fmt.Sprintf(`{"title":%q,"src":"self","check":"pay=ok","verify":%q,"tags":"a","chat":555,"due":null}`, title, verify)
	steps := []struct {
		call toolCall
		want string
	}{
		{toolCall{"new", `{"title":"T"}`}, "new needs `src` (owner|client|director|group|self), `check`"},
		{toolCall{"new", `{"title":"T","src":"self","check":""}`}, `needs check="TEXT"`},
		{toolCall{"new", `{"title":"T","src":"owner","check":"x"}`}, `needs said="QUOTE"`},
		{toolCall{"new", task}, "`" + verify + "`"},
		{toolCall{"take", `{"id":"M-1"}`}, "`" + verify + "`"},
		{toolCall{"take", `{"id":"M-9"}`}, "the tool list (all=true) shows"},
		{toolCall{"list", `null`}, title},
		{toolCall{"open", `{}`}, title},
		{toolCall{"show", `{"id":"M-1"}`}, "verify: " + verify},
		{toolCall{"done", `{"id":"M-1"}`}, `the tool done (id="M-0001", proof="verify")`},
		{toolCall{"done", `{"id":"M-1","proof":"verify"}`}, "It says: no --all here"},
		{toolCall{"done", `{"id":"M-1","proof":"verify"}`}, `run the tool done (id="M-0001", proof="verify") again`},
		{toolCall{"done", `{"id":"M-1","proof":"true","timeout":"soon"}`}, "`timeout`: "},
		{toolCall{"done", `{"id":"M-1","force":"true"}`}, `add why="TEXT"`},
		{toolCall{"note", `{"id":"M-1","text":"x","failed":true}`}, `give failed=true together with proof="P"`},
		{toolCall{"drop", `{"id":"M-1","why":""}`}, `add why="TEXT"`},
		{toolCall{"amend", `{"id":"M-1","why":"x"}`}, "`check`, `verify`, `expect` or `due`"},
		{toolCall{"promise", `{"to":-1001234567890,"what":"prices"}`}, `the tool keep (id="P-0001", msg="-1001234567890/ID")`},
		{toolCall{"keep", `{"id":"P-1"}`}, `why="TEXT" keeps it`},
		{toolCall{"ask", `{"title":"Q","need":"hands"}`}, `needs cost="TEXT"`},
		{toolCall{"decide", `{"id":"A-1","choice":"c","text":""}`}, `give choice="a" or b`},
		{toolCall{"reply", `{"msg":"1/2"}`}, "the tool inbox lists"},
		{toolCall{"next", `{"project":"x"}`}, "leave out `project`, or see `ulika setup`"},
	}
	w := newWorkspace(t, "")
	session := w.client()
	commandLine := regexp.MustCompile("--[a-z]|`ulika |: ulika ")
	allowed := strings.NewReplacer(title, "", verify, "", "no --all here", "", "`ulika setup`", "")
	for _, step := range steps {
		said := w.callTool(session, step.call)
		if !strings.Contains(said, step.want) || commandLine.MatchString(allowed.Replace(said)) {
			t.Errorf("%s: want %q and no flag, got %s", step.call, step.want, said)
		}
	}
}

func TestTheEndOfTheServerEndsARunningProof(t *testing.T) {
	t.Parallel()
	const requests = `{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{}}}
{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"done","arguments":{"id":"M-1","proof":%q}}}
`
	for _, cause := range []string{"the input ends", "a signal comes"} {
		t.Run(cause, func(t *testing.T) {
			t.Parallel()
			w := newWorkspace(t, "")
			w.run("4/10:00", "new", "Slow", "--src", "self", "--check", "x")
			command, reached := w.gate()
			server := w.spawn("4/10:00", "mcp")
			input, err := server.StdinPipe()
			w.must(err)
			w.must(server.Start())
			fmt.Fprintf(input, requests, command)
			gate := reached()
			defer gate.Close()
			if cause == "the input ends" {
				w.must(input.Close())
			} else {
				w.must(server.Process.Signal(syscall.SIGTERM))
			}
			if err := server.Wait(); err != nil { // with the gate shut, only the server can have ended the proof
				t.Errorf("the server ended with %v", err)
			}
			if strings.Contains(w.read("tasks/ledger.jsonl"), `"done"`) {
				t.Error("the task was closed")
			}
		})
	}
}
