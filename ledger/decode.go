package ledger

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"
	"github.com/go-json-experiment/json/jsontext"

	"ulika/internal/text"
	"ulika/schedule"
)

// A decoder reads lines generously: any spelling of a value that has one
// meaning is accepted. It is not safe for concurrent use.
type decoder struct {
	zone   *time.Location
	fields map[string]field // Event's, by JSON name
	json   jsontext.Decoder
	buffer bytes.Buffer
	pairs  []pair
	spare  []*Event // to use again, which saves most of a long read's allocation
}

// A pair is a member of the line's object. A string value is unquoted.
type pair struct {
	name, value string
	quoted      bool
	field
}

// A field is a member's place in Event, or -1, and the hash of its name.
type field struct {
	index int
	hash  uint64
}

func newDecoder(zone *time.Location) *decoder {
	d := &decoder{zone: zone, fields: map[string]field{}}
	for f := range reflect.TypeFor[Event]().Fields() {
		if name, _, _ := strings.Cut(f.Tag.Get("json"), ","); name != "" {
			d.fields[name] = field{f.Index[0], xxhash.Sum64String(name)}
		}
	}
	return d
}

// fork returns a decoder for another goroutine.
func (d *decoder) fork(spare []*Event) *decoder {
	return &decoder{zone: d.zone, fields: d.fields, spare: spare}
}

// decode returns nothing for a blank line or an unknown event, and an error
// alone for an unreadable line. An event with an error has lost one field.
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
		if p.index >= 0 && p.name != "ts" && p.name != "ev" {
			if err := p.store(fields.Field(p.index).Addr().Interface(), e.TS); err != nil {
				flaw = fmt.Errorf("%q: %w", p.name, err)
			}
		}
	}
	if role != stands {
		if e.ref, _ = splitLabel(e.ID); e.ref == 0 {
			return nil, fmt.Errorf(`"id" is %q, not an id such as M-0142`, text.Short(e.ID, 40))
		}
		if !e.ref.spells(e.ID) {
			e.ID = e.ref.String()
		}
	}
	e.normalize()
	return e, flaw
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
