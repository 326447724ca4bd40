package web

import (
	"crypto/rand"
	"crypto/subtle"
	"net"
	"net/http"
	"slices"
	"strings"

	"ulika/internal/app"
	"ulika/internal/disk"
)

// Secret returns the workspace's secret for the page. It is made once, so that a
// bookmark goes on working; delete data/page-secret for a new one.
func Secret(a *app.App) (string, error) {
	path := a.Data("page-secret")
	stored, _ := disk.Text(path) // with none, one is made
	if secret := strings.TrimSpace(string(stored)); len(secret) >= 20 {
		return secret, nil
	}
	secret := rand.Text()
	return secret, a.Disk.Write(path, []byte(secret+"\n"), disk.Private)
}

// IsLoopback reports whether a host name or address means this machine alone.
func IsLoopback(host string) bool {
	return strings.EqualFold(host, "localhost") || net.ParseIP(strings.Trim(host, "[]")).IsLoopback()
}

// guard lets through only the owner's own requests. The Host check stops DNS
// rebinding, and the site checks stop another page in the same browser.
func (s *Server) guard(next http.Handler) http.Handler {
	origins := http.NewCrossOriginProtection()
	cookie := "ulika-" + disk.Name(s.Secret)[len(disk.Name(s.Secret))-6:] // two workspaces on one host keep theirs apart
	right := func(given string) bool { return subtle.ConstantTimeCompare([]byte(given), []byte(s.Secret)) == 1 }
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for name, value := range map[string]string{
			"Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; " +
				"img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
			"Cross-Origin-Resource-Policy": "same-origin", "Cross-Origin-Opener-Policy": "same-origin",
			"X-Content-Type-Options": "nosniff", "Referrer-Policy": "same-origin", "Cache-Control": "no-store",
		} {
			w.Header().Set(name, value)
		}
		host, _, err := net.SplitHostPort(r.Host)
		if err != nil {
			host = r.Host
		}
		site, stored := r.Header.Get("Sec-Fetch-Site"), ""
		if c, err := r.Cookie(cookie); err == nil {
			stored = c.Value
		}
		linked := right(r.URL.Query().Get("token"))
		switch {
		case !IsLoopback(host) && !slices.ContainsFunc(s.Hosts, func(name string) bool { return strings.EqualFold(name, host) }):
			refuse(w, http.StatusForbidden, "this Host is not ours; start `ulika serve --host NAME` for a tunnel's name")
		case origins.Check(r) != nil || strings.HasPrefix(r.URL.Path, "/api/") && (site == "cross-site" || site == "same-site"):
			refuse(w, http.StatusForbidden, "another site cannot use this page")
		case !linked && !right(stored) && !right(strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")):
			refuse(w, http.StatusUnauthorized, "the secret is missing or wrong; open the link that `ulika serve` prints")
		default:
			if linked {
				http.SetCookie(w, &http.Cookie{
					Name: cookie, Value: s.Secret, Path: "/", MaxAge: 90 * 24 * 3600,
					HttpOnly: true, SameSite: http.SameSiteLaxMode, Secure: r.Header.Get("X-Forwarded-Proto") == "https",
				})
			}
			next.ServeHTTP(w, r)
		}
	})
}
