package proxy

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
)

func TestWhichProxyARequestTakes(t *testing.T) {
	const direct = "<nil>"
	for _, c := range []struct {
		vars          Vars
		address, want string
	}{
		{nil, "https://a.example", direct},
		{Vars{"ALL_PROXY": "socks5://u:p@p:1080"}, "https://a.example", "socks5://u:p@p:1080"},
		{Vars{"all_proxy": "p:3128"}, "http://a.example", "http://p:3128"},
		{Vars{"all_proxy": "socks://p:1080/"}, "http://a.example", "socks5://p:1080/"},
		{Vars{"ALL_PROXY": "socks5h://p", "https_proxy": "http://q"}, "https://a.example", "http://q"},
		{Vars{"ALL_PROXY": "socks5h://p", "https_proxy": "http://q"}, "http://a.example", "socks5h://p"},
		{Vars{"HTTP_PROXY": "p"}, "https://a.example", direct},
		{Vars{"ALL_PROXY": "p", "no_proxy": "b.example, a.example"}, "https://www.a.example", direct},
		{Vars{"ALL_PROXY": "p", "NO_PROXY": "192.0.2.0/24"}, "https://192.0.2.7", direct},
		{Vars{"ALL_PROXY": "p"}, "http://localhost:8080", direct},
		{Vars{"ALL_PROXY": "socks4://p"}, "https://a.example", ErrUnusable.Error()},
		{Vars{"ALL_PROXY": "http://u:100%@p"}, "https://a.example", ErrUnusable.Error()},
	} {
		address, _ := url.Parse(c.address)
		through, err := From(func(name string) string { return c.vars[name] }).For(&http.Request{URL: address})
		got := fmt.Sprint(through)
		if err != nil {
			got = err.Error()
		}
		if got != c.want {
			t.Errorf("%v for %s: got %s, want %s", c.vars, c.address, got, c.want)
		}
	}
}

func TestWhatACommandGets(t *testing.T) {
	vars := Vars{"all_proxy": "me:pa@ss@p:3128", "no_proxy": "a.example"}
	want := "NO_PROXY=a.example,localhost,127.0.0.1,::1 all_proxy=me:pa@ss@p:3128 no_proxy=a.example,localhost,127.0.0.1,::1"
	if got := strings.Join(vars.Environ(), " "); got != want {
		t.Errorf("got %s", got)
	}
	if got := vars.Passwords(); !slices.Equal(got, []string{"all_proxy_PASSWORD=pa@ss"}) {
		t.Errorf("the passwords are %q", got)
	}
}
