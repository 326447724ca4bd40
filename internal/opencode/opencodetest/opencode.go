// Package opencodetest has OpenCode servers for tests: the real one on loopback, with a mock model, and a stand-in.
package opencodetest

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"github.com/tidwall/gjson"
)

// Password is the server's.
const Password = "test-password"

type object = map[string]any

// An OpenCode is a running server.
type OpenCode struct {
	URL string
	// Hanging gets a value when a sub-agent begins to wait for ever.
	Hanging <-chan struct{}

	t            *testing.T
	program, dir string
	env          []string
	cmd          *exec.Cmd
}

// Start starts the program that ULIKA_TEST_OPENCODE names, or skips the test.
// A sub-agent's prompt steers the model: FAIL refuses it, OVERLOAD has the server retry, and HANG never answers.
func Start(t *testing.T) *OpenCode {
	t.Helper()
	program := os.Getenv("ULIKA_TEST_OPENCODE")
	if program == "" {
		t.Skip("ULIKA_TEST_OPENCODE does not name an OpenCode binary; .ci/run installs one")
	}
	hanging, home := make(chan struct{}, 16), t.TempDir()
	model := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { answer(w, r, hanging) }))
	t.Cleanup(model.Close)
	config := fmt.Sprintf(`{"autoupdate":false,"share":"disabled","snapshot":false,"lsp":false,"formatter":false,
		"enabled_providers":["mock"],"model":"mock/m","small_model":"mock/m",
		"provider":{"mock":{"npm":"@ai-sdk/openai-compatible","options":{"baseURL":%q,"apiKey":"none"},
		"models":{"m":{"tool_call":true,"limit":{"context":100000,"output":4000}}}}}}`, model.URL+"/v1")
	if err := os.WriteFile(home+"/config.json", []byte(config), 0o600); err != nil {
		t.Fatal(err)
	}
	o := &OpenCode{Hanging: hanging, t: t, program: program, dir: t.TempDir()}
	o.env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + home, "TMPDIR=" + home, "OPENCODE_CONFIG=" + home + "/config.json",
		"OPENCODE_SERVER_PASSWORD=" + Password, "OPENCODE_PURE=1", "OPENCODE_EXPERIMENTAL_BACKGROUND_SUBAGENTS=1",
		"HTTPS_PROXY=" + model.URL, "npm_config_registry=" + model.URL} // so that whatever it would still fetch ends here
	const disabled = "AUTOUPDATE MODELS_FETCH DEFAULT_PLUGINS LSP_DOWNLOAD CLAUDE_CODE EXTERNAL_SKILLS PROJECT_CONFIG"
	for feature := range strings.FieldsSeq(disabled) {
		o.env = append(o.env, "OPENCODE_DISABLE_"+feature+"=1")
	}
	o.serve()
	return o
}

func (o *OpenCode) serve() {
	o.t.Helper()
	o.cmd = exec.CommandContext(o.t.Context(), o.program, "serve", "--hostname", "127.0.0.1", "--port", "0")
	o.cmd.Dir, o.cmd.Env, o.cmd.SysProcAttr = o.dir, o.env, &syscall.SysProcAttr{Setpgid: true}
	output, _ := o.cmd.StdoutPipe()
	if err := o.cmd.Start(); err != nil {
		o.t.Fatal(err)
	}
	o.t.Cleanup(o.Kill)
	for lines := bufio.NewScanner(output); lines.Scan(); {
		if at := strings.Index(lines.Text(), "http://"); at >= 0 {
			o.URL = lines.Text()[at:]
			return
		}
	}
	o.t.Fatal("OpenCode ended without naming its address")
}

// Restart kills the server, and starts it again with the same sessions. Its URL may change.
func (o *OpenCode) Restart() {
	o.t.Helper()
	o.Kill()
	o.serve()
}

// Kill ends the server.
func (o *OpenCode) Kill() {
	if o.cmd.ProcessState == nil {
		_ = syscall.Kill(-o.cmd.Process.Pid, syscall.SIGKILL)
		_ = o.cmd.Wait()
	}
}

// Call makes a request, and returns the reply.
func (o *OpenCode) Call(method, path string, body any) []byte {
	o.t.Helper()
	payload, _ := json.Marshal(body)
	request, _ := http.NewRequestWithContext(o.t.Context(), method, o.URL+path, bytes.NewReader(payload))
	request.Header.Set("Content-Type", "application/json")
	request.SetBasicAuth("opencode", Password)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		o.t.Fatal(err)
	}
	defer response.Body.Close()
	reply, _ := io.ReadAll(response.Body)
	if response.StatusCode/100 != 2 {
		o.t.Fatalf("%s: %s: %s", path, response.Status, reply)
	}
	return reply
}

// Session makes a session, and returns its id.
func (o *OpenCode) Session(fields map[string]string) string {
	return gjson.GetBytes(o.Call(http.MethodPost, "/session", fields), "id").Str
}

// SessionIn makes a session that works in a folder, and returns its id.
func (o *OpenCode) SessionIn(folder string) string {
	return gjson.GetBytes(o.Call(http.MethodPost, "/session?directory="+url.QueryEscape(folder), object{"title": "parent"}), "id").Str
}

// Say gives a session a prompt. It waits for the end, unless there is to be none.
func (o *OpenCode) Say(session, prompt string) {
	route := "/message"
	if strings.Contains(prompt, "HANG") || strings.Contains(prompt, "OVERLOAD") {
		route = "/prompt_async"
	}
	o.Call(http.MethodPost, "/session/"+session+route, object{"parts": []object{{"type": "text", "text": prompt}}})
}

// Abort stops a session's work.
func (o *OpenCode) Abort(session string) {
	o.Call(http.MethodPost, "/session/"+session+"/abort", object{})
}

// A Task is a parent's call of a sub-agent.
type Task struct {
	Description string `json:"description"`
	Prompt      string `json:"prompt"`
	Agent       string `json:"subagent_type"` // "general" if empty
	Continues   string `json:"task_id,omitzero"`
	Background  bool   `json:"background,omitzero"`
}

// Delegate has a parent make a call, as Say does.
func (o *OpenCode) Delegate(parent string, task Task) {
	task.Agent = cmp.Or(task.Agent, "general")
	call, _ := json.Marshal(task)
	o.Say(parent, "SPAWN "+string(call))
}

// Spawn has a new parent start a sub-agent.
func (o *OpenCode) Spawn(description, prompt, agent string) {
	o.Delegate(o.Session(map[string]string{"title": "parent"}), Task{Description: description, Prompt: prompt, Agent: agent})
}

func answer(w http.ResponseWriter, r *http.Request, hanging chan<- struct{}) {
	request, _ := io.ReadAll(r.Body)
	last := gjson.GetBytes(request, "messages|@reverse|0")
	if !gjson.ValidBytes(request) || !last.Exists() {
		http.NotFound(w, r)
		return
	}
	said := last.Get("content").Str
	delta, finish := object{"content": "Done."}, "stop"
	switch call, spawns := strings.CutPrefix(said, "SPAWN "); {
	case last.Get("role").Str != "user":
	case spawns:
		task := object{"index": 0, "id": "call_1", "type": "function", "function": object{"name": "task", "arguments": call}}
		delta, finish = object{"tool_calls": []object{task}}, "tool_calls"
	case strings.Contains(said, "FAIL"):
		http.Error(w, `{"error": {"message": "the model <b>refused</b>"}}`, http.StatusBadRequest)
		return
	case strings.Contains(said, "OVERLOAD"):
		w.Header().Set("Retry-After", "600")
		http.Error(w, `{"error": {"message": "the model is busy"}}`, http.StatusInternalServerError)
		return
	case strings.Contains(said, "HANG"):
		hanging <- struct{}{}
		<-r.Context().Done()
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	for _, choice := range []object{{"index": 0, "delta": delta}, {"index": 0, "delta": object{}, "finish_reason": finish}} {
		chunk, _ := json.Marshal(object{"id": "1", "object": "chat.completion.chunk", "choices": []any{choice}})
		fmt.Fprintf(w, "data: %s\n\n", chunk)
	}
	fmt.Fprint(w, "data: [DONE]\n\n")
}
