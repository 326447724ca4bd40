package proof

import (
	"slices"
	"time"

	"ulika/ledger"
)

// A Mark says what a closure's evidence is worth. A done event stores it as its evidence.
type Mark string

// Earned is ✅. Every other mark is ☑️, and names its reason.
const (
	Earned Mark = "earned"

	OnWord         Mark = "on-word"         // no machine check supports it
	OwnersWord     Mark = "owners-word"     // the owner spoke for somebody else
	OtherPerson    Mark = "other-person"    // its message is with somebody whom the task does not name
	FileOnly       Mark = "file"            // the agent has shown a file, which nothing checks
	OwnCheck       Mark = "own-check"       // the agent first named the command when closing
	CheckChanged   Mark = "check-changed"   // the check was amended
	NothingChanged Mark = "nothing-changed" // since the owner rejected the closure before

	PassedBefore  Mark = "passed-before"  // it passed at the start, and there is no work to take out
	PassesWithout Mark = "passes-without" // it passes with the work taken out
	OnlyReads     Mark = "only-reads"     // its command names the changed file itself
	NeverFailed   Mark = "never-failed"   // there is no run from the start, and no work to take out
	TestChanged   Mark = "test-changed"   // a test is gone, skipped or edited, and as it was it fails
	BreaksOthers  Mark = "breaks-others"  // its own tests pass, and the work breaks others
	Claimed       Mark = "claimed"        // its tests have earned another task its mark
	Doubted       Mark = "doubted"        // it was Earned until a second reader doubted it; a done never stores this
	NoCopy        Mark = "no-copy"        // it could not be run without the work

	// ExitOnly is only for closures stored with no mark: nothing shows that the exit code was ever another.
	ExitOnly Mark = "exit-only"
)

// Label gives a mark in English, for an agent and for the weekly figures.
func (m Mark) Label() string {
	switch m {
	case Earned:
		return "proved"
	case OnWord:
		return "on word, no machine check"
	case OwnersWord:
		return "on the owner's word"
	case OtherPerson:
		return "a message with somebody else"
	case FileOnly:
		return "a file for the owner to look at"
	case OwnCheck:
		return "the agent's own check"
	case CheckChanged:
		return "check changed"
	case NothingChanged:
		return "nothing changed since it was rejected"
	case PassedBefore:
		return "passed before the work"
	case PassesWithout:
		return "passes without the work"
	case OnlyReads:
		return "only reads what the agent wrote"
	case NeverFailed:
		return "never seen failing"
	case TestChanged:
		return "its test was changed"
	case BreaksOthers:
		return "breaks other tests"
	case Claimed:
		return "its test proved another task"
	case Doubted:
		return "doubted by a second reader"
	case NoCopy:
		return "not tried without the work"
	case ExitOnly:
		return "exit code only"
	}
	return string(m)
}

// Mark returns the mark that a task was closed with. An open one has no evidence, and so is OnWord.
func (f Files) Mark(task *ledger.Item) Mark {
	done := task.End
	switch {
	case !task.Closed():
		return OnWord
	case done.Force && Mark(done.Evidence) != OwnersWord:
		return OnWord
	case Mark(done.Evidence) == Earned && task.Doubted():
		return Doubted
	case done.Evidence != "":
		return Mark(done.Evidence)
	}
	return f.markOfUnmarked(task)
}

// AwaitsReading reports whether a task is a ✅ that changed files, and has been before no second reader.
func AwaitsReading(task *ledger.Item) bool {
	return task.Closed() && Mark(task.End.Evidence) == Earned && task.End.ChangedCount > 0 && task.Reading() == nil
}

// markOfUnmarked reads a closure of the first releases, or of another program, as those releases did.
func (f Files) markOfUnmarked(task *ledger.Item) Mark {
	done, proofs := task.End, Closing(task)
	onFile := slices.ContainsFunc(proofs, Proof.IsMessage)
	readsOutput := slices.ContainsFunc(proofs, func(p Proof) bool { return p.Repeatable() && !ExpectedOf(task, p).IsZero() })
	switch {
	case done.ProofResult != OK || !f.Has(done.ProofFile):
		return OnWord
	case task.CheckChanged:
		return CheckChanged
	case task.Verify == "" && !onFile:
		return OwnCheck
	case task.PassedBefore || slices.ContainsFunc(proofs, func(p Proof) bool { return Predates(task, p, done.Date) }):
		return PassedBefore
	case !onFile && !readsOutput && !done.Suite:
		return ExitOnly
	}
	return Earned
}

// Predates reports whether a message, written at a date, is the one that its task came from, or an older one.
func Predates(task *ledger.Item, p Proof, date time.Time) bool {
	older := !date.IsZero() && date.Before(task.Origin().TS.Add(-time.Minute))
	return p.IsMessage() && (older || "msg:"+p.Target == task.Origin().Anchor)
}

// TookTestOf returns the later closure that took away a test by which a task had earned its mark, or nil.
// The owner may have asked for just that, so the task's fall is told with it.
func TookTestOf(state *ledger.State, task *ledger.Item) *ledger.Item {
	done := task.Latest(ledger.EvDone)
	if done == nil || Mark(done.Evidence) != Earned {
		return nil
	}
	provedTask := func(test string) bool { return slices.Contains(done.Names, test) }
	for _, other := range state.All(ledger.Task) {
		isLater := other.Closed() && other.Project() == task.Project() && other.End.TS.After(done.TS)
		if isLater && Mark(other.End.Evidence) == TestChanged && slices.ContainsFunc(other.End.Names, provedTask) {
			return other
		}
	}
	return nil
}
