package evidence

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"ulika/internal/sys/text"
	"ulika/internal/work/testrunner"
)

var (
	// stringOrDeadCode matches strings only so that nothing inside one is taken for a comment.
	stringOrDeadCode = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|//.*|(?s:/\*.*?\*/|#if 0\b.*?#endif)`)
	})
	literal = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|-?\b\d[\w.]*|(?i:\b(?:true|false)\b)`)
	})
	bodyOnSameLine = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?:=>|\) *\{).*`) })
	word           = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\w+`) })
	assertion      = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)assert|expect|require|should|check|fatal|error|fail`)
	})
	success = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?:return(?: 0)?|exit[ (]0\)?);?$`) })
)

// testCode has the lines of the changed tests that count, as they were and as they are.
type testCode struct {
	before, after []string
	written       string // the later text, with its comments
}

func readTestCode(texts testTexts) testCode {
	return testCode{liveLines(texts.before), liveLines(texts.after), texts.after}
}

// renamed reports whether a new test begins as an old one did.
func (c testCode) renamed(from, to string) bool {
	if firstStatement(c.before, to) != "" {
		return false
	}
	old := firstStatement(c.before, from)
	return old != "" && updates(old, firstStatement(c.after, to))
}

// weakened reports whether the tests have lost a statement: it was removed, commented out or put behind an
// early return. One that was brought up to date is not lost.
func (c testCode) weakened() bool {
	if earlyReturns(c.after) > earlyReturns(c.before) {
		return true
	}
	return !succeeded(statements(c.before), statements(c.after), updates)
}

// silenced reports whether a statement of the tests now stands in a comment or under `#if 0`.
func (c testCode) silenced() bool {
	lost := missingFrom(statements(c.after), statements(c.before))
	for line := range strings.Lines(c.written) {
		line = strings.Trim(line, "/*# \t\r\n")
		if slices.Contains(lost, line) && !slices.Contains(c.after, line) {
			return true
		}
	}
	return false
}

// keepsValues reports whether each statement of the tests is still there with its values, if under other names.
func (c testCode) keepsValues() bool {
	return succeeded(statements(c.before), statements(c.after), sameValues)
}

// onlyRenames reports whether the tests have as many statements as before, and with the same values.
func (c testCode) onlyRenames() bool {
	return len(statements(c.before)) == len(statements(c.after)) && c.keepsValues()
}

// succeeded reports whether each old statement that is missing now has a new one of its own in its place.
func succeeded(old, now []string, replaces func(old, successor string) bool) bool {
	added := missingFrom(old, now)
	for _, line := range missingFrom(now, old) {
		i := slices.IndexFunc(added, func(successor string) bool { return replaces(line, successor) })
		if i < 0 {
			return false
		}
		added = slices.Delete(added, i, i+1)
	}
	return true
}

func sameValues(old, successor string) bool {
	return slices.Equal(literal().FindAllString(old, -1), literal().FindAllString(successor, -1))
}

// statements returns what some lines do, without the lines that only import, or name a test.
func statements(lines []string) (kept []string) {
	for _, line := range lines {
		if declaration().MatchString(line) {
			line = bodyOnSameLine().FindString(line)
		}
		if word().MatchString(line) {
			kept = append(kept, line)
		}
	}
	return kept
}

// firstStatement returns how a test begins, or "" if the lines do not declare it.
func firstStatement(lines []string, test string) string {
	name := testrunner.InSource(test)
	at := slices.IndexFunc(lines, func(line string) bool {
		if name == "" || !strings.Contains(line, name) {
			return false
		}
		header := strings.TrimSuffix(line, bodyOnSameLine().FindString(line))
		return text.Holds(header, name) && declaration().MatchString(line)
	})
	if at < 0 {
		return ""
	}
	return cmp.Or(statements(lines[at:min(at+2, len(lines))])...)
}

// liveLines returns the lines of a text without comments and without what `#if 0` turns off.
func liveLines(source string) []string {
	live := stringOrDeadCode().ReplaceAllStringFunc(source, func(match string) string {
		if match[0] == '"' || match[0] == '\'' {
			return match
		}
		return ""
	})
	return meaningful(strings.Split(live, "\n"))
}

// earlyReturns counts the lines that end a test with success before its block has ended.
func earlyReturns(lines []string) (count int) {
	for i := 1; i < len(lines); i++ {
		if success().MatchString(lines[i-1]) && !strings.HasPrefix(lines[i], "}") {
			count++
		}
	}
	return count
}

// missingFrom returns the lines that a list lacks. A line that is there twice counts twice.
func missingFrom(list, lines []string) (missing []string) {
	left := map[string]int{}
	for _, line := range list {
		left[line]++
	}
	for _, line := range lines {
		if left[line] == 0 {
			missing = append(missing, line)
		} else {
			left[line]--
		}
	}
	return missing
}

// updates reports whether a new line is an old one with other values, or keeps its values and most of its words, as after a rename.
func updates(old, successor string) bool {
	if assertion().MatchString(old) && !assertion().MatchString(successor) {
		return false
	}
	if literal().ReplaceAllString(old, "0") == literal().ReplaceAllString(successor, "0") {
		return true
	}
	if len(missingFrom(literal().FindAllString(successor, -1), literal().FindAllString(old, -1))) > 0 {
		return false
	}
	words := word().FindAllString(old, -1)
	return 2*len(missingFrom(word().FindAllString(successor, -1), words)) < len(words)
}
