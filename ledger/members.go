package ledger

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"ulika/schedule"
)

// A member is a name and a value of a line's JSON object. A string value is unquoted, and any other is as it was written.
type member struct {
	name, value string
	quoted      bool
}

// split checks that a line is one JSON object, and puts its members into d.members, without the null ones.
func (d *decoder) split(line string) error {
	if !utf8.ValidString(line) {
		return errors.New("it is cut short or is not UTF-8; save the file as UTF-8")
	}
	d.members = d.members[:0]
	d.buffer.Reset()
	d.buffer.WriteString(line)
	d.json.Reset(&d.buffer, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	if token, err := d.json.ReadToken(); err != nil || token.Kind() != '{' {
		return errors.New("it is not a JSON object; put each event on a line of its own, not in a JSON array")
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
			d.members = append(d.members, member{name: word(name), value: value, quoted: kind == '"'})
		}
	}
	if _, err := d.json.ReadToken(); err != nil || int(d.json.InputOffset()) != len(line) {
		return errors.New("something follows its closing brace; put each event on a line of its own, with LF or CRLF line ends")
	}
	return nil
}

// next returns the next name or value. One with no escapes is a slice of line.
func (d *decoder) next(line string) (string, jsontext.Kind, error) {
	raw, err := d.json.ReadValue()
	if err != nil {
		return "", 0, explainSyntax(err)
	}
	end := int(d.json.InputOffset())
	value, kind := line[end-len(raw):end], raw.Kind()
	switch {
	case kind != '"':
		return value, kind, nil
	case !strings.Contains(value, `\`):
		return value[1 : len(value)-1], kind, nil
	}
	unquoted, _ := jsontext.AppendUnquote(nil, raw) // a lone surrogate becomes U+FFFD
	return string(unquoted), kind, nil
}

func explainSyntax(err error) error {
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return errors.New("it is cut short")
	}
	if bad, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return fmt.Errorf("it is not JSON at byte %d: %w", bad.ByteOffset+1, bad.Err)
	}
	return err
}

// store puts the value into a field of an Event. A relative time counts from ts.
func (m member) store(field any, ts time.Time) (err error) {
	switch field := field.(type) {
	case *string:
		if !m.quoted && (m.value[0] == '{' || m.value[0] == '[') {
			return errors.New("it must be text")
		}
		if m.quoted || m.value != "false" {
			*field = strings.TrimSpace(m.value)
		}
	case *bool:
		switch word(m.value) {
		case "true", "yes", "y", "1", "да":
			*field = true
		case "false", "no", "n", "0", "нет", "":
			*field = false
		default:
			return errors.New("it must be true or false")
		}
	case *int:
		n, err := strconv.ParseFloat(cmp.Or(strings.TrimSpace(m.value), "0"), 64)
		if err != nil || !(n > -1e15 && n < 1e15) {
			return errors.New("it must be a plain number")
		}
		*field = int(n)
	case *time.Time:
		if strings.TrimSpace(m.value) != "" && m.value != "0001-01-01T00:00:00Z" { // which is how Go writes no time
			*field, err = schedule.ParseTime(m.value, ts)
		}
	case *[]string:
		*field, err = m.list()
	}
	return err
}

// list reads an array, or one string with commas.
func (m member) list() ([]string, error) {
	if m.quoted {
		return strings.FieldsFunc(m.value, func(r rune) bool { return r == ',' || r == ' ' }), nil
	}
	var list []string
	tokens := jsontext.NewDecoder(bytes.NewBufferString(m.value))
	for token, err := tokens.ReadToken(); err == nil; token, err = tokens.ReadToken() {
		switch token.Kind() {
		case '"', '0':
			list = append(list, token.String())
		case '{':
			return nil, errors.New("it must be a list of words")
		}
	}
	return list, nil
}
