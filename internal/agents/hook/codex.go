package hook

import "ulika/internal/agents/sessions"

// Codex has no hook for a model's error, so only its transcript tells of one.
func codex() adapter {
	return adapter{
		kinds: map[string]sessions.Kind{
			"SessionStart": sessions.Started, "UserPromptSubmit": sessions.Prompted,
			"PreToolUse": sessions.Calling, "PermissionRequest": sessions.Asked, "PostToolUse": sessions.Called,
			"Stop": sessions.Stopped, "Interrupt": sessions.Interrupted, "SessionEnd": sessions.Closed,
		},
		typed:    func(prompt string) string { return prompt },
		provider: func(func(string) string) string { return "openai" },
		logins:   []string{"OPENAI_API_KEY", "CODEX_API_KEY", "OPENAI_BASE_URL", "CODEX_HOME"},
		halt:     haltCodex,
	}
}

// haltCodex cannot end a turn that is under way, but lets it run no tool.
func haltCodex(event, reason string) (answer, bool) {
	if event == "PreToolUse" { // with "continue" beside it, the whole answer is ignored
		return answer{Specific: denyTool(reason)}, true
	}
	return quit(reason), event != "PermissionRequest"
}
