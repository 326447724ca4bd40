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
type Expected struct {
	Name, Value string
	And         string // further names with their values, which it must show too
}

// IsZero reports whether nothing is expected.
func (e Expected) IsZero() bool { return e.Value == "" }

func (e Expected) String() string {
	if e.Name == "" {
		return e.Value
	}
	return strings.TrimSpace(e.Name + "=" + e.Value + " " + e.And)
}

const (
	namePattern  = `([\pL\pN_]+(?:[.-][\pL\pN_]+)*) ?={1,2} ?`
	valuePattern = `([^\s=]*[^\s=.,;:!?)])`
)

// These are compiled at first use, since most runs of ulika need none of them.
var (
	quotation = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile("(?:" + namePattern + ")?(?:\"([^\"]+)\"|«([^»]+)»|“([^”]+)”|„([^“]+)“|`([^`]+)`)|" +
			"(?:^|\\s|" + namePattern + ")['‘]([^'’]+)['’](?:$|[\\s.,;:!?)])")
	})
	assignment = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(namePattern + valuePattern) })
	// nextAssignment matches one that goes on a list, unlike that in "pay=ok instead of pay=down".
	nextAssignment = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^[,;]? +(?:(?:and|и|&&?) +)?` + namePattern + valuePattern)
	})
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
				return Expected{Name: name, Value: quoted}
			}
			if quoted != "" {
				return literally(quoted)
			}
		}
	}
	found := assignment().FindStringSubmatchIndex(check)
	if found == nil {
		return Expected{}
	}
	var others []string
	for rest := check[found[1]:]; nextAssignment().MatchString(rest); {
		next := nextAssignment().FindStringSubmatch(rest)
		others = append(others, next[1]+"="+next[2])
		rest = rest[len(next[0]):]
	}
	return Expected{Name: check[found[2]:found[3]], Value: check[found[4]:found[5]], And: strings.Join(others, " ")}
}

// literally expects a text as it is, unless it is just a name=value, which an output may write in several ways.
func literally(text string) Expected {
	if found := assignment().FindStringSubmatch(text); found != nil && found[0] == text {
		return Expected{Name: found[1], Value: found[2]}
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
	if e.And == "" && strings.Trim(strings.TrimSpace(output), `"`) == e.Value {
		return true
	}
	for other := range strings.FieldsSeq(e.And) {
		if !literally(other).isGivenIn(output) {
			return false
		}
	}
	return e.isGivenIn(output)
}

// namings returns each place where an output gives a value to the name: to pay, and not to apple-pay. A match
// ends where the value begins, and its group is the value's opening quote.
func (e Expected) namings(output string) [][]int {
	const edge = `(?:^|[^\pL\pN_.-]|(?:^|[^\pL\pN_])[.-])`
	named := regexp.MustCompile(edge + regexp.QuoteMeta(e.Name) + `["']?[ \t]*(?:={1,2}|:)[ \t]*(["']?)`)
	return named.FindAllStringSubmatchIndex(output, -1)
}

// isGivenIn reports whether the name has the whole value: 2.0 is not in 2.0-rc1, nor ok in "ok but slow".
func (e Expected) isGivenIn(output string) bool {
	return slices.ContainsFunc(e.namings(output), func(at []int) bool {
		after, begins := strings.CutPrefix(output[at[1]:], e.Value)
		if quote := output[at[2]:at[3]]; quote != "" {
			return begins && strings.HasPrefix(after, quote)
		}
		next := strings.Replace(fmt.Sprintf("%.2s", after), "-", "", 1) // these two characters show whether it ends there
		return begins && text.Holds(e.Value+next, e.Value)
	})
}

// LooselyIn reports whether an output has the value, and does not give the name another. Earlier releases asked no more.
func (e Expected) LooselyIn(output string) bool {
	return text.Holds(output, e.Value) && (len(e.namings(output)) == 0 || e.isGivenIn(output))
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
