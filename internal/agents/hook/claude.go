package hook

import (
	"strings"

	"ulika/internal/agents/sessions"
	"ulika/internal/agents/transcript"
	"ulika/internal/sys/text"
)

func claude() adapter {
	return adapter{
		kinds: map[string]sessions.Kind{
			"SessionStart": sessions.Started, "UserPromptSubmit": sessions.Prompted,
			"PreToolUse": sessions.Calling, "PostToolUse": sessions.Called, "PostToolUseFailure": sessions.Called,
			"PermissionRequest": sessions.Asked, "Notification": sessions.Asked,
			"Stop": sessions.Stopped, "SubagentStop": sessions.Stopped, "StopFailure": sessions.Failed, "SessionEnd": sessions.Closed,
		},
		refine: refineClaude, provider: claudeProvider, halt: haltClaude, plainBriefing: true,
		logins: []string{"ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_BASE_URL", "CLAUDE_CODE_OAUTH_TOKEN", "CLAUDE_CONFIG_DIR"},
		typed:  func(prompt string) string { return text.If(!strings.HasPrefix(prompt, "<task-notification>"), prompt) },
	}
}

func refineClaude(e Event, fact *sessions.Fact) {
	switch e.Name {
	case "Notification":
		kinds := map[string]sessions.Kind{"permission_prompt": sessions.Asked, "idle_prompt": sessions.Interrupted}
		fact.Kind = kinds[e.text("notification_type")]
	case "Stop":
		fact.Busy = e.payload.Get(`background_tasks.#(status=="running")#|#(type=="subagent")`).Exists()
	case "SubagentStop":
		if e.SubAgent == "" {
			fact.Kind = sessions.Nothing
		}
	case "StopFailure":
		fact.Failure = transcript.ClaudeFailure(e.text("error"), e.text("last_assistant_message"), fact.At)
	}
}

func claudeProvider(env func(string) string) string {
	for _, cloud := range []string{"bedrock", "vertex", "foundry"} {
		if use := env("CLAUDE_CODE_USE_" + strings.ToUpper(cloud)); use != "" && use != "0" {
			return cloud
		}
	}
	return "anthropic"
}

func haltClaude(event, reason string) (answer, bool) {
	halt := quit(reason)
	if event == "PreToolUse" { // or the tool runs first
		halt.Specific = denyTool(reason)
	}
	return halt, event == "UserPromptSubmit" || event == "PreToolUse" || event == "PostToolUse"
}
