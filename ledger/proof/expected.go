package proof

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"ulika/internal/sys/text"
	"ulika/ledger"
)

// ExitCodeOnly as a task's expect says that the exit code is the whole check.
const ExitCodeOnly = "exit:0"

// Expected is what a proof's output must show: a text, or a name with a value. The manual calls it the fingerprint.
// The zero Expected asks for nothing.
type Expected struct{ Name, Value string }

// IsZero reports whether nothing is expected.
func (e Expected) IsZero() bool { return e.Value == "" }

func (e Expected) String() string {
	if e.Name == "" {
		return e.Value
	}
	return e.Name + "=" + e.Value
}

const (
	namePattern  = `([\pL\pN_]+) ?={1,2} ?`
	valuePattern = `([^\s=]*[^\s=.,;:!?)])`
)

// These are compiled at first use, since most runs of ulika need none of them.
var (
	quotation = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile("(?:" + namePattern + ")?(?:\"([^\"]+)\"|«([^»]+)»|“([^”]+)”|„([^“]+)“|`([^`]+)`)|" +
			"(?:^|\\s|" + namePattern + ")['‘]([^'’]+)['’](?:$|[\\s.,;:!?)])")
	})
	assignment = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(namePattern + valuePattern) })
)

// Expect returns what a task asks its proofs to show: expect, else the quoted part of the check, else its name=value.
func Expect(check, expect string) Expected {
	switch {
	case strings.EqualFold(expect, ExitCodeOnly):
		return Expected{}
	case expect != "":
		return literally(expect)
	}
	if strings.ContainsAny(check, "\"«“„`'‘") {
		if found := quotation().FindStringSubmatch(check); found != nil {
			name, quoted := found[1]+found[7], strings.TrimSpace(cmp.Or(found[2:7]...)+found[8])
			if name != "" {
				return Expected{name, quoted}
			}
			if quoted != "" {
				return literally(quoted)
			}
		}
	}
	if found := assignment().FindStringSubmatch(check); found != nil {
		return Expected{found[1], found[2]}
	}
	return Expected{}
}

// literally expects a text as it is, unless it is just a name=value, which an output may write in several ways.
func literally(text string) Expected {
	if found := assignment().FindStringSubmatch(text); found != nil && found[0] == text {
		return Expected{found[1], found[2]}
	}
	return Expected{Value: text}
}

// ExpectedOf returns what one proof of a task must show. A page may name its own text.
func ExpectedOf(it *ledger.Item, p Proof) Expected {
	if p.Form == URL && p.Extra != "" {
		return literally(p.Extra)
	}
	return Expect(it.Check, it.Expect)
}

// In reports whether an output shows what is expected. A name must have its value as pay=ok, pay: ok or JSON
// give it, unless the value is the whole output.
func (e Expected) In(output string) bool {
	if e.Name == "" {
		return text.Holds(output, e.Value)
	}
	if strings.Trim(strings.TrimSpace(output), `"`) == e.Value {
		return true
	}
	named := regexp.MustCompile(`(?:^|[^\pL\pN_])` + e.Name + `["']?[ \t]*(?:={1,2}|:)[ \t]*["']?`)
	return slices.ContainsFunc(named.FindAllStringIndex(output, -1), func(at []int) bool {
		after, begins := strings.CutPrefix(output[at[1]:], e.Value)
		return begins && text.Holds(fmt.Sprintf("%s%.2s", e.Value, after), e.Value) // two more characters show whether it ends there
	})
}

// shownIn returns what a card says of an output that shows it: the line that does, if that is short and plain.
func (e Expected) shownIn(output string) string {
	for line := range strings.Lines(output) {
		line = text.OneLine(line)
		if len(line) <= 60 && e.onLine(line) && !strings.Contains(line, "<") {
			return line
		}
	}
	return e.String()
}
