package executor

import (
	"net/netip"
	"strings"
	"testing"

	"ulika/internal/work/trust"
)

// Nothing is sent to any of these.
func TestWhichAddressesNeedTrust(t *testing.T) {
	for address, want := range map[string]bool{
		"93.184.216.34": false, "2606:2800:220:1::1": false, "127.0.0.1": false, "::1": false, "172.32.0.1": false,
		"10.0.0.5": true, "172.16.0.1": true, "192.168.1.1": true, "169.254.169.254": true, "100.100.100.200": true,
		"fd00::1": true, "fe80::1%eth0": true, "::ffff:10.0.0.5": true,
	} {
		if got := IsPrivate(netip.MustParseAddr(address)); got != want {
			t.Errorf("%s: got %t", address, got)
		}
	}
}

func TestAnAddressIsTrustedByItsHost(t *testing.T) {
	for written, want := range map[string]string{
		"url:10.0.0.5": "url:10.0.0.5", "url:http://NAS.lan:8080/health | ok": "url:nas.lan", "https://u:p@10.0.0.5/": "url:10.0.0.5",
		"url:fd00::1": "url:fd00::1", "url:http://[fd00::1]:80/": "url:fd00::1", "curl http://10.0.0.5": "", "url:": "",
	} {
		if got := HostGrant(written); got != want {
			t.Errorf("%s: got %q, want %q", written, got, want)
		}
	}
	e, private := Executor{Machine: Machine{Trust: trust.File{Home: t.TempDir()}}, Project: "shop"}, netip.MustParseAddr("10.0.0.5")
	if err := e.mayReach("nas.lan", private); err == nil || !strings.HasSuffix(err.Error(), "ulika trust url:nas.lan") {
		t.Errorf("before it is trusted: %v", err)
	}
	grant := e.Grant("url:nas.lan")
	if _, err := e.Trust.Obey(t.Context(), trust.Order{Grant: &grant}); err != nil {
		t.Fatal(err)
	}
	if e.mayReach("nas.lan", private) != nil || e.mayReach("router.lan", private) == nil {
		t.Error("the trust must cover that host, and no other")
	}
}

func TestWhichCommandsLookAsIfTheyNeedTrust(t *testing.T) {
	for command, want := range map[string]bool{
		"go test ./...": false, "npm test": false, "git diff --quiet": false, "pytest tests/ssh": false,
		"ssh prod ./health": true, "docker compose run test": true, "x=$(curl -s localhost)": true, "npm ci && npm test": true,
		"git push": true, "/usr/bin/psql -c 'select 1'": true, "./probe https://shop.example": true,
		"grep -q curl README.md": false, "echo 'git push'": false, "true # see https://shop.example": false,
		"timeout 5 ssh prod true": true, "sh -c 'cd x && git push'": true, "API=https://shop.example ./probe": true,
	} {
		if got := NeedsTrust(command); got != want {
			t.Errorf("%s: got %t", command, got)
		}
	}
}
