package runs

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"ulika/internal/runs/runstest"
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
	server := runstest.Start(t)
	r := newRig(t, server.URL)
	r.registry.Server.Password = "wrong"
	if err := r.rescan(); !errors.Is(err, ErrDown) || !strings.Contains(err.Error(), "OPENCODE_SERVER_PASSWORD") {
		t.Errorf("with a wrong password: %v", err)
	}
	r.registry.Server.Password = runstest.Password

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
			if _, err := r.registry.Resume(t.Context(), awkward, "Go on."); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	r.until(awkward, "error: the model <b>refused</b> · attempt 3, latest completed")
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
	_, err := r.registry.Resume(t.Context(), "ok", "Go on.")
	if page := r.list(Query{}); !errors.Is(err, ErrDown) || !errors.Is(r.rescan(), ErrDown) || page.Total != 114 || !r.list(Query{}).Stale {
		t.Errorf("with the server down: %v, and %d runs", err, page.Total)
	}
}
