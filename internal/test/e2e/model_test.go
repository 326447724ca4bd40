package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"
)

// Every answer of the model reports this usage. The cached tokens are not part of the fresh ones.
const (
	freshTokens  = 1000
	cachedTokens = 50000
	outputTokens = 200
)

type object = map[string]any

// A step is one answer of the model: words that end the turn, a shell command, a tool call or an error.
type step struct {
	Say   string
	Shell string
	In    string // the folder of the shell command, if not the agent's own
	// Unconfined asks to run the shell command outside the program's sandbox.
	Unconfined bool
	// Write is the path of a new file, which is made with the program's own tool for edits.
	Write, Content string

	Tool string // one of ulika's MCP tools
	Args object
	Fail *failure // given to this request and to every later one

	// Before runs when the request for this step has come, while the agent waits for the answer.
	Before func() `json:"-"`
}

// afterCd returns the shell command for a program whose tool takes no folder.
func (s step) afterCd() string {
	if s.In == "" {
		return s.Shell
	}
	return "cd " + s.In + " && " + s.Shell
}

// A failure is an error as a provider sends it.
type failure struct {
	Status  int
	Headers map[string]string
	Body    string
}

// A model plays a script in the wire formats of Anthropic, OpenAI's Responses and Gemini.
// It is also the agent's proxy, and refuses everything that it is asked to pass on.
type model struct {
	mu       sync.Mutex
	script   []step
	requests []string // the bodies of the requests that took a step
	refused  []string // the hosts that the proxy was asked for
	answers  int

	// paused is held during a tick, so that what a tick sends does not depend on how quick a woken agent is.
	paused sync.Mutex
}

// play replaces the script and forgets the earlier requests.
func (m *model) play(script ...step) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.script, m.requests = script, nil
}

func (m *model) seen() (requests, refused []string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.requests), slices.Clone(m.refused)
}

func (m *model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.Method == http.MethodConnect || r.URL.IsAbs() {
		m.mu.Lock()
		m.refused = append(m.refused, r.Host)
		m.mu.Unlock()
		http.Error(w, "no way out", http.StatusForbidden)
		return
	}
	var answer func(io.Writer, string, step)
	switch path := r.URL.Path; {
	case path == "/v1/messages":
		answer = answerAsAnthropic
	case path == "/v1/responses":
		answer = answerAsOpenAI
	case strings.HasSuffix(path, ":streamGenerateContent"):
		answer = answerAsGemini
	default:
		http.NotFound(w, r)
		return
	}
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return // the agent has gone
	}
	m.paused.Lock()
	next, id := m.next(body)
	m.paused.Unlock()
	if next.Before != nil {
		next.Before()
	}
	if next.Fail != nil {
		w.Header().Set("Content-Type", "application/json")
		for name, value := range next.Fail.Headers {
			w.Header().Set(name, value)
		}
		w.WriteHeader(next.Fail.Status)
		fmt.Fprint(w, next.Fail.Body)
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	answer(w, id, next)
}

// next takes the step that answers a request, and gives the answer an id.
func (m *model) next(body []byte) (step, string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.answers++
	id := fmt.Sprint(m.answers)
	// A request with no tools is the program's own errand, such as naming the session, unless it is ulika's reading.
	if len(toolsIn(string(body))) == 0 && !bytes.Contains(body, []byte("You are a second reader")) {
		return step{Say: "Nothing to add."}, id
	}
	m.requests = append(m.requests, string(body))
	if len(m.script) == 0 {
		return step{Say: "The script has ended."}, id
	}
	next := m.script[0]
	if next.Fail == nil {
		m.script = m.script[1:]
	}
	return next, id
}

// toolsIn returns the tools that a request offers. Codex may list them among the messages, and Gemini CLI lists them in groups.
func toolsIn(request string) (tools []string) {
	for _, tool := range slices.Concat(gjson.Get(request, "tools").Array(), gjson.Get(request, "input.#.tools|@flatten").Array()) {
		if group := tool.Get("functionDeclarations"); !group.Exists() || len(group.Array()) > 0 {
			tools = append(tools, tool.Raw)
		}
	}
	return tools
}

func asJSON(value any) string {
	text, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(text)
}

func sendEvent(w io.Writer, kind string, data object) {
	data["type"] = kind
	fmt.Fprintf(w, "event: %s\ndata: %s\n\n", kind, asJSON(data))
}

func answerAsAnthropic(w io.Writer, id string, s step) {
	block, delta, reason := object{"type": "text", "text": ""}, object{"type": "text_delta", "text": s.Say}, "end_turn"
	if s.Say == "" {
		name, args := "mcp__ulika__"+s.Tool, s.Args
		if s.Shell != "" {
			name, args = "Bash", object{"command": s.afterCd(), "dangerouslyDisableSandbox": s.Unconfined}
		} else if s.Write != "" {
			name, args = "Write", object{"file_path": s.Write, "content": s.Content}
		}
		block = object{"type": "tool_use", "id": "toolu_" + id, "name": name, "input": object{}}
		delta, reason = object{"type": "input_json_delta", "partial_json": asJSON(args)}, "tool_use"
	}
	sendEvent(w, "message_start", object{"message": object{
		"id": "msg_" + id, "type": "message", "role": "assistant", "model": "scripted", "content": []any{},
		"usage": object{"input_tokens": freshTokens, "cache_read_input_tokens": cachedTokens, "output_tokens": 1},
	}})
	sendEvent(w, "content_block_start", object{"index": 0, "content_block": block})
	sendEvent(w, "content_block_delta", object{"index": 0, "delta": delta})
	sendEvent(w, "content_block_stop", object{"index": 0})
	sendEvent(w, "message_delta", object{"delta": object{"stop_reason": reason}, "usage": object{"output_tokens": outputTokens}})
	sendEvent(w, "message_stop", object{})
}

func answerAsOpenAI(w io.Writer, id string, s step) {
	if s.Write != "" {
		s.Shell = "apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: " + s.Write + "\n+" + s.Content + "\n*** End Patch\nEOF"
	}
	item := object{"type": "function_call", "call_id": "call_" + id, "namespace": "mcp__ulika",
		"name": s.Tool, "arguments": asJSON(s.Args)}
	switch {
	case s.Say != "":
		item = object{"type": "message", "id": "msg_" + id, "role": "assistant",
			"content": []object{{"type": "output_text", "text": s.Say}}}
	case s.Shell != "":
		args := object{"cmd": s.Shell}
		if s.In != "" {
			args["workdir"] = s.In
		}
		if s.Unconfined {
			args["sandbox_permissions"] = "require_escalated"
			args["justification"] = "It writes outside the checkout."
		}
		item = object{"type": "function_call", "call_id": "call_" + id, "name": "exec_command", "arguments": asJSON(args)}
	}
	sendEvent(w, "response.created", object{"response": object{"id": "resp_" + id}})
	sendEvent(w, "response.output_item.done", object{"item": item})
	sendEvent(w, "response.completed", object{"response": object{"id": "resp_" + id, "usage": object{
		"input_tokens": freshTokens + cachedTokens, "input_tokens_details": object{"cached_tokens": cachedTokens},
		"output_tokens": outputTokens, "total_tokens": freshTokens + cachedTokens + outputTokens,
	}}})
}

func answerAsGemini(w io.Writer, _ string, s step) {
	part := object{"functionCall": object{"name": "mcp_ulika_" + s.Tool, "args": s.Args}}
	switch {
	case s.Say != "":
		part = object{"text": s.Say}
	case s.Shell != "":
		part = object{"functionCall": object{"name": "run_shell_command", "args": object{"command": s.afterCd()}}}
	case s.Write != "":
		part = object{"functionCall": object{"name": "write_file", "args": object{"file_path": s.Write, "content": s.Content}}}
	}
	fmt.Fprintf(w, "data: %s\n\n", asJSON(object{
		"candidates": []object{{"content": object{"role": "model", "parts": []object{part}}, "finishReason": "STOP"}},
		"usageMetadata": object{
			"promptTokenCount": freshTokens + cachedTokens, "cachedContentTokenCount": cachedTokens,
			"candidatesTokenCount": outputTokens, "totalTokenCount": freshTokens + cachedTokens + outputTokens,
		},
	}))
}
