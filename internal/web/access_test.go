package web

import (
	"net/http"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"ulika/internal/sys/disk"
)

func (s *site) secretPath() string { return s.dir + "/data/page-secret" }

func (s *site) setSecret(text string) {
	s.must(disk.Disk{}.Write(s.secretPath(), []byte(text), disk.Private))
}

func (s *site) storedSecret() string {
	stored, err := disk.Text(s.secretPath())
	s.must(err)
	return strings.TrimSpace(string(stored))
}

// admits checks the status that a secret gets in a link, in a cookie and as a bearer token.
func (s *site) admits(secret string, status int) {
	s.Helper()
	cookie := cookieFor(secret, false)
	for way, got := range map[string]int{
		"link":   s.request("GET", strings.TrimPrefix(Address{"http", "x", "80"}.Link(secret), "http://x"), "", "Authorization: ").Code,
		"cookie": s.request("GET", "/api/runs", "", "Authorization: ", "Cookie: "+cookie.Name+"="+cookie.Value).Code,
		"bearer": s.request("GET", "/api/runs", "", "Authorization: Bearer "+secret).Code,
	} {
		if got != status {
			s.Errorf("%q as a %s: got %d, want %d", secret, way, got, status)
		}
	}
}

func TestAChangedSecretEndsTheOldOneAtOnce(t *testing.T) {
	const own = `пароль; "a+b/c=" & 100% mine`
	for name, c := range map[string]struct {
		change func(*site)
		want   string // or a new random one
	}{
		"deleted":       {change: func(s *site) { s.must(os.Remove(s.secretPath())) }},
		"data/ deleted": {change: func(s *site) { s.must(os.RemoveAll(filepath.Dir(s.secretPath()))) }},
		"emptied":       {change: func(s *site) { s.setSecret("") }},
		"blank":         {change: func(s *site) { s.setSecret(strings.Repeat(" ", 30)) }},
		"short":         {change: func(s *site) { s.setSecret("short\n") }},
		"replaced":      {func(s *site) { s.setSecret("\ufeff" + own + "\r\n") }, own},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, "", nil)
			s.admits(secret, http.StatusOK)
			c.change(s)
			for _, wrong := range []string{"", "short", secret} {
				s.admits(wrong, http.StatusUnauthorized)
			}
			if c.want != "" && s.storedSecret() != c.want {
				t.Errorf("the owner's secret became %q", s.storedSecret())
			}
			s.admits(s.storedSecret(), http.StatusOK)
		})
	}
}

func TestParallelRequestsMakeOneSecret(t *testing.T) {
	s := newSite(t, "", nil)
	s.must(os.Remove(s.secretPath()))
	kept, got := SecretOf(s.open()), make([]string, 20)
	var all sync.WaitGroup
	for i := range got {
		all.Go(func() { got[i], _ = kept.Current() })
	}
	all.Wait()
	for _, one := range got {
		if one != s.storedSecret() {
			t.Fatalf("got %q, and the file has %q", got, s.storedSecret())
		}
	}
}

func TestASecretThatCannotBeWrittenLetsNobodyIn(t *testing.T) {
	s := newSite(t, `language = "en"`, nil)
	s.must(os.Remove(s.secretPath()))
	kept := SecretOf(s.open())
	kept.disk.BeforeWrite = func(path string) error { return &os.PathError{Op: "open", Path: path, Err: syscall.EROFS} }
	s.handler = (&Server{Open: s.open, Secret: kept}).Handler()
	s.admits(secret, http.StatusInternalServerError)
	s.admits("", http.StatusInternalServerError)
	for _, path := range []string{"/", "/api/runs"} {
		if body := s.request("GET", path, "").Body.String(); !strings.Contains(body, "read-only file system") || strings.Contains(body, s.dir) {
			t.Errorf("%s: want the cause and no path, got %s", path, body)
		}
	}
}

func TestADeletedWorkspaceIsNotMadeAgain(t *testing.T) {
	s := newSite(t, "", nil)
	kept := SecretOf(s.open())
	s.must(os.RemoveAll(s.dir))
	if _, err := kept.Current(); err == nil || disk.Exists(s.dir) {
		t.Errorf("got %v, and the folder exists: %v", err, disk.Exists(s.dir))
	}
}

func TestAPersonIsDeniedWithAPageAndAProgramWithJSON(t *testing.T) {
	s := newSite(t, `language = "en"`, nil)
	for _, c := range []struct {
		request, header string
		status          int
		kind, want      string
	}{
		{"GET /today", "Authorization: ", 401, "text/html", "Open this page by its link"},
		{"GET /?token=wrong", "Authorization: ", 401, "text/html", "This link does not work"},
		{"GET /", "Host: rebound.example", 403, "text/html", "ulika serve --host NAME"},
		{"POST /", "Sec-Fetch-Site: cross-site", 403, "text/html", "Another site"},
		{"GET /api/today", "Authorization: ", 401, "application/json", `{"error":"the secret`},
		{"GET /api/today", "Host: rebound.example", 403, "application/json", `{"error":"this Host`},
	} {
		method, path, _ := strings.Cut(c.request, " ")
		got := s.request(method, path, "", c.header)
		body := got.Body.String()
		if got.Code != c.status || !strings.HasPrefix(got.Header().Get("Content-Type"), c.kind) || !strings.Contains(body, c.want) {
			t.Errorf("%s %s: got %d %s", c.request, c.header, got.Code, body)
		}
		for _, private := range []string{secret, s.dir, "tunnel.example"} {
			if strings.Contains(body, private) {
				t.Errorf("%s %s reveals %s", c.request, c.header, private)
			}
		}
	}
}

func TestAddresses(t *testing.T) {
	const loopback, everywhere = "127.0.0.1:8477", "[::]:8477"
	for _, c := range []struct{ listener, host, want string }{
		{loopback, "Box.example", "https://box.example"},
		{loopback, "box.example:8443", "https://box.example:8443"},
		{loopback, "box.example:8477", "http://box.example:8477"},
		{loopback, "box.example:80", "http://box.example"},
		{loopback, "https://box.example/", "https://box.example"},
		{loopback, "http://box.example:8080", "http://box.example:8080"},
		{loopback, "localhost", "http://localhost:8477"},
		{loopback, "localhost:9000", "http://localhost:9000"},
		{everywhere, "box.example", "http://box.example:8477"},
		{everywhere, "box.example:9000", "http://box.example:9000"},
		{everywhere, "box.example:443", "https://box.example"},
		{everywhere, "https://box.example", "https://box.example"},
		{everywhere, "2001:db8::1", "http://[2001:db8::1]:8477"},
		{everywhere, "127.0.0.1", "http://127.0.0.1:8477"},
		{"0.0.0.0:8477", "192.0.2.1", "http://192.0.2.1:8477"},
		{loopback, "0.0.0.0", "use --listen"},
		{loopback, "[::]:8477", "use --listen"},
		{loopback, "", "give one name"},
		{loopback, "a.example,b.example", "give one name"},
		{loopback, "ящик.example", "xn--"},
		{loopback, "box.example:99999", "1 to 65535"},
		{loopback, "box.example/ulika", "under a path"},
		{loopback, "ssh://box.example", "https://NAME"},
	} {
		addresses, err := Addresses(netip.MustParseAddrPort(c.listener), []string{c.host})
		if err != nil {
			if strings.HasPrefix(c.want, "http:") || !strings.Contains(err.Error(), c.want) {
				t.Errorf("%q on %s: %v", c.host, c.listener, err)
			}
		} else if addresses[0].Origin() != "http://"+loopback || addresses[len(addresses)-1].Origin() != c.want {
			t.Errorf("%q on %s: got %v, want %s", c.host, c.listener, addresses, c.want)
		}
	}
}
