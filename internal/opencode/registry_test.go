package opencode

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
)

type rig struct {
	*testing.T
	registry Registry
	now      time.Time
	replies  sync.Map // of a stand-in server, by path
}

func newRig(t *testing.T, url string) *rig {
	t.Helper()
	r := &rig{T: t, now: time.Now()}
	if url == "" {
		standIn := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
			reply, _ := r.replies.LoadOrStore(request.URL.Path, "<!doctype html>")
			_, _ = io.WriteString(w, fmt.Sprint(reply))
		}))
		t.Cleanup(standIn.Close)
		url = standIn.URL
	}
	r.registry = Registry{Dir: t.TempDir(), Server: Server{URL: url}, Clock: func() time.Time { return r.now }}
	return r
}

func (r *rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) rescan() error {
	r.now = r.now.Add(RescanEvery)
	_, err := r.registry.Rescan(r.Context())
	return err
}

func (r *rig) list(q Query) Page {
	r.Helper()
	page, err := r.registry.List(q)
	r.must(err)
	return page
}

// serve has the stand-in show one parent, with its call, and one child, with its last message.
func (r *rig) serve(version int, call, last, status string) {
	r.replies.Store("/session", fmt.Sprintf(`[{"id":"ses_p","time":{"created":1,"updated":%d}},{"id":"ses_c","parentID":"ses_p","title":"Task k: x","time":{"created":2,"updated":%[1]d}}]`, version))
	r.replies.Store("/session/ses_p/message", `[{"info":{"role":"assistant"},"parts":[{"id":"prt_1","tool":"task","state":{`+call+`"metadata":{"sessionId":"ses_c"}}}]}]`)
	r.replies.Store("/session/ses_c/message", `[{"info":{"role":"assistant",`+last+`},"parts":[]}]`)
	r.replies.Store("/session/status", status)
}

func TestHowARunStands(t *testing.T) {
	const working, finished, busy = `"time":{"created":3}`, `"finish":"stop","time":{"completed":4}`, `{"ses_c":{"type":"busy"}}`
	for _, c := range [][4]string{
		{`"status":"running",`, working, busy, "k · running"},
		{`"status":"running",`, working, `{"ses_c":{"type":"retry","message":"overloaded"}}`, "k · retrying: overloaded"},
		{`"status":"running",`, working, "{}", "k · went quiet"},
		{`"status":"running",`, finished, "{}", "k · completed"},
		{`"status":"completed","metadata":{"background":true},`, working, busy, "k · running"},
		{`"status":"error","error":"Tool execution aborted",`, working, "{}", "k · aborted"},
		{`"status":"error","error":"Subagent failed (task_id: ses_c): no credit",`, finished, "{}", "k · error: no credit"},
	} {
		r := newRig(t, "")
		r.serve(1, c[0], c[1], c[2])
		r.must(r.rescan())
		if got := r.list(Query{}).String(); !strings.Contains(got, c[3]+" · attempt 1 · ") {
			t.Errorf("%v: got %s", c, got)
		}
	}
}

func TestAnEndNeverGoesBackAndAnUnreadableReplyChangesNothing(t *testing.T) {
	r := newRig(t, "")
	r.serve(1, `"status":"error","error":"Task cancelled",`, `"error":{"name":"MessageAbortedError"}`, "{}")
	r.must(r.rescan())
	r.serve(2, `"status":"running",`, `"time":{"created":3}`, `{"ses_c":{"type":"busy"}}`)
	if scanned, _ := r.registry.Rescan(t.Context()); scanned {
		t.Error("it scanned twice within 5 seconds")
	}
	r.must(r.rescan())
	if got := r.list(Query{Status: "aborted"}).String(); !strings.Contains(got, "aborted · attempt 1, latest running") {
		t.Error(got)
	}
	before, _ := os.ReadFile(r.registry.path("runs.json"))
	for _, path := range []string{"/session", "/session/status", "/session/ses_c/message"} {
		for _, garbage := range []string{"<!doctype html>", `[{"id":`, "null", "7", ""} {
			r.serve(3, `"status":"completed",`, `"finish":"stop"`, "{}")
			r.replies.Store(path, garbage)
			err := r.rescan()
			if after, _ := os.ReadFile(r.registry.path("runs.json")); !errors.Is(err, ErrDown) || string(after) != string(before) || !r.list(Query{}).Stale {
				t.Errorf("%q for %s: %v", garbage, path, err)
			}
		}
	}
}

func TestPagesMissAndRepeatNothingWhileRunsAreAdded(t *testing.T) {
	r := newRig(t, "")
	add := func(n int) {
		r.must(r.registry.change(context.Background(), func(st *stored) {
			st.apply([]*snapshot{{session: session{ID: strconv.Itoa(n), ParentID: "p", Title: "Task k: x", Time: struct{ Created, Updated int64 }{Created: int64(n / 3)}}}}, r.now)
		}))
	}
	for n := range 20 {
		add(n)
	}
	seen := map[string]int{}
	for q := (Query{Limit: 7}); ; {
		page := r.list(q)
		for _, run := range page.Runs {
			seen[run.ID]++
		}
		if q.Cursor = page.Next; q.Cursor == "" {
			break
		}
		add(100 + len(seen))
	}
	for n := range 20 {
		if seen[strconv.Itoa(n)] != 1 || len(seen) != 20 {
			t.Fatal(seen)
		}
	}
}

func TestKeysAreStrict(t *testing.T) {
	for text, want := range map[string]string{
		"Task M-0142: fix: it": "M-0142", "Задача прайс/2: x": "прайс/2", "Task a b: ": "a b",
		"task k: x": "", " Task k: x": "", "Taskk: x": "", "Task k:x": "", "Task : x": "", "Task k": "", "Do Task k: x": "", "Task a\nb: x": "", "Task a:b: x": "",
	} {
		if got, _ := ParseKey(text); got != want {
			t.Errorf("%q: got %q", text, got)
		}
	}
}

func FuzzParseKey(f *testing.F) {
	f.Add("Task M-0142: fix")
	f.Add("Задача  прайс : x")
	f.Fuzz(func(t *testing.T, text string) {
		key, found := ParseKey(text)
		if again, _ := ParseKey("Task " + key + ": x"); found == (key == "") || again != key || !strings.Contains(text, key) {
			t.Errorf("%q gives %q, and then %q", text, key, again)
		}
	})
}
