package claude

import (
	"encoding/json"

	"ulika/internal/agents/program"
)

// Headless lets it edit its checkout. Its own sandbox is on, in which it builds and tests unasked.
// ulika's verbs must write outside that, so they are left to the rules that setup wrote.
func (Program) Headless(start program.Start) []string {
	sandbox, _ := json.Marshal(map[string]any{"sandbox": map[string]any{ // it is plain data
		"enabled":                  true,
		"autoAllowBashIfSandboxed": true,
		"excludedCommands":         []string{"ulika *", start.Ulika + " *"},
	}})
	argv := []string{"claude", "-p", "--permission-mode", "acceptEdits", "--settings", string(sandbox)}
	if start.Resume != "" {
		argv = append(argv, "--resume", start.Resume)
	}
	return argv
}

// AnswersPermission is true of the event that comes before the dialog.
func (Program) AnswersPermission(event program.Event) bool { return event.Name == "PermissionRequest" }

// AtTerminal is true only where the program says so.
func (Program) AtTerminal(env func(string) string) bool {
	attended := env("CLAUDE_CODE_SESSION_ATTENDED")
	return attended == "1" || attended == "" && env("CLAUDE_CODE_ENTRYPOINT") == "cli"
}

// Permit answers a PermissionRequest.
func (Program) Permit(event program.Event, allow bool, whyNot string) program.Answer {
	return program.DecidePermission(event, allow, whyNot).Answer()
}
