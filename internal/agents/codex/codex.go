// Package codex is all that ulika knows of Codex.
package codex

import "path/filepath"

// Program implements program.Program.
type Program struct{}

// Name is the command.
func (Program) Name() string { return "codex" }

// Title is what people call it.
func (Program) Title() string { return "Codex" }

// InShell knows the session too.
func (Program) InShell(env func(string) string) (session string, inside bool) {
	session = env("CODEX_THREAD_ID")
	return session, session != ""
}

// Provider is always OpenAI.
func (Program) Provider(func(string) string) string { return "openai" }

// LoginVariables choose an account.
func (Program) LoginVariables() []string {
	return []string{"OPENAI_API_KEY", "CODEX_API_KEY", "OPENAI_BASE_URL", "CODEX_HOME"}
}

// LoginFiles are in the home folder, and also wherever CODEX_HOME has moved them.
func (Program) LoginFiles(env func(string) string) []string {
	paths := []string{filepath.Join(env("HOME"), ".codex", "auth.json")}
	if moved := env("CODEX_HOME"); moved != "" {
		paths = append(paths, filepath.Join(moved, "auth.json"))
	}
	return paths
}

// ProjectSettings hold hooks and MCP servers.
func (Program) ProjectSettings() []string { return []string{".codex"} }
