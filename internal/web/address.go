package web

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// An Address is where a browser finds the page.
type Address struct {
	Scheme string
	Name   string // in lower case; an IPv6 address has no brackets
	Port   string
}

// Origin returns the address as a browser writes it.
func (a Address) Origin() string {
	return a.Scheme + "://" + strings.TrimSuffix(net.JoinHostPort(a.Name, a.Port), ":"+a.usualPort())
}

func (a Address) usualPort() string {
	if a.Scheme == "https" {
		return "443"
	}
	return "80"
}

// Link returns the link that lets a browser in.
func (a Address) Link(secret string) string { return a.Origin() + "/?token=" + url.QueryEscape(secret) }

// IsLoopback reports whether a host name or address means this machine alone.
func IsLoopback(host string) bool {
	return strings.EqualFold(host, "localhost") || net.ParseIP(strings.Trim(host, "[]")).IsLoopback()
}

// Addresses returns the listener's own address, and then one for each value of --host.
func Addresses(listener netip.AddrPort, hosts []string) ([]Address, error) {
	own := Address{"http", listener.Addr().Unmap().String(), strconv.Itoa(int(listener.Port()))}
	proxied := IsLoopback(own.Name) // so only a proxy or a tunnel can bring another name here
	if net.ParseIP(own.Name).IsUnspecified() {
		own.Name = "127.0.0.1"
	}
	addresses := []Address{own}
	for _, host := range hosts {
		typed, err := parseHost(host)
		if err != nil {
			return nil, fmt.Errorf("--host %q: %w", host, err)
		}
		if address := typed.completed(own.Port, proxied); !slices.Contains(addresses, address) {
			addresses = append(addresses, address)
		}
	}
	return addresses, nil
}

// completed fills in the scheme and the port that were not typed.
func (a Address) completed(listening string, proxied bool) Address {
	direct := !proxied || IsLoopback(a.Name) || strings.HasSuffix(a.Name, ".localhost")
	switch {
	case a.Scheme != "":
	case direct && a.Port == "":
		a.Scheme, a.Port = "http", listening
	case a.Port != "443" && (direct || a.Port == listening || a.Port == "80"):
		a.Scheme = "http"
	default:
		a.Scheme = "https"
	}
	if a.Port == "" {
		a.Port = a.usualPort()
	}
	return a
}

// parseHost reads NAME, NAME:PORT, or either after http:// or https://.
func parseHost(typed string) (Address, error) {
	typed = strings.ToLower(strings.TrimSpace(typed))
	if ip, err := netip.ParseAddr(typed); err == nil && ip.Is6() {
		typed = "[" + typed + "]"
	}
	if !strings.Contains(typed, "://") {
		typed = "//" + typed
	}
	u, err := url.Parse(typed)
	if err != nil || u.User != nil || !slices.Contains([]string{"", "http", "https"}, u.Scheme) {
		return Address{}, errors.New("give NAME, NAME:PORT or https://NAME")
	}
	ip := net.ParseIP(u.Hostname())
	port, err := strconv.ParseUint(u.Port(), 10, 16)
	switch {
	case ip.IsUnspecified():
		return Address{}, errors.New("a browser cannot open that address; to listen on it, use --listen")
	case ip == nil && !regexp.MustCompile(`^[a-z0-9_.-]+$`).MatchString(u.Hostname()):
		return Address{}, errors.New("give one name, of Latin letters, digits, dots and hyphens; " +
			"another alphabet goes in its xn-- form")
	case u.Port() != "" && (err != nil || port == 0):
		return Address{}, errors.New("a port is from 1 to 65535")
	case strings.Trim(u.Path, "/") != "":
		return Address{}, errors.New("the page cannot be served under a path; give it a name or a port of its own")
	}
	return Address{u.Scheme, u.Hostname(), u.Port()}, nil
}
