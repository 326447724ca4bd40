package command

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/net/html/charset"
	"golang.org/x/net/idna"

	"ulika/internal/sys/proxy"
)

// maxRedirects is what browsers allow.
const maxRedirects = 20

var (
	errLoop       = errors.New("it redirects without end")
	errProxyLogin = errors.New("the proxy wants another login")
)

// A Certificate is the time for which a site's certificate holds.
type Certificate struct{ Start, End time.Time }

// Overdue returns when the certificate should have been renewed: 14 days before its end, or, as
// programs renew with a third of its life left, a quarter of its life before if that is less.
func (c Certificate) Overdue() time.Time {
	return c.End.Add(-min(14*24*time.Hour, c.End.Sub(c.Start)/4))
}

// A visit is what a request learns on its way through redirects.
type visit struct {
	site      string
	elsewhere string      // the host that it is at, if that is another site
	cert      Certificate // the site's own that is first Overdue: its name with and without www. may have one each
}

// siteOf returns what two addresses of one site have in common. The scheme, the port and www. are not part of it.
func siteOf(address *url.URL) string {
	host := strings.ToLower(address.Hostname())
	if ascii, err := idna.Lookup.ToASCII(host); err == nil {
		host = ascii
	}
	return strings.TrimSuffix(strings.TrimPrefix(host, "www."), ".")
}

func (v *visit) follow(next *http.Request, via []*http.Request) error {
	if len(via) > maxRedirects {
		return errLoop
	}
	v.noteCertificate(next.Response)
	v.elsewhere = ""
	if siteOf(next.URL) != v.site {
		v.elsewhere = cmp.Or(next.URL.Hostname(), next.URL.Scheme+":")
	}
	return nil
}

func (v *visit) noteCertificate(response *http.Response) {
	if v.elsewhere != "" || response.Request.URL.Scheme != "https" {
		return
	}
	if response.TLS == nil || len(response.TLS.PeerCertificates) == 0 {
		return
	}
	leaf := response.TLS.PeerCertificates[0]
	if cert := (Certificate{leaf.NotBefore, leaf.NotAfter}); v.cert.End.IsZero() || cert.Overdue().Before(v.cert.Overdue()) {
		v.cert = cert
	}
}

// Get requests a page, and follows redirects with their cookies. Any 2xx from the same site is OK.
// No answer is Unknown, and so are 401, 403, 407 and 429, which say nothing about the page.
func (r Runner) Get(ctx context.Context, address string) Result {
	ctx, cancel := context.WithTimeout(ctx, r.Timeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return r.noAnswer(err)
	}
	request.Header.Set("User-Agent", "ulika")
	request.Header.Set("Accept", "*/*") // some firewalls refuse a request without it
	trip := &visit{site: siteOf(request.URL)}
	result := r.fetch(request, trip)
	if trip.elsewhere != "" && result.Cause != Withheld {
		result.Cause = "redirect"
		result.Elsewhere = r.blank(trip.elsewhere)
		if result.Code >= 0 {
			result.Outcome = Fail
		}
		result.Reason = fmt.Sprintf("it redirects to another site, %s (%s)", result.Elsewhere, result.Reason)
	}
	return result
}

func (r Runner) fetch(request *http.Request, trip *visit) Result {
	transport := proxy.Transport(r.Proxy.For)
	transport.DisableKeepAlives = true
	if r.MayReach != nil {
		limitReach(transport, r.MayReach)
	}
	transport.TLSClientConfig = &tls.Config{InsecureSkipVerify: r.Insecure}
	transport.OnProxyConnectResponse = func(_ context.Context, _ *url.URL, _ *http.Request, response *http.Response) error {
		if response.StatusCode == http.StatusProxyAuthRequired {
			return errProxyLogin
		}
		return nil
	}
	cookies, _ := cookiejar.New(nil) // it has no error to give
	response, err := (&http.Client{Transport: transport, Jar: cookies, CheckRedirect: trip.follow}).Do(request)
	if err != nil {
		return r.noAnswer(err)
	}
	defer response.Body.Close()
	body := r.buffer()
	if _, err := io.Copy(body, io.LimitReader(response.Body, int64(body.limit)+1)); err != nil {
		return r.noAnswer(err)
	}
	body.data = decoded(body.data, response.Header.Get("Content-Type"))
	result := Result{Outcome: Fail, Code: response.StatusCode, Reason: fmt.Sprint("HTTP ", response.StatusCode)}
	result.Output, result.Cut = r.blank(body.text()), body.cut
	trip.noteCertificate(response)
	if !r.Insecure { // a certificate that is not checked does no harm by ending
		result.Cert = trip.cert
	}
	switch response.StatusCode {
	case http.StatusUnauthorized, http.StatusForbidden, http.StatusProxyAuthRequired, http.StatusTooManyRequests:
		result.Outcome = Unknown
	}
	if response.StatusCode/100 == 2 {
		result.Outcome = OK
	}
	return result
}

// decoded returns a page in UTF-8, by its byte-order mark, its header or its meta tag.
func decoded(page []byte, contentType string) []byte {
	encoding, name, certain := charset.DetermineEncoding(page, contentType)
	// Windows-1252 is what the library takes when nothing is declared, and that would spoil JSON.
	if name == "windows-1252" && !certain && utf8.Valid(bytes.TrimRight(page, "\ufffd")) { // the last letter may be cut
		return page
	}
	page, _ = encoding.NewDecoder().Bytes(page) // what it cannot read becomes U+FFFD
	return page
}

func (r Runner) noAnswer(err error) Result {
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err // without the address, which may hold a secret
	}
	if refused, ok := errors.AsType[refusal](err); ok {
		return Result{Outcome: Unknown, Code: -1, Cause: Withheld, Reason: refused.Error()}
	}
	result := Result{Outcome: Unknown, Code: -1, Cause: "connection", Reason: "no answer: " + r.blank(readable(err.Error()))}
	op, _ := errors.AsType[*net.OpError](err)
	switch {
	case op != nil && op.Op == "proxyconnect", errors.Is(err, proxy.ErrUnusable), errors.Is(err, errProxyLogin):
		result.Cause = "proxy"
	case errors.Is(err, context.DeadlineExceeded):
		result.Cause, result.Reason = "timeout", fmt.Sprint("timed out after ", r.Timeout)
	case errors.Is(err, errLoop):
		result.Cause = "loop"
	case errors.As(err, new(*tls.CertificateVerificationError)):
		result.Cause = "certificate"
	case errors.As(err, new(*net.DNSError)):
		result.Cause = "name"
	}
	return result
}

// CheckURL refuses anything but a whole http or https address.
func CheckURL(address string) error {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Host == "" || parsed.Scheme != "http" && parsed.Scheme != "https" {
		return errors.New("it must be a whole address that begins with http:// or https://")
	}
	return nil
}
