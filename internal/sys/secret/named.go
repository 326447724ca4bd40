package secret

import (
	"slices"
	"strings"
	"unicode"

	"ulika/internal/sys/text"
)

// This file finds the secrets that are known by the name before them: NAME=value, name: value, --name value and -pvalue.

// A nameKind is what a name says about its value.
type nameKind int

const (
	ordinary nameKind = iota
	maybeKey          // key, MAX_TOKENS, SECRET_KEY_BASE: only the value's looks can tell
	token             // a secret, unless it is a number
	password          // a secret, whatever it is
)

func kindOfName(name string) nameKind {
	if !namesSecret(name) {
		return ordinary
	}
	name = strings.ToLower(strings.ReplaceAll(name, "-", "_"))
	endsIn := func(ends string) bool {
		return slices.ContainsFunc(strings.Fields(ends), func(end string) bool { return strings.HasSuffix(name, end) })
	}
	first, _, _ := strings.Cut(name, "_")
	switch {
	case isAmong(first, "no ask use with without show skip prompt require reset has is"): // a switch
		return maybeKey
	case endsIn("password passwd passphrase pass pwd") && name != "pass": // which alone may count tests
		return password
	case endsIn("token secret apikey api_key access_key secret_key private_key auth_key master_key license_key"):
		return token
	}
	return maybeKey
}

// states are what a check or a setting says about a secret, as in token=ok.
const states = "ok true false yes no on off none null nil set unset empty missing present absent found valid invalid good bad " +
	"changed unchanged rotated reset expired revoked renewed refreshed updated removed hidden redacted masked hashed encrypted " +
	"accepted rejected denied correct wrong fail failed error required optional enabled disabled 0 1"

// prose is what follows the name of an option in a sentence, as in "the --password flag".
const prose = "flag flags option options argument arg parameter switch support handling prompt value is was are has does must " +
	"should can will and or to in on of for from with as at by if when but not now instead the a an so that it"

func isAmong(word, words string) bool {
	return text.OneOf(strings.ToLower(word), words)
}

// assignments finds the value of NAME=value and --name=value.
func (f *finder) assignments() {
	for equals := range occurrences(f.text, "=") {
		start := len(strings.TrimRight(f.text[:equals], keyChars))
		name := f.text[start:equals]
		kind := kindOfName(strings.TrimLeft(name, "-"))
		if kind == ordinary {
			continue
		}
		at, end := f.value(equals + 1)
		value, before := f.text[at.from:at.to], f.text[:start]
		if !isLiteral(value) {
			continue
		}
		variable := !strings.ContainsAny(name, lower)
		inQuery := strings.HasSuffix(before, "?") || strings.HasSuffix(before, "&")
		givenToProgram := strings.HasPrefix(name, "-") || strings.HasSuffix(before, "export ") ||
			variable && f.commandFollows(end) ||
			f.isCommand && (variable || kind == password || inQuery)
		switch {
		case givenToProgram && kind.isSecret(value),
			kind >= token && isMixed(value),
			variable && kind == password && couldBeSecret(value), // as in a .env file that a check prints
			(variable || kind >= token) && looksSecret(value):
			f.add(at.from, at.to)
		}
	}
}

// labels finds the value of `name: value`, `"name": "value"`, `name = value` and `NAME 'value'`, as JSON, YAML, SQL and people write them.
func (f *finder) labels() {
	for _, separator := range []string{":", " =", " '"} {
		for at := range occurrences(f.text, separator) {
			if kind := kindOfLabel(f.text[:at]); kind >= token {
				f.labelled(kind, f.skip(at+len(strings.TrimSuffix(separator, "'")), " \t"))
			}
		}
	}
}

// kindOfLabel returns the kind of the name that ends a text, with or without its quotes.
func kindOfLabel(before string) nameKind {
	before = strings.TrimRight(before, `\`+quotes)
	switch {
	case strings.HasSuffix(before, "ароль"): // пароль, with a capital or without
		return password
	case strings.HasSuffix(before, "окен"): // токен
		return token
	}
	return kindOfName(before[len(strings.TrimRight(before, keyChars)):])
}

// labelled adds the value after a label. A bare one must have a digit and be no test's name, since a card
// has lines such as "Reset the password: TestExpiredLink now passes".
func (f *finder) labelled(kind nameKind, from int) {
	at, _ := f.value(from)
	quoted := at.from > from
	if !quoted {
		at.to = at.from + len(strings.TrimRight(f.text[at.from:at.to], ".,]}"))
	}
	value := f.text[at.from:at.to]
	if !isLiteral(value) || strings.Contains(value, " ") && !f.isCommand {
		return
	}
	isName := strings.HasPrefix(strings.ToLower(value), "test") || strings.Contains(value, "=") || !strings.ContainsAny(value, digits)
	looksIt := looksSecret(value) || isMixed(value) && !strings.ContainsAny(value, "_-")
	if quoted && f.isCommand && kind.isSecret(value) || looksIt && (quoted || !isName) {
		f.add(at.from, at.to)
	}
}

// isSecret reports whether a value that is given to a program under such a name is a secret.
func (k nameKind) isSecret(value string) bool {
	return k == password || k == token && strings.Trim(value, digits) != "" || looksSecret(value)
}

// commandFollows reports whether a program's name comes next in the line, after any more assignments.
func (f *finder) commandFollows(at int) bool {
	const mostAssignments = 16
	for range mostAssignments {
		from := f.nextWord(at)
		at = f.shellWord(from)
		if word := f.text[from:at]; !strings.Contains(word, "=") {
			return strings.IndexAny(word, lower+"./$") == 0
		}
	}
	return false
}

// options finds the value of --name value.
func (f *finder) options() {
	for dashes := range occurrences(f.text, " --") {
		start := dashes + len(" --")
		end := f.skip(start, keyChars)
		kind := kindOfName(f.text[start:end])
		next := f.nextWord(end)
		if kind == ordinary || next == end {
			continue
		}
		at, _ := f.value(next)
		value := f.text[at.from:at.to]
		word := strings.TrimRight(value, ".,:!?")
		isWord := len(word) > 1 && !strings.ContainsFunc(word, func(r rune) bool { return !unicode.IsLower(r) })
		// A password may be a word, but hardly one of a sentence in another alphabet.
		isProse := isAmong(word, prose) || isWord && (kind != password || strings.Trim(word, lower) != "")
		if isLiteral(value) && value[0] != '-' && kind.isSecret(value) && (f.isCommand || at.from > next || !isProse) {
			f.add(at.from, at.to)
		}
	}
}

// shortOptions finds passwords after the one-letter options that mean other things to other programs.
func (f *finder) shortOptions() {
	for _, known := range []struct {
		program, option string
		spaced          bool // the password may be the next word
	}{
		{"mysql", "-p", false}, {"mariadb", "-p", false}, {"sshpass ", "-p", true}, {"redis-cli ", "-a", true},
		{"mongo", "-p", true}, {"docker login ", "-p", true}, {"podman login ", "-p", true}, {"sqlcmd ", "-P", true},
	} {
		for previous, word := range f.arguments(known.program) {
			from := word.from
			if strings.HasPrefix(f.text[from:word.to], known.option) {
				from += len(known.option)
			} else if !known.spaced || previous != known.option {
				continue
			}
			at, _ := f.value(from)
			value := f.text[at.from:at.to]
			isPorts := strings.Contains(value, ":") && strings.Trim(value, digits+".:") == "" // docker run --name mongo -p 1:1
			if isLiteral(value) && !isPorts {
				f.add(at.from, at.to)
			}
		}
	}
}

// value returns the value that begins at some place, without its quotes, and where it ends with them.
func (f *finder) value(at int) (value span, end int) {
	for _, quote := range []string{`"`, `'`, `\"`} {
		if !strings.HasPrefix(f.text[at:], quote) {
			continue
		}
		from := at + len(quote)
		for to := from; to < len(f.text) && f.text[to] >= ' '; to++ {
			if strings.HasPrefix(f.text[to:], quote) {
				return span{from, to}, to + len(quote)
			}
			if quote == `"` && f.text[to] == '\\' {
				to++
			}
		}
		at = from // the quote is never closed, or ends a longer text
		break
	}
	end = at
	for {
		end = f.until(end, `;&|<>)\`+quotes)
		rest := f.text[end:]
		escaped := len(rest) > 1 && rest[0] == '\\' && strings.IndexByte(` ;&|<>()$!#*`, rest[1]) >= 0
		innerQuote := len(rest) > 1 && end > at && strings.IndexByte(`"'`, rest[0]) >= 0 && f.inWord(end+2)
		if !escaped && !innerQuote {
			return span{at, end}, end
		}
		end += 2
	}
}

// isLiteral reports whether a value can be the secret itself: not a reference to it, a placeholder or its state.
func isLiteral(value string) bool {
	word := strings.TrimRight(value, ".,:!?]}»")
	switch {
	case strings.Trim(word, "*…") == "", len(word) > 2 && strings.Trim(word, "xX") == "", word == "%s":
		return false
	case strings.IndexByte("<{= `", value[0]) >= 0, strings.HasPrefix(value, markStart), isReference(value):
		return false
	}
	return !isAmong(word, states) && !isPath(value) && !strings.Contains(value, "://")
}

// isReference accepts $NAME, $name, ${NAME} and $(command), but not a password such as $ecr3t!.
func isReference(value string) bool {
	name, ok := strings.CutPrefix(strings.TrimPrefix(value, `\`), "$")
	rest := strings.TrimLeft(name, alphanumeric+"_")
	return ok && (rest == "" || strings.IndexByte("{(/$.,:-", rest[0]) >= 0)
}

// isMixed accepts a value such as hunter2, which is too short for looksSecret, but is no word, number or version.
func isMixed(value string) bool {
	return couldBeSecret(value) && strings.ContainsAny(value, digits) && strings.ContainsAny(value[1:], lower+upper) &&
		!strings.ContainsAny(value, ".:")
}
