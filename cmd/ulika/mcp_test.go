package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"regexp"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/tidwall/gjson"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

func (w *workspace) client(at string) *sdk.ClientSession {
	w.Helper()
	replies, requests := w.connect(at)
	session, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(w.Context(), &sdk.IOTransport{Reader: replies, Writer: requests}, nil)
	w.must(err)
	w.Cleanup(func() { _ = session.Close() })
	return session
}

func TestMCPFollowsTheRulesOfTheCommandLine(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, "")
	session := w.client("4/10:00")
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
		{"ask", `{"title": "Write?", "a": "yes", "b": "no", "default": "a", "undo": "recall", "deadline": "48h"}`, false, "A-0001"},
		{"decide", `{"id": "A-1", "choice": "b", "text": "no", "by": "owner"}`, true, "by"},
		{"decide", `{"id": "A-1", "choice": "b", "text": "better not"}`, false, "relayed"},
		{"promise", `{"to": "555", "what": "prices"}`, false, "P-0001"},
		{"next", `{}`, false, "prices"},
		{"next", `{"dir": "~/"}`, false, "prices"},
		{"open", `{}`, false, "Next"},
		{"show", `{"id": "M-1"}`, false, "cat pay"},
		{"task_status", `{"limit": 201}`, true, "1 to 200"},
		{"task_status", `{}`, false, `"total":0`},
		{"task_status", `{}`, false, `"content":[{"type":"text","text":"no OpenCode server is set; add [runs] server = \"http://127.0.0.1:4096\" to ulika.toml"}]`},
		{"task_status", `{}`, false, `"stale":true,"text":"no OpenCode server is set`},
		{"task_resume", `{"key": "M-0001"}`, true, "[runs] server"},
	} {
		result, err := session.CallTool(t.Context(), &sdk.CallToolParams{Name: step.tool, Arguments: json.RawMessage(step.arguments)})
		w.must(err)
		if got, _ := json.Marshal(result); result.IsError != step.refused || !strings.Contains(string(got), step.want) {
			t.Errorf("%s %s: want %q, got %s", step.tool, step.arguments, step.want, got)
		}
	}
	if ledger := w.read("tasks/ledger.jsonl"); strings.Contains(ledger, `"by":"owner"`) {
		t.Errorf("an agent signed for the owner:\n%s", ledger)
	}
}

func TestTheToolListIsSmall(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, "")
	tools, err := w.client("4/10:00").ListTools(t.Context(), nil)
	w.must(err)
	listed, _ := json.Marshal(tools.Tools)
	if t.Log(len(listed), "bytes"); len(listed) > 11_500 { // about 2,800 tokens
		t.Errorf("the list has %d bytes", len(listed))
	}
}

// A toolCall is a tool's name and its arguments as JSON.
type toolCall [2]string

// piped is the input of a client that sends everything in one go.
func piped(calls ...toolCall) string {
	input := `{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-03-26","capabilities":{},"clientInfo":{"name":"t","version":"1"}}}`
	for i, call := range calls {
		input += fmt.Sprintf("\n"+`{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":%q,"arguments":%s}}`, i+1, call[0], call[1])
	}
	return input + "\n"
}

// TestMCPSpeaksOfToolsAndArguments also shows that calls piped in one go are all answered, in order.
func TestMCPSpeaksOfToolsAndArguments(t *testing.T) {
	t.Parallel()
	const title, verify = "Fix --force in `ulika done`: ulika list", "printf 'no %sall here' -- ; false --check"
	steps := []struct {
		call toolCall
		want string
	}{
		{toolCall{"new", `{"title":"T"}`}, "new needs `src` (owner|client|director|group|self), `check`"},
		{toolCall{"new", `{"title":"T","src":"self","check":""}`}, `as in check="health gives pay=ok"`},
		{toolCall{"new", `{"title":"T","src":"owner","check":"x"}`}, `add said="QUOTE", anchor="msg:<chat>/<id>" or`},
		{toolCall{"new", fmt.Sprintf(`{"title":%q,"src":"self","check":"pay=ok","verify":%q,"tags":"a","chat":555,"due":null}`, title, verify)}, "`" + verify + "`"},
		{toolCall{"take", `{"id":"M-1"}`}, "`" + verify + "`"},
		{toolCall{"take", `{"id":"M-9"}`}, "the tool list (all=true) shows"},
		{toolCall{"list", `null`}, title},
		{toolCall{"open", `{}`}, title},
		{toolCall{"show", `{"id":"M-1"}`}, "verify: " + verify},
		{toolCall{"done", `{"id":"M-1"}`}, `add proof="verify", or`},
		{toolCall{"done", `{"id":"M-1","proof":"verify"}`}, "It began: no --all here\nFinish the work, then call the tool done (id=\"M-0001\") again"},
		{toolCall{"done", `{"id":"M-1","proof":"true","timeout":"soon"}`}, "`timeout`: "},
		{toolCall{"done", `{"id":"M-1","force":"true"}`}, `add why="TEXT"`},
		{toolCall{"note", `{"id":"M-1","text":"x","failed":true}`}, `give failed=true together with proof="P"`},
		{toolCall{"drop", `{"id":"M-1","why":""}`}, `add why="TEXT"`},
		{toolCall{"amend", `{"id":"M-1","why":"x"}`}, "`check`, `verify`, `expect` or `due`"},
		{toolCall{"promise", `{"to":-1001234567890,"what":"prices"}`}, `the tool keep (id="P-0001", msg="-1001234567890/<id>")`},
		{toolCall{"keep", `{"id":"P-1"}`}, `force=true with why="TEXT"`},
		{toolCall{"ask", `{"title":"Q","need":"hands"}`}, `add cost_cmd="CMD"`},
		{toolCall{"decide", `{"id":"A-1","choice":"c","text":""}`}, `give choice="a" or b`},
		{toolCall{"opinion", `{"text":""}`}, "the tool opinion (text="},
		{toolCall{"scan_sent", `{"msg":"1/2"}`}, `the tool scan_sent (msg="<chat>/<id>", promise="P-0007")`},
		{toolCall{"reply", `{"msg":"1/2"}`}, "the tool inbox lists"},
		{toolCall{"voice", `{"transcript":"a","items":[]}`}, "voice needs `items`"},
		{toolCall{"next", `{"project":"x"}`}, "leave out `project`, or see `ulika setup`"},
	}
	var calls []toolCall
	for _, step := range steps {
		calls = append(calls, step.call)
	}
	code, stdout, stderr := newWorkspace(t, "").try("4/10:00", piped(calls...), "mcp")
	replies := strings.Split(strings.TrimSpace(stdout), "\n")
	if code != 0 || len(replies) != len(steps)+1 {
		t.Fatalf("exit %d, %s, with:\n%s", code, stderr, stdout)
	}
	commandLine := regexp.MustCompile("--[a-z]|`ulika |: ulika ")
	allowed := strings.NewReplacer(title, "", verify, "", "no --all here", "", "`ulika setup`", "")
	for i, step := range steps {
		said := gjson.Get(replies[i+1], "result.content.0.text").Str
		if !strings.Contains(said, step.want) || commandLine.MatchString(allowed.Replace(said)) {
			t.Errorf("%s: want %q and no flag, got %s", step.call, step.want, said)
		}
	}
}

func TestASlowDoneAfterTheEndOfInput(t *testing.T) {
	t.Parallel()
	for _, then := range []string{"the client waits", "the client goes", "a signal comes"} {
		t.Run(then, func(t *testing.T) {
			t.Parallel()
			if then == "the client goes" && runtime.GOOS != "linux" {
				t.Skip("only Linux is known to report a closed output")
			}
			w := newWorkspace(t, "")
			w.run("4/10:00", "new", "Slow", "--src", "self", "--check", "x")
			command, reached := w.gate()
			server := w.spawn("4/10:00", "mcp")
			server.Stdin = strings.NewReader(piped(toolCall{"done", `{"id":"M-1","proof":"` + command + `"}`}))
			stdout, _ := server.StdoutPipe()
			w.must(server.Start())
			replies := bufio.NewReader(stdout)
			_, err := replies.ReadString('\n')
			w.must(err)
			gate := reached()
			defer gate.Close()
			switch then {
			case "the client waits":
				w.must(gate.Close())
				if reply, _ := io.ReadAll(replies); !strings.Contains(string(reply), "M-0001 is closed") {
					t.Errorf("the reply is %q", reply)
				}
			case "the client goes":
				w.must(stdout.Close())
			default:
				w.must(server.Process.Signal(syscall.SIGTERM))
			}
			err = server.Wait() // with the gate shut, only the server can have ended the proof
			if closed := strings.Contains(w.read("tasks/ledger.jsonl"), `"done"`); closed != (then == "the client waits") || err != nil {
				t.Errorf("closed: %v, and the server ended with %v", closed, err)
			}
		})
	}
}
