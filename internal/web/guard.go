package web

import (
	"cmp"
	"crypto/subtle"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"ulika/internal/sys/disk"
)

// policy is the Content-Security-Policy, but for where styles may come from.
const policy = "default-src 'none'; script-src 'self'; connect-src 'self'; " +
	"img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; style-src "

// guard lets through only the owner's own requests. The Host check stops DNS
// rebinding, and the site checks stop another page in the same browser.
func (s *Server) guard(next http.Handler) http.Handler {
	origins := http.NewCrossOriginProtection()
	for _, address := range s.Addresses {
		_ = origins.AddTrustedOrigin(address.Origin()) // one that is malformed stays untrusted
	}
	deny := s.denier()
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for name, value := range map[string]string{
			"Content-Security-Policy":      policy + "'self'",
			"Cross-Origin-Resource-Policy": "same-origin", "Cross-Origin-Opener-Policy": "same-origin",
			"X-Content-Type-Options": "nosniff", "Referrer-Policy": "same-origin", "Cache-Control": "no-store",
		} {
			w.Header().Set(name, value)
		}
		if !s.answersTo(r.Host) {
			deny(w, r, wrongHost())
			return
		}
		if fromAnotherSite(origins, r) {
			deny(w, r, anotherSite())
			return
		}
		secret, err := s.Secret.Current()
		if err != nil {
			deny(w, r, secretFailed(err))
			return
		}
		cookie := cookieFor(secret, forwarded(r, "Proto") == "https")
		stored, _ := r.Cookie(cookie.Name) // nil if there is none
		switch {
		case same(r.URL.Query().Get("token"), secret):
			http.SetCookie(w, cookie)
		case stored != nil && same(stored.Value, cookie.Value):
		case same(strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "), secret):
		default:
			deny(w, r, wrongSecret(r.URL.Query().Has("token")))
			return
		}
		next.ServeHTTP(w, r)
	})
}

func (s *Server) answersTo(host string) bool {
	name := (&url.URL{Host: host}).Hostname()
	return IsLoopback(name) || slices.ContainsFunc(s.Addresses, func(a Address) bool { return strings.EqualFold(a.Name, name) })
}

func fromAnotherSite(origins *http.CrossOriginProtection, r *http.Request) bool {
	// A proxy may have rewritten Host, which Origin is compared with. Another site cannot
	// forge X-Forwarded-Host: the browser would first ask for consent, and get none.
	asSent := *r
	asSent.Host = cmp.Or(forwarded(r, "Host"), r.Host)
	site := r.Header.Get("Sec-Fetch-Site")
	if origins.Check(&asSent) != nil {
		return true
	}
	return strings.HasPrefix(r.URL.Path, "/api/") && (site == "cross-site" || site == "same-site")
}

// forwarded returns what the proxy nearest to the browser put in an X-Forwarded- header.
func forwarded(r *http.Request, name string) string {
	first, _, _ := strings.Cut(r.Header.Get("X-Forwarded-"+name), ",")
	return strings.ToLower(strings.TrimSpace(first))
}

func cookieFor(secret string, secure bool) *http.Cookie {
	hashed := disk.Name(secret)
	return &http.Cookie{
		Name:  "ulika-" + hashed[len(hashed)-6:], // two workspaces on one host keep theirs apart
		Value: url.QueryEscape(secret),           // the owner's own secret may hold what a cookie cannot
		Path:  "/", MaxAge: 90 * 24 * 3600, HttpOnly: true, SameSite: http.SameSiteLaxMode, Secure: secure,
	}
}

func same(given, want string) bool {
	return subtle.ConstantTimeCompare([]byte(given), []byte(want)) == 1
}
