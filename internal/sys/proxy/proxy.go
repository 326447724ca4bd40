// Package proxy reads the variables that name a proxy, as curl does.
package proxy

import (
	"cmp"
	"errors"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/http/httpproxy"
)

// Vars are the proxy variables that are set, by name. A value may hold a password.
type Vars map[string]string

// ErrUnusable does not quote the address, for the sake of its password.
var ErrUnusable = errors.New("a proxy variable is not an http://, https:// or socks5:// address; " +
	"mend it, and run `ulika install` again")

// From returns the variables of an environment, or nil if it names no proxy.
func From(env func(string) string) Vars {
	vars := Vars{}
	for name := range strings.FieldsSeq("HTTPS_PROXY https_proxy HTTP_PROXY http_proxy ALL_PROXY all_proxy NO_PROXY no_proxy") {
		if value := strings.TrimSpace(env(name)); value != "" {
			vars[name] = value
		}
	}
	if vars.get("HTTPS_PROXY")+vars.get("HTTP_PROXY")+vars.get("ALL_PROXY") == "" {
		return nil
	}
	return vars
}

func (v Vars) get(name string) string { return cmp.Or(v[name], v[strings.ToLower(name)]) }

// Names returns the names of the variables, which are safe to show.
func (v Vars) Names() string { return strings.Join(slices.Sorted(maps.Keys(v)), ", ") }

// For is an http.Transport's Proxy. The variable of the request's scheme goes
// before ALL_PROXY, and this machine is always reached directly.
func (v Vars) For(request *http.Request) (*url.URL, error) {
	named := cmp.Or(v.get(strings.ToUpper(request.URL.Scheme)+"_PROXY"), v.get("ALL_PROXY"))
	// The library is asked only about the exceptions: given a mistyped address, it would go round the proxy in silence.
	exceptions := httpproxy.Config{HTTPProxy: "any", HTTPSProxy: "any", NoProxy: v.get("NO_PROXY")}
	through, err := exceptions.ProxyFunc()(request.URL)
	if named == "" || through == nil {
		return nil, err
	}
	if rest, ok := strings.CutPrefix(named, "socks://"); ok { // as GNOME writes it
		named = "socks5://" + rest
	} else if !strings.Contains(named, "://") {
		named = "http://" + named
	}
	address, err := url.Parse(named)
	if err != nil || address.Host == "" || !slices.Contains([]string{"http", "https", "socks5", "socks5h"}, address.Scheme) {
		return nil, ErrUnusable
	}
	return address, nil
}

// Environ returns the variables as NAME=value for a command, which is told to reach this machine directly too.
func (v Vars) Environ() []string {
	if len(v) == 0 {
		return nil
	}
	v = maps.Clone(v)
	if direct := v.get("NO_PROXY"); direct != "*" {
		v["NO_PROXY"] = strings.TrimPrefix(direct+",localhost,127.0.0.1,::1", ",")
	}
	v["no_proxy"] = v.get("NO_PROXY")
	var env []string
	for _, name := range slices.Sorted(maps.Keys(v)) {
		env = append(env, name+"="+v[name])
	}
	return env
}

// Passwords returns the passwords in the addresses, as NAME_PASSWORD=value.
func (v Vars) Passwords() (passwords []string) {
	for name, value := range v {
		if end := strings.LastIndex(value, "@"); end >= 0 {
			login := value[:end]
			if _, rest, ok := strings.Cut(login, "://"); ok {
				login = rest
			}
			if _, password, ok := strings.Cut(login, ":"); ok {
				passwords = append(passwords, name+"_PASSWORD="+password)
			}
		}
	}
	return passwords
}

// Transport returns Go's usual transport, with another rule for finding the proxy.
func Transport(find func(*http.Request) (*url.URL, error)) *http.Transport {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.Proxy = find
	return transport
}
