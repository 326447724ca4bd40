package proof

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"ulika/internal/sys/command"
	"ulika/internal/sys/git"
	"ulika/internal/sys/text"
	"ulika/internal/work/executor"
	"ulika/internal/work/testrunner"
	"ulika/ledger"
)

// The outcomes of a check, as the ledger spells them.
const (
	OK      = string(command.OK)
	Fail    = string(command.Fail)
	Unknown = string(command.Unknown)
)

// maxDetail is the width of what a card shows of a proof.
const maxDetail = 120

// A Finding is what one proof gave.
type Finding struct {
	Proof    Proof
	Outcome  string
	Reason   string // in English, for the agent and the proof file
	Detail   string // with no words of ulika's own, for a card in any language
	Code     int    // the exit code or HTTP status; -1 if there is none
	Output   string
	Expected Expected  // of the output
	OnWord   bool      // it passes although nothing could be looked at
	Date     time.Time // when the message of a msg: or human: proof was written
	Sender   Sender    // of a human: proof

	Suite    bool // a test runner printed the output
	Report   testrunner.Report
	TimedOut bool

	Withheld  bool // ulika did not let it start
	Unstarted bool // for that or any other reason, nothing of it ran
	Sandboxed bool
	Advice    string // what to do if its rights were too narrow
}

// A Verdict is what all the proofs of one run gave together.
type Verdict struct {
	Finding // the one that decided: the first fail, else the first unknown, else the first
	All     []Finding
	File    string // the proof file, as the ledger names it
}

// A Checker checks proofs by running or looking them up.
type Checker struct {
	Files  Files
	Runner executor.Executor
	Chat   Chat
	// HasFiles says that the caller has read the files of the file: proofs, and keeps them.
	HasFiles bool
	// Git, if set, gives the repository at a folder. Otherwise git runs as the Runner has it.
	Git func(dir string) git.Repo
}

// Check runs the proofs of an item in order, until one fails, and leaves a proof file.
// It refuses an empty list.
func (c Checker) Check(ctx context.Context, it *ledger.Item, proofs []Proof, now time.Time) (Verdict, error) {
	if len(proofs) == 0 {
		return Verdict{Finding: Finding{Outcome: Unknown}}, ledger.Refuse("there is no proof to check; give at least one")
	}
	var findings []Finding
	for _, p := range proofs {
		finding := c.Try(ctx, it, p)
		if findings = append(findings, finding); finding.Outcome == Fail {
			break
		}
	}
	return c.Record(it, findings, now)
}

// Run runs a command for its effect, judges it by its exit code, and leaves a proof file.
func (c Checker) Run(ctx context.Context, it *ledger.Item, command string, now time.Time) (Verdict, error) {
	finding := judge(c.Runner.Shell(ctx, command), Expected{})
	finding.Proof = Proof{Form: Command, Target: command, Text: command}
	return c.Record(it, []Finding{finding}, now)
}

// Try checks one proof, and leaves no proof file.
func (c Checker) Try(ctx context.Context, it *ledger.Item, p Proof) Finding {
	finding := c.check(ctx, it, p)
	if c.expectsSecret(it, finding, p) {
		finding.Outcome, finding.Reason = Unknown, "the check expects a secret, and secrets are blanked in the output; expect something else"
	}
	finding.Proof, finding.Reason, finding.Detail = p, c.Runner.Secrets.Blank(finding.Reason), c.Runner.Secrets.Blank(finding.Detail)
	return finding
}

func (c Checker) check(ctx context.Context, it *ledger.Item, p Proof) Finding {
	if c.Chat == nil && (p.Form == Message || p.Form == Human) {
		return found(Unknown, "", "there is no record of messages to look in")
	}
	switch p.Form {
	case URL:
		return judge(c.Runner.Get(ctx, p.Target), ExpectedOf(it, p))
	case Commit:
		return c.commit(ctx, p)
	case Message:
		return c.sent(it, p)
	case Human:
		return c.received(p)
	case File:
		if !c.HasFiles {
			return found(Unknown, "", "a file can only be the proof of a closure")
		}
		return found(OK, "", "the file is kept for the owner; nothing has checked what is in it")
	}
	return c.command(ctx, it, p)
}

// judge holds what a command or a request gave against what is expected of it.
func judge(result command.Result, expected Expected) Finding {
	f := Finding{
		Outcome:   string(result.Outcome),
		Reason:    result.Reason,
		Detail:    detailOf(result),
		Code:      result.Code,
		Output:    result.Output,
		Expected:  expected,
		TimedOut:  result.Cause == "timeout",
		Withheld:  result.Cause == command.Withheld,
		Unstarted: result.Unstarted,
		Sandboxed: result.Sandboxed,
		Advice:    result.Advice,
	}
	switch {
	case result.Outcome != command.OK || expected.IsZero():
	case expected.In(result.Output):
		f.Reason += fmt.Sprintf(", found %q", expected)
		f.Detail = expected.shownIn(result.Output)
	case result.Cut:
		f.Outcome = Unknown
		f.Reason += fmt.Sprintf(", but %q is not in the part of the output that is read", expected)
	default:
		f.Outcome = Fail
		f.Reason += fmt.Sprintf(", but %q is not in the output", expected)
	}
	f.Detail = text.Short(f.Detail, maxDetail)
	return f
}

// detailOf returns the line that says most about a result.
func detailOf(result command.Result) string {
	first := text.FirstLine(result.Output)
	switch {
	case result.Elsewhere != "":
		return "→ " + result.Elsewhere
	case strings.HasPrefix(result.Reason, "HTTP") && (result.Outcome != command.OK || strings.HasPrefix(first, "<")):
		return result.Reason
	case result.Outcome != command.OK:
		return cmp.Or(testrunner.FirstError(result.Output), first)
	}
	return first
}

// Worse reports whether one outcome is worse than another: a failure is worst, and then no verdict.
func Worse(outcome, than string) bool {
	order := []string{OK, Unknown, Fail}
	return slices.Index(order, outcome) > slices.Index(order, than)
}

func found(outcome, output, format string, args ...any) Finding {
	reason := fmt.Sprintf(format, args...)
	return Finding{Outcome: outcome, Reason: reason, Code: -1, Output: output, Detail: text.Short(output, maxDetail)}
}

func (c Checker) commit(ctx context.Context, p Proof) Finding {
	repo := git.At(c.Runner.Runner, p.Extra)
	if c.Git != nil {
		repo = c.Git(repo.Dir())
	}
	pushed, err := repo.OnOrigin(ctx, p.Target)
	switch {
	case err == nil && !pushed:
		return found(Fail, "", "commit %s is not on origin; push it", p.Target)
	case err != nil:
		return found(Unknown, "", "%v", err)
	}
	return found(OK, "", "commit %s is on origin", p.Target)
}
