package proof

import (
	"errors"
	"testing"
	"time"

	"ulika/ledger"
)

func noon() time.Time { return time.Date(2026, 8, 4, 12, 0, 0, 0, time.UTC) }

func TestCheckRefusesNoProofs(t *testing.T) {
	verdict, err := Checker{}.Check(t.Context(), &ledger.Item{}, nil, noon())
	if !errors.As(err, new(ledger.Refusal)) || verdict.Outcome != Unknown || verdict.File != "" {
		t.Errorf("got %+v and %v", verdict, err)
	}
}

// It has no time for a command and no Chat, so it can tell nothing.
func TestAZeroCheckerPassesNothing(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, p := range []Proof{{}, {Form: Command, Target: "true"}, {Form: Message, Target: "1/2"}, {Form: Human, Target: "1/2"}} {
		if verdict, err := (Checker{}).Check(t.Context(), &ledger.Item{}, []Proof{p}, noon()); err != nil ||
			verdict.Outcome != Unknown {
			t.Errorf("%+v: got %+v and %v", p, verdict, err)
		}
	}
}

func TestAnOpenTaskIsNotProved(t *testing.T) {
	task := &ledger.Item{Type: ledger.Task, Verify: "true"}
	if mark := (Files{}).Mark(task); mark != OnWord {
		t.Errorf("the mark is %s", mark)
	}
	if proofs := Repeatable(task); len(proofs) != 1 || proofs[0].Target != "true" {
		t.Errorf("the proofs are %+v", proofs)
	}
	pool := []*ledger.Item{task, task}
	if len(Sample(pool, 1, nil)) != 1 || len(Sample(pool, -1, nil)) != 0 || len(Pool(&ledger.State{}, noon())) != 0 {
		t.Error("a sample or a pool has the wrong size")
	}
}
