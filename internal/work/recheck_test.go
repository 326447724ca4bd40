package work

import (
	"testing"

	"ulika/ledger"
	"ulika/ledger/proof"
)

func TestAClosureIsJudgedByTheRuleOfItsRelease(t *testing.T) {
	for _, c := range []struct {
		name   string
		done   ledger.Event
		output string
		want   string
	}{
		{"a suite that never printed the value", ledger.Event{Suite: true}, "Ran 2 tests", proof.OK},
		{"a suite that did", ledger.Event{Suite: true, Detail: "pay=ok"}, "Ran 2 tests", proof.Fail},
		{"the value under another name", ledger.Event{}, "status=ok", proof.Unknown},
		{"another value", ledger.Event{}, "pay=down status=ok", proof.Fail},
		{"today's rule", ledger.Event{Sandboxed: true}, "status=ok", proof.Fail},
	} {
		task := &ledger.Item{Check: "pay=ok", End: &c.done}
		if got := asItWasJudged(task, proof.Finding{Outcome: proof.Fail, Suite: c.done.Suite, Output: c.output}); got.Outcome != c.want {
			t.Errorf("%s: got %s, want %s", c.name, got.Outcome, c.want)
		}
	}
}
