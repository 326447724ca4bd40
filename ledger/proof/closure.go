package proof

import (
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"ulika/ledger"
)

// For returns what must pass to close a task: its own verify, then the given
// proofs. The word "verify" adds nothing.
func For(task *ledger.Item, given ...string) ([]Proof, error) {
	var proofs []Proof
	for i, written := range append([]string{task.Verify}, given...) {
		if i == 0 && written == "" || strings.EqualFold(strings.TrimSpace(written), "verify") {
			continue
		}
		p, err := Parse(written)
		if err != nil {
			return proofs, err
		}
		if !slices.ContainsFunc(proofs, func(q Proof) bool { return q == Proof{p.Form, p.Target, p.Extra, q.Text} }) {
			proofs = append(proofs, p)
		}
	}
	return proofs, nil
}

// Closing returns the proofs behind a closed task. One closed on word has only its verify.
func Closing(task *ledger.Item) []Proof {
	var given []string
	if done := task.End; done != nil && !done.Force && done.Proof != "" {
		given = append([]string{done.Proof}, done.Proofs...)
	}
	proofs, _ := For(task, given...) // a hand-written proof that cannot be read proves nothing
	return proofs
}

// Repeatable returns the proofs of a closed task that re-verification runs.
func Repeatable(task *ledger.Item) []Proof {
	return slices.DeleteFunc(Closing(task), func(p Proof) bool { return !p.Repeatable() || task.Origin().Once })
}

// Pool returns the closures within ledger.Memory that can be re-verified. One that the owner
// has been told is not merged is left out until it lands, and so is one on the owner's word.
func Pool(state *ledger.State, now time.Time) []*ledger.Item {
	return slices.DeleteFunc(state.All(ledger.Task), func(task *ledger.Item) bool {
		return !task.Closed() || task.End.ClosedByOwner() || task.Unmerged != nil ||
			task.End.TS.Before(now.Add(-ledger.Memory)) || len(Repeatable(task)) == 0
	})
}

// Sample picks n of a Pool at random among those that were re-checked least.
func Sample(pool []*ledger.Item, n int, random *rand.Rand) []*ledger.Item {
	checks := func(task *ledger.Item) (count int) {
		for _, e := range task.History[slices.Index(task.History, task.End)+1:] {
			if e.Is(ledger.EvChecked) {
				count++
			}
		}
		return count
	}
	pool = slices.Clone(pool)
	if random == nil {
		random = rand.New(rand.NewPCG(rand.Uint64(), 0))
	}
	random.Shuffle(len(pool), func(i, j int) { pool[i], pool[j] = pool[j], pool[i] })
	slices.SortStableFunc(pool, func(a, b *ledger.Item) int { return checks(a) - checks(b) })
	return pool[:max(0, min(n, len(pool)))]
}
