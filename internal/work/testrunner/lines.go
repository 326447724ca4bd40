package testrunner

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
)

// pattern returns a function that matches a line from its start. Every match
// contains hint, which spares most lines the expression. The expression is
// compiled at first use, which most commands never reach.
func pattern(hint, expr string) func(line string) []string {
	compiled := sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?:` + expr + `)`) })
	return func(line string) []string {
		if !strings.Contains(line, hint) {
			return nil
		}
		return compiled().FindStringSubmatch(line)
	}
}

// number reads a count. One too large to be real is 0, so sums cannot overflow.
func number(s string) int {
	n, err := strconv.ParseUint(s, 10, 30)
	if err != nil {
		return 0
	}
	return int(n)
}

// counts reads a list such as "1 failed, 2 passed (1 slow)".
func counts(list, separator string) map[string]int {
	found := map[string]int{}
	for item := range strings.SplitSeq(list, separator) {
		item, _, _ = strings.Cut(item, " (")
		n, name, _ := strings.Cut(item, " ")
		found[name] = number(n)
	}
	return found
}

// resultOf reads the word or sign with which a runner marks a test.
func resultOf(mark string) Result {
	switch strings.ToLower(mark) {
	case "ok", "pass", "passed", "xpass", "leak", "✓", "✔", "√":
		return Passed
	case "skip", "skipped", "ignored", "todo", "xfail", "expected failure", "○", "✎", "↓", "﹣", "-":
		return Skipped
	}
	return Failed
}

func indented(line string) (indent int, text string) {
	text = strings.TrimLeft(line, " ")
	return len(line) - len(text), text
}

// An outline is the headings above a line, for runners that indent tests under their suites.
type outline []heading

type heading struct {
	indent int
	text   string
}

// open starts a heading, which ends those that are as deep or deeper.
func (o *outline) open(indent int, text string) {
	const deepest = 16
	o.close(indent)
	if len(*o) < deepest {
		*o = append(*o, heading{indent, text})
	}
}

func (o *outline) close(indent int) {
	for len(*o) > 0 && (*o)[len(*o)-1].indent >= indent {
		*o = (*o)[:len(*o)-1]
	}
}

// name gives a test's whole name.
func (o *outline) name(indent int, title string) string {
	o.close(indent)
	var parts []string
	for _, h := range *o {
		parts = append(parts, h.text)
	}
	return join(append(parts, title)...)
}
