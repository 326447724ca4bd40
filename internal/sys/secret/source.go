package secret

import (
	"regexp"
	"strings"
	"sync"
)

// setting matches a name and its value as code and config files write them: quoted, or bare to the end of the line.
var setting = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)([\w-]+)["'\]]*(?:: \w+)?[ \t]*(?::=|=>|=|:)[ \t]*` +
		`(?:"([^"\n]+)"|'([^'\n]+)'|([^\s"'()\[\]{},;]+)[ \t]*(?:[ \t]#.*)?\r?$)`)
})

// BlankFile is Blank for the text of a file, where a secret also stands as `password: x` or `SECRET_KEY = "x"`.
func (s Set) BlankFile(text string) string {
	s = s.And(text)
	var found []span
	for _, match := range setting().FindAllStringSubmatchIndex(text, -1) {
		from, to, bare := max(match[4], match[6], match[8]), max(match[5], match[7], match[9]), match[8] >= 0
		kind, value := kindOfName(text[match[2]:match[3]]), text[from:to]
		// A bare word may be a variable or a type, and a quoted one under "token" may be a parser's.
		plain := kind == password && !bare || kind >= token && (isMixed(value) || !bare && len(value) >= 16)
		if kind != ordinary && isLiteral(value) && !strings.Contains(value, " ") && (plain || looksSecret(value)) {
			found = append(found, span{from, to})
		}
	}
	if len(found) > 0 {
		text = replace(text, found, Mark)
	}
	return s.Blank(text)
}
