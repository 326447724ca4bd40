package evidence

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Rust keeps tests in its source files, so there a change is split line by line into tests and work.

var (
	rustTestAttribute = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^\s*#\[(?:cfg\((?:all\()?test\b|(?:\w+::)?test\b|rstest\b|test_case\b)`)
	})
	// rustNoise matches what may hold a brace without opening a block: comments, strings and characters.
	rustNoise = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?s)//[^\n]*|/\*.*?\*/|\br##".*?"##|\br#".*?"#|\br"[^"]*"|"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.[^']*)'`)
	})
)

// rustTestLines says of each line whether it belongs to a test: an item under a test attribute, or an example in a doc comment.
func rustTestLines(lines []string) []bool {
	blanked := rustNoise().ReplaceAllStringFunc(strings.Join(lines, ""), func(noise string) string {
		return strings.Repeat("\n", strings.Count(noise, "\n"))
	})
	code := strings.Split(blanked, "\n")
	isTest := make([]bool, len(lines))
	inItem, inExample, depth := false, false, 0
	for i, line := range lines {
		if !inItem && rustTestAttribute().MatchString(code[i]) {
			inItem, depth = true, 0
			for above := i - 1; above >= 0 && strings.HasPrefix(strings.TrimSpace(code[above]), "#["); above-- {
				isTest[above] = true
			}
		}
		line = strings.TrimSpace(line)
		isDoc := strings.HasPrefix(line, "///") || strings.HasPrefix(line, "//!")
		isFence := isDoc && strings.HasPrefix(strings.TrimSpace(line[3:]), "```")
		isTest[i] = inItem || isFence || inExample && isDoc
		inExample = isDoc && inExample != isFence
		if inItem {
			depth += strings.Count(code[i], "{") - strings.Count(code[i], "}")
			inItem = depth > 0 || !strings.ContainsAny(code[i], "};")
		}
	}
	return isTest
}

// A rustFile is one version of a source file.
type rustFile struct {
	lines  []string
	isTest []bool
}

func splitRust(lines []string) rustFile { return rustFile{lines, rustTestLines(lines)} }

// only returns the lines of the tests, or of the rest.
func (f rustFile) only(tests bool) (lines []string) {
	for i, line := range f.lines {
		if f.isTest[i] == tests {
			lines = append(lines, line)
		}
	}
	return lines
}

// tagged keeps a diff from matching a test's line with an equal one of the work, such as a closing brace.
func (f rustFile) tagged() []string {
	lines := slices.Clone(f.lines)
	for i := range lines {
		if f.isTest[i] {
			lines[i] = "\x00" + lines[i]
		}
	}
	return lines
}

// withTestsOf returns the file with its tests replaced by those of another version.
func (f rustFile) withTestsOf(other rustFile) string {
	var mixed []string
	done := 0
	for _, hunk := range hunks(f.tagged(), other.tagged()) {
		mixed = append(mixed, f.lines[done:hunk.from]...)
		done = hunk.to
		work := rustFile{f.lines[hunk.from:hunk.to], f.isTest[hunk.from:hunk.to]}.only(false)
		tests := rustFile{other.lines[hunk.newFrom:hunk.newTo], other.isTest[hunk.newFrom:hunk.newTo]}.only(true)
		// An example stands above its item, and a test module below.
		examples := 0
		for examples < len(tests) && strings.HasPrefix(strings.TrimSpace(tests[examples]), "//") {
			examples++
		}
		mixed = slices.Concat(mixed, tests[:examples], work, tests[examples:])
	}
	return strings.Join(append(mixed, f.lines[done:]...), "")
}
