package ledger

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"
	"github.com/go-json-experiment/json/jsontext"

	"ulika/internal/sys/text"
	"ulika/schedule"
)

// A decoder reads lines leniently: any spelling of a value that has one
// meaning is accepted. It is not safe for concurrent use.
type decoder struct {
	zone    *time.Location
	fields  map[string]field // Event's, by JSON name
	json    jsontext.Decoder
	buffer  bytes.Buffer
	members []member // of the latest line
}

// A field is one of Event's.
type field struct {
	index   int
	ownOnly bool // it is read only from ulika's own lines
}

func newDecoder(zone *time.Location) *decoder {
	d := &decoder{zone: zone, fields: map[string]field{}}
	lastShared, _ := reflect.TypeFor[Event]().FieldByName("UID")
	for f := range reflect.TypeFor[Event]().Fields() {
		if name, _, _ := strings.Cut(f.Tag.Get("json"), ","); name != "" {
			d.fields[name] = field{index: f.Index[0], ownOnly: f.Index[0] > lastShared.Index[0]}
		}
	}
	return d
}

// decode returns nothing for a blank line or an unknown event, and an error
// alone for an unreadable line. An event that comes with an error lacks the field that could not be read.
func (d *decoder) decode(line string) (*Event, error) {
	line = strings.Trim(line, " \t\r\n\x00\x1a\ufeff\u00a0")
	if line == "" {
		return nil, nil
	}
	if err := d.split(line); err != nil {
		return nil, err
	}
	e := &Event{line: line, Ev: word(d.value("ev")), UID: d.value("uid")}
	if e.Ev == "" {
		return nil, errors.New(`it has no "ev"`)
	}
	e.role, _ = e.Type().spec()
	if e.role == ignored {
		return nil, nil
	}
	var err error
	e.TS, err = schedule.ParseStamp(d.value("ts"), d.zone)
	if err != nil {
		return nil, fmt.Errorf(`"ts": %w`, err)
	}
	fieldErr := d.fill(e)
	if e.role != standalone {
		e.ref, _ = splitLabel(e.ID)
		if e.ref == 0 {
			return nil, fmt.Errorf(`"id" is %q, not an id such as M-0142`, text.Short(e.ID, 40))
		}
		e.ID = e.ref.String()
	}
	e.normalize()
	e.hash = d.hash(e)
	return e, fieldErr
}

// value returns that of the latest line's last member with a name, or "".
func (d *decoder) value(name string) string {
	for _, m := range slices.Backward(d.members) {
		if m.name == name {
			return m.value
		}
	}
	return ""
}

// fill stores the latest line's members in an event that has its kind, time and uid. It goes on past one that it cannot read.
func (d *decoder) fill(e *Event) (lastErr error) {
	fields := reflect.ValueOf(e).Elem()
	for _, m := range d.members {
		f, known := d.fields[m.name]
		if !known || f.ownOnly && !e.Own() || m.name == "ts" || m.name == "ev" {
			continue
		}
		if err := m.store(fields.Field(f.index).Addr().Interface(), e.TS); err != nil {
			lastErr = fmt.Errorf("%q: %w", m.name, err)
		}
	}
	return lastErr
}

// hash identifies the latest line's event. Stored events and labels refer to it, so it must never change.
func (d *decoder) hash(e *Event) (sum uint64) {
	if e.Own() {
		return xxhash.Sum64String(e.UID) + xxhash.Sum64String(e.Ev) + uint64(e.TS.Unix())
	}
	for _, m := range d.members { // a sum, so the order of keys and the spacing do not count
		sum += xxhash.Sum64String(m.value) * (xxhash.Sum64String(m.name) | 1)
	}
	return sum
}

// check returns why a line that is about to be written would not be read back whole.
func (d *decoder) check(line string) error {
	e, err := d.decode(line)
	if e == nil || err != nil {
		return err
	}
	_, required := e.Type().spec()
	if required != "" && word(d.value(required)) == "" {
		return fmt.Errorf("it has no %q", required)
	}
	return nil
}

// word normalizes a fixed word, such as a kind or a key.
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
func IsBuild(kind string) bool { return word(kind) == KindBuild || word(kind) == "стройка" }

func (e *Event) normalize() {
	for _, fixed := range []*string{&e.Src, &e.Need, &e.By, &e.Result, &e.ProofResult} {
		*fixed = word(*fixed)
	}
	e.Default = Letter(e.Default)
	e.Choice = cmp.Or(Letter(e.Choice), word(e.Choice))
	e.ChatID = strings.TrimSuffix(e.ChatID, ".0") // a spreadsheet's number
	for i, tag := range e.Tags {
		e.Tags[i] = word(tag)
	}
}
