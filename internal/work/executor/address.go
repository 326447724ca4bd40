package executor

import (
	"context"
	"fmt"
	"net/netip"
	"net/url"
	"strings"

	"ulika/internal/sys/command"
)

// IsPrivate reports whether an address lies in a private or link-local network, which a url: proof reaches only on trust.
func IsPrivate(address netip.Addr) bool {
	address = address.Unmap().WithZone("")
	sharedByCarriers := netip.MustParsePrefix("100.64.0.0/10") // Tailscale's too, and one cloud's metadata service
	return address.IsPrivate() || address.IsLinkLocalUnicast() || address.IsMulticast() || sharedByCarriers.Contains(address)
}

// NamesPrivateHost reports whether an address is known to be private with no name looked up.
func NamesPrivateHost(address string) bool {
	host, err := netip.ParseAddr(strings.TrimPrefix(HostGrant("url:"+address), "url:"))
	return err == nil && IsPrivate(host)
}

// HostGrant returns what is trusted for url:ADDRESS, which is url:HOST. For any other text it returns "".
func HostGrant(written string) string {
	address, isURL := strings.CutPrefix(strings.TrimSpace(written), "url:")
	if !isURL && !strings.HasPrefix(address, "http://") && !strings.HasPrefix(address, "https://") {
		return ""
	}
	address, _, _ = strings.Cut(address, "|")
	address = strings.TrimSpace(address)
	if bare, err := netip.ParseAddr(address); err == nil {
		return "url:" + bare.String()
	}
	if !strings.Contains(address, "://") {
		address = "http://" + address
	}
	parsed, err := url.Parse(address)
	if err != nil || parsed.Hostname() == "" {
		return ""
	}
	return "url:" + strings.ToLower(parsed.Hostname())
}

// mayReach refuses a host that has turned out to be at a private address, unless it is trusted.
func (e Executor) mayReach(host string, address netip.Addr) error {
	if grant := HostGrant("url:" + host); IsPrivate(address) && !e.Trusts(grant) {
		return fmt.Errorf("%s is in a private network; the user can allow that: %s", host, e.HowToTrust(grant))
	}
	return nil
}

// Get requests an address as the ledger has it.
func (e Executor) Get(ctx context.Context, address string) command.Result {
	whole, secrets, known := e.Vault.Whole(address)
	if !known {
		return withheld("its address holds a secret that only the machine where it was given has kept")
	}
	e.Secrets = secrets
	e.MayReach = e.mayReach
	return e.Runner.Get(ctx, whole)
}
