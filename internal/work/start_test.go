package work

import (
	"testing"

	"ulika/internal/work/testrunner"
	"ulika/ledger/proof"
)

func TestWhatAFailureSaysOfTheSandbox(t *testing.T) {
	const told, howToTrust = "It ran in ulika's sandbox, with no network or logins.", "how to trust it"
	somePass := testrunner.Report{Passed: 1}
	for _, test := range []struct {
		name    string
		finding proof.Finding
		want    string
	}{
		{"a test simply fails", proof.Finding{Sandboxed: true, Advice: howToTrust, Report: somePass}, told},
		{"it complains", proof.Finding{Sandboxed: true, Advice: howToTrust, Report: somePass, Output: "Connection refused"}, howToTrust},
		{"no test passes", proof.Finding{Sandboxed: true, Advice: howToTrust}, howToTrust},
		{"it was trusted", proof.Finding{Report: somePass}, ""},
	} {
		if got := rightsAtFailure(test.finding); got != test.want {
			t.Errorf("%s: got %q", test.name, got)
		}
	}
}
