package setup

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

// A tomlFile is another program's settings. Its methods cut and paste lines, so that all else stays byte for byte.
type tomlFile struct {
	source string
	values map[string]any
	err    error // the first, after which nothing changes
}

// A statement is a table's header, or a key with its value.
type statement struct {
	key        []string // from the top of the file
	header     bool
	start, end int // of its whole lines
	keyEnd     int
	valueEnd   int
}

func changeTOML(path string, apply func(*tomlFile)) change {
	return change{path, func(old string) (string, error) {
		f := &tomlFile{}
		if f.load(old); f.err == nil {
			apply(f)
		}
		return f.source, f.err
	}}
}

func (f *tomlFile) load(source string) {
	f.source, f.values = source, nil
	f.err = toml.Unmarshal([]byte(source), &f.values)
	if bad, ok := errors.AsType[*toml.DecodeError](f.err); ok {
		line, _ := bad.Position()
		f.err = fmt.Errorf("line %d: %s", line, strings.TrimPrefix(bad.Error(), "toml: "))
	}
}

// get returns the value of a key, or nil.
func (f *tomlFile) get(key ...string) any {
	var value any = f.values
	for _, name := range key {
		table, _ := value.(map[string]any)
		value = table[name]
	}
	return value
}

func (f *tomlFile) statements() (all []statement) {
	var parser unstable.Parser
	var table []string
	for parser.Reset([]byte(f.source)); parser.NextExpression(); {
		node := parser.Expression()
		s := statement{header: node.Kind != unstable.KeyValue}
		if !s.header {
			s.key = slices.Clone(table)
		}
		for names := node.Key(); names.Next(); {
			name := names.Node()
			s.key, s.keyEnd = append(s.key, string(name.Data)), int(name.Raw.Offset+name.Raw.Length)
		}
		if s.valueEnd = int(node.Raw.Offset + node.Raw.Length); s.header {
			table, s.valueEnd = s.key, s.keyEnd
		}
		rest, _, _ := strings.Cut(f.source[s.valueEnd:], "\n")
		s.start, s.end = strings.LastIndex(f.source[:s.keyEnd], "\n")+1, min(s.valueEnd+len(rest)+1, len(f.source))
		all = append(all, s)
	}
	return all
}

// quote writes a string as JSON, TOML and Starlark all read it.
func quote(s string) string {
	quoted, _ := jsontext.AppendQuote(nil, s) // it mends invalid UTF-8
	return string(quoted)
}

func quoteList(list []string) string {
	var quoted []string
	for _, s := range list {
		quoted = append(quoted, quote(s))
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}

func dottedKey(key []string) string {
	names := slices.Clone(key)
	for i, name := range names {
		if !regexp.MustCompile(`^[\w-]+$`).MatchString(name) {
			names[i] = quote(name)
		}
	}
	return strings.Join(names, ".")
}

// setText gives a key of a table a string, unless it has that one.
func (f *tomlFile) setText(table []string, name, value string) {
	if f.get(append(slices.Clone(table), name)...) != value {
		f.set(table, name, quote(value))
	}
}

// set gives a key of a table a value, which is TOML.
func (f *tomlFile) set(table []string, name, value string) {
	if f.err != nil {
		return
	}
	newline, key := newlineOf(f.source), append(slices.Clone(table), name)
	head, tail, line := f.source, "", name+" = "+value+newline
	added, inTable := newline+"["+dottedKey(table)+"]"+newline+line, false
	for _, s := range f.statements() {
		if slices.Equal(s.key, key) && !s.header {
			f.load(f.source[:s.keyEnd] + " = " + value + f.source[s.valueEnd:])
			return
		} else if s.header {
			inTable = slices.Equal(s.key, table)
		}
		if inTable {
			head, added, tail = f.source[:s.end], line, f.source[s.end:]
		}
	}
	if head == "" {
		added = strings.TrimPrefix(added, newline)
	} else if !strings.HasSuffix(head, "\n") {
		head += newline
	}
	if f.load(head + added + tail); f.err != nil {
		f.err = fmt.Errorf("%s cannot be added, since a table above it is written inline or with dotted keys, not under a [header]", dottedKey(key))
	}
}

// remove takes out a table with all that is in it, and the blank line before each header.
func (f *tomlFile) remove(table ...string) {
	if f.err != nil {
		return
	}
	source, newline := f.source, newlineOf(f.source)
	for _, s := range slices.Backward(f.statements()) {
		if len(s.key) >= len(table) && slices.Equal(s.key[:len(table)], table) {
			if s.header && strings.HasSuffix(newline+source[:s.start], newline+newline) {
				s.start -= len(newline)
			}
			source = source[:s.start] + source[s.end:]
		}
	}
	f.load(source)
}
