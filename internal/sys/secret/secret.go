// Package secret blanks secrets out of what is stored, logged or sent, and keeps the commands that hold them.
package secret

import (
	"cmp"
	"net/url"
	"slices"
	"strings"
	"sync"
)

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

// And returns a Set that also knows the secrets of a text, and so blanks them where they stand bare.
func (s Set) And(text string) Set { return s.with(s.valuesIn(text)) }

// with returns a Set that knows some more values.
func (s Set) with(more []string) Set {
	if len(more) == 0 {
		return s
	}
	return Set{sync.OnceValue(func() []string { return slices.Concat(s.known(), more) })}
}

func (s Set) known() []string {
	if s.values == nil {
		return nil
	}
	return s.values()
}

// Blank returns a text with Mark in the place of each secret. A text with none,
// such as one that it has returned, comes back unchanged.
func (s Set) Blank(text string) string {
	found := s.find(text, false)
	if len(found) == 0 {
		return text
	}
	return replace(text, found, Mark)
}

// BlankCommand is Blank for a text that is known to be a command, in which more can be told to be a secret.
func (s Set) BlankCommand(command string) string {
	stored, _ := Vault{Secrets: s}.Keep(command) // with no folder nothing is written, and nothing fails
	return stored
}

// find returns where the secrets of a text are, in order. All are found before any
// is replaced, so that one secret inside another leaves no rest of it.
func (s Set) find(text string, isCommand bool) []span {
	if text == "" {
		return nil
	}
	f := finder{text: text, isCommand: isCommand}
	for _, value := range s.known() {
		for at := range occurrences(text, value) {
			f.add(at, at+len(value))
		}
	}
	f.shapes()
	slices.SortFunc(f.found, func(a, b span) int { return cmp.Compare(a.from, b.from) })
	return f.found
}

// valuesIn returns the secrets of a text that would not turn up by chance in another.
func (s Set) valuesIn(text string) (values []string) {
	for _, found := range s.find(text, false) {
		value := text[found.from:found.to]
		if !couldBeSecret(value) {
			continue
		}
		values = append(values, value, url.QueryEscape(value))
		if decoded, err := url.PathUnescape(value); err == nil && couldBeSecret(decoded) {
			values = append(values, decoded)
		}
	}
	slices.Sort(values)
	return slices.Compact(values)
}

// replace puts firstMark in the place of the first secret, and Mark in that of the others.
func replace(text string, found []span, firstMark string) string {
	var blanked strings.Builder
	blanked.WriteString(text[:found[0].from] + firstMark)
	done := found[0].to
	for _, next := range found[1:] {
		if next.from > done {
			blanked.WriteString(text[done:next.from] + Mark)
		}
		done = max(done, next.to)
	}
	return blanked.String() + text[done:]
}
