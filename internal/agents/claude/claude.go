// Package claude is all that ulika knows of Claude Code.
package claude

import (
	"path/filepath"
	"strings"
)

// Program implements program.Program.
type Program struct{}

// Name is the command.
func (Program) Name() string { return "claude" }

// Title is what people call it.
func (Program) Title() string { return "Claude Code" }

// InShell knows the session too.
func (Program) InShell(env func(string) string) (session string, inside bool) {
	session = env("CLAUDE_CODE_SESSION_ID")
	return session, session != ""
}

// Provider is Anthropic, unless a variable chooses a cloud.
func (Program) Provider(env func(string) string) string {
	for _, cloud := range []string{"bedrock", "vertex", "foundry"} {
		if use := env("CLAUDE_CODE_USE_" + strings.ToUpper(cloud)); use != "" && use != "0" {
			return cloud
		}
	}
	return "anthropic"
}

// LoginVariables choose an account.
func (Program) LoginVariables() []string {
	return []string{
		"ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_BASE_URL", "CLAUDE_CODE_OAUTH_TOKEN", "CLAUDE_CONFIG_DIR",
	}
}

// LoginFiles are in the home folder, and also wherever CLAUDE_CONFIG_DIR has moved them.
func (Program) LoginFiles(env func(string) string) []string {
	paths := []string{filepath.Join(env("HOME"), ".claude.json"), filepath.Join(env("HOME"), ".claude", ".credentials.json")}
	if moved := env("CLAUDE_CONFIG_DIR"); moved != "" {
		paths = append(paths, filepath.Join(moved, ".claude.json"), filepath.Join(moved, ".credentials.json"))
	}
	return paths
}

// ProjectSettings hold hooks and MCP servers.
func (Program) ProjectSettings() []string { return []string{".claude", ".mcp.json"} }
