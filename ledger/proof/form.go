// Package proof turns evidence into a verdict and a proof file. Nobody types
// evidence in: it is run or looked up here.
package proof

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"ulika/internal/sys/command"
	"ulika/internal/sys/secret"
	"ulika/internal/sys/text"
	"ulika/ledger"
)

// ExitOnly as a task's expect says that the exit code is the whole check.
const ExitOnly = "exit:0"

// A Form is a kind of proof.
type Form string

// The forms.
const (
	Command Form = "cmd"
	URL     Form = "url"
	Message Form = "msg"
	Commit  Form = "git"
	Human   Form = "human"
)

// A Proof is one piece of evidence to check.
type Proof struct {
	Form   Form
	Target string // the command, the address, <chat>/<id> or the commit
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
	case Command, "probe":
		p.Form = Command
	default:
		p.Form, p.Target = Command, written
	}
	if p.Target == "" {
		return p, ledger.Refuse("the proof is empty; give a command, or url:, msg:, git: or human:")
	}
	return p, nil
}

// Repeatable reports whether the proof says something about the present, and so
// can be run again.
func (p Proof) Repeatable() bool { return p.Form == Command || p.Form == URL }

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

// Fingerprint returns what a proof's output must hold: expect, else the quoted
// part of check, else the value of a name=value in check. It is "" when there is
// none, or when expect is ExitOnly.
func Fingerprint(check, expect string) string {
	if strings.EqualFold(expect, ExitOnly) {
		return ""
	} else if expect != "" {
		return expect
	}
	_, value := expectedBy(check)
	return value
}

// These are compiled at first use, since most runs of ulika need neither.
var (
	quotation = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile("\"([^\"]+)\"|«([^»]+)»|“([^”]+)”|„([^“]+)“|`([^`]+)`|" +
			"(?:^|[\\s=])['‘]([^'’]+)['’](?:$|[\\s.,;:!?)])")
	})
	assignment = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`([\pL\pN_]+) ?={1,2} ?([^\s=]*[^\s=.,;:!?)])`) })
)

// expectedBy returns the quoted part of a check, else the two sides of its name=value.
func expectedBy(check string) (name, value string) {
	if strings.ContainsAny(check, "\"«“„`'‘") {
		for i, found := range quotation().FindStringSubmatch(check) {
			if found = strings.TrimSpace(found); i > 0 && found != "" {
				return "", found
			}
		}
	}
	if found := assignment().FindStringSubmatch(check); found != nil {
		return found[1], found[2]
	}
	return "", ""
}

// contradicts reports whether an output gives the check's name another value, as
// pay=down db=ok does for pay=ok, where the fingerprint belongs to another name.
func contradicts(output, check string) bool {
	name, value := expectedBy(check)
	if name == "" || strings.TrimSpace(output) == name+"="+value {
		return false
	}
	named := regexp.MustCompile(`(?:^|[^\pL\pN_])`+name+`(?: ?={1,2}|":) ?["']?`).FindAllStringIndex(output, -1)
	return len(named) > 0 && !slices.ContainsFunc(named, func(at []int) bool {
		after, begins := strings.CutPrefix(output[at[1]:], value)
		return begins && text.Holds(fmt.Sprintf("%s%.2s", value, after), value) // two more characters show whether it ends there
	})
}
