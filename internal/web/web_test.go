package web

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"ulika/internal/app"
	"ulika/internal/config"
	"ulika/internal/opencode"
	"ulika/internal/sys/disk"
)

const secret = "0123456789abcdefghijklmnop"

type site struct {
	testing.TB
	dir     string
	handler http.Handler
	url     string
	open    func() *app.App

	mu    sync.Mutex
	clock time.Time
}

func newSite(tb testing.TB, settings string, env map[string]string) *site {
	tb.Helper()
	s := &site{TB: tb, dir: tb.TempDir(), clock: time.Date(2026, 8, 6, 15, 0, 0, 0, time.Local)}
	s.configure(settings)
	s.open = func() *app.App {
		return app.New(config.Load(s.dir, func(name string) string { return env[name] }, disk.Disk{}), s.now, io.Discard)
	}
	s.setSecret(secret)
	s.handler = (&Server{Open: s.open, Secret: SecretOf(s.open()), Addresses: []Address{{"https", "tunnel.example", "443"}}}).Handler()
	server := httptest.NewServer(s.handler)
	tb.Cleanup(server.Close)
	s.url = server.URL
	return s
}

func (s *site) now() time.Time {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.clock
}

func (s *site) skip(d time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.clock = s.clock.Add(d)
}

func (s *site) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *site) configure(settings string) {
	s.must(disk.Disk{}.Write(s.dir+"/ulika.toml", []byte(settings), disk.Private))
}

// store puts runs in the registry, as a scan a moment ago would have.
func (s *site) store(count int) {
	stored := make([]opencode.Run, count)
	for n := range stored {
		status := []opencode.Status{opencode.Completed, opencode.Completed, opencode.Error}[n%3]
		stored[n] = opencode.Run{ID: fmt.Sprint("ses_", n), Session: fmt.Sprint("ses_", n), Key: fmt.Sprint("key-", n), Title: "Task", Attempts: 1,
			Attempt: opencode.Attempt{Status: status}, Created: s.now().Add(-time.Duration(n) * time.Second)}
	}
	s.must(disk.Disk{}.Save(s.dir+"/data/runs/runs.json", map[string]any{"runs": stored}))
	s.must(disk.Disk{}.Save(s.dir+"/data/runs/contact.json", opencode.Contact{Scanned: s.now()}))
}

func (s *site) request(method, path, body string, headers ...string) *httptest.ResponseRecorder {
	request := httptest.NewRequestWithContext(s.Context(), method, "http://127.0.0.1:8477"+path, strings.NewReader(body))
	request.Header.Set("Authorization", "Bearer "+secret)
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		if request.Header.Set(name, value); name == "Host" {
			request.Host = value
		}
	}
	response := httptest.NewRecorder()
	s.handler.ServeHTTP(response, request)
	return response
}

// downServer answers as a proxy in front of a dead server does.
func downServer(tb testing.TB) string {
	tb.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) }))
	tb.Cleanup(server.Close)
	return fmt.Sprintf("[runs]\nserver = %q\n", server.URL)
}

func TestRoutes(t *testing.T) {
	s := newSite(t, downServer(t), nil)
	s.store(120)
	for _, c := range []struct {
		request, header, body string
		status                int
		want                  string
	}{
		{"GET /api/runs", "", "", 200, `"total":120,"next_cursor":`},
		{"GET /api/runs?status=error&limit=200", "", "", 200, `"total":40,"counts"`},
		{"GET /api/runs?key=key-7", "Host: tunnel.example", "", 200, `"total":1,`},
		{"GET /?token=" + secret, "Authorization: ", "", 200, "<title>"},
		{"GET /", "Authorization: ", "", 401, "ulika serve"},
		{"GET /static/page.js?token=wrong", "Authorization: Bearer ", "", 401, "secret"},
		{"GET /api/runs", "Host: rebound.example:8477", "", 403, "Host"},
		{"GET /api/runs", "Sec-Fetch-Site: same-site", "", 403, "another site"},
		{"POST /api/runs/rescan", "Origin: http://127.0.0.1:9", "", 403, "another site"},
		{"POST /api/runs/key-1/resume", "Sec-Fetch-Site: cross-site", "", 403, "another site"},
		{"GET /api/runs/rescan", "", "", 405, ""},
		{"GET /api/runs?limit=0", "", "", 400, "1 to 200"},
		{"GET /api/runs?limit=201", "", "", 400, "1 to 200"},
		{"GET /api/runs?limit=many", "", "", 400, "1 to 200"},
		{"GET /api/runs?cursor=abc", "", "", 400, "next_cursor"},
		{"GET /api/runs?status=late", "", "", 400, "running, completed"},
		{"POST /api/runs/key-1/resume", "", "text=x", 400, "JSON"},
		{"POST /api/runs/key-1/resume", "", strings.Repeat(" ", 1<<20), 413, "limit"},
		{"POST /api/runs/key-1/resume", "", "", 503, "nothing was sent"},
		{"POST /api/runs/nobody/resume", "", "", 404, "nobody"},
		{"GET /api/runs", "", "", 200, `"server":"down","stale":true`},
		{"GET /api/items/M-9", "", "", 404, "no M-0009"},
	} {
		method, path, _ := strings.Cut(c.request, " ")
		if got := s.request(method, path, c.body, c.header); got.Code != c.status || !strings.Contains(got.Body.String(), c.want) {
			t.Errorf("%s %s: got %d %.300s", c.request, c.header, got.Code, got.Body)
		}
	}
}

// BenchmarkPage serves a page of 50 out of 10,000 runs and out of 100, in turn.
func BenchmarkPage(b *testing.B) {
	var sites [2]*site
	var took [2]time.Duration
	for i, count := range []int{10_000, 100} {
		sites[i] = newSite(b, downServer(b), nil)
		sites[i].store(count)
		sites[i].request("GET", "/api/runs", "")
	}
	for b.Loop() {
		for i, s := range sites {
			began := time.Now()
			if got := s.request("GET", "/api/runs", ""); got.Code != http.StatusOK {
				b.Fatal(got.Body)
			}
			took[i] += time.Since(began)
		}
	}
	b.ReportMetric(took[0].Seconds()*1000/float64(b.N), "10000-ms")
	b.ReportMetric(took[1].Seconds()*1000/float64(b.N), "100-ms")
	b.ReportMetric(took[0].Seconds()/took[1].Seconds(), "ratio")
}
