package hook

import (
	"strings"

	"ulika/internal/agents/sessions"
	"ulika/internal/sys/text"
)

func gemini() adapter {
	return adapter{
		kinds: map[string]sessions.Kind{
			"SessionStart": sessions.Started, "BeforeAgent": sessions.Prompted,
			"BeforeTool": sessions.Calling, "Notification": sessions.Asked, "AfterTool": sessions.Called,
			"AfterAgent": sessions.Stopped, "SessionEnd": sessions.Closed,
		},
		refine: refineGemini, typed: typedToGemini,
		provider: func(func(string) string) string { return "google" },
		logins:   []string{"GEMINI_API_KEY", "GOOGLE_API_KEY", "GOOGLE_GEMINI_BASE_URL", "GOOGLE_CLOUD_PROJECT", "GEMINI_CLI_HOME"},
		halt:     func(event, reason string) (answer, bool) { return quit(reason), event != "Notification" },
	}
}

func refineGemini(e Event, fact *sessions.Fact) {
	switch {
	case e.Name == "Notification" && e.text("notification_type") != "ToolPermission":
		fact.Kind = sessions.Nothing
	case e.Name == "Notification":
		fact.Text = e.text("details.command", "details.filePath", "details.toolName", "details.title", "message")
	case e.Name == "AfterAgent" && fact.Text == "[no response text]": // as after an error
		fact.Kind = sessions.Interrupted
	}
}

// typedToGemini leaves out what hooks have said, which Gemini passes back as part of a prompt, or as a whole one.
func typedToGemini(prompt string) string {
	const end = "</hook_context>"
	if at := strings.LastIndex(prompt, end); at >= 0 && strings.HasPrefix(prompt, "<hook_context>") {
		prompt = strings.TrimSpace(prompt[at+len(end):])
	}
	return text.If(!strings.HasPrefix(prompt, sentBack), prompt)
}
