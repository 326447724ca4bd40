package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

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
		{"done", `{"id": "M-1"}`, true, "--force"},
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

func TestABadLineDoesNotEndAnMCPSession(t *testing.T) {
	t.Parallel()
	replies, requests := newWorkspace(t, "").connect("4/10:00")
	lines := bufio.NewScanner(replies)
	for _, step := range [][2]string{{"garbage", "-32700"}, {`{"jsonrpc": "2.0", "id": 1, "method": "ping"}`, `"result"`}} {
		fmt.Fprintln(requests, step[0])
		if lines.Scan(); !strings.Contains(lines.Text(), step[1]) {
			t.Errorf("%s: got %s", step[0], lines.Text())
		}
	}
}
