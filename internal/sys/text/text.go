// Package text keeps other people's text harmless and short.
package text

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// OneLine returns s as valid UTF-8 on one line, without control characters or
// the marks that reverse the direction of what follows.
func OneLine(s string) string {
	unprintable := func(r rune) bool { return !unicode.IsPrint(r) || r == utf8.RuneError }
	if !strings.ContainsFunc(s, unprintable) && !strings.Contains(s, "  ") { // as most text is, which then needs no copy
		return strings.Trim(s, " ")
	}
	return strings.Join(strings.Fields(strings.Map(func(r rune) rune {
		switch {
		case unicode.IsControl(r):
			return ' '
		case unicode.Is(unicode.Bidi_Control, r), r == '\ufeff':
			return -1
		}
		return r
	}, WithoutEscapes(s))), " ")
}

// Width counts UTF-16 units, the strictest measure that Telegram uses.
func Width(s string) int {
	width := 0
	for _, r := range s {
		width += utf16.RuneLen(r)
	}
	return width
}

// Cut shortens s to a Width, ending it with an ellipsis.
func Cut(s string, width int) string {
	used, keep := 0, 0
	for i, r := range s {
		if used < width {
			keep = i
		}
		used += utf16.RuneLen(r)
		if used > width {
			return strings.TrimRight(s[:keep], " ") + "…"
		}
	}
	return s
}

// Short is OneLine, Cut to a width.
func Short(s string, width int) string { return Cut(OneLine(s), width) }

// Lines returns the lines of s that are not blank, each as OneLine.
func Lines(s string) []string {
	var lines []string
	for line := range strings.Lines(s) {
		if line = OneLine(line); line != "" {
			lines = append(lines, line)
		}
	}
	return lines
}

// FirstLine returns the first of Lines, or "".
func FirstLine(s string) string {
	for line := range strings.Lines(s) {
		if line = OneLine(line); line != "" {
			return line
		}
	}
	return ""
}

// markdownEscapes is made once, since that costs more than escaping a line.
var markdownEscapes = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", `\`, `\\`, "`", "\\`", "*", `\*`, "_", `\_`,
	"[", `\[`, "]", `\]`, "|", `\|`, "~", `\~`, "$", `\$`)

// Markdown returns s on one line, to be read as itself inside Markdown.
func Markdown(s string) string { return markdownEscapes.Replace(OneLine(s)) }

// Shell returns s as one word for sh.
func Shell(s string) string {
	if s != "" && strings.Trim(s, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/._-:") == "" {
		return s
	}
	return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
}

// If returns s if a condition holds, and else "".
func If(holds bool, s string) string {
	if holds {
		return s
	}
	return ""
}

// Tags reads words that are parted by commas or spaces, in lower case.
func Tags(typed []string) []string {
	words := strings.ToLower(strings.ReplaceAll(strings.Join(typed, " "), ",", " "))
	return slices.Collect(strings.FieldsSeq(words))
}

// Holds reports whether output has a fingerprint whole: 2 is not in 20, 1.2 or -2.
// In a script that does not mark where words end, any place will do.
func Holds(output, fingerprint string) bool {
	first, _ := utf8.DecodeRuneInString(fingerprint)
	last, _ := utf8.DecodeLastRuneInString(fingerprint)
	inWord := func(r rune) bool { return unicode.IsLetter(r) && !unspaced(r) || unicode.IsDigit(r) || r == '_' }
	// joined reports whether the two runes beyond an edge carry its word or number on.
	joined := func(edge, near, far rune) bool {
		return inWord(edge) && inWord(near) || unicode.IsDigit(edge) && (near == '.' || near == ',') && unicode.IsDigit(far)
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
		negative := unicode.IsDigit(first) && before == '-' && !inWord(farBefore)
		if !negative && !joined(first, before, farBefore) && !joined(last, after, farAfter) {
			return true
		}
	}
}

// unspaced reports whether a letter is of a script with no spaces between words, or of Korean, which joins its particles on.
func unspaced(r rune) bool {
	return r > unicode.MaxLatin1 && (r == 'ー' || r == 'ｰ' || // these lengthen a vowel, and belong to no script
		unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Bopomofo, unicode.Yi,
			unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar, unicode.Tibetan, unicode.Javanese, unicode.Balinese))
}

// Quotes reports whether some words stand in a text, whatever their case and spacing.
func Quotes(whole, words string) bool {
	fold := func(s string) string { return strings.ToLower(norm.NFC.String(OneLine(s))) }
	return fold(words) != "" && Holds(fold(whole), fold(words))
}

// OneOf reports whether a word is in a list that spaces part.
func OneOf(word, list string) bool { return slices.Contains(strings.Fields(list), word) }
