package gemini

import (
	"strings"
	"time"

	"ulika/internal/agents/facts"
	"ulika/internal/agents/program"
)

// Events lists the hooks.
func (Program) Events() map[string]facts.Kind {
	return map[string]facts.Kind{
		"SessionStart": facts.Started,
		"BeforeAgent":  facts.Prompted,
		"BeforeTool":   facts.Calling,
		"Notification": facts.Asked,
		"AfterTool":    facts.Called,
		"AfterAgent":   facts.Stopped,
		"SessionEnd":   facts.Closed,
	}
}

// Fact returns what an event says.
func (p Program) Fact(event program.Event, now time.Time) facts.Fact {
	fact := event.Fact(p.Events()[event.Name], now)
	switch {
	case event.Name == "Notification" && event.Text("notification_type") != "ToolPermission":
		fact.Kind = facts.Nothing
	case event.Name == "Notification":
		fact.Text = event.Text("details.command", "details.filePath", "details.toolName", "details.title", "message")
	case event.Name == "AfterAgent" && event.Text("prompt_response") == "[no response text]": // as after an error
		fact.Kind = facts.Interrupted
	case event.Name == "AfterAgent":
		fact.Text = event.Text("prompt_response", "last_assistant_message")
	}
	return fact
}

// Folder passes over a tool's events, since the model can name a folder for a tool.
func (Program) Folder(event program.Event) string {
	if event.Name == "SessionStart" || event.Name == "BeforeAgent" {
		return event.Cwd
	}
	return ""
}

// Typed leaves out what hooks have told the model, which Gemini CLI puts before a prompt.
func (Program) Typed(event program.Event) string {
	const end = "</hook_context>"
	prompt := event.Text("prompt")
	if at := strings.LastIndex(prompt, end); at >= 0 && strings.HasPrefix(prompt, "<hook_context>") {
		return strings.TrimSpace(prompt[at+len(end):])
	}
	return prompt
}

// Tell adds to the model's context. Plain text would go to the user.
func (Program) Tell(event program.Event, text string) program.Answer {
	return program.AddContext(event, text).Answer()
}

// SendBack blocks the stop. Gemini CLI then passes the reason to the hook as a prompt.
func (Program) SendBack(reason string) program.Answer { return program.Block(reason).Answer() }

// Halt ends the run at any event but a notification.
func (Program) Halt(event program.Event, reason string) (_ program.Answer, halted bool) {
	return program.Quit(reason).Answer(), event.Name != "Notification"
}
