package proof

import (
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"ulika/ledger"
)

// A Grade says how much a closure's evidence is worth. The zero Grade is the best.
type Grade struct {
	OnWord       bool // no machine check supports it
	OwnCheck     bool // the agent first named the command when closing
	ExitOnly     bool
	PassedBefore bool
	CheckChanged bool
	Shortfall    Shortfall
	SeenFailing  bool // beside ExitOnly: the exit code was another without the work
}

// Proved reports whether the closure rests on a check that was fixed before
// the work, or on a message on file.
func (g Grade) Proved() bool { return !g.OnWord && !g.OwnCheck && !g.CheckChanged && g.Shortfall == "" }

// Earns reports whether the closure gets the plain mark.
func (g Grade) Earns() bool { return g.Proved() && !g.PassedBefore && (!g.ExitOnly || g.SeenFailing) }

// Grade grades a closed task. An open one has no evidence, and so counts as OnWord.
func (f Files) Grade(task *ledger.Item) Grade {
	done := task.End
	if task.Open() || done.Force || done.ProofResult != OK || !f.Has(done.ProofFile) {
		return Grade{OnWord: true, CheckChanged: task.CheckChanged}
	}
	proofs := Closing(task)
	onFile := slices.ContainsFunc(proofs, func(p Proof) bool { return p.Form == Message || p.Form == Human })
	readsOutput := slices.ContainsFunc(proofs, func(p Proof) bool { return p.Repeatable() && fingerprintOf(task, p) != "" })
	grade := Grade{OwnCheck: task.Verify == "" && !onFile, ExitOnly: !onFile && !readsOutput && !done.Suite, CheckChanged: task.CheckChanged}
	switch done.Evidence {
	case "": // it was stored before there were counter-proofs, or has no check that one could be made of
		grade.PassedBefore = task.PassedBefore || Predates(task, done)
	case Earned:
		grade.SeenFailing = grade.ExitOnly
	default:
		grade.Shortfall, grade.PassedBefore = Shortfall(done.Evidence), done.Evidence == string(PassedBefore)
	}
	return grade
}

// Predates reports whether a done event rests on the message that its task came from, or on an older one.
func Predates(task *ledger.Item, done *ledger.Event) bool {
	proofs, _ := For(task, append([]string{done.Proof}, done.Proofs...)...) // what cannot be read is no message
	return !done.Date.IsZero() && done.Date.Before(task.Origin().TS.Add(-time.Minute)) ||
		slices.ContainsFunc(proofs, func(p Proof) bool { return "msg:"+p.Target == task.Origin().Anchor })
}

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
// has been told is not merged is left out until it lands.
func Pool(state *ledger.State, now time.Time) []*ledger.Item {
	return slices.DeleteFunc(state.All(ledger.Task), func(task *ledger.Item) bool {
		return !task.Closed() || task.Unmerged != nil || task.End.TS.Before(now.Add(-ledger.Memory)) || len(Repeatable(task)) == 0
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
