package ledger

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A Type is what kind of thing an item is.
type Type string

// The types. A Suspect is a sent message that sounds like a promise.
const (
	Task    Type = "task"
	Promise Type = "promise"
	Ask     Type = "ask"
	Suspect Type = "suspect"
)

// itemType returns the type of item that a creating event starts.
func (t EventType) itemType() Type {
	if t == EvNew {
		return Task
	}
	return Type(t)
}

// A ref is an id such as M-0142 packed into a number: the index of its letter in the high bits, its digits in the low.
type ref uint32

const (
	letters    = " MPAS"
	numberBits = 29
	dashes     = "-‐‑–—"
	suffixLen  = 4
)

func letterOf(t Type) int                   { return 1 + slices.Index([]Type{Task, Promise, Ask, Suspect}, t) }
func makeRef(letter int, number uint32) ref { return ref(letter)<<numberBits | ref(number) }
func (r ref) letter() int                   { return int(r >> numberBits) }
func (r ref) number() uint32                { return uint32(r) & (1<<numberBits - 1) }

func (r ref) String() string { return fmt.Sprintf("%c-%04d", letters[r.letter()], r.number()) }

func notDigit(r rune) bool { return r < '0' || r > '9' }
func notHex(r rune) bool   { return notDigit(r) && (r < 'a' || r > 'f') }

// parseRef returns zero for what is not an id. A letter may be its Cyrillic look-alike.
func parseRef(text string) ref {
	initial, size := utf8.DecodeRuneInString(text)
	initial = unicode.ToUpper(initial)
	spellings := []string{"MМ", "PР", "AА", "S"} // in the order of letters
	letter := 1 + slices.IndexFunc(spellings, func(s string) bool { return strings.ContainsRune(s, initial) })
	number, err := strconv.ParseUint(strings.TrimLeft(text[size:], dashes), 10, numberBits)
	if letter == 0 || err != nil {
		return 0
	}
	return makeRef(letter, uint32(number))
}

// splitLabel reads an id, and the suffix that tells two items with that id apart.
func splitLabel(text string) (ref, string) {
	text = strings.TrimSpace(text)
	if r := parseRef(text); r != 0 {
		return r, ""
	}
	if at := len(text) - suffixLen - 1; at > 0 && text[at] == '-' {
		if _, err := strconv.ParseUint(text[at+1:], 16, 16); err == nil {
			return parseRef(text[:at]), strings.ToLower(text[at+1:])
		}
	}
	return 0, ""
}

// ParseID reads an id as people type it: m142, М-142 and M-0142 are all M-0142.
// It keeps a suffix such as the one in M-0142-9f3a.
func ParseID(text string) (string, bool) {
	r, suffix := splitLabel(text)
	if r == 0 {
		return "", false
	}
	return strings.TrimSuffix(r.String()+"-"+suffix, "-"), true
}

// FindIDs returns the ids that occur in a text as whole words, each once.
func FindIDs(text string) []string {
	var ids []string
	seen := map[string]bool{}
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(dashes, r)
	}) {
		if id, ok := ParseID(strings.Trim(word, dashes)); ok && !seen[id] {
			ids = append(ids, id)
			seen[id] = true
		}
	}
	return ids
}
