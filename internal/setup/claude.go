package setup

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"ulika/internal/config"
	"ulika/internal/disk"
	"ulika/internal/hook"
	"ulika/internal/text"
)

// An edit is the new content of a file.
type edit struct {
	name string
	data []byte
}

// claudeEdits works out how Claude Code's settings must change, and writes nothing.
func claudeEdits(w *config.Workspace, program string) (edits []edit, err error) {
	for _, name := range []string{".claude/settings.json", ".mcp.json"} {
		old, err := readObject(w.Path(name))
		changed := old
		if err == nil && name != ".mcp.json" {
			changed, err = addHooks(old, text.Shell(program)+` -C "$CLAUDE_PROJECT_DIR" hook`)
		} else if err == nil && !gjson.GetBytes(old, "mcpServers.ulika").Exists() {
			changed, err = sjson.SetBytes(old, "mcpServers.ulika", map[string]any{"command": program, "args": []string{"mcp"}})
		}
		if err != nil {
			return nil, fmt.Errorf("%s cannot be read, so nothing was written: %w; mend it (JSON has no comments or trailing commas) and run this again", name, err)
		} else if merged := jsontext.Value(changed); !bytes.Equal(changed, old) && merged.Indent(jsontext.WithIndent("  ")) == nil {
			edits = append(edits, edit{name, append(merged, '\n')})
		}
	}
	return edits, nil
}

// readObject reads a file that holds a JSON object. A missing or empty one is an empty object.
func readObject(path string) ([]byte, error) {
	data, err := disk.Text(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	} else if data = bytes.TrimSpace(data); len(data) == 0 || string(data) == "null" {
		return []byte("{}"), nil
	}
	var shape struct {
		Hooks   map[string][]jsontext.Value `json:"hooks"`
		Servers map[string]jsontext.Value   `json:"mcpServers"`
	}
	err = json.Unmarshal(data, &shape)
	if bad, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		err = fmt.Errorf("line %d: %w", 1+bytes.Count(data[:min(int(bad.ByteOffset), len(data))], []byte("\n")), bad.Err)
	}
	return data, err
}

// addHooks adds a command to each event that does not run `ulika hook` yet, however it spells the path.
func addHooks(settings []byte, command string) (_ []byte, err error) {
	ours := regexp.MustCompile(`\bulika['"]? (?:.* )?hook\b`)
	calls := func(old gjson.Result) bool { return old.Str == command || ours.MatchString(old.Str) }
	group := map[string]any{"hooks": []any{map[string]any{"type": "command", "command": command, "timeout": 30}}}
	for _, event := range hook.Events() {
		if err == nil && !slices.ContainsFunc(gjson.GetBytes(settings, "hooks."+event+".#.hooks.#.command|@flatten").Array(), calls) {
			settings, err = sjson.SetBytes(settings, "hooks."+event+".-1", group)
		}
	}
	return settings, err
}
