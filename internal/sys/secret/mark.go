package secret

import (
	"fmt"
	"strings"
)

// Mark stands where a secret stood.
const Mark = "[secret]"

// markStart is what Mark and the numbered marks begin with.
const markStart = "[secret"

func numberedMark(n int) string {
	if n == 1 {
		return Mark
	}
	return fmt.Sprintf("%s %d]", markStart, n)
}

// markLength returns the length of the mark that a text begins with, or zero.
func markLength(text string) int {
	rest, ok := strings.CutPrefix(text, markStart)
	if number, spaced := strings.CutPrefix(rest, " "); spaced && strings.IndexAny(number, digits) == 0 {
		rest = strings.TrimLeft(number, digits)
	}
	if !ok || !strings.HasPrefix(rest, "]") {
		return 0
	}
	return len(text) - len(rest) + len("]")
}

// Marked reports whether a secret has been blanked in a text.
func Marked(text string) bool { return ReplaceMarks(text, "") != text }

// ReplaceMarks returns a text with something else in the place of each mark.
func ReplaceMarks(text, with string) string {
	var replaced strings.Builder
	done := 0
	for at := range occurrences(text, markStart) {
		if length := markLength(text[at:]); length > 0 {
			replaced.WriteString(text[done:at] + with)
			done = at + length
		}
	}
	return replaced.String() + text[done:]
}
