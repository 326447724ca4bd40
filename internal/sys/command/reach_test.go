package command

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"testing"
	"time"
)

func TestAHostIsRefusedAfterARedirectToo(t *testing.T) {
	refused := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("it was reached") }))
	defer refused.Close()
	first := httptest.NewServer(http.RedirectHandler(strings.Replace(refused.URL, "127.0.0.1", "localhost", 1), http.StatusFound))
	defer first.Close()
	r := Runner{Timeout: time.Minute, MayReach: func(host string, address netip.Addr) error {
		if host == "localhost" && address.IsLoopback() {
			return errors.New("not trusted")
		}
		return nil
	}}
	if got := r.Get(t.Context(), first.URL); got.Outcome != Unknown || got.Cause != Withheld || got.Reason != "not trusted" {
		t.Errorf("%+v", got)
	}
}
