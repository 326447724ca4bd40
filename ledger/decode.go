package ledger

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/cespare/xxhash/v2"
	"github.com/go-json-experiment/json/jsontext"

	"ulika/internal/sys/text"
	"ulika/schedule"
)

// A decoder reads lines leniently: any spelling of a value that has one
// meaning is accepted. It is not safe for concurrent use.
type decoder struct {
	zone   *time.Location
	fields map[string]field // Event's, by JSON name
	json   jsontext.Decoder
	buffer bytes.Buffer
	pairs  []pair
	spare  []*Event // to reuse; with a sync.Pool, BenchmarkFirstRead takes about 15% more CPU time
}

// A pair is a member of the line's object. A string value is unquoted.
type pair struct {
	name, value string
	quoted      bool
	field
}

// A field is a member's index in Event, or -1 if it has none, and the hash of its name.
type field struct {
	index   int
	hash    uint64
	ownOnly bool
}

func newDecoder(zone *time.Location) *decoder {
	d := &decoder{zone: zone, fields: map[string]field{}}
	lastShared, _ := reflect.TypeFor[Event]().FieldByName("UID")
	for f := range reflect.TypeFor[Event]().Fields() {
		if name, _, _ := strings.Cut(f.Tag.Get("json"), ","); name != "" {
			d.fields[name] = field{f.Index[0], xxhash.Sum64String(name), f.Index[0] > lastShared.Index[0]}
		}
	}
	return d
}

// fork returns a decoder for another goroutine, which takes over the spare events.
func (d *decoder) fork() *decoder {
	fork := &decoder{zone: d.zone, fields: d.fields, spare: d.spare}
	d.spare = nil
	return fork
}

// reserve makes room for some events in one piece, which takes less time and memory than one by one.
func (d *decoder) reserve(count int) {
	events := make([]Event, count)
	d.spare = slices.Grow(d.spare, count)
	for i := range slices.Backward(events) {
		d.spare = append(d.spare, &events[i])
	}
}

// decode returns nothing for a blank line or an unknown event, and an error
// alone for an unreadable line. An event that comes with an error lacks the field that could not be read.
func (d *decoder) decode(line string) (*Event, error) {
	if line = strings.TrimSuffix(line, "\n"); !strings.HasPrefix(line, "{") || !strings.HasSuffix(line, "}") {
		line = strings.Trim(line, " \t\r\n\x00\x1a\ufeff\u00a0")
	}
	if line == "" {
		return nil, nil
	}
	if err := d.split(line); err != nil {
		return nil, err
	}
	var e *Event
	if last := len(d.spare) - 1; last >= 0 {
		e, d.spare = d.spare[last], d.spare[:last]
		*e = Event{}
	} else {
		e = &Event{}
	}
	e.line = line
	var ts string
	for _, p := range d.pairs {
		e.hash += xxhash.Sum64String(p.value) * (p.hash | 1) // a sum, so key order and spacing do not count
		switch p.name {
		case "ev":
			e.Ev = word(p.value)
		case "ts":
			ts = p.value
		case "uid":
			e.UID = p.value
		}
	}
	if e.role, _ = e.Type().spec(); e.Ev == "" {
		return nil, errors.New(`it has no "ev"`)
	} else if e.role == ignored {
		return nil, nil
	}
	var err, fieldErr error
	if e.TS, err = schedule.ParseStamp(ts, d.zone); err != nil {
		return nil, fmt.Errorf(`"ts": %w`, err)
	}
	fields := reflect.ValueOf(e).Elem()
	for _, p := range d.pairs {
		if p.index >= 0 && (!p.ownOnly || e.Own()) && p.name != "ts" && p.name != "ev" {
			if err := p.store(fields.Field(p.index).Addr().Interface(), e.TS); err != nil {
				fieldErr = fmt.Errorf("%q: %w", p.name, err)
			}
		}
	}
	if e.role != standalone {
		if e.ref, _ = splitLabel(e.ID); e.ref == 0 {
			return nil, fmt.Errorf(`"id" is %q, not an id such as M-0142`, text.Short(e.ID, 40))
		}
		if !e.ref.isCanonical(e.ID) {
			e.ID = e.ref.String()
		}
	}
	e.normalize()
	return e, fieldErr
}

// check returns why a line that is about to be written would not be read back whole.
func (d *decoder) check(line string) error {
	e, err := d.decode(line)
	if e == nil || err != nil {
		return err
	}
	_, required := e.Type().spec()
	if required != "" && !slices.ContainsFunc(d.pairs, func(p pair) bool { return p.name == required && word(p.value) != "" }) {
		return fmt.Errorf("it has no %q", required)
	}
	return nil
}

func (p pair) store(field any, ts time.Time) (err error) {
	switch field := field.(type) {
	case *string:
		if !p.quoted && (p.value[0] == '{' || p.value[0] == '[') {
			return errors.New("it must be text")
		} else if p.quoted || p.value != "false" {
			*field = strings.TrimSpace(p.value)
		}
	case *bool:
		switch word(p.value) {
		case "true", "yes", "y", "1", "да":
			*field = true
		case "false", "no", "n", "0", "нет", "":
			*field = false
		default:
			return errors.New("it must be true or false")
		}
	case *int:
		n, err := strconv.ParseFloat(cmp.Or(strings.TrimSpace(p.value), "0"), 64)
		if err != nil || !(n > -1e15 && n < 1e15) {
			return errors.New("it must be a plain number")
		}
		*field = int(n)
	case *time.Time:
		if strings.TrimSpace(p.value) != "" && p.value != "0001-01-01T00:00:00Z" { // which is how Go writes no time
			*field, err = schedule.ParseTime(p.value, ts)
		}
	case *[]string:
		*field, err = p.list()
	}
	return err
}

// list reads an array, or one string with commas.
func (p pair) list() ([]string, error) {
	if p.quoted {
		return strings.FieldsFunc(p.value, func(r rune) bool { return r == ',' || r == ' ' }), nil
	}
	var list []string
	tokens := jsontext.NewDecoder(bytes.NewBufferString(p.value)) // which it reads in place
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

// word normalizes a fixed word, such as a kind or a key.
func word(s string) string {
	if s == "" { // as most fields of any event are
		return s
	}
	return strings.ToLower(strings.TrimSpace(s))
}

// Letter reads a choice between two branches: a, b, а, б, 1 or 2. It returns
// "a", "b" or "".
func Letter(s string) string {
	switch word(s) {
	case "a", "а", "1":
		return "a"
	case "b", "б", "2":
		return "b"
	}
	return ""
}

// IsBuild reports whether a task's kind means a build. Any other word is a move.
func IsBuild(kind string) bool { return word(kind) == KindBuild || word(kind) == "стройка" }

func (e *Event) normalize() {
	e.Src, e.Need, e.By, e.Result, e.ProofResult = word(e.Src), word(e.Need), word(e.By), word(e.Result), word(e.ProofResult)
	e.Default, e.Choice = Letter(e.Default), cmp.Or(Letter(e.Choice), word(e.Choice))
	e.ChatID = strings.TrimSuffix(e.ChatID, ".0") // a spreadsheet's number
	for i, tag := range e.Tags {
		e.Tags[i] = word(tag)
	}
	if e.Own() {
		e.hash = xxhash.Sum64String(e.UID) + xxhash.Sum64String(e.Ev) + uint64(e.TS.Unix())
	}
}

// split checks the line and lists its members, without the null ones.
func (d *decoder) split(line string) error {
	if !utf8.ValidString(line) {
		return errors.New("it is cut short or is not UTF-8; save the file as UTF-8")
	} else if d.splitPlain(line) {
		return nil
	}
	return d.splitJSON(line)
}

// splitPlain is the fast path for nearly every line: a flat object with no escapes. It reports false for
// any other line. With splitJSON alone, BenchmarkFirstRead executes about 40% more instructions.
func (d *decoder) splitPlain(line string) bool {
	d.pairs = d.pairs[:0]
	for _, c := range []byte(line) {
		if c < ' ' {
			return false
		}
	}
	for rest, separator := line, byte('{'); len(rest) > 1 && rest[0] == separator; separator = ',' {
		name, after, ok := quoted(strings.TrimPrefix(rest[1:], " "))
		if !ok || after == "" || after[0] != ':' {
			return false
		}
		rest = strings.TrimPrefix(after[1:], " ")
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
			return !strings.Contains(line, `\`)
		}
	}
	return false
}

func quoted(s string) (inside, after string, ok bool) {
	if s == "" || s[0] != '"' {
		return "", "", false
	}
	end := 1 + strings.IndexByte(s[1:], '"')
	return s[min(1, end):end], s[end+1:], end > 0
}

func scalar(s string) bool {
	return s == "null" || s == "true" || s == "false" || s != "" && digits(s) && (s[0] != '0' || s == "0")
}

func (d *decoder) add(name, value string, quoted bool) {
	known, ok := d.fields[name]
	if !ok {
		name = word(name)
		if known, ok = d.fields[name]; !ok {
			known = field{index: -1, hash: xxhash.Sum64String(name)}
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
