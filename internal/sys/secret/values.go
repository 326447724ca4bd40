package secret

import (
	"net/url"
	"slices"
	"strings"
	"unicode"
)

// A shorter value would turn up by chance in other text.
const (
	minNamed   = 6 // where its name or its place says that it is a secret
	minUnnamed = 8
)

// values returns each secret, in the forms in which a program may print it.
func (s Sources) values() (values []string) {
	add := func(value string) { values = append(values, value, url.QueryEscape(value)) }
	if _, private, _ := strings.Cut(s.Token, ":"); private != "" { // the bot's id before it is public
		add(private)
	}
	for i, variable := range slices.Concat(s.Given, s.Environ) {
		name, whole, _ := strings.Cut(variable, "=")
		named := namesSecret(name)
		if !named && i >= len(s.Given) {
			continue
		}
		for line := range strings.Lines(whole) { // output is kept and shown by the line
			value := strings.TrimSpace(line)
			address, err := url.Parse(value)
			if err == nil && address.Scheme != "" && strings.HasPrefix(value[len(address.Scheme):], "://") {
				if password, _ := address.User.Password(); couldBeSecret(password) {
					add(password)
				}
			} else if named && couldBeSecret(value) || looksSecret(value) {
				add(value)
			}
		}
	}
	slices.Sort(values)
	return slices.Compact(values)
}

// namesSecret reports whether a name says token, key, secret or password.
func namesSecret(name string) bool {
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) })
	if len(words) == 0 || strings.HasPrefix(name, "GIT_CONFIG_KEY_") {
		return false
	}
	switch words[len(words)-1] {
	case "file", "path", "dir", "name", "id", "type", "user", "host", "header", "command", "cmd": // it is only about one
		return false
	}
	return slices.ContainsFunc(words, isSecretWord)
}

func isSecretWord(word string) bool {
	singular := strings.TrimSuffix(word, "s")
	switch singular {
	case "key", "apikey", "accesskey", "authkey", "secretkey", "privatekey", "masterkey", "credential":
		return true
	case "pwd": // where that is the folder, its value is a path, which is never blanked
		return true
	}
	if strings.HasSuffix(word, "pass") {
		return !isAmong(word, "bypass compass surpass overpass multipass renderpass")
	}
	endings := []string{"token", "secret", "password", "passwd", "passphrase"}
	return slices.ContainsFunc(endings, func(end string) bool { return strings.HasSuffix(singular, end) })
}

// couldBeSecret reports whether a value that is said to be a secret can be one.
func couldBeSecret(value string) bool {
	switch strings.ToLower(value) {
	case "enabled", "disabled", "default", "required", "optional", "production", "development", "staging", "testing",
		"localhost", "postgres", "password", "secret", "example", "changeme":
		return false
	}
	return len(value) >= minNamed && !isPath(value) && !strings.Contains(Mark, value)
}

// looksSecret reports whether a value is a secret by its looks alone. Words, numbers,
// versions, hosts and the like are settings, which a check may need to find in an output.
func looksSecret(value string) bool {
	if len(value) < minUnnamed || !couldBeSecret(value) {
		return false
	}
	if login, _, ok := strings.Cut(value, "@"); ok && strings.Contains(login, ":") { // user:password@host
		return true
	}
	return slices.ContainsFunc(strings.FieldsFunc(value, func(r rune) bool { return strings.ContainsRune(" -_.,:/@=+", r) }),
		func(part string) bool { return !isPlain(part) })
}

// isPlain accepts a word, a number, something as short as rc1 or x86, and a word with a small number.
func isPlain(part string) bool {
	const short, longestWord, longestNumber = 3, 16, 14
	word := []rune(strings.TrimRight(part, digits))
	number := len(part) - len(string(word))
	switch {
	case len(part) <= short:
		return true
	case len(word) == 0:
		return number <= longestNumber
	case len(word) > longestWord || number > 0 && len(part) >= minUnnamed:
		return false
	}
	capitals := 0
	for _, r := range word {
		if !unicode.IsLetter(r) {
			return false
		}
		if unicode.IsUpper(r) {
			capitals++
		}
	}
	return capitals <= 2 || capitals == len(word)
}

func isPath(value string) bool {
	// One base64 key in 64 begins with a slash.
	isBase64 := len(value) >= 32 && strings.Trim(value, alphanumeric+"+/=") == ""
	if isBase64 && mixedCase(value) && strings.ContainsAny(value, digits) {
		return false
	}
	starts := []string{"/", "~/", "./", "../"}
	return slices.ContainsFunc(starts, func(start string) bool { return strings.HasPrefix(value, start) })
}

func mixedCase(s string) bool { return strings.ContainsAny(s, upper) && strings.ContainsAny(s, lower) }
