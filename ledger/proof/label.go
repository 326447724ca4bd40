package proof

// A Shortfall says why a check that passes has not shown that the work was done. A done event
// stores it as its evidence, or Earned. The empty Shortfall is none.
type Shortfall string

// The shortfalls.
const (
	PassedBefore   Shortfall = "passed-before"   // it passed at the start, and nothing shows otherwise
	PassesWithout  Shortfall = "passes-without"  // it passes with the work taken out
	OnlyReads      Shortfall = "only-reads"      // its command names the changed file itself
	TestChanged    Shortfall = "test-changed"    // its own files changed, and not only by adding a test
	NeverFailed    Shortfall = "never-failed"    // there is no run from the start, and no counter-proof
	NothingChanged Shortfall = "nothing-changed" // since the owner rejected the closure before
)

// Earned is the evidence of a check that was seen to fail without the work.
const Earned = "earned"

// Labels describes a grade in the words of the English card.
func (g Grade) Labels() (words []string) {
	for _, label := range []struct {
		holds bool
		words string
	}{
		{g.Earns(), "proved"},
		{g.OnWord, "on word, no machine check"},
		{g.OwnCheck, "the agent's own check"},
		{g.ExitOnly, "exit code only"},
		{g.PassedBefore, "passed before the work"},
		{g.Shortfall == PassesWithout, "passes without the work"},
		{g.Shortfall == OnlyReads, "only reads what the agent wrote"},
		{g.Shortfall == TestChanged, "its test was changed"},
		{g.Shortfall == NeverFailed, "never seen failing"},
		{g.Shortfall == NothingChanged, "nothing changed since it was rejected"},
		{g.CheckChanged, "check changed"},
	} {
		if label.holds {
			words = append(words, label.words)
		}
	}
	return words
}
