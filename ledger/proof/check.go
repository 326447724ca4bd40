package proof

import (
	"context"
	"fmt"
	"strings"
	"time"

	"ulika/internal/git"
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

// A Checker checks proofs by running or looking them up.
type Checker struct {
	Files  Files
	Runner run.Runner
	Chat   Chat
}

// Check runs the proofs of an item in order, until one fails, and leaves a proof file.
// It refuses an empty list.
func (c Checker) Check(ctx context.Context, it *ledger.Item, proofs []Proof, now time.Time) (Verdict, error) {
	if len(proofs) == 0 {
		return Verdict{Finding: Finding{Outcome: Unknown}}, ledger.Refuse("there is no proof to check; give at least one")
	}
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
	if c.Chat == nil && (p.Form == Message || p.Form == Human) {
		return found(Unknown, "", "there is no record of messages to look in")
	}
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
		name, value := expectedBy(it.Check)
		finding.Outcome = Fail
		finding.Reason = fmt.Sprintf("%s, but the output does not give %s the value %q", result.Reason, name, value)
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
	reason := fmt.Sprintf(format, args...)
	return Finding{Outcome: outcome, Reason: reason, Code: -1, Output: output, Detail: text.Short(output, 120)}
}

// A FiledMessage is a message on file.
type FiledMessage struct {
	Text   string
	Date   time.Time
	Failed bool // the same text is among the failed sends
	Bot    bool // a bot wrote it
}

// A Chat finds messages by "<chat>/<id>". It returns nil for one that is not on file.
type Chat interface {
	Sent(ref string) (*FiledMessage, error)
	Received(ref string) (*FiledMessage, error)
}

func (c Checker) sent(it *ledger.Item, p Proof) Finding {
	message, err := c.Chat.Sent(p.Target)
	switch chat, _, _ := SplitMessage(p.Target); {
	case it.Origin().ChatID != "" && chat != it.Origin().ChatID:
		return found(Fail, "", "the message is not in chat %s, where %s belongs", it.Origin().ChatID, it.Label)
	case err != nil:
		return found(Unknown, "", "the sent messages cannot be read: %v", err)
	case message == nil:
		return found(Unknown, "", "message %s is not on file as sent", p.Target)
	case message.Failed:
		return found(Fail, message.Text, "the same text is among the failed sends")
	case it.Type == ledger.Promise && message.Date.Before(it.Origin().TS):
		return found(Fail, message.Text, "the message is older than the promise")
	}
	finding := found(OK, message.Text, "sent at %s", message.Date.Format(time.RFC3339))
	finding.Date = message.Date
	return finding
}

func (c Checker) received(p Proof) Finding {
	message, err := c.Chat.Received(p.Target)
	fold := func(s string) string { return strings.ToLower(text.OneLine(s)) }
	switch {
	case err != nil:
		return found(Unknown, "", "the received messages cannot be read: %v", err)
	case message == nil:
		finding := found(OK, p.Extra, "message %s is not on file, so the quote is taken on word", p.Target)
		finding.OnWord = true
		return finding
	case message.Bot:
		return found(Fail, message.Text, "a bot wrote that message, not a person")
	case !text.Holds(fold(message.Text), fold(p.Extra)):
		return found(Fail, message.Text, "the quote is not in that message")
	}
	finding := found(OK, message.Text, "a person wrote it at %s", message.Date.Format(time.RFC3339))
	finding.Detail, finding.Date = text.Short(p.Extra, 120), message.Date
	return finding
}

func (c Checker) commit(ctx context.Context, p Proof) Finding {
	pushed, err := git.At(c.Runner, p.Extra).OnOrigin(ctx, p.Target)
	switch {
	case err == nil && !pushed:
		return found(Fail, "", "commit %s is not on origin; push it", p.Target)
	case err != nil:
		return found(Unknown, "", "%v", err)
	}
	return found(OK, "", "commit %s is on origin", p.Target)
}
