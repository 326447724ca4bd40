package secret

import (
	"regexp"
	"strings"
	"sync"
)

// setting matches a name and its value as code and config files write them: quoted, bare to the end of the line,
// as two quoted arguments, or as an XML element.
var setting = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)([\w-]+)["'\]]*(?:: \w+)?[ \t]*(?::=|=>|=|:)[ \t]*` +
		`(?:"([^"\n]+)"|'([^'\n]+)'|([^\s"'()\[\]{},;]+)[ \t]*(?:[ \t]#.*)?\r?$)|` +
		`\([ \t]*["']([\w.-]+)["'],[ \t]*["']([^"'\n]+)["']|` +
		`<([\w.-]+)>([^<\n]+)</`)
})

// BlankFile is Blank for the text of a file, where a secret also stands as `password: x` or `SECRET_KEY = "x"`.
func (s Set) BlankFile(text string) string {
	s = s.And(text)
	var found []span
	for _, match := range setting().FindAllStringSubmatchIndex(text, -1) {
		groups := matched(match)
		name, at := groups[0], groups[1]
		kind, value := kindOfName(text[name.from:name.to]), text[at.from:at.to]
		bare := !strings.ContainsAny(text[at.from-1:at.from], `"'`)
		// A bare word may be a variable or a type, and a quoted one under "token" may be a parser's.
		plain := kind == password && !bare || kind >= token && (isMixed(value) || !bare && len(value) >= 16)
		if kind != ordinary && isLiteral(value) && !strings.Contains(value, " ") && (plain || looksSecret(value)) {
			found = append(found, at)
		}
	}
	if len(found) > 0 {
		text = replace(text, found, Mark)
	}
	return s.Blank(text)
}

// matched returns the groups that took part in a match.
func matched(match []int) (groups []span) {
	for i := 2; i < len(match); i += 2 {
		if match[i] >= 0 {
			groups = append(groups, span{match[i], match[i+1]})
		}
	}
	return groups
}
