package proof

import (
	"context"
	"fmt"
	"strings"
	"time"
	"unicode"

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
	Proof   Proof
	Outcome string
	Reason  string // in English, for the agent and the proof file
	Detail  string // with no words of ulika's own, for a card in any language
	Code    int    // the exit code or HTTP status; -1 if there is none
	Output  string
	OnWord  bool      // it passes although nothing could be looked at
	Date    time.Time // when the message of a msg: or human: proof was written

	Suite    bool // a test runner printed the output
	Tests    int  // that it counted as passed
	NoTests  bool // it ran none
	TimedOut bool

	Withheld  bool // ulika did not let it start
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
	finding := judge(c.Runner.Shell(ctx, command), "")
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
	var result command.Result
	switch p.Form {
	case URL:
		result = c.Runner.Get(ctx, p.Target)
	case Commit:
		return c.commit(ctx, p)
	case Message:
		return c.sent(it, p)
	case Human:
		return c.received(p)
	default:
		result = c.Runner.Shell(ctx, p.Target)
	}
	if report, isSuite := testrunner.Read(result.Output); isSuite && p.Form == Command {
		if it.Expect == "" && testrunner.Named(p.Target) { // the exit code is the check, whatever is quoted in it
			return judgeSuite(judge(result, ""), report)
		}
		return judgeSuite(judgeOutput(result, it, p), report)
	}
	return judgeOutput(result, it, p)
}

// judgeOutput looks for what the item's check names.
func judgeOutput(result command.Result, it *ledger.Item, p Proof) Finding {
	fingerprint := fingerprintOf(it, p)
	finding := judge(result, fingerprint)
	switch name, value := expectedBy(it.Check); {
	case finding.Outcome != OK:
	case it.Expect == "" && p.Extra == "" && contradicts(result.Output, it.Check):
		finding.Outcome = Fail
		finding.Reason = fmt.Sprintf("%s, but the output does not give %s the value %q", result.Reason, name, value)
	case name != "" && value == fingerprint && !strings.Contains(finding.Detail, name):
		finding.Detail = text.Short(name+"="+value, maxDetail)
	case !strings.ContainsFunc(finding.Detail, unicode.IsLetter): // a bare number tells the owner nothing
		finding.Detail = text.If(fingerprint != "", text.Short(it.Check, maxDetail))
	}
	return finding
}

// judgeSuite holds a finding against what its test runner reported.
func judgeSuite(f Finding, report testrunner.Report) Finding {
	switch f.Suite, f.Tests = true, report.Passed; {
	case f.TimedOut:
	case report.None:
		f.Outcome, f.NoTests, f.Reason = Unknown, true, f.Reason+", but no test ran"
	case report.Failed && f.Outcome == OK:
		f.Outcome, f.Reason = Fail, f.Reason+", but the test runner reports a failure"
	}
	f.Detail = "" // a runner's first line says nothing
	return f
}

// fingerprintOf returns what this proof must show: a page may name its own text.
func fingerprintOf(it *ledger.Item, p Proof) string {
	if p.Form == URL && p.Extra != "" {
		return p.Extra
	}
	return Fingerprint(it.Check, it.Expect)
}

func judge(result command.Result, fingerprint string) Finding {
	f := Finding{Outcome: string(result.Outcome), Reason: result.Reason, Code: result.Code, Output: result.Output}
	f.Detail, f.TimedOut = text.FirstLine(result.Output), result.Cause == "timeout"
	f.Withheld, f.Sandboxed, f.Advice = result.Cause == command.Withheld, result.Sandboxed, result.Advice
	if result.Elsewhere != "" {
		f.Detail = "→ " + result.Elsewhere
	} else if strings.HasPrefix(result.Reason, "HTTP") && (result.Outcome != command.OK || strings.HasPrefix(f.Detail, "<")) {
		f.Detail = result.Reason
	}
	switch {
	case result.Outcome != command.OK || fingerprint == "":
	case text.Holds(result.Output, fingerprint):
		f.Reason, f.Detail = fmt.Sprintf("%s, found %q", result.Reason, fingerprint), fingerprint
		for line := range strings.Lines(result.Output) {
			if line = text.OneLine(line); text.Holds(line, fingerprint) && len(line) <= 60 && !strings.Contains(line, "<") {
				f.Detail = line
				break
			}
		}
	case result.Cut:
		f.Outcome, f.Reason = Unknown, fmt.Sprintf("%s, but %q is not in the first 1 MiB of the output", result.Reason, fingerprint)
	default:
		f.Outcome, f.Reason = Fail, fmt.Sprintf("%s, but %q is not in the output", result.Reason, fingerprint)
	}
	f.Detail = text.Short(f.Detail, maxDetail)
	return f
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
