package command

import (
	"crypto/tls"
	"crypto/x509"
	"net/http"
	"net/url"
	"testing"
	"time"
)

func TestAVisitKeepsTheSitesMostUrgentCertificate(t *testing.T) {
	day := func(n int) time.Time { return time.Date(2026, 8, n, 0, 0, 0, 0, time.UTC) }
	at := func(host string) *url.URL { return &url.URL{Scheme: "https", Host: host} }
	// after returns the request that follows the answer of a host whose certificate ends on some day.
	after := func(host string, end int, next string) *http.Request {
		chain := []*x509.Certificate{{NotBefore: day(1), NotAfter: day(end)}}
		answer := &http.Response{Request: &http.Request{URL: at(host)}, TLS: &tls.ConnectionState{PeerCertificates: chain}}
		return &http.Request{Response: answer, URL: at(next)}
	}
	way := &visit{site: "shop.example"}
	for _, next := range []*http.Request{
		after("shop.example", 9, "login.example"),
		after("login.example", 2, "www.shop.example"),
	} {
		if err := way.follow(next, nil); err != nil {
			t.Fatal(err)
		}
	}
	if way.noteCertificate(after("www.shop.example", 30, "").Response); way.elsewhere != "" || !way.cert.Overdue().Equal(day(7)) {
		t.Errorf("got %+v", way)
	}
}
