package sessions

import (
	"strings"
	"testing"
)

func TestPullRequestIn(t *testing.T) {
	const own, foreign = "https://forge.example/acme/shop/pull/12", "https://forge.example/psf/requests/pull/7"
	const merge = "https://forge.example/g/acme/shop/-/merge_requests/7"
	for _, test := range []struct{ words, remotes, want string }{
		{"Opened " + own + ".", "", own},
		{"[!7](" + merge + ")", "git@forge.example:g/acme/shop.git", merge},
		{own + " follows " + foreign, "", ""},
		{"https://forge.example/acme/shop/issues/3", "", ""},
		{foreign, "https://forge.example/acme/shop.git", ""},
		{own + " follows " + foreign + "; see " + own, "ssh://git@forge.example:22/acme/shop/", own},
		{own, "work:me/Shop.git", own},
		{own, "https://forge.example/me/my-shop https://forge.example/acme/shop", own},
		{foreign, "/srv/git/shop.git file:///srv/shop ../a:b", foreign},
	} {
		if got := PullRequestIn(test.words, func() []string { return strings.Fields(test.remotes) }); got != test.want {
			t.Errorf("%q with the remotes %q gives %q, want %q", test.words, test.remotes, got, test.want)
		}
	}
}
