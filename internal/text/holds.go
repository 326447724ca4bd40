package text

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Holds reports whether output has a fingerprint whole: 2 is not in 20, 1.2 or -2.
func Holds(output, fingerprint string) bool {
	first, _ := utf8.DecodeRuneInString(fingerprint)
	last, _ := utf8.DecodeLastRuneInString(fingerprint)
	wordy := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_' }
	// joined reports whether the two runes beyond an edge carry its word or number on.
	joined := func(edge, near, far rune) bool {
		return wordy(edge) && wordy(near) || unicode.IsDigit(edge) && (near == '.' || near == ',') && unicode.IsDigit(far)
	}
	for from := 0; ; from++ {
		i := strings.Index(output[from:], fingerprint)
		if i < 0 {
			return false
		}
		from += i
		before, n := utf8.DecodeLastRuneInString(output[:from])
		farBefore, _ := utf8.DecodeLastRuneInString(output[:from-n])
		after, n := utf8.DecodeRuneInString(output[from+len(fingerprint):])
		farAfter, _ := utf8.DecodeRuneInString(output[from+len(fingerprint)+n:])
		negative := unicode.IsDigit(first) && before == '-' && !wordy(farBefore)
		if !negative && !joined(first, before, farBefore) && !joined(last, after, farAfter) {
			return true
		}
	}
}
