package settings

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

// A TOMLFile is another program's settings. Its methods cut and paste lines, so that all else stays byte for byte.
type TOMLFile struct {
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

// ChangeTOML is a change to a TOML file.
func ChangeTOML(path string, apply func(*TOMLFile)) Change {
	return Change{path, func(old string) (string, error) {
		f := &TOMLFile{}
		f.load(old)
		if f.err == nil {
			apply(f)
		}
		return f.source, f.err
	}}
}

func (f *TOMLFile) load(source string) {
	f.source = source
	f.values = nil
	f.err = toml.Unmarshal([]byte(source), &f.values)
	if bad, ok := errors.AsType[*toml.DecodeError](f.err); ok {
		line, _ := bad.Position()
		f.err = fmt.Errorf("line %d: %s", line, strings.TrimPrefix(bad.Error(), "toml: "))
	}
}

// Get returns the value of a key, or nil.
func (f *TOMLFile) Get(key ...string) any {
	var value any = f.values
	for _, name := range key {
		table, _ := value.(map[string]any)
		value = table[name]
	}
	return value
}

func (f *TOMLFile) statements() (all []statement) {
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
			s.key = append(s.key, string(name.Data))
			s.keyEnd = int(name.Raw.Offset + name.Raw.Length)
		}
		s.valueEnd = int(node.Raw.Offset + node.Raw.Length)
		if s.header {
			table = s.key
			s.valueEnd = s.keyEnd
		}
		rest, _, _ := strings.Cut(f.source[s.valueEnd:], "\n")
		s.start = strings.LastIndex(f.source[:s.keyEnd], "\n") + 1
		s.end = min(s.valueEnd+len(rest)+1, len(f.source))
		all = append(all, s)
	}
	return all
}

// Quote writes a string as JSON, TOML and Starlark all read it.
func Quote(s string) string {
	quoted, _ := jsontext.AppendQuote(nil, s) // it mends invalid UTF-8
	return string(quoted)
}

// QuoteList is Quote for a list.
func QuoteList(list []string) string {
	var quoted []string
	for _, s := range list {
		quoted = append(quoted, Quote(s))
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}

func dottedKey(key []string) string {
	names := slices.Clone(key)
	for i, name := range names {
		if !regexp.MustCompile(`^[\w-]+$`).MatchString(name) {
			names[i] = Quote(name)
		}
	}
	return strings.Join(names, ".")
}

// SetText gives a key of a table a string, unless it has that one.
func (f *TOMLFile) SetText(table []string, name, value string) {
	if f.Get(append(slices.Clone(table), name)...) != value {
		f.Set(table, name, Quote(value))
	}
}

// AddTexts adds to a key's list the strings that it lacks. A list that holds anything but strings is left alone.
func (f *TOMLFile) AddTexts(table []string, name string, wanted []string) {
	old, _ := f.Get(append(slices.Clone(table), name)...).([]any)
	var list []string
	for _, value := range old {
		text, isText := value.(string)
		if !isText {
			return
		}
		list = append(list, text)
	}
	for _, text := range wanted {
		if !slices.Contains(list, text) {
			list = append(list, text)
		}
	}
	if len(list) > len(old) {
		f.Set(table, name, QuoteList(list))
	}
}

// Set gives a key of a table a value, which is TOML.
func (f *TOMLFile) Set(table []string, name, value string) {
	if f.err != nil {
		return
	}
	newline := newlineOf(f.source)
	key := append(slices.Clone(table), name)
	line := name + " = " + value + newline
	// The line goes after the last of its table, or else under a new header at the end.
	head, tail := f.source, ""
	added := newline + "[" + dottedKey(table) + "]" + newline + line
	inTable := false
	for _, s := range f.statements() {
		if slices.Equal(s.key, key) && !s.header {
			f.load(f.source[:s.keyEnd] + " = " + value + f.source[s.valueEnd:])
			return
		} else if s.header {
			inTable = slices.Equal(s.key, table)
		}
		if inTable {
			head, tail = f.source[:s.end], f.source[s.end:]
			added = line
		}
	}
	if head == "" {
		added = strings.TrimPrefix(added, newline)
	} else if !strings.HasSuffix(head, "\n") {
		head += newline
	}
	f.load(head + added + tail)
	if f.err != nil {
		f.err = fmt.Errorf("%s cannot be added, since a table above it is written inline "+
			"or with dotted keys, not under a [header]",
			dottedKey(key))
	}
}

// Remove takes out a table with all that is in it, and the blank line before each header.
func (f *TOMLFile) Remove(table ...string) {
	if f.err != nil {
		return
	}
	source := f.source
	newline := newlineOf(source)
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
