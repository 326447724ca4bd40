package mcp

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"ulika/internal/sys/disk"
	"ulika/internal/sys/text"
)

// A signature is what a tool takes.
type signature struct {
	name   string
	schema *jsonschema.Schema
	flags  map[string]string // the argument for each flag, since a model that knows the command line may send those
}

// signatureOf reads an input's tags, and adds the folder that the agent works in.
func signatureOf[In any](name string) signature {
	schema, _ := jsonschema.For[In](nil) // an input is plain data
	schema.Properties = disk.OrEmpty(schema.Properties)
	schema.Properties["dir"] = &jsonschema.Schema{Type: "string", Description: "cwd"}
	schema.AdditionalProperties = nil // conform refuses them, in better words
	s := signature{name: name, schema: schema, flags: map[string]string{}}
	for _, field := range reflect.VisibleFields(reflect.TypeFor[In]()) {
		argument, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if schema.Properties[argument] == nil {
			continue
		}
		flag, _, _ := strings.Cut(field.Tag.Get("flag"), ",")
		s.flags[cmp.Or(flag, strings.ReplaceAll(argument, "_", "-"))] = argument
	}
	return s
}

// conform returns a call's arguments as the schema wants them. It takes whatever
// has one meaning, and otherwise says what to pass.
func (s signature) conform(arguments json.RawMessage) (json.RawMessage, error) {
	given := parse(string(arguments))
	if absent(given, s.schema) {
		given = map[string]any{}
	}
	value, err := s.value(given, s.schema, s.name)
	if err != nil {
		return nil, err
	}
	return json.Marshal(value)
}

// value conforms one value, which an error calls by name.
func (s signature) value(given any, schema *jsonschema.Schema, name string) (any, error) {
	kind := kindOf(schema)
	if kind == "array" {
		return s.list(given, schema, name)
	}
	if list, ok := given.([]any); ok && len(list) == 1 {
		given = list[0]
	}
	word, isWord := scalar(given)
	switch kind {
	case "object":
		if isWord {
			given = parse(word)
		}
		if fields, ok := given.(map[string]any); ok {
			return s.object(fields, schema, name)
		}
		return nil, fmt.Errorf("%s takes an object with %s", name, names(schema))
	case "boolean":
		if truth, err := strconv.ParseBool(strings.TrimSpace(fmt.Sprint(given))); err == nil {
			return truth, nil
		}
		return nil, fmt.Errorf("`%s` takes true or false", name)
	case "integer":
		n, err := strconv.ParseFloat(strings.TrimSpace(word), 64)
		if err == nil && n == math.Trunc(n) && math.Abs(n) < 1<<53 {
			return int64(n), nil
		}
		return nil, fmt.Errorf("`%s` takes a whole number", name)
	case "string":
		if !isWord {
			return nil, fmt.Errorf("`%s` takes one string%s", name, hint(schema))
		}
		return word, nil
	}
	return given, nil
}

func (s signature) list(given any, schema *jsonschema.Schema, name string) (any, error) {
	// Models also write a list as JSON in a string. The shell's [ 1 ] is JSON too, but holds a number.
	if word, ok := given.(string); ok {
		inner, isList := parse(word).([]any)
		if isList && !slices.ContainsFunc(inner, isNumber) {
			given = inner
		}
	}
	items, ok := given.([]any)
	if !ok {
		items = []any{given}
	}
	list := []any{}
	for i, item := range items {
		if item == nil {
			continue
		}
		value, err := s.value(item, schema.Items, fmt.Sprintf("item %d of `%s`", i+1, name))
		if err != nil && kindOf(schema.Items) == "string" {
			return nil, fmt.Errorf("`%s` takes a list of strings%s", name, hint(schema))
		}
		if err != nil {
			return nil, err
		}
		list = append(list, value)
	}
	return list, nil
}

func (s signature) object(given map[string]any, schema *jsonschema.Schema, name string) (any, error) {
	fields := map[string]any{}
	for _, key := range slices.Sorted(maps.Keys(given)) {
		flag := strings.ToLower(strings.TrimLeft(key, "-"))
		argument := cmp.Or(s.flags[flag], flag)
		property := schema.Properties[argument]
		switch {
		case absent(given[key], property):
			continue
		case property == nil:
			return nil, fmt.Errorf("%s has no argument %q; it takes %s", name, text.Short(key, 40), names(schema))
		case fields[argument] != nil:
			return nil, fmt.Errorf("%s got `%s` under two names; give it once", name, argument)
		}
		value, err := s.value(given[key], property, argument)
		if err != nil {
			return nil, err
		}
		fields[argument] = value
	}
	var missing []string
	for _, argument := range schema.Required {
		if fields[argument] == nil || isEmptyList(fields[argument]) {
			missing = append(missing, "`"+argument+"`"+hint(schema.Properties[argument]))
		}
	}
	if len(missing) > 0 {
		return nil, fmt.Errorf("%s needs %s", name, strings.Join(missing, ", "))
	}
	return fields, nil
}

// absent reports whether a value is a model's way to leave an argument out.
func absent(given any, schema *jsonschema.Schema) bool {
	return given == nil || isEmptyList(given) || given == "" && kindOf(schema) != "string"
}

func isEmptyList(value any) bool {
	list, isList := value.([]any)
	return isList && len(list) == 0
}

func isNumber(value any) bool {
	_, is := value.(json.Number)
	return is
}

// parse returns nil for what is not JSON. A number keeps its digits, since a chat's id is long.
func parse(data string) any {
	if !json.Valid([]byte(data)) {
		return nil
	}
	decoder := json.NewDecoder(strings.NewReader(data))
	decoder.UseNumber()
	var value any
	_ = decoder.Decode(&value) // it is valid
	return value
}

// scalar returns a string, or a number as it was written.
func scalar(given any) (string, bool) {
	if number, ok := given.(json.Number); ok {
		return strings.TrimSuffix(number.String(), ".0"), true
	}
	word, ok := given.(string)
	return word, ok
}

func kindOf(schema *jsonschema.Schema) string {
	switch {
	case schema == nil:
		return ""
	case schema.Items != nil: // its type is null or array
		return "array"
	}
	return schema.Type
}

// names lists an object's arguments, as its input declares them.
func names(schema *jsonschema.Schema) string {
	all := slices.Clone(schema.PropertyOrder)
	if schema.Properties["dir"] != nil {
		all = append(all, "dir")
	}
	return strings.Join(all, ", ")
}

// hint says in brackets what an argument holds, if its schema does.
func hint(schema *jsonschema.Schema) string {
	if kindOf(schema.Items) == "object" {
		return " (a list of objects with " + names(schema.Items) + ")"
	}
	if schema.Description == "" {
		return ""
	}
	return " (" + schema.Description + ")"
}
