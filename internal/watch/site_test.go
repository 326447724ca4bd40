package watch

import (
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"
	"time"

	"ulika/internal/sys/command"
	"ulika/internal/sys/proxy"
)

func through(t *testing.T, address string, w Watch) Sample {
	t.Helper()
	w.Name, w.Timeout = "w", time.Minute
	return Probe(t.Context(), command.Runner{Proxy: proxy.Vars{"ALL_PROXY": address}}, []Watch{w}, time.Time{})["w"]
}

// sites answers for every host, and so serves as its own proxy.
func sites(w http.ResponseWriter, r *http.Request) {
	const open1251 = "<p>\xee\xf2\xea\xf0\xfb\xf2</p>"
	page := func(kind, body string) {
		w.Header().Set("Content-Type", kind)
		_, _ = io.WriteString(w, body)
	}
	switch path := r.URL.Path[1:]; path {
	case "to":
		http.Redirect(w, r, r.URL.RawQuery, http.StatusFound)
	case "loop":
		http.Redirect(w, r, "/loop", http.StatusFound)
	case "cookie":
		if _, err := r.Cookie("seen"); err != nil {
			w.Header().Set("Set-Cookie", "seen=1")
			http.Redirect(w, r, "http://login.example/to?http://shop.example/cookie", http.StatusFound)
		}
	case "header":
		page("text/html; charset=windows-1251", open1251)
	case "meta":
		page("text/html", `<meta charset="windows-1251">`+open1251)
	case "unclosed":
		page("text/html", `<meta charset="windows-1251">`+strings.TrimSuffix(open1251, "</p>"))
	case "seven-bit":
		page("text/html", "<meta charset=iso-2022-jp>\x1b$B1D6HCf\x1b(B")
	case "bom":
		page("text/plain", "\xff\xfeo\x00k\x00")
	case "undeclared":
		page("application/json", strings.Repeat(" ", 2000)+`"открыт"`)
	case "long":
		page("text/plain", strings.Repeat(" ", 2000)+"открыт "+strings.Repeat("я", maxPage))
	default:
		code, _ := strconv.Atoi(path)
		w.WriteHeader(code)
	}
}

func TestSitesAsTheyReallyAre(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(sites))
	defer server.Close()
	for _, c := range []struct{ address, expect, want string }{
		{"shop.example/204", "", "ok"},
		{"shop.example/202", "", "ok"},
		{"shop.example/204", "ok", "down expect"},
		{"shop.example/304", "", "down"},
		{"shop.example/407", "", "unknown"},
		{"shop.example/cookie", "", "ok"},
		{"shop.example/loop", "", "down loop"},
		{"shop.example/to?http://WWW.shop.example.:8080/200", "", "ok"},
		{"www.shop.example/to?http://shop.example/200", "", "ok"},
		{"магазин.example/to?http://www.xn--80aairftm.example/200", "", "ok"},
		{"shop.example/to?http://parked.example/200", "", "down redirect parked.example"},
		{"shop.example/to?http://login.shop.example/403", "", "down redirect login.shop.example"},
		{"shop.example/to?http://parked.example/header", "открыт", "down redirect parked.example"},
		{"shop.example/header", "открыт", "ok"},
		{"shop.example/meta", "открыт", "ok"},
		{"shop.example/unclosed", "открыт", "ok"},
		{"shop.example/seven-bit", "営業中", "ok"},
		{"shop.example/bom", "ok", "ok"},
		{"shop.example/undeclared", "открыт", "ok"},
		{"shop.example/long", "открыт", "ok"},
	} {
		sample := through(t, server.URL, Watch{URL: "http://" + c.address, Expect: c.expect})
		if got := strings.TrimSpace(string(sample.Status) + " " + sample.Cause + " " + sample.Elsewhere); got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
	server.Close()
	if got := through(t, server.URL, Watch{URL: "http://shop.example/200"}); got.Status != Unknown || got.Cause != "proxy" {
		t.Errorf("with the proxy down: %+v", got)
	}
}

func selfSigned(t *testing.T) *httptest.Server {
	t.Helper()
	site := httptest.NewUnstartedServer(http.HandlerFunc(sites))
	site.Config.ErrorLog = log.New(io.Discard, "", 0)
	site.StartTLS()
	t.Cleanup(site.Close)
	return site
}

func TestInsecureIsForOneWatch(t *testing.T) {
	address := selfSigned(t).URL + "/200"
	got := Probe(t.Context(), command.Runner{}, []Watch{
		{Name: "lax", URL: address, Timeout: time.Minute, Insecure: true}, {Name: "strict", URL: address, Timeout: time.Minute},
	}, time.Time{})
	if got["lax"].Status != OK || !got["lax"].Cert.End.IsZero() || got["strict"].Status != Down || got["strict"].Cause != "certificate" {
		t.Errorf("got %+v", got)
	}
}

func TestAProbeThroughSOCKS(t *testing.T) {
	site := selfSigned(t)
	socks, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer socks.Close()
	asked := make(chan string, 1)
	go func() { // one connection of RFC 1928 with no login, which leads to the site whatever it names
		client, err := socks.Accept()
		if err != nil {
			return
		}
		defer func() { _ = client.Close() }()
		read := func(n byte) []byte {
			data := make([]byte, n)
			_, _ = io.ReadFull(client, data)
			return data
		}
		read(read(2)[1])
		_, _ = client.Write([]byte{5, 0})
		asked <- string(read(read(5)[4]))
		read(2)
		_, _ = client.Write([]byte{5, 0, 0, 1, 0, 0, 0, 0, 0, 0})
		if server, err := new(net.Dialer).DialContext(t.Context(), "tcp", site.Listener.Addr().String()); err == nil {
			defer func() { _ = server.Close() }()
			go func() { _, _ = io.Copy(server, client) }()
			_, _ = io.Copy(client, server)
		}
	}()
	got := through(t, "socks5://"+socks.Addr().String(), Watch{URL: "https://shop.example/200", Insecure: true})
	if got.Status != OK || <-asked != "shop.example" {
		t.Errorf("got %+v", got)
	}
}

func TestACommandProbeGetsTheProxyAndItsHarmlessExits(t *testing.T) {
	for command, want := range map[string]Status{"echo $ALL_PROXY; exit 24": OK, "echo $ALL_PROXY; exit 23": Down, "exit 24": Down} {
		if got := through(t, "p:3128", Watch{Cmd: command, Expect: "p:3128", OKExits: []int{24}}); got.Status != want {
			t.Errorf("%s: got %+v", command, got)
		}
	}
}
