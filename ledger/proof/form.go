// Package proof turns evidence into a verdict and a proof file. Nobody types
// evidence in: it is run or looked up here.
package proof

import (
	"strings"

	"ulika/internal/sys/command"
	"ulika/internal/sys/secret"
	"ulika/internal/sys/text"
	"ulika/ledger"
)

// A Form is a kind of proof.
type Form string

// The forms.
const (
	Command Form = "cmd"
	URL     Form = "url"
	Message Form = "msg"
	Commit  Form = "git"
	Human   Form = "human"
	File    Form = "file"
)

// A Proof is one piece of evidence to check.
type Proof struct {
	Form   Form
	Target string // the command, the address, <chat>/<id>, the commit or the path
	Extra  string // what the page must hold, the repository, or the quote
	Text   string // as it was written
}

// Parse reads a proof. Anything with no known prefix is a command.
func Parse(written string) (Proof, error) {
	written = strings.TrimSpace(written)
	prefix, rest, hasPrefix := strings.Cut(written, ":")
	rest = strings.TrimSpace(rest)
	p := Proof{Form: Form(strings.ToLower(prefix)), Target: rest, Text: written}
	if !hasPrefix {
		p.Form = ""
	}
	switch p.Form {
	case "http", "https":
		return Parse("url:" + written)
	case URL:
		p.Target, p.Extra = cut(rest, "|")
		if err := command.CheckURL(secret.ReplaceMarks(p.Target, "x")); err != nil { // a stored address has its secrets blanked
			return p, ledger.Refuse("%q is not a url: proof: %v", text.Short(written, 80), err)
		}
	case Message, Human:
		p.Target, p.Extra = cut(rest, " ")
		p.Extra = strings.Trim(p.Extra, `"«»“”`)
		if _, _, ok := SplitMessage(p.Target); !ok || p.Form == Human && p.Extra == "" {
			return p, ledger.Refuse("%q does not name a message; write msg:<chat>/<id>, "+
				"or human:<chat>/<id> followed by a quote from it", text.Short(written, 80))
		}
	case Commit:
		p.Target, p.Extra = cut(rest, "@")
		if len(p.Target) < 7 || strings.Trim(strings.ToLower(p.Target), "0123456789abcdef") != "" {
			return p, ledger.Refuse("%q does not name a commit; write git:<sha> with at least 7 digits, or git:<sha>@<folder>",
				text.Short(written, 80))
		}
	case File:
	case Command, "probe":
		p.Form = Command
	default:
		p.Form, p.Target = Command, written
	}
	if p.Target == "" {
		return p, ledger.Refuse("the proof is empty; give a command, or url:, msg:, git:, human: or file:")
	}
	return p, nil
}

// Repeatable reports whether the proof says something about the present, and so
// can be run again.
func (p Proof) Repeatable() bool { return p.Form == Command || p.Form == URL }

// IsMessage reports whether the proof is a message that was sent or received.
func (p Proof) IsMessage() bool { return p.Form == Message || p.Form == Human }

// SplitMessage reads "<chat>/<id>".
func SplitMessage(ref string) (chat, id string, ok bool) {
	chat, id = cut(ref, "/")
	digits := func(s string) bool { return s != "" && strings.Trim(s, "0123456789") == "" }
	return chat, id, digits(strings.TrimPrefix(chat, "-")) && digits(id)
}

func cut(s, separator string) (string, string) {
	before, after, _ := strings.Cut(s, separator)
	return strings.TrimSpace(before), strings.TrimSpace(after)
}
