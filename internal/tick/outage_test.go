package tick

import (
	"testing"

	"ulika/internal/chat/outbox"
	"ulika/internal/test/ledgertest"
)

func TestTheFallbackHearsOfAnOutageThatIsSeenToLast(t *testing.T) {
	outage := func(since, last string) outbox.Outage {
		return outbox.Outage{Since: ledgertest.At(since), Last: ledgertest.At(last), Cause: "Telegram: blocked"}
	}
	for _, c := range []struct {
		name     string
		outage   outbox.Outage
		fallback bool
		want     string
	}{
		{"none", outbox.Outage{}, true, "-ulika:telegram"},
		{"an hour of failures", outage("-1h", "0"), true, "+ulika:telegram: No message has reached you since 11:00. Telegram: blocked"},
		{"less", outage("-59m", "0"), true, ""},
		{"nothing was tried lately", outage("-3h", "-1h"), true, ""},
		{"no fallback", outage("-1h", "0"), false, ""},
	} {
		if got := summary(outageAlert(c.outage, c.fallback, ledgertest.Noon(), english())); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}
