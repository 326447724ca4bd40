package proof

import (
	"ulika/internal/sys/secret"
	"ulika/ledger"
)

// expectsSecret reports whether a run that went through was judged by a fingerprint with a secret in it.
// All secrets look alike once they are blanked, so finding it shows nothing, and neither does missing it.
func (c Checker) expectsSecret(it *ledger.Item, finding Finding, p Proof) bool {
	ranThrough := p.Form == Command && finding.Code == 0 || p.Form == URL && finding.Code/100 == 2
	if !ranThrough || finding.Suite && !MustShow(CheckOf(p.Target), it.Expect, ExpectedOf(it, p)) {
		return false
	}
	whole, _, _ := c.Runner.Vault.Whole(p.Target) // it has run, so this machine has it
	blank := c.Runner.Secrets.And(whole).Blank
	p.Extra = blank(p.Extra)
	return secret.Marked(ExpectedOf(&ledger.Item{Check: blank(it.Check), Expect: blank(it.Expect)}, p).Value)
}
