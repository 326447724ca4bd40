package main

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"io"
	"log"
	"math/big"
	"net"
	"net/http"
	"net/http/httptest"
	"runtime"
	"sync/atomic"
	"testing"
	"time"
)

func TestACertificateIsWarnedOfTwoWeeksAhead(t *testing.T) {
	if t.Parallel(); runtime.GOOS != "linux" {
		t.Skip("SSL_CERT_FILE is read on Linux")
	}
	w := newWorkspace(t, "")
	start := time.Now().Truncate(time.Hour) // a handshake goes by the real clock
	var roots []byte
	var served atomic.Pointer[tls.Certificate]
	certificate := func(days int, trusted bool) *tls.Certificate {
		public, private, _ := ed25519.GenerateKey(nil)
		template := &x509.Certificate{SerialNumber: big.NewInt(1), NotAfter: start.Add(time.Duration(days) * 24 * time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
		der, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
		if w.must(err); trusted {
			roots = append(roots, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der})...)
		}
		return &tls.Certificate{Certificate: [][]byte{der}, PrivateKey: private}
	}
	ending, renewed, forged := certificate(15, true), certificate(90, true), certificate(90, false)
	site := httptest.NewUnstartedServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	site.Config.ErrorLog = log.New(io.Discard, "", 0)
	site.TLS = &tls.Config{GetConfigForClient: func(*tls.ClientHelloInfo) (*tls.Config, error) {
		return &tls.Config{Certificates: []tls.Certificate{*served.Load()}}, nil
	}}
	site.StartTLS()
	defer site.Close()
	w.write("roots.pem", string(roots))
	w.vars["SSL_CERT_FILE"] = w.dir + "/roots.pem"
	w.write("ulika.toml", usualSettings+"quiet = \"off\"\n[schedule]\nmorning = \"off\"\nevening = \"off\"\n[[watch]]\nname = \"shop\"\nafter = 1\nrisk = \"r\"\nfix = \"f\"\nurl = \""+site.URL+"\"\n")
	for hours, step := range []*tls.Certificate{23: ending, 24: ending, 25: ending, 26: renewed, 27: forged} {
		if served.Store(step); step != nil {
			w.must(w.spawn(start.Add(time.Duration(hours)*time.Hour).Format(time.RFC3339), "tick").Run())
		}
		if hours == 23 {
			w.expect()
		}
	}
	w.expect("The certificate of shop ends on", "The certificate of shop is renewed", "its certificate is not valid")
}
