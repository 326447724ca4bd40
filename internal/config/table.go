package config

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/agnivade/levenshtein"
	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"ulika/internal/sys/command"
	"ulika/internal/sys/text"
	"ulika/schedule"
)

// An Error is one fault in the settings. Its text ends with the fix.
type Error struct {
	Line int
	Key  string
	Text string
}

func (e *Error) Error() string {
	place := FileName
	if e.Line > 0 {
		place += ":" + strconv.Itoa(e.Line)
	}
	if e.Key != "" {
		place += ": " + e.Key
	}
	return place + ": " + e.Text
}

// A document is the settings file while it is read. Reading goes on past a
// fault, so that all are reported at once and the valid keys are still known.
type document struct {
	source []byte
	tables []*table
	faults []*Error
}

// A table hands out its values by key, and so learns which keys are right.
//
// go-toml's strict decoding into a struct cannot do this job. It stops at the
// first value of a wrong type and loses every key after it, the owner included.
// It also takes [watch] for [[watch]], and lets TIMEZONE silently override timezone.
type table struct {
	doc    *document
	path   string // such as "watch.2."
	name   string // as an error calls it
	values map[string]any
	known  []string
}

func parseDocument(source []byte) (*document, *table) {
	doc := &document{source: source}
	var values map[string]any
	if err := toml.Unmarshal(source, &values); err != nil {
		const fix = `write key = "text" with straight quotes and plain spaces, each key once, and save as UTF-8 with LF or CRLF`
		fault := &Error{Text: strings.TrimPrefix(err.Error(), "toml: ") + "; " + fix}
		if bad, ok := errors.AsType[*toml.DecodeError](err); ok {
			fault.Line, _ = bad.Position()
		}
		doc.faults = append(doc.faults, fault)
		values = nil
	}
	return doc, doc.table("", "", values)
}

func (d *document) table(path, name string, values map[string]any) *table {
	t := &table{doc: d, path: path, name: name, values: values}
	d.tables = append(d.tables, t)
	return t
}

// line returns where a key stands, or failing that its table.
func (d *document) line(path string) int {
	offsets := map[string]uint32{}
	counts := map[string]int{} // of each array's tables so far
	prefix := ""
	var parser unstable.Parser
	for parser.Reset(d.source); parser.NextExpression(); {
		node := parser.Expression()
		var parts []string
		var offset uint32
		for keys := node.Key(); keys.Next(); {
			parts = append(parts, string(keys.Node().Data))
			offset = keys.Node().Raw.Offset
		}
		key := strings.Join(parts, ".")
		switch node.Kind {
		case unstable.ArrayTable:
			counts[key]++
			if counts[key] == 1 {
				offsets[key] = offset
			}
			key = fmt.Sprint(key, ".", counts[key])
			prefix = key + "."
		case unstable.Table:
			prefix = key + "."
		default:
			key = prefix + key
		}
		offsets[key] = offset
	}
	for ; path != ""; path = path[:max(0, strings.LastIndex(path, "."))] {
		if offset, ok := offsets[path]; ok { // counting lines for every key would take quadratic time
			return 1 + bytes.Count(d.source[:offset], []byte("\n"))
		}
	}
	return 0
}

// finish returns all faults, with misspelt keys first since they explain the rest.
func (d *document) finish() error {
	const most = 20
	others := d.faults
	d.faults = nil
	for _, t := range d.tables {
		for _, key := range slices.Sorted(maps.Keys(t.values)) {
			if !slices.Contains(t.known, key) && len(d.faults) < most {
				t.fail(key, "no such key; %s", t.suggest(key))
			}
		}
	}
	var faults []error
	for _, fault := range append(d.faults, others...) {
		faults = append(faults, fault)
	}
	return errors.Join(faults[:min(len(faults), most)]...)
}

func (t *table) suggest(key string) string {
	if strings.Contains(strings.ToLower(key), "token") {
		return "the token never goes in this file: remove it, and run `ulika pair` or set ULIKA_TOKEN"
	}
	nearest := Nearest(key, t.known)
	for _, other := range t.doc.tables {
		if slices.Contains(other.known, key) && distance(key, nearest) > 1 {
			if other.path == "" {
				return "move it to the top of the file, above every [section]"
			}
			return "move it under " + other.name
		}
	}
	return fmt.Sprintf("did you mean %q?", nearest)
}

// Nearest returns the one of some names that is most like a mistyped one.
func Nearest(typed string, names []string) string {
	return slices.MinFunc(names, func(a, b string) int { return distance(typed, a) - distance(typed, b) })
}

func distance(typed, name string) int {
	return levenshtein.ComputeDistance(strings.ToLower(text.Cut(typed, 60)), strings.ToLower(name))
}

func (t *table) fail(key, format string, args ...any) {
	const most = 50
	if len(t.doc.faults) < most {
		name := text.OneLine(t.name + " " + text.Short(key, 40))
		t.doc.faults = append(t.doc.faults, &Error{t.doc.line(t.path + key), name, fmt.Sprintf(format, args...)})
	}
}

// check records an error against a key, and reports whether there was none.
func (t *table) check(key string, err error) bool {
	if err != nil {
		t.fail(key, "%v", err)
	}
	return err == nil
}

func (t *table) get(key string) any {
	t.known = append(t.known, key)
	return t.values[key]
}

func (t *table) text(key, fallback string) string {
	switch value := t.get(key).(type) {
	case nil:
	case string:
		return strings.TrimSpace(value)
	case int64:
		return strconv.FormatInt(value, 10)
	default:
		t.fail(key, "must be text in quotes")
	}
	return fallback
}

func (t *table) number(key string, fallback int64) int64 {
	n, err := strconv.ParseInt(cmp.Or(t.text(key, ""), fmt.Sprint(fallback)), 10, 64)
	if err != nil {
		t.fail(key, "must be a whole number")
		return fallback
	}
	return n
}

// count reads a number that is at least one.
func (t *table) count(key string, fallback int) int {
	n := t.number(key, int64(fallback))
	if n < 1 || n > 100 {
		t.fail(key, "must be a whole number from 1 to 100")
		return fallback
	}
	return int(n)
}

func (t *table) flag(key string, fallback bool) bool {
	if t.get(key) == nil {
		return fallback
	}
	value, err := strconv.ParseBool(fmt.Sprint(t.values[key]))
	if err != nil {
		t.fail(key, "must be true or false")
		return fallback
	}
	return value
}

// list reads an array of text, or one text as a list of one.
func (t *table) list(key string, fallback ...string) []string {
	values, ok := t.get(key).([]any)
	if t.values[key] == nil {
		return fallback
	}
	if !ok {
		values = []any{t.values[key]}
	}
	var list []string
	for _, value := range values {
		item, ok := value.(string)
		if !ok {
			t.fail(key, `must be a list of text, such as ["one", "two"]`)
			return fallback
		}
		list = append(list, item)
	}
	return list
}

func (t *table) tags(key string, fallback ...string) []string {
	return text.Tags(t.list(key, fallback...))
}

func (t *table) choice(key, fallback string, choices ...string) string {
	value := strings.ToLower(t.text(key, fallback))
	if value != fallback && !slices.Contains(choices, value) {
		t.fail(key, "%q is not one of: %s", text.Short(value, 40), strings.Join(choices, ", "))
		return fallback
	}
	return value
}

func (t *table) period(key string, fallback time.Duration) time.Duration {
	if value := t.text(key, ""); value != "" {
		if period, err := schedule.ParsePeriod(value); t.check(key, err) {
			return period
		}
	}
	return fallback
}

func (t *table) slot(key, fallback string, zone *time.Location) schedule.Slot {
	slot, err := schedule.ParseSlot(t.text(key, fallback), zone)
	if !t.check(key, err) {
		slot, _ = schedule.ParseSlot(fallback, zone) // the defaults parse
	}
	return slot
}

func (t *table) zone(key string, fallback *time.Location) *time.Location {
	name := t.text(key, "")
	if name == "" {
		return fallback
	}
	zone, err := time.LoadLocation(name)
	if err != nil {
		t.fail(key, `%q is not a time zone; write its full name, such as "Asia/Tashkent" or "Europe/Berlin"`,
			text.Short(name, 40))
		return fallback
	}
	return zone
}

func (t *table) url(key, fallback string) string {
	address := cmp.Or(t.text(key, ""), fallback)
	if address != "" {
		t.check(key, command.CheckURL(address)) // a bad address is kept: the default one may be the wrong server
	}
	return address
}

func (t *table) section(key string) *table {
	values, ok := t.get(key).(map[string]any)
	if !ok && t.values[key] != nil {
		t.fail(key, "must be a section that begins with the line [%s]", key)
	}
	return t.doc.table(key+".", "["+key+"]", values)
}
