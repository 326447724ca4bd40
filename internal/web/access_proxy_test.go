package web

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/http/httputil"
	"net/netip"
	"net/url"
	"strings"
	"testing"
)

// idleServer stands in for an OpenCode server that has no sessions.
func idleServer(tb testing.TB) string {
	tb.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, map[bool]string{true: "{}", false: "[]"}[r.URL.Path == "/session/status"])
	}))
	tb.Cleanup(server.Close)
	return fmt.Sprintf("[runs]\nserver = %q\n", server.URL)
}

// httpsProxy puts an HTTPS reverse proxy in front of a server. It rewrites Host, unless host gives another.
func httpsProxy(tb testing.TB, server string, host func(sent string) string) *httptest.Server {
	tb.Helper()
	target, err := url.Parse(server)
	if err != nil {
		tb.Fatal(err)
	}
	proxy := httptest.NewTLSServer(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(target)
		r.SetXForwarded()
		r.Out.Host = host(r.In.Host)
	}})
	tb.Cleanup(proxy.Close)
	return proxy
}

func keepHost(sent string) string { return sent }
func rewriteHost(string) string   { return "" }

func TestBehindAnHTTPSProxy(t *testing.T) {
	const name = "example.com" // the test certificate's; the client dials loopback for it
	for kind, c := range map[string]struct {
		host  func(string) string
		named bool // with --host
	}{"keeps Host": {keepHost, true}, "rewrites Host": {rewriteHost, true}, "rewrites Host, with no --host": {rewriteHost, false}} {
		t.Run(kind, func(t *testing.T) {
			s := newSite(t, idleServer(t), nil)
			behind := httptest.NewUnstartedServer(nil)
			addresses, err := Addresses(netip.MustParseAddrPort(behind.Listener.Addr().String()), []string{name})
			s.must(err)
			server := &Server{Open: s.open, Secret: SecretOf(s.open())}
			if c.named {
				server.Addresses = addresses
			}
			behind.Config.Handler = server.Handler()
			behind.Start()
			t.Cleanup(behind.Close)
			proxy := httpsProxy(t, behind.URL, c.host)
			client := proxy.Client()
			client.Jar, _ = cookiejar.New(nil)
			client.Transport.(*http.Transport).DialContext = func(ctx context.Context, network, _ string) (net.Conn, error) {
				return new(net.Dialer).DialContext(ctx, network, proxy.Listener.Addr().String())
			}
			expect := func(status int, want, method, address string, headers ...string) []*http.Cookie {
				t.Helper()
				request, err := http.NewRequestWithContext(t.Context(), method, address, nil)
				s.must(err)
				for _, header := range headers {
					key, value, _ := strings.Cut(header, ": ")
					request.Header.Set(key, value)
				}
				response, err := client.Do(request)
				s.must(err)
				defer response.Body.Close()
				if body, _ := io.ReadAll(response.Body); response.StatusCode != status || !strings.Contains(string(body), want) {
					t.Errorf("%s %s %v: got %d %.300s", method, address, headers, response.StatusCode, body)
				}
				return response.Cookies()
			}

			origin := addresses[1].Origin()
			expect(401, "secret", "GET", origin+"/api/runs")
			if cookies := expect(200, "<title>", "GET", addresses[1].Link(secret)); len(cookies) != 1 || !cookies[0].Secure || !cookies[0].HttpOnly {
				t.Errorf("want one Secure, HttpOnly cookie, got %v", cookies)
			}
			expect(200, `"total":0`, "GET", origin+"/api/runs")
			rescan := origin + "/api/runs/rescan"
			expect(200, `"scanned":true`, "POST", rescan, "Origin: "+origin, "Sec-Fetch-Site: same-origin")
			expect(200, `"scanned"`, "POST", rescan, "Origin: "+origin) // as a browser without Sec-Fetch-Site does
			expect(403, "another site", "POST", rescan, "Origin: https://other.example", "Sec-Fetch-Site: cross-site")
			expect(403, "another site", "POST", rescan, "Origin: https://other.example")
			expect(403, "another site", "POST", rescan, "Origin: "+origin+":8443")
			expect(403, "another site", "GET", origin+"/api/runs", "Sec-Fetch-Site: same-site")
		})
	}
}
