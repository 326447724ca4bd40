package ledger

import (
	"fmt"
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

func typeOf(ev string) Type {
	if ev == "new" {
		return Task
	}
	return Type(ev)
}

// A ref is a short id packed into a number: its letter above, its digits below.
type ref uint32

const (
	letters    = " MPAS"
	numberBits = 29
)

func letterOf(t Type) int {
	return map[Type]int{Task: 1, Promise: 2, Ask: 3, Suspect: 4}[t]
}

func makeRef(letter int, number uint32) ref { return ref(letter)<<numberBits | ref(number) }
func (r ref) letter() int                   { return int(r >> numberBits) }
func (r ref) number() uint32                { return uint32(r) & (1<<numberBits - 1) }

func (r ref) String() string {
	number := strconv.Itoa(int(r.number()))
	return letters[r.letter():r.letter()+1] + "-000"[:max(1, 5-len(number))] + number
}

// spells reports whether an id that parses to r is already as String writes it.
func (r ref) spells(id string) bool {
	return len(id) >= 6 && id[0] == letters[r.letter()] && id[1] == '-' && (len(id) == 6 || id[2] != '0') && digits(id[2:])
}

func digits(s string) bool {
	return !strings.ContainsFunc(s, func(r rune) bool { return r < '0' || r > '9' })
}

// parseRef returns zero for what is not an id.
func parseRef(text string) ref {
	first, size := utf8.DecodeRuneInString(text)
	var letter int
	switch unicode.ToUpper(first) {
	case 'M', 'М':
		letter = 1
	case 'P', 'Р':
		letter = 2
	case 'A', 'А':
		letter = 3
	case 'S':
		letter = 4
	default:
		return 0
	}
	if text = strings.TrimPrefix(text[size:], "-"); !digits(text) {
		text = strings.TrimLeft(text, dashes)
	}
	number, err := strconv.ParseUint(text, 10, numberBits)
	if err != nil {
		return 0
	}
	return makeRef(letter, uint32(number))
}

const (
	dashes    = "-‐‑–—"
	suffixLen = 4
)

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
	switch {
	case r == 0:
		return "", false
	case suffix != "":
		return fmt.Sprint(r, "-", suffix), true
	}
	return r.String(), true
}

// FindIDs returns the ids that stand in a text as whole words, each once.
func FindIDs(text string) []string {
	var ids []string
	seen := map[string]bool{}
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(dashes, r)
	}) {
		if id, ok := ParseID(strings.Trim(word, dashes)); ok && !seen[id] {
			ids, seen[id] = append(ids, id), true
		}
	}
	return ids
}
