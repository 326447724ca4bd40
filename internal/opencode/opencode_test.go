package opencode

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	"ulika/internal/opencode/opencodetest"
)

// until rescans until the newest run under a key reads as wanted.
func (r *rig) until(key, want string) Run {
	r.Helper()
	for deadline := time.Now().Add(time.Minute); ; {
		r.must(r.rescan())
		if page := r.list(Query{Key: key}); len(page.Runs) > 0 && strings.Contains(page.Runs[0].Line(100), want) {
			return page.Runs[0]
		} else if time.Now().After(deadline) {
			r.Fatalf("%s never read %q: %s", key, want, page)
		}
	}
}

func TestARealOpenCodeServer(t *testing.T) {
	server := opencodetest.Start(t)
	r := newRig(t, server.URL)
	r.registry.Server.Password = "wrong"
	if err := r.rescan(); !errors.Is(err, ErrDown) || !errors.Is(r.registry.Server.Check(t.Context()), ErrPassword) {
		t.Errorf("with a wrong password: %v", err)
	}
	if got := r.list(Query{}).String(); !strings.Contains(got, "server refuses the password") || strings.Contains(got, "down") {
		t.Errorf("with a wrong password: %s", got)
	}
	r.registry.Server.Password = opencodetest.Password
	r.must(r.registry.Server.Check(t.Context()))

	const awkward = "прайс/<b>"
	server.Spawn("Task ok: say hello", "Say hello.", "general")
	server.Spawn("Short words", "Задача "+awkward+": FAIL", "explore")
	server.Spawn("Task nobody: x", "x", "no-such-agent")
	server.Spawn("Not a task: x", "x", "general")
	server.Spawn("Task slow: wait", "HANG", "general")
	<-server.Hanging
	r.until("ok", "completed · attempt 1 · Task ok: say hello")
	failed := r.until(awkward, "error: the model <b>refused</b>")
	r.until("nobody", "error: Unknown agent type")
	server.Call(http.MethodPost, "/session/"+r.until("slow", "running").Session+"/abort", struct{}{})
	r.until("slow", "aborted")

	// Two resumes go one after the other, as the run's own agent, and its end stays.
	var group sync.WaitGroup
	for range 2 {
		group.Go(func() {
			if _, err := r.registry.Resume(t.Context(), Request{Key: awkward, Text: "Go on."}); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	r.until(awkward, "error: the model <b>refused</b> · attempt 3, latest completed · Short words")
	var child session
	r.must(json.Unmarshal(server.Call(http.MethodGet, "/session/"+failed.Session, nil), &child))
	if history := string(server.Call(http.MethodGet, "/session/"+failed.Session+"/message", nil)); child.Agent != "explore" || strings.Count(history, `"Go on."`) != 2 {
		t.Errorf("the agent is %s, and the history %s", child.Agent, history)
	}

	// More sessions than the server lists by default, each with a parent of its own.
	for n := range 110 {
		server.Session(map[string]string{"title": fmt.Sprintf("Task many-%d: by hand", n), "parentID": server.Session(map[string]string{"title": "parent"})})
	}
	r.must(r.rescan())
	server.Kill()
	_, err := r.registry.Resume(t.Context(), Request{Key: "ok", Text: "Go on."})
	if page := r.list(Query{}); !errors.Is(err, ErrDown) || !errors.Is(r.rescan(), ErrDown) || page.Total != 114 || !r.list(Query{}).Stale {
		t.Errorf("with the server down: %v, and %d runs", err, page.Total)
	}
}

func TestWhatHappensInARealOpenCodeServerItself(t *testing.T) {
	server := opencodetest.Start(t)
	r := newRig(t, server.URL)
	r.registry.Server.Password = opencodetest.Password
	server.Spawn("Task seen: x", "FAIL", "general")
	server.Spawn("Task called: x", "FAIL", "general")
	server.Spawn("Task busy: x", "OVERLOAD", "general")
	if run := r.until("busy", "retrying: the model is busy"); run.Status != Running {
		t.Errorf("a run that is retrying is %s", run.Status)
	}
	say := func(session, words string) {
		server.Call(http.MethodPost, "/session/"+session+"/message", map[string]any{"parts": []map[string]string{{"type": "text", "text": words}}})
	}

	// It begins and ends between two scans.
	say(r.until("seen", "error").Session, "Go on.")
	r.until("seen", "attempt 2, latest completed · continued in OpenCode")

	// The parent's own second call is not taken for that.
	called := r.until("called", "error")
	say(called.Parent, fmt.Sprintf(`SPAWN {"description":"again","prompt":"Go on.","subagent_type":"general","task_id":%q}`, called.Session))
	r.until("called", "attempt 2, latest completed · Task called")

	// A registry that has seen none of it finds the same.
	r.registry.Dir = t.TempDir()
	r.until("seen", "error: the model <b>refused</b> · attempt 2, latest completed · continued in OpenCode")
	r.until("called", "attempt 2, latest completed · Task called")

	// The server's reply to a resume is lost.
	target, _ := url.Parse(server.URL)
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if request.Method == http.MethodPost {
			w = httptest.NewRecorder()
			defer panic(http.ErrAbortHandler)
		}
		httputil.NewSingleHostReverseProxy(target).ServeHTTP(w, request)
	}))
	defer proxy.Close()
	r.registry.Server.URL = proxy.URL
	for range 2 {
		_, err := r.registry.Resume(t.Context(), Request{Key: "called", Text: "Once.", IdempotencyKey: "one"})
		r.must(err)
	}
	r.until("called", "attempt 3, latest completed · Task called")
	if history := string(server.Call(http.MethodGet, "/session/"+called.Session+"/message", nil)); strings.Count(history, `"Once."`) != 1 {
		t.Error(history)
	}
}
