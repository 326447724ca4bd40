package text

import (
	"strings"
	"unicode/utf8"

	// Only the state machine: the package above it takes tens of milliseconds to start,
	// and its Strip takes a byte of a Cyrillic title for the end of that title.
	"github.com/charmbracelet/x/ansi/parser"
)

// WithoutEscapes returns s without what is meant for a terminal: colours, cursor movements, titles, the
// addresses of hyperlinks, device controls and changes of character set. None of them reaches past
// its line, and a title or the like that never ends is kept as text, so a stray byte hides nothing.
func WithoutEscapes(s string) string {
	if !strings.ContainsFunc(s, func(r rune) bool {
		return r == escape || bellOrShift(r) || r == utf8.RuneError || 0x80 <= r && r < 0xa0
	}) {
		return s
	}
	var kept strings.Builder
	state := parser.GroundState
	opened := 0 // where the free text of the present sequence begins
	for i := 0; i <= len(s); {
		r, size := utf8.DecodeRuneInString(s[i:])
		if size == 0 || r == '\n' {
			if inString(state) {
				kept.WriteString(s[opened:i])
			}
			kept.WriteString(s[i : i+size])
			state = parser.GroundState
			i++
			continue
		}
		code := byte('x') // the machine reads bytes, and all text is alike to it
		if r < 0xa0 {
			code = byte(r)
		} else if size == 1 && s[i] < 0xa0 { // an 8-bit control
			code = s[i]
		}
		next, action := parser.Table.Transition(state, code)
		plain := state == parser.GroundState && next == state || action == parser.ExecuteAction && code < 0x80
		afterStrayEscape := state == parser.EscapeState && size > 1 && r >= 0xa0
		if plain && !bellOrShift(r) || afterStrayEscape {
			kept.WriteString(s[i : i+size])
		}
		i += size
		if inString(next) && next != state {
			opened = i
		}
		state = next
	}
	return kept.String()
}

const escape = 0x1b

// bellOrShift reports whether r rings the bell or switches character sets, as `tput sgr0` does on the console.
func bellOrShift(r rune) bool { return r == '\a' || r == 0x0e || r == 0x0f }

// inString reports whether the machine is inside a sequence that carries free text.
func inString(state parser.State) bool {
	switch state {
	case parser.OscStringState, parser.DcsStringState, parser.SosStringState, parser.PmStringState, parser.ApcStringState:
		return true
	}
	return false
}
