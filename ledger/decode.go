package ledger

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"reflect"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/cespare/xxhash/v2"
	"github.com/go-json-experiment/json/jsontext"

	"ulika/internal/text"
	"ulika/schedule"
)

// A decoder reads lines generously: any spelling of a value that has one
// meaning is accepted. It is not safe for concurrent use.
type decoder struct {
	zone   *time.Location
	fields map[string]int // Event's, by JSON name
	json   jsontext.Decoder
	buffer bytes.Buffer
	pairs  []pair
}

// A pair is a member of the line's object. A string value is unquoted.
type pair struct {
	name, value string
	quoted      bool
}

func newDecoder(zone *time.Location) *decoder {
	d := &decoder{zone: zone, fields: map[string]int{}}
	for field := range reflect.TypeFor[Event]().Fields() {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" {
			d.fields[name] = field.Index[0]
		}
	}
	return d
}

// decode returns nothing for a blank line or an unknown event, and an error
// alone for an unreadable line. An event with an error has lost one field.
func (d *decoder) decode(line string) (*Event, error) {
	line = strings.Trim(line, " \t\r\n\x00\x1a\ufeff\u00a0")
	if line == "" {
		return nil, nil
	}
	if err := d.split(line); err != nil {
		return nil, err
	}
	e := &Event{line: line}
	var ts string
	for _, p := range d.pairs {
		e.hash += xxhash.Sum64String(p.value) * (xxhash.Sum64String(p.name) | 1) // a sum, so key order and spacing do not count
		switch p.name {
		case "ev":
			e.Ev = word(p.value)
		case "ts":
			ts = p.value
		}
	}
	role := roleOf(e.Ev)
	if e.Ev == "" {
		return nil, errors.New(`it has no "ev"`)
	} else if role == skipped {
		return nil, nil
	}
	var err, flaw error
	if e.TS, err = schedule.ParseStamp(ts, d.zone); err != nil {
		return nil, fmt.Errorf(`"ts": %w`, err)
	}
	fields := reflect.ValueOf(e).Elem()
	for _, p := range d.pairs {
		if i, ok := d.fields[p.name]; ok && p.name != "ts" && p.name != "ev" {
			if err := p.store(fields.Field(i).Addr().Interface(), e.TS); err != nil {
				flaw = fmt.Errorf("%q: %w", p.name, err)
			}
		}
	}
	if role != stands {
		if e.ref, _ = splitLabel(e.ID); e.ref == 0 {
			return nil, fmt.Errorf(`"id" is %q, not an id such as M-0142`, text.Short(e.ID, 40))
		}
		e.ID = e.ref.String()
	}
	e.normalize()
	return e, flaw
}

// split checks the line and lists its members, without the null ones.
func (d *decoder) split(line string) error {
	if !utf8.ValidString(line) {
		return errors.New("it is cut short or is not UTF-8; save the file as UTF-8")
	}
	d.buffer.Reset()
	d.buffer.WriteString(line)
	d.json.Reset(&d.buffer, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	d.pairs = d.pairs[:0]
	if token, err := d.json.ReadToken(); err != nil || token.Kind() != '{' {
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
		if _, known := d.fields[name]; !known {
			name = word(name)
		}
		if kind != 'n' {
			d.pairs = append(d.pairs, pair{name, value, kind == '"'})
		}
	}
	if _, err := d.json.ReadToken(); err != nil || int(d.json.InputOffset()) != len(line) {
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
		if strings.TrimSpace(p.value) != "" {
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
	tokens := jsontext.NewDecoder(strings.NewReader(p.value))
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

func word(s string) string { return strings.ToLower(strings.TrimSpace(s)) }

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
func IsBuild(kind string) bool { return word(kind) == "build" || word(kind) == "стройка" }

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
