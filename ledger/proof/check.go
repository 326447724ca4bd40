package proof

import (
	"context"
	"fmt"
	"strings"
	"time"

	"ulika/internal/run"
	"ulika/internal/text"
	"ulika/ledger"
)

// The outcomes of a check, as the ledger spells them.
const (
	OK      = string(run.OK)
	Fail    = string(run.Fail)
	Unknown = string(run.Unknown)
)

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
}

// A Verdict is what all the proofs of one run gave together.
type Verdict struct {
	Finding // the one that decided: the first fail, else the first unknown, else the first
	All     []Finding
	File    string // the proof file, as the ledger names it
}

// A Checker checks proofs against the world. Only the workspace's wiring makes one.
type Checker struct {
	Files  Files
	Runner run.Runner
	Chat   Chat
}

// Check runs the proofs of an item in order, until one fails, and leaves a proof file.
func (c Checker) Check(ctx context.Context, it *ledger.Item, proofs []Proof, now time.Time) (Verdict, error) {
	var findings []Finding
	for _, p := range proofs {
		finding := c.check(ctx, it, p)
		finding.Proof = p
		if findings = append(findings, finding); finding.Outcome == Fail {
			break
		}
	}
	return c.Files.record(it, findings, now)
}

// Run runs a command for its effect, judges it by its exit code, and leaves a proof file.
func (c Checker) Run(ctx context.Context, it *ledger.Item, command string, now time.Time) (Verdict, error) {
	finding := judge(c.Runner.Shell(ctx, command), "")
	finding.Proof = Proof{Form: Command, Target: command, Text: command}
	return c.Files.record(it, []Finding{finding}, now)
}

func (c Checker) check(ctx context.Context, it *ledger.Item, p Proof) Finding {
	var result run.Result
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
	finding := judge(result, fingerprintOf(it, p))
	if finding.Outcome == OK && it.Expect == "" && p.Extra == "" && contradicts(result.Output, it.Check) {
		name, value := sought(it.Check)
		finding.Outcome, finding.Reason = Fail, fmt.Sprintf("%s, but the output does not give %s the value %q", result.Reason, name, value)
	}
	return finding
}

// fingerprintOf returns what this proof must show: a page may name its own text.
func fingerprintOf(it *ledger.Item, p Proof) string {
	if p.Form == URL && p.Extra != "" {
		return p.Extra
	}
	return Fingerprint(it.Check, it.Expect)
}

func judge(result run.Result, fingerprint string) Finding {
	f := Finding{Outcome: string(result.Outcome), Reason: result.Reason, Code: result.Code, Output: result.Output}
	f.Detail = text.FirstLine(result.Output)
	if strings.HasPrefix(result.Reason, "HTTP") && (result.Outcome != run.OK || strings.HasPrefix(f.Detail, "<")) {
		f.Detail = result.Reason
	}
	switch {
	case result.Outcome != run.OK || fingerprint == "":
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
	f.Detail = text.Short(f.Detail, 120)
	return f
}

func found(outcome, output, format string, args ...any) Finding {
	return Finding{Outcome: outcome, Reason: fmt.Sprintf(format, args...), Code: -1, Output: output, Detail: text.Short(output, 120)}
}

func decisive(findings []Finding) Finding {
	pick := findings[0]
	for _, f := range findings {
		if f.Outcome == Fail || f.Outcome == Unknown && pick.Outcome == OK {
			pick = f
		}
	}
	return pick
}
