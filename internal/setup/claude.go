package setup

import (
	"cmp"
	"os"
	"path/filepath"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"ulika/internal/config"
	"ulika/internal/disk"
	"ulika/internal/text"
)

const (
	claudeSkill  = "skills/ulika/SKILL.md"
	claudeServer = "mcpServers.ulika"
)

// claudeCode is the agentProgram of that name.
type claudeCode struct{ env func(string) string }

func (claudeCode) Name() string { return "Claude Code" }

func (c claudeCode) Found() bool { return disk.Exists(c.path("")) || len(onPath(c.env, "claude")) > 0 }

func (c claudeCode) path(name string) string {
	return filepath.Join(cmp.Or(c.env("CLAUDE_CONFIG_DIR"), filepath.Join(c.env("HOME"), ".claude")), name)
}

// serversFile lies beside the usual config folder, but inside one that was moved.
func (c claudeCode) serversFile() string {
	return filepath.Join(cmp.Or(c.env("CLAUDE_CONFIG_DIR"), c.env("HOME")), ".claude.json")
}

func (c claudeCode) PlugIn(program string) ([]edit, error) {
	edits, err := editJSON(
		jsonChange{c.path("settings.json"), func(old []byte) ([]byte, error) { return setUserHooks(old, program) }},
		jsonChange{c.serversFile(), func(old []byte) ([]byte, error) {
			if command := gjson.GetBytes(old, claudeServer+".command").Str; command != program && isUlika(command) {
				return sjson.SetBytes(old, claudeServer+".command", program)
			}
			return addServer(old, program)
		}})
	if old, _ := os.ReadFile(c.path(claudeSkill)); string(old) != file("SKILL.md") { // a missing one differs too
		edits = append(edits, edit{c.path(claudeSkill), file("SKILL.md")})
	}
	return edits, err
}

func (c claudeCode) Unplug(program string) ([]edit, error) {
	edits, err := editJSON(
		jsonChange{c.path("settings.json"), func(old []byte) ([]byte, error) { return removeUserHooks(old, program) }},
		jsonChange{c.serversFile(), func(old []byte) ([]byte, error) {
			if command := gjson.GetBytes(old, claudeServer+".command").Str; command == program || isUlika(command) {
				return deleteUpward(old, claudeServer, "mcpServers")
			}
			return old, nil
		}})
	if disk.Exists(c.path(claudeSkill)) {
		edits = append(edits, edit{name: c.path(claudeSkill)})
	}
	return edits, err
}

// claudeProjectEdits works out how to plug Claude Code into one workspace, and writes nothing.
func claudeProjectEdits(w *config.Workspace, program string) ([]edit, error) {
	command := text.Shell(program) + ` -C "$CLAUDE_PROJECT_DIR" hook`
	return editJSON(
		jsonChange{w.Path(".claude/settings.json"), func(old []byte) ([]byte, error) { return addHooks(old, command, runsHook) }},
		jsonChange{w.Path(".mcp.json"), func(old []byte) ([]byte, error) { return addServer(old, program) }})
}

func addServer(settings []byte, program string) ([]byte, error) {
	if gjson.GetBytes(settings, claudeServer).Exists() {
		return settings, nil
	}
	return sjson.SetBytes(settings, claudeServer, map[string]any{"command": program, "args": []string{"mcp"}})
}
