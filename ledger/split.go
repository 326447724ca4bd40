package ledger

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/cespare/xxhash/v2"
	"github.com/go-json-experiment/json/jsontext"
)

// split checks the line and lists its members, without the null ones.
func (d *decoder) split(line string) error {
	if !utf8.ValidString(line) {
		return errors.New("it is cut short or is not UTF-8; save the file as UTF-8")
	}
	if d.splitPlain(line) {
		return nil
	}
	return d.splitJSON(line)
}

// splitPlain is the fast way through nearly every line: a flat object with no
// escapes. It reports false for any other line, which is then left to splitJSON.
func (d *decoder) splitPlain(line string) bool {
	d.pairs = d.pairs[:0]
	if !plain(line) {
		return false
	}
	for rest, separator := line, byte('{'); len(rest) > 1 && rest[0] == separator; separator = ',' {
		name, after, ok := quoted(skipSpace(rest[1:]))
		if !ok || after == "" || after[0] != ':' {
			return false
		}
		rest = skipSpace(after[1:])
		value, after, isText := quoted(rest)
		if !isText {
			end := strings.IndexAny(rest, ",}")
			if end < 0 || !scalar(rest[:end]) {
				return false
			}
			value, after = rest[:end], rest[end:]
		}
		if rest = after; isText || value != "null" {
			d.add(name, value, isText)
		}
		if rest == "}" {
			return true
		}
	}
	return false
}

func plain(line string) bool {
	for i := range len(line) {
		if line[i] < ' ' {
			return false
		}
	}
	return strings.IndexByte(line, '\\') < 0
}

func skipSpace(s string) string { return strings.TrimPrefix(s, " ") }

func quoted(s string) (inside, after string, ok bool) {
	if s == "" || s[0] != '"' {
		return "", "", false
	}
	end := 1 + strings.IndexByte(s[1:], '"')
	return s[min(1, end):end], s[end+1:], end > 0
}

func scalar(s string) bool {
	return s == "null" || s == "true" || s == "false" || s != "" && (s[0] != '0' || s == "0") && digits(s)
}

func (d *decoder) add(name, value string, quoted bool) {
	known, ok := d.fields[name]
	if !ok {
		name = word(name)
		if known, ok = d.fields[name]; !ok {
			known = field{-1, xxhash.Sum64String(name)}
		}
	}
	d.pairs = append(d.pairs, pair{name, value, quoted, known})
}

func (d *decoder) splitJSON(line string) error {
	d.buffer.Reset()
	d.buffer.WriteString(line)
	d.json.Reset(&d.buffer, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	d.pairs = d.pairs[:0]
	if token, err := d.json.ReadToken(); err != nil || token.Kind() != '{' {
		if strings.HasPrefix(line, "[") {
			return errors.New("it is a JSON array; put each event on a line of its own, with no brackets or commas between")
		}
		return errors.New("it is not a JSON object")
	}
	for d.json.PeekKind() != '}' {
		name, _, err := d.next(line)
		if err != nil {
			return err
		}
		value, kind, err := d.next(line)
		if err != nil {
			return err
		}
		if kind != 'n' {
			d.add(name, value, kind == '"')
		}
	}
	if _, err := d.json.ReadToken(); err != nil || int(d.json.InputOffset()) != len(line) {
		if strings.Contains(line, "}\r{") {
			return errors.New("its line ends are bare carriage returns; save the file with LF or CRLF")
		}
		return errors.New("something follows its closing brace; put each event on a line of its own")
	}
	return nil
}

// next returns the next value as a slice of line, where it has no escapes.
func (d *decoder) next(line string) (string, jsontext.Kind, error) {
	raw, err := d.json.ReadValue()
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return "", 0, errors.New("it is cut short")
	} else if bad, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return "", 0, fmt.Errorf("it is not JSON at byte %d: %w", bad.ByteOffset+1, bad.Err)
	} else if err != nil {
		return "", 0, err
	}
	end := int(d.json.InputOffset())
	value, kind := line[end-len(raw):end], raw.Kind()
	switch {
	case kind != '"':
		return value, kind, nil
	case strings.IndexByte(value, '\\') < 0:
		return value[1 : len(value)-1], kind, nil
	}
	unquoted, _ := jsontext.AppendUnquote(nil, raw) // a lone surrogate becomes U+FFFD
	return string(unquoted), kind, nil
}
