package setup

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"ulika/internal/disk"
)

// A jsonChange is a change to another program's settings. It keeps their order and their numbers.
type jsonChange struct {
	path   string
	change func(old []byte) ([]byte, error)
}

// editJSON returns an edit for each change that makes a difference, or none if any file cannot be read.
func editJSON(changes ...jsonChange) (edits []edit, err error) {
	for _, c := range changes {
		old, err := readObject(c.path)
		var changed jsontext.Value
		if err == nil {
			changed, err = c.change(old)
		}
		if err == nil && bytes.Equal(changed, old) {
			continue
		} else if err == nil {
			err = changed.Indent(jsontext.WithIndent("  "))
		}
		if err != nil {
			return nil, fmt.Errorf("%s cannot be read, so nothing was written: %w; "+
				"mend it (JSON has no comments or trailing commas) and run this again", c.path, err)
		}
		edits = append(edits, edit{c.path, string(changed) + "\n"})
	}
	return edits, nil
}

// readObject reads a file that holds a JSON object. A missing or empty one is an empty object.
func readObject(path string) ([]byte, error) {
	data, err := disk.Text(path)
	if errors.Is(err, disk.ErrTooBig) { // ~/.claude.json grows with its history
		data, err = os.ReadFile(path)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	} else if data = bytes.TrimSpace(data); len(data) == 0 || string(data) == "null" {
		return []byte("{}"), nil
	}
	var shape struct {
		Hooks   map[string][]jsontext.Value `json:"hooks"`
		Servers map[string]jsontext.Value   `json:"mcpServers"`
	}
	err = json.Unmarshal(data, &shape, jsontext.AllowInvalidUTF8(true)) // JavaScript writes half of a cut emoji
	if bad, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		err = fmt.Errorf("line %d: %w", 1+bytes.Count(data[:min(int(bad.ByteOffset), len(data))], []byte("\n")), bad.Err)
	}
	return data, err
}

// deleteUpward deletes a value, and then each of its parents that is left empty.
func deleteUpward(object []byte, path string, parents ...string) ([]byte, error) {
	object, err := sjson.DeleteBytes(object, path)
	for _, parent := range parents {
		if left := gjson.GetBytes(object, parent+"|@ugly").Raw; err == nil && (left == "[]" || left == "{}") {
			object, err = sjson.DeleteBytes(object, parent)
		}
	}
	return object, err
}
