package work

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"

	"ulika/internal/sys/advice"
	"ulika/internal/sys/text"
	"ulika/internal/work/evidence"
	"ulika/internal/work/executor"
	"ulika/internal/work/testrunner"
	"ulika/ledger"
	"ulika/ledger/proof"
)

// maxNames is how many of the tests that earned a mark are stored.
const maxNames = 20

// A marking is one closing of a task, from before its proofs run until it has its mark.
type marking struct {
	Tasks
	task    *ledger.Item
	others  []*ledger.Item // the project's recent tasks
	checker proof.Checker
	// trial is nil unless the task's verify is a command, which alone has files.
	trial *evidence.Case
}

// beginMarking looks at what has changed. It must come before the proofs run, since what they leave behind is no work.
func (t Tasks) beginMarking(ctx context.Context, task *ledger.Item, checker proof.Checker) (*marking, error) {
	state, err := t.Recent(ctx)
	if err != nil {
		return nil, err
	}
	m := &marking{Tasks: t, task: task, checker: checker}
	var closedAt []string
	branch := t.Trials.Git(checker.Runner.Root).Branch(ctx)
	for _, other := range state.All(ledger.Task) {
		if other.Project() != task.Project() || other.Key() == task.Key() {
			continue
		}
		m.others = append(m.others, other)
		if other.InCheckout() && !other.End.Dirty && other.End.Branch == branch {
			closedAt = append(closedAt, other.End.Commit)
		}
	}
	if verify, err := proof.Parse(task.Verify); err == nil && verify.Form == proof.Command {
		first, latest := t.starts(task)
		m.trial = t.Trials.site(checker.Runner, verify).Open(ctx, first, latest, closedAt)
	}
	return m, nil
}

func (m *marking) end() {
	if m.trial != nil {
		m.trial.Close()
	}
}

// mark has evidence.Judge give its verdict on proofs that have passed, and puts that in the done event.
func (m *marking) mark(ctx context.Context, proofs proof.Verdict, done *ledger.Event) {
	done.Work = m.workHash(proofs)
	closing := evidence.Closing{
		OnWord:     done.Force,
		Amended:    m.task.CheckChanged,
		SameAsLast: m.sameAsRejected(done),
		HasVerify:  m.task.Verify != "",
		NoCounter:  !m.Trials.Copies,
		Claimed:    m.claimedTests(done.Commit),
	}
	if m.task.Verify == "" || m.task.Src == ledger.SrcClient {
		closing.Message = m.weighMessages(proofs.All, done)
	}
	passed := evidence.RunOf(proofs.All[0])
	var verdict evidence.Verdict
	if m.trial == nil {
		closing.Outside = true
		closing.Runs = map[evidence.Purpose]evidence.Run{evidence.AtStart: recordedStart(m.task).Run, evidence.WithWork: passed}
		verdict = evidence.Judge(closing)
		done.Outside = passed.Finding.Proof.Form == proof.URL || !passed.Suite && !done.Dirty
	} else {
		suite := m.wholeSuite(passed)
		closing.SuiteKnown = suite.Target != ""
		verdict, done.Outside = m.trial.Judge(ctx, closing, passed, evidence.Triers{
			Check: m.trier(ctx, proofs.File, m.task, passed.Finding.Proof),
			Whole: m.trier(ctx, proofs.File, &ledger.Item{}, suite),
		})
		m.keepPatch(m.task, m.ownChanges(ctx, verdict.Mark, done.Commit), done)
		if m.sharesChanges(ctx, done.Commit) {
			done.Added, done.Removed = 0, 0
		}
		if verdict.Mark == proof.NoCopy {
			done.Why = text.Short(m.trial.Hindrance, 200)
			_ = m.checker.Annotate(proofs.File, "it could not be run without the work: "+done.Why) // the mark holds without it
		}
	}
	done.Evidence = string(verdict.Mark)
	done.Names = verdict.Tests[:min(len(verdict.Tests), maxNames)]
	done.Selected = verdict.Selected
}

// sharesChanges reports whether another task's commit is among the changes, so that their size is not this task's.
func (m *marking) sharesChanges(ctx context.Context, head string) bool {
	repo, base := m.Trials.Git(m.checker.Runner.Root), m.trial.Base
	return base != "" && slices.ContainsFunc(m.others, func(other *ledger.Item) bool {
		if !other.InCheckout() || other.End.Dirty || other.End.Commit == base || other.End.TS.Before(m.task.Origin().TS) {
			return false
		}
		return other.End.Agent == m.Caller.Agent && repo.Contains(ctx, head, other.End.Commit) && repo.Contains(ctx, other.End.Commit, base)
	})
}

// trier returns what runs a proof for the judge, and adds each run to the proof file.
func (m *marking) trier(ctx context.Context, file string, of *ledger.Item, p proof.Proof) evidence.Trier {
	return func(purpose evidence.Purpose, runner executor.Executor) proof.Finding {
		m.Trials.announce(m.task, string(purpose))
		there := m.checker
		there.Runner = runner
		finding := there.Try(ctx, of, p)
		_ = m.checker.Annotate(file, string(purpose), finding) // the mark holds without it
		return finding
	}
}

// wholeSuite returns the last check of the project's tasks that picks no tests out, or the zero Proof. A script or a
// folder can pick them out too, so a check that only seems whole is held against one that may run more tests.
func (m *marking) wholeSuite(own evidence.Run) proof.Proof {
	selects := proof.CheckOf(own.Finding.Proof.Target).Selects
	for _, other := range slices.Backward(m.others) {
		verify, err := proof.Parse(other.Verify)
		sameFolder := other.Origin().Folder == m.task.Origin().Folder
		if err != nil || verify.Form != proof.Command || !sameFolder || !proof.CheckOf(verify.Target).IsWholeSuite() {
			continue
		}
		runsNoMore := other.Verify == m.task.Verify || other.Closed() && other.End.Tests <= own.Report.Passed
		if selects || own.Suite && !runsNoMore {
			return verify
		}
	}
	return proof.Proof{}
}

// claimedTests returns the tests that have earned other tasks their marks, with work that may be counted as this one's.
// Two tasks that were in work together cannot tell whose tests are whose, so such a one claims only the test on its card.
func (m *marking) claimedTests(head string) map[string]bool {
	var lastStart time.Time
	for _, e := range m.task.History {
		if e.Is(ledger.EvTried, ledger.EvTake) && e.Evidence != "" {
			lastStart = e.TS
		}
	}
	earlier := m.trial != nil && m.trial.Earlier
	claimed, work := map[string]bool{}, strconv.FormatUint(m.filesHash().Sum64(), 16)
	for _, other := range m.others {
		if !other.Closed() || proof.Mark(other.End.Evidence) != proof.Earned {
			continue
		}
		names := other.End.Names
		switch {
		case !earlier && !other.End.TS.After(m.task.Origin().TS):
			continue
		case !earlier && other.End.TS.After(lastStart):
			names = names[:min(len(names), 1)]
		}
		for _, name := range names {
			claimed[name] = true
		}
		sameCheck := other.Verify == m.task.Verify && proof.Expect(other.Check, other.Expect) == proof.Expect(m.task.Check, m.task.Expect)
		stillUncommitted := earlier && other.End.Dirty && other.End.Commit == head
		if sameCheck && !other.End.Outside && (other.End.Work == work || stillUncommitted) {
			claimed[""] = true
		}
	}
	return claimed
}

// weighMessages returns the best mark that a closing's messages and files deserve, or "" if it has none. It notes who spoke.
func (m *marking) weighMessages(findings []proof.Finding, done *ledger.Event) (mark proof.Mark) {
	for _, finding := range findings {
		if finding.Proof.Form == proof.File {
			mark = cmp.Or(mark, proof.FileOnly)
		}
		if !finding.Proof.IsMessage() || finding.OnWord || mark == proof.Earned {
			continue
		}
		people := proof.People{Owner: m.Owner, OwnerChat: m.OwnerChat}
		mark = people.Weigh(m.task, finding)
		done.By, done.Who = people.Party(m.task, finding)
	}
	return mark
}

func (m *marking) filesHash() *xxhash.Digest {
	sum := xxhash.New()
	var changes evidence.Changes
	if m.trial != nil {
		changes = m.trial.Changes
	}
	fmt.Fprintln(sum, changes.Hash())
	return sum
}

// workHash stands for what a closure rests on: the changed files, the messages and commits that it names, and a page's text.
func (m *marking) workHash(proofs proof.Verdict) string {
	sum := m.filesHash()
	for _, finding := range proofs.All {
		if finding.Proof.Form != proof.Command {
			fmt.Fprintln(sum, finding.Proof.Target, finding.Output)
		}
	}
	return strconv.FormatUint(sum.Sum64(), 16)
}

// sameAsRejected reports whether the owner has rejected a closure that rested on the same things.
func (m *marking) sameAsRejected(done *ledger.Event) bool {
	rejected := m.task.Rejected
	switch {
	case rejected == nil:
		return false
	case rejected.Work != "":
		return rejected.Work == done.Work
	}
	return m.trial == nil || len(m.trial.Changes.Names()) == 0 // the first release stored no hash
}

// explain tells the agent why a closure has its mark, and what would have earned ✅.
func (m *marking) explain(done *ledger.Event) advice.Text {
	own, test := "its own files", "a test"
	if m.trial != nil && len(m.trial.Changes.Own()) > 0 {
		own = text.Short(strings.Join(m.trial.Changes.Own(), ", "), 160)
	}
	if len(done.Names) > 0 {
		test = text.Short(testrunner.Title(done.Names[0]), 120)
	}
	switch proof.Mark(done.Evidence) {
	case proof.OwnCheck:
		return advice.Say("To earn ✅, give the command to new as %s, before the work.", advice.Flag("verify"))
	case proof.NothingChanged:
		return advice.Say("The owner rejected this very closure. To earn ✅, deal with the reason that %s gives.",
			advice.Run("show", advice.ID(m.task.Label)))
	case proof.PassedBefore:
		return advice.Plain("Its proof held before the work began. To earn ✅, give new a verify that fails then.")
	case proof.PassesWithout:
		if m.trial != nil && len(m.trial.Changes.Names()) == 0 {
			return advice.Plain("No file has changed since new. Work that was already on the main branch by then cannot earn ✅.")
		}
		return advice.Plain("The check passes with your changes and without them. For a refactor or docs that is as it should be. " +
			"If you changed what the code does, no test shows it.")
	case proof.OnlyReads:
		return advice.Say("The check reads %s, which you changed. To earn ✅, check what the work does, not a file that says so.", own)
	case proof.TestChanged:
		return advice.Say("You changed %s, and %s fails as it was. To earn ✅, the tests that were there must pass; "+
			"add new ones beside them.", own, test)
	case proof.BreaksOthers:
		return advice.Say("Your work breaks %s in the project's whole suite. Mend that.", test)
	case proof.Claimed:
		return advice.Plain("What passes now has already proved another task. To earn ✅, a task needs a test of its own.")
	case proof.NeverFailed:
		return advice.Plain("No run shows it failing. To earn ✅, give new a verify that fails before the work.")
	case proof.NoCopy:
		return advice.Say("It could not be run without the work: %s.", done.Why)
	case proof.OwnersWord, proof.OtherPerson:
		return advice.Say("✅ needs a message with the person whom the task is for, in the chat that new was given as %s.",
			advice.Flag("chat"))
	}
	return advice.Text{}
}

// earnedWithEarlierWork reports whether the mark rests on changes from before the task's start.
func (m *marking) earnedWithEarlierWork(done *ledger.Event) bool {
	return m.trial != nil && m.trial.Earlier && proof.Mark(done.Evidence) == proof.Earned
}
