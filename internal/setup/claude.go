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
	for _, file := range []struct {
		name, key string
		merge     func(*object) error
	}{
		{".claude/settings.json", "hooks", func(hooks *object) error { return addHooks(hooks, program) }},
		{".mcp.json", "mcpServers", func(servers *object) error {
			if servers.get("ulika") != nil {
				return nil
			}
			return servers.set("ulika", map[string]any{"command": program, "args": []string{"mcp"}})
		}},
	} {
		old, err := disk.Text(w.Path(file.name))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		merged, err := mergeInto(old, file.key, file.merge)
		if err != nil {
			return nil, fmt.Errorf("%s cannot be read, so nothing was written: %w; mend it (JSON has no comments or trailing commas) and run this again", file.name, err)
		} else if merged != nil {
			edits = append(edits, edit{file.name, merged})
		}
	}
	return edits, nil
}

// mergeInto changes one member of a JSON file, and returns nil if that changes nothing.
func mergeInto(old []byte, key string, merge func(*object) error) ([]byte, error) {
	top, err := parseObject(old)
	if err != nil {
		return nil, err
	}
	inner, err := parseObject(top.get(key))
	if err != nil {
		return nil, fmt.Errorf("%q: %w", key, err)
	}
	before := inner.encode()
	if err := merge(&inner); err != nil || bytes.Equal(before, inner.encode()) {
		return nil, err
	}
	if err := top.set(key, inner.encode()); err != nil {
		return nil, err
	}
	merged := top.encode()
	err = merged.Indent(jsontext.WithIndent("  "))
	return append(merged, '\n'), err
}

func addHooks(hooks *object, program string) error {
	command := text.Shell(program) + ` -C "$CLAUDE_PROJECT_DIR" hook`
	for _, event := range hook.Events() {
		var groups []jsontext.Value
		if old := hooks.get(event); old != nil {
			if err := json.Unmarshal(old, &groups); err != nil {
				return fmt.Errorf("hooks.%s is not a list", event)
			}
		}
		if slices.ContainsFunc(groups, func(group jsontext.Value) bool { return callsHook(group, command) }) {
			continue
		}
		group, err := json.Marshal(map[string]any{"hooks": []any{map[string]any{"type": "command", "command": command, "timeout": 30}}}, json.Deterministic(true))
		if err == nil {
			err = hooks.set(event, append(groups, group))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// callsHook reports whether a group already runs `ulika hook`, however it spells the path.
func callsHook(group jsontext.Value, command string) bool {
	type handler struct {
		Command string `json:"command"`
	}
	var parsed struct {
		Hooks []handler `json:"hooks"`
	}
	_ = json.Unmarshal(group, &parsed) // a group of another shape is not ours
	ours := regexp.MustCompile(`\bulika['"]? (?:.* )?hook\b`)
	return slices.ContainsFunc(parsed.Hooks, func(h handler) bool { return h.Command == command || ours.MatchString(h.Command) })
}

// An object is a JSON object that keeps its members in order and as they were written.
type object []member

type member struct {
	name  string
	value jsontext.Value
}

func parseObject(data []byte) (o object, err error) {
	if data = bytes.TrimSpace(data); len(data) == 0 || string(data) == "null" {
		return nil, nil
	}
	var checked map[string]jsontext.Value
	if err := json.Unmarshal(data, &checked); err != nil {
		if bad, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
			return nil, fmt.Errorf("line %d: %w", 1+bytes.Count(data[:min(int(bad.ByteOffset), len(data))], []byte("\n")), bad.Err)
		}
		return nil, errors.New("it is not a JSON object")
	}
	decoder := jsontext.NewDecoder(bytes.NewReader(data))
	for _, err = decoder.ReadToken(); err == nil && decoder.PeekKind() == '"'; err = decoder.SkipValue() {
		name, _ := decoder.ReadToken() // it was read a moment ago
		o = append(o, member{name.String(), checked[name.String()]})
	}
	return o, err
}

func (o *object) get(name string) jsontext.Value {
	if i := slices.IndexFunc(*o, func(m member) bool { return m.name == name }); i >= 0 {
		return (*o)[i].value
	}
	return nil
}

func (o *object) set(name string, value any) error {
	encoded, err := json.Marshal(value, json.Deterministic(true))
	if i := slices.IndexFunc(*o, func(m member) bool { return m.name == name }); i >= 0 {
		(*o)[i].value = encoded
	} else {
		*o = append(*o, member{name, encoded})
	}
	return err
}

func (o *object) encode() jsontext.Value {
	var members [][]byte
	for _, m := range *o {
		name, _ := jsontext.AppendQuote(nil, m.name) // it was read as valid
		members = append(members, slices.Concat(name, []byte(":"), m.value))
	}
	return slices.Concat([]byte("{"), bytes.Join(members, []byte(",")), []byte("}"))
}
