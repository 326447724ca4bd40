// Package gemini is all that ulika knows of Gemini CLI.
package gemini

import "path/filepath"

// Program implements program.Program.
type Program struct{}

// Name is the command.
func (Program) Name() string { return "gemini" }

// Title is what people call it.
func (Program) Title() string { return "Gemini CLI" }

// InShell knows no session, since Gemini CLI tells that only to its hooks.
func (Program) InShell(env func(string) string) (session string, inside bool) {
	return "", env("GEMINI_CLI") != ""
}

// Provider is always Google.
func (Program) Provider(func(string) string) string { return "google" }

// LoginVariables choose an account.
func (Program) LoginVariables() []string {
	return []string{"GEMINI_API_KEY", "GOOGLE_API_KEY", "GOOGLE_GEMINI_BASE_URL", "GOOGLE_CLOUD_PROJECT", "GEMINI_CLI_HOME"}
}

// LoginFiles are in the home folder, and also wherever GEMINI_CLI_HOME has moved them.
func (Program) LoginFiles(env func(string) string) (paths []string) {
	homes := []string{env("HOME")}
	if moved := env("GEMINI_CLI_HOME"); moved != "" {
		homes = append(homes, moved)
	}
	for _, home := range homes {
		for _, name := range []string{".env", "oauth_creds.json", "mcp-oauth-tokens.json"} {
			paths = append(paths, filepath.Join(home, ".gemini", name))
		}
	}
	return paths
}

// ProjectSettings hold hooks and MCP servers.
func (Program) ProjectSettings() []string { return []string{".gemini"} }
