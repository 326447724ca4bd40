package settings

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/tailscale/hujson"
	"github.com/tidwall/gjson"
)

const blanks = " \t\r\n"

// A JSONFile is another program's settings. Its methods cut and paste text, so that all
// else stays byte for byte. A path is names and indexes with dots between them.
type JSONFile struct {
	source string
	plain  string // the source with its comments blanked, so that offsets hold in both
	tree   hujson.Value
	err    error // the first, after which nothing changes
}

// ChangeJSON is a change to a file that holds a JSON object, with no comments.
func ChangeJSON(path string, apply func(*JSONFile)) Change { return changeJSON(path, false, apply) }

// changeJSON is ChangeJSON for any such file. comments says whether its program allows them.
func changeJSON(path string, comments bool, apply func(*JSONFile)) Change {
	return Change{path, func(old string) (string, error) {
		source := old
		if trimmed := strings.Trim(old, blanks); trimmed == "" || trimmed == "null" {
			source = "{}\n"
		}
		f := &JSONFile{}
		f.load(source)
		if f.err != nil {
			return "", f.err
		}
		if err := f.check(comments); err != nil {
			return "", err
		}
		apply(f)
		if f.source == source {
			return old, f.err
		}
		return f.source, f.err
	}}
}

func (f *JSONFile) load(source string) {
	if f.err != nil {
		return
	}
	f.source = source
	f.tree, f.err = hujson.Parse([]byte(source + "\n")) // a last comment needs its newline
	if f.err != nil {
		f.err = errors.New(strings.TrimPrefix(f.err.Error(), "hujson: "))
		return
	}
	plain := f.tree.Clone()
	plain.Standardize()
	f.plain = plain.String()
}

// check refuses what the file's own program would, and hooks or servers of another shape.
func (f *JSONFile) check(comments bool) error {
	for at := range len(f.source) {
		if !comments && f.source[at] != f.plain[at] {
			return fmt.Errorf("line %d: JSON has no comments or trailing commas", 1+strings.Count(f.source[:at], "\n"))
		}
	}
	var shape struct {
		Hooks   map[string]jsontext.Value `json:"hooks"`
		Servers map[string]jsontext.Value `json:"mcpServers"`
	}
	return json.Unmarshal([]byte(f.plain), &shape, jsontext.AllowInvalidUTF8(true)) // JavaScript writes half of a cut emoji
}

// Get returns the value at a path.
func (f *JSONFile) Get(path string) gjson.Result { return gjson.Get(f.plain, path) }

func (f *JSONFile) find(path string) *hujson.Value {
	if path == "" {
		return &f.tree
	}
	return f.tree.Find("/" + strings.ReplaceAll(path, ".", "/"))
}

// splitPath returns the path of a value's parent, and its name there.
func splitPath(path string) (parent, name string) {
	dot := strings.LastIndex(path, ".")
	return path[:max(dot, 0)], path[dot+1:]
}

// Set gives a path a value, and makes the objects above it.
func (f *JSONFile) Set(path string, value any) {
	parent, name := splitPath(path)
	if old := f.find(path); old != nil {
		if raw := f.render(value); raw != f.Get(path).Raw {
			f.load(f.source[:old.StartOffset] + raw + f.source[old.EndOffset:])
		}
	} else if f.Get(parent).Type == gjson.Null && parent != "" {
		f.Set(parent, map[string]any{name: value})
	} else {
		f.insert(parent, '{', f.render(name)+": ", value)
	}
}

// Add puts a value at the end of an array, and makes the array if need be.
func (f *JSONFile) Add(path string, value any) {
	if f.Get(path).Type == gjson.Null {
		f.Set(path, []any{value})
	} else {
		f.insert(path, '[', "", value)
	}
}

func (f *JSONFile) render(value any, options ...json.Options) string {
	raw, err := json.Marshal(value, append(options, json.Deterministic(true))...)
	f.err = cmp.Or(f.err, err)
	return string(raw)
}

// insert adds a last member to an object or an array, laid out as the file is.
func (f *JSONFile) insert(path string, kind hujson.Kind, label string, value any) {
	parent := f.find(path)
	if parent == nil || parent.Value.Kind() != kind {
		f.err = cmp.Or(f.err, fmt.Errorf("%s should begin with %c", cmp.Or(path, "the file"), kind))
		return
	}
	opening, closing := parent.StartOffset, parent.EndOffset-1
	lastValue := len(strings.TrimRight(f.plain[:closing], blanks))
	lastComment := len(strings.TrimRight(f.source[:closing], blanks))
	empty := lastValue == opening+1
	oneLine := !strings.Contains(f.source[opening:closing], "\n")
	comma := ","
	member := " " + label + f.render(value)
	if empty || strings.HasPrefix(strings.TrimLeft(f.source[lastValue:], blanks), ",") {
		comma = ""
	}
	if empty || !oneLine {
		line := f.source[strings.LastIndex(f.source[:opening], "\n")+1:]
		outer := line[:len(line)-len(strings.TrimLeft(line, " \t"))]
		step := cmp.Or(strings.TrimPrefix(regexp.MustCompile(`\n[ \t]+`).FindString(f.source), "\n"), "  ")
		member = "\n" + outer + step + label + f.render(value, jsontext.WithIndent(step), jsontext.WithIndentPrefix(outer+step))
		if oneLine {
			member += "\n" + outer
		}
	}
	member = strings.ReplaceAll(member, "\n", newlineOf(f.source))
	f.load(f.source[:lastValue] + comma + f.source[lastValue:lastComment] + member + f.source[lastComment:])
}

// Remove takes out a value, and then each parent that is left with nothing, not even a comment.
func (f *JSONFile) Remove(path string) {
	value := f.find(path)
	if value == nil || f.err != nil {
		return
	}
	parent, _ := splitPath(path)
	from, to := value.StartOffset, value.EndOffset
	if object, ok := f.find(parent).Value.(*hujson.Object); ok {
		for _, member := range object.Members {
			if member.Value.StartOffset == value.StartOffset {
				from = member.Name.StartOffset
			}
		}
	}
	before, after := strings.TrimRight(f.source[:from], blanks), f.source[to:]
	previous := len(strings.TrimRight(f.plain[:from], blanks)) - 1
	next := len(f.plain) - len(strings.TrimLeft(f.plain[to:], blanks))
	afterComment := len(before) > previous+1
	if f.plain[previous] == ',' {
		before = before[:previous] + before[previous+1:]
	} else if f.plain[next] == ',' {
		after = f.source[to:next] + f.source[next+1:]
	}
	if afterComment && !strings.HasPrefix(after, newlineOf(f.source)) { // or a line comment would swallow what follows
		before += newlineOf(f.source)
	}
	f.load(before + after)
	if left := f.find(parent); f.err == nil && strings.Trim(f.source[left.StartOffset+1:left.EndOffset-1], blanks) == "" {
		if parent == "" {
			f.load(f.source[:left.StartOffset+1] + f.source[left.EndOffset-1:])
		} else {
			f.Remove(parent)
		}
	}
}
