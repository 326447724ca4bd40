package command

import (
	"context"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"sync/atomic"
	"syscall"
)

// A refusal is the error of a Runner's MayReach.
type refusal struct{ error }

// limitReach has a transport ask mayReach before each connection, so also after a redirect, and
// about the very address that it is about to use. The transport must serve one request at a time.
func limitReach(transport *http.Transport, mayReach func(host string, address netip.Addr) error) {
	var proxied atomic.Bool
	findProxy := transport.Proxy
	transport.Proxy = func(request *http.Request) (*url.URL, error) {
		through, err := findProxy(request)
		proxied.Store(through != nil)
		if through == nil {
			return nil, err
		}
		// The proxy makes the connection, so the name is looked up here. One that only the proxy knows is the proxy's to refuse.
		host := request.URL.Hostname()
		addresses, _ := net.DefaultResolver.LookupNetIP(request.Context(), "ip", host)
		for _, address := range addresses {
			if err := mayReach(host, address); err != nil {
				return nil, refusal{err}
			}
		}
		return through, nil
	}
	transport.DialContext = func(ctx context.Context, network, target string) (net.Conn, error) {
		host, _, _ := net.SplitHostPort(target) // the transport has made it
		dialer := net.Dialer{Control: func(_, found string, _ syscall.RawConn) error {
			address, err := netip.ParseAddrPort(found)
			if err != nil || proxied.Load() {
				return err
			}
			if err := mayReach(host, address.Addr()); err != nil {
				return refusal{err}
			}
			return nil
		}}
		return dialer.DialContext(ctx, network, target)
	}
}
