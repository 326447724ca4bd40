package run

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
	answer := func(host string, end int) *http.Response {
		chain := []*x509.Certificate{{NotBefore: day(1), NotAfter: day(end)}}
		return &http.Response{Request: &http.Request{URL: at(host)}, TLS: &tls.ConnectionState{PeerCertificates: chain}}
	}
	way := &visit{site: "shop.example"}
	for _, next := range []*http.Request{
		{Response: answer("shop.example", 9), URL: at("login.example")},
		{Response: answer("login.example", 2), URL: at("www.shop.example")},
	} {
		if err := way.follow(next, nil); err != nil {
			t.Fatal(err)
		}
	}
	if way.noteCertificate(answer("www.shop.example", 30)); way.elsewhere != "" || !way.cert.Overdue().Equal(day(7)) {
		t.Errorf("got %+v", way)
	}
}
