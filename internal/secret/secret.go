// Package secret blanks secrets out of what is stored as proof, logged or sent.
package secret

import (
	"cmp"
	"slices"
	"strings"
	"sync"
)

// Mark stands where a secret stood.
const Mark = "[secret]"

// Sources are where the values of secrets come from.
type Sources struct {
	Token   string   // the bot's
	Given   []string // NAME=value, set aside for commands: any may be a secret
	Environ []string // NAME=value, of which only those named as secrets count
}

// A Set knows the values of some secrets. The zero Set knows none, and still
// blanks what has the shape of one. It is safe for concurrent use.
type Set struct{ values func() []string }

// From makes a Set. It calls sources at first use, since most runs of ulika blank nothing.
func From(sources func() Sources) Set {
	return Set{sync.OnceValue(func() []string { return sources().values() })}
}

// Blank returns a text with Mark in the place of each secret. A text with none,
// such as one that it has returned, comes back unchanged.
func (s Set) Blank(text string) string {
	if text == "" {
		return ""
	}
	f := finder{text: text}
	if s.values != nil {
		for _, value := range s.values() {
			for at := range occurrences(text, value) {
				f.add(at, at+len(value))
			}
		}
	}
	f.shapes()
	if len(f.found) == 0 {
		return text
	}
	// All are found before any is replaced, so that one secret inside another leaves no rest of it.
	slices.SortFunc(f.found, func(a, b span) int { return cmp.Compare(a.from, b.from) })
	var blanked strings.Builder
	done := 0
	for i, found := range f.found {
		if i == 0 || found.from > done {
			blanked.WriteString(text[done:found.from])
			blanked.WriteString(Mark)
		}
		done = max(done, found.to)
	}
	return blanked.String() + text[done:]
}
