package evidence

import (
	"bytes"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/rogpeppe/go-internal/diff"
)

// maxCompared is the size of the largest file that is compared line by line.
const maxCompared = 4 << 20

// linesOf returns the lines of a text file, with their ends. A file that is missing has none.
// isText is false for a link, and for a file that is binary or too large.
func linesOf(path string) (lines []string, isText bool) {
	info, err := os.Lstat(path)
	if err != nil || info.IsDir() {
		return nil, true
	}
	if !info.Mode().IsRegular() || info.Size() > maxCompared {
		return nil, false
	}
	content, err := os.ReadFile(path)
	if err != nil || bytes.Contains(content, []byte{0}) {
		return nil, false
	}
	lines = slices.Collect(strings.Lines(string(content)))
	if last := len(lines) - 1; last >= 0 && !strings.HasSuffix(lines[last], "\n") {
		lines[last] += "\n"
	}
	return lines, true
}

// unified returns the hunks of a unified diff, without the lines that name the files.
func unified(before, after []string) string {
	whole := string(diff.Diff("a", []byte(strings.Join(before, "")), "b", []byte(strings.Join(after, ""))))
	if start := strings.Index(whole, "\n@@"); start >= 0 {
		return whole[start+1:]
	}
	return ""
}

// A hunk replaces the lines from..to of one version by the lines newFrom..newTo of the next.
type hunk struct{ from, to, newFrom, newTo int }

func hunks(before, after []string) (all []hunk) {
	var at hunk
	endHunk := func(context int) {
		if at.from < at.to || at.newFrom < at.newTo {
			all = append(all, at)
		}
		at = hunk{at.to + context, at.to + context, at.newTo + context, at.newTo + context}
	}
	for line := range strings.Lines(unified(before, after)) {
		switch line[0] {
		case '@':
			endHunk(0)
			var from, count, newFrom, newCount int
			_, _ = fmt.Sscanf(line, "@@ -%d,%d +%d,%d", &from, &count, &newFrom, &newCount) // the library writes all four
			from, newFrom = max(from-1, 0), max(newFrom-1, 0)
			at = hunk{from, from, newFrom, newFrom}
		case '-':
			at.to++
		case '+':
			at.newTo++
		default:
			endHunk(1)
		}
	}
	endHunk(0)
	return all
}

var (
	// declaration matches a line that begins a test, a helper or an import, in the common languages.
	declaration = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:(?:async|pub|public|private|static|export) )*` +
			`(?:(?:def|class|func|fn|mod|void|int|function|type|struct|import|from|use|package|@test) |#include|` +
			`(?:test|it|describe|suite|Deno\.test|TEST\w*)(?:\.each)?\(|const .* = require\(|(?:\w+ )?"[\w./-]+"$)`)
	})
	// annotation matches a line that changes the declaration after it, as by skipping it.
	annotation = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?:@[\w.]+(?:\(.*)?$|#\[|//go:build)`) })
)

// onlyAddsTests reports whether a change leaves each test that was there as it was. It errs towards no, which costs one run.
func onlyAddsTests(before, after []string) bool {
	for _, hunk := range hunks(before, after) {
		if len(meaningful(before[hunk.from:hunk.to])) > 0 {
			return false
		}
		if !isNewDeclaration(before, after, hunk.newFrom, hunk.newTo) {
			return false
		}
	}
	return true
}

// isNewDeclaration reports whether inserted lines stand by themselves. Where their last line is also the one
// before them, a diff could as well have begun a line earlier, so those places are tried too.
func isNewDeclaration(before, after []string, from, to int) bool {
	for {
		lines := meaningful(after[from:to])
		if len(lines) == 0 {
			return true
		}
		first := slices.IndexFunc(lines, func(line string) bool { return !annotation().MatchString(line) })
		if first >= 0 && declaration().MatchString(lines[first]) && !annotation().MatchString(lines[len(lines)-1]) {
			return !slices.Contains(meaningful(before), lines[first]) // a second one of that name would hide the first
		}
		if from == 0 || after[from-1] != after[to-1] {
			return false
		}
		from, to = from-1, to-1
	}
}

// meaningful returns lines without their indentation, and without those that are blank or plain comments.
func meaningful(lines []string) (kept []string) {
	for _, line := range lines {
		line = strings.TrimSpace(line)
		if line != "" && !strings.HasPrefix(line, "// ") && !strings.HasPrefix(line, "# ") {
			kept = append(kept, line)
		}
	}
	return kept
}
