package opencode

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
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
		time.Sleep(100 * time.Millisecond) // asking without a pause takes the processor from the server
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
	server.Abort(r.until("slow", "running").Session)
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

	// It begins and ends between two scans.
	server.Say(r.until("seen", "error").Session, "Go on.")
	r.until("seen", "attempt 2, latest completed · continued in OpenCode")

	// The parent's own second call is not taken for that.
	called := r.until("called", "error")
	server.Delegate(called.Parent, opencodetest.Task{Description: "again", Prompt: "Go on.", Continues: called.Session})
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

func TestHowRunsEndInARealOpenCodeServer(t *testing.T) {
	server := opencodetest.Start(t)
	base := newRig(t, server.URL)
	base.registry.Server.Password = opencodetest.Password
	part := func(name string, test func(r *rig, parent string)) {
		t.Run(name, func(t *testing.T) {
			base.T = t
			test(base, server.Session(map[string]string{"title": "parent"}))
		})
	}
	resume := func(r *rig, key, words string) error {
		_, err := r.registry.Resume(r.Context(), Request{Key: key, Text: words})
		return err
	}

	part("aborted while its model is retried", func(r *rig, parent string) {
		server.Delegate(parent, opencodetest.Task{Description: "Task retried: x", Prompt: "OVERLOAD", Background: true})
		session := r.until("retried", "retrying").Session
		server.Abort(session)
		r.until("retried", "retried · aborted · attempt 1 ·")
		for n, again := range []func(){
			func() { r.must(resume(r, "retried", "OVERLOAD")) },
			func() { server.Say(session, "OVERLOAD") },
			func() {
				server.Delegate(parent, opencodetest.Task{Description: "again", Prompt: "OVERLOAD", Continues: session})
			},
		} {
			again()
			r.until("retried", fmt.Sprintf("attempt %d, latest retrying", n+2))
			server.Abort(session)
			r.until("retried", fmt.Sprintf("attempt %d, latest aborted", n+2))
		}
	})

	part("its folder is gone", func(r *rig, _ string) {
		folder := r.TempDir()
		server.Delegate(server.SessionIn(folder), opencodetest.Task{Description: "Task moved: x", Prompt: "FAIL"})
		session := r.until("moved", "error").Session
		r.must(os.Remove(folder))
		err := resume(r, "moved", "Too early.")
		history := string(server.Call(http.MethodGet, "/session/"+session+"/message", nil))
		if !errors.Is(err, ErrNoFolder) || !errors.Is(err, ErrNotSent) || strings.Contains(history, "Too early.") {
			r.Fatalf("got %v, and the history %s", err, history)
		}
		r.must(os.Mkdir(folder, 0o700))
		r.must(resume(r, "moved", "Go on."))
		r.until("moved", "attempt 2, latest completed")
	})

	part("archived", func(r *rig, parent string) {
		server.Delegate(parent, opencodetest.Task{Description: "Task shelved: x", Prompt: "FAIL"})
		run := r.until("shelved", "error")
		for _, session := range []string{run.Session, parent} {
			server.Call(http.MethodPatch, "/session/"+session, map[string]any{"time": map[string]any{"archived": time.Now().UnixMilli()}})
		}
		r.must(resume(r, "shelved", "Go on."))
		r.until("shelved", "attempt 2, latest completed")
	})

	part("both attempts fall between two scans", func(r *rig, parent string) {
		session := server.Session(map[string]string{"title": "Task twice: x", "parentID": parent})
		server.Say(session, "Begin.")
		server.Delegate(parent, opencodetest.Task{Description: "again", Prompt: "FAIL", Continues: session})
		r.until("twice", "twice · completed · attempt 2, latest error: the model <b>refused</b>")
	})

	part("continued under another key", func(r *rig, parent string) {
		server.Delegate(parent, opencodetest.Task{Description: "Task one: x", Prompt: "Begin."})
		session := r.until("one", "completed").Session
		server.Delegate(parent, opencodetest.Task{Description: "Task two: y", Prompt: "FAIL", Continues: session})
		r.until("two", "one, two · completed · attempt 2, latest error")
		r.must(resume(r, "two", "Go on."))
		r.until("one", "attempt 3, latest completed")

		plain := server.Session(map[string]string{"title": "No key yet", "parentID": parent})
		server.Say(plain, "Begin.")
		r.must(r.rescan())
		server.Delegate(parent, opencodetest.Task{Description: "More", Prompt: "Task late: FAIL", Continues: plain})
		r.until("late", "late · completed · attempt 2, latest error")
	})

	part("the server is killed", func(r *rig, parent string) {
		server.Delegate(parent, opencodetest.Task{Description: "Task cut: x", Prompt: "HANG"})
		<-server.Hanging
		r.until("cut", "running")
		server.Restart()
		r.registry.Server.URL = server.URL
		r.until("cut", "went quiet")
		if page := r.list(Query{Status: "quiet", Latest: true}); page.Total != 1 || page.Counts[Quiet] != 1 || page.Counts[Running] != 0 {
			r.Errorf("%d runs are quiet, and the counts are %v", page.Total, page.Counts)
		}
		r.must(resume(r, "cut", "FAIL"))
		r.until("cut", "cut · went quiet · attempt 2, latest error")
	})
}
