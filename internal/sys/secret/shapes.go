package secret

import (
	"iter"
	"slices"
	"strings"
)

const (
	digits       = "0123456789"
	lower        = "abcdefghijklmnopqrstuvwxyz"
	upper        = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	alphanumeric = digits + lower + upper
	keyChars     = alphanumeric + "_-"
	quotes       = `"'` + "`"
)

// A finder collects the secrets of one text. It uses no regular expressions, which
// would have to be compiled, and are many times slower on a long output.
type finder struct {
	text      string
	isCommand bool // and so no prose, and no output in which a check looks for a word
	found     []span
}

type span struct{ from, to int }

func (f *finder) add(from, to int) { f.found = append(f.found, span{from, to}) }

// addLiteral adds a password, unless a command only names it there, as $TOKEN, or it is hidden already.
func (f *finder) addLiteral(from, to int) {
	value := f.text[from:to]
	if strings.Trim(value, "*x…") != "" && !strings.ContainsAny(value[:1], "$<{") && markLength(f.text[from:]) == 0 {
		f.add(from, to)
	}
}

func occurrences(text, part string) iter.Seq[int] {
	return func(yield func(int) bool) {
		for at := 0; ; at += len(part) {
			next := strings.Index(text[at:], part)
			at += next
			if next < 0 || !yield(at) {
				return
			}
		}
	}
}

// skip returns where a run of some characters ends.
func (f *finder) skip(at int, chars string) int {
	return len(f.text) - len(strings.TrimLeft(f.text[at:], chars))
}

// until returns where a word ends. No word holds a control character, so the markup of a message stays whole.
func (f *finder) until(at int, stops string) int {
	for at < len(f.text) && f.text[at] > ' ' && strings.IndexByte(stops, f.text[at]) < 0 {
		at++
	}
	return at
}

func (f *finder) shapes() {
	f.addresses()
	f.parameters()
	f.headers()
	f.curlLogins()
	f.assignments()
	f.labels()
	f.options()
	f.shortOptions()
	f.prefixedKeys()
	f.amazonKeys()
	f.botTokens()
	f.privateKeys()
}

// addresses finds the password of scheme://user:password@host.
func (f *finder) addresses() {
	for at := range occurrences(f.text, "://") {
		at += len("://")
		authority := f.text[at:f.until(at, `/?#"<>`)]
		colon, end := strings.IndexByte(authority, ':'), strings.LastIndexByte(authority, '@')
		if colon < 0 || end < colon {
			continue
		}
		if !strings.ContainsAny(authority[:end], "',|") { // there the address has ended, and the @ belongs to something else
			f.addLiteral(at+colon+1, at+end)
		}
	}
}

// parameters finds the value of ?token=value and its like.
func (f *finder) parameters() {
	for _, separator := range []string{"?", "&"} {
		for at := range occurrences(f.text, separator) {
			equals := f.until(at+1, "=?&")
			if !strings.HasPrefix(f.text[equals:], "=") || !namesSecret(f.text[at+1:equals]) {
				continue
			}
			end := f.until(equals+1, `?&#<>|;)\`+quotes)
			value := f.text[equals+1 : end]
			if looksSecret(value) || couldBeSecret(value) && strings.Contains(f.text[at:equals], "pass") {
				f.addLiteral(equals+1, end)
			}
		}
	}
}

// headers finds credentials in a header as HTTP, JSON or a command line writes it.
func (f *finder) headers() {
	const stops = `,;&<>\` + quotes
	for colon := range occurrences(f.text, ":") {
		before := strings.TrimRight(f.text[:colon], `\`+quotes)
		if !slices.ContainsFunc([]string{"authorization", "cookie", "api-key", "apikey", "-token"}, func(name string) bool {
			return len(before) >= len(name) && strings.EqualFold(before[len(before)-len(name):], name)
		}) {
			continue
		}
		from := f.skip(colon+1, " \t\\"+quotes)
		to := f.until(from, stops+":")
		switch strings.ToLower(f.text[from:to]) {
		case "basic", "bearer", "token", "bot", "apikey", "key", "oauth", "negotiate":
			from = f.skip(to, " "+quotes)
			// A short word is prose, as in "Authorization: token expired".
			to = f.until(from, stops)
			word := strings.TrimRight(f.text[from:to], ".)")
			if len(word) > len("required") || strings.Trim(word, lower) != "" {
				f.addLiteral(from, to)
			}
		default:
			if looksSecret(f.text[from:to]) {
				f.addLiteral(from, f.until(from, stops))
			}
		}
	}
	for at := range occurrences(f.text, "Bearer ") {
		at += len("Bearer ")
		if to := f.skip(at, keyChars+".~+/="); looksSecret(f.text[at:to]) {
			f.add(at, to)
		}
	}
}

// curlLogins finds the password of curl -u user:password. To other programs, -u means other things.
func (f *finder) curlLogins() {
	for previous, at := range f.arguments("curl ") {
		word := f.text[at.from:at.to]
		login := strings.HasPrefix(word, "-u") || strings.HasPrefix(word, "--user=") ||
			previous == "--user" || previous == "--proxy-user" || previous == "-U" ||
			previous[0] == '-' && strings.HasSuffix(previous, "u") && strings.Trim(previous[1:], lower+upper) == ""
		if user, password, ok := strings.Cut(strings.TrimRight(word, quotes), ":"); ok && login {
			from := at.from + len(user) + 1
			f.addLiteral(from+len(password)-len(strings.TrimLeft(password, quotes)), from+len(password))
		}
	}
}

// arguments yields each argument of the commands that begin in some way, after the word before it.
func (f *finder) arguments(program string) iter.Seq2[string, span] {
	return func(yield func(string, span) bool) {
		at := 0
		for start := range occurrences(f.text, program) {
			if start < at {
				continue
			}
			at = f.shellWord(start)
			for previous := f.text[start:at]; ; {
				from := f.nextWord(at)
				at = f.shellWord(from)
				if at == from {
					break
				}
				if !yield(previous, span{from, at}) {
					return
				}
				previous = f.text[from:at]
			}
		}
	}
}

// nextWord skips the space between two words of a command, which may go on in the next line.
func (f *finder) nextWord(at int) int {
	at = f.skip(at, " \t")
	for strings.HasPrefix(f.text[at:], "\\\n") {
		at = f.skip(at+2, " \t")
	}
	return at
}

// shellWord returns where an argument ends. At the end of the command there is none.
func (f *finder) shellWord(at int) int {
	for quote := byte(0); at < len(f.text) && f.text[at] >= ' '; at++ {
		switch c := f.text[at]; {
		case c == quote:
			quote = 0
		case quote != 0:
		case c == '"' || c == '\'':
			quote = c
		case strings.IndexByte(" |;&)", c) >= 0:
			return at
		}
	}
	return at
}

// prefixedKeys finds the keys that say who issued them.
func (f *finder) prefixedKeys() {
	for _, kind := range []struct {
		prefixes, chars string
		least           int // characters after the prefix
	}{
		{"sk- glpat- glrt- gldt- github_pat_ GOCSPX- pypi-AgE", keyChars, 16},
		{"xoxa- xoxb- xoxc- xoxe- xoxo- xoxp- xoxr- xoxs- xapp-", keyChars, 16},
		{"ghp_ gho_ ghu_ ghs_ ghr_ npm_ hf_ gsk_ xai- sk_live_ sk_test_ rk_live_ whsec_ dop_v1_ shpat_", alphanumeric, 20},
		{"AIza", keyChars, 30},
		{"eyJhbGci ya29.", keyChars + ".", 30}, // the first is a JSON web token
	} {
		for prefix := range strings.FieldsSeq(kind.prefixes) {
			end := 0
			for at := range occurrences(f.text, prefix) {
				if at < end || f.inWord(at) { // as in task-force
					continue
				}
				end = f.skip(at+len(prefix), kind.chars)
				if rest := f.text[at+len(prefix) : end]; len(rest) >= kind.least && looksSecret(rest) {
					f.add(at, end)
				}
			}
		}
	}
}

// amazonKeys finds AWS access keys, which may be all letters, and so are told by their length.
func (f *finder) amazonKeys() {
	const length = 20
	for _, prefix := range []string{"AKIA", "ASIA"} {
		for at := range occurrences(f.text, prefix) {
			word := finder{text: f.text[at:min(len(f.text), at+length+1)]}
			if word.skip(0, upper+digits) == length && !f.inWord(at) {
				f.add(at, at+length)
			}
		}
	}
}

func (f *finder) inWord(at int) bool {
	return at > 0 && strings.IndexByte(alphanumeric, f.text[at-1]) >= 0
}

// botTokens finds the private half of any Telegram bot's token.
func (f *finder) botTokens() {
	const leastID, least, most = 6, 34, 36
	for colon := range occurrences(f.text, ":") {
		if colon < leastID || strings.Trim(f.text[colon-leastID:colon], digits) != "" {
			continue
		}
		if end := f.skip(colon+1, keyChars); least <= end-colon-1 && end-colon-1 <= most && mixedCase(f.text[colon:end]) {
			f.add(colon+1, end)
		}
	}
}

// privateKeys finds PEM blocks. One whose end was cut off reaches as far as it could.
func (f *finder) privateKeys() {
	const begin, dashes = "-----BEGIN ", "-----"
	for at := range occurrences(f.text, begin) {
		end := f.skip(at+len(begin), upper+digits+" ")
		if !strings.Contains(f.text[at:end], "PRIVATE KEY") || !strings.HasPrefix(f.text[end:], dashes) {
			continue
		}
		end += len(dashes)
		body, rest, _ := strings.Cut(f.text[end:], dashes)
		if strings.HasPrefix(rest, "END ") && !strings.ContainsFunc(body, func(r rune) bool { return r < '\t' }) {
			end = f.skip(f.skip(end+len(body)+len(dashes), upper+digits+" "), "-")
		} else {
			end = f.skip(f.skip(end, " "), alphanumeric+"+/=\\\r\n")
		}
		f.add(at, end)
	}
}
