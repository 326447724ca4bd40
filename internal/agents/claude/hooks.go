package claude

import (
	"strings"
	"time"

	"ulika/internal/agents/facts"
	"ulika/internal/agents/program"
)

// Events lists the hooks.
func (Program) Events() map[string]facts.Kind {
	return map[string]facts.Kind{
		"SessionStart":       facts.Started,
		"UserPromptSubmit":   facts.Prompted,
		"PreToolUse":         facts.Calling,
		"PermissionRequest":  facts.Asked,
		"Notification":       facts.Asked,
		"PostToolUse":        facts.Called,
		"PostToolUseFailure": facts.Called,
		"Stop":               facts.Stopped,
		"SubagentStop":       facts.Stopped,
		"StopFailure":        facts.Failed,
		"SessionEnd":         facts.Closed,
	}
}

// Fact returns what an event says.
func (p Program) Fact(event program.Event, now time.Time) facts.Fact {
	fact := event.Fact(p.Events()[event.Name], now)
	switch event.Name {
	case "Notification":
		fact.Kind = notificationKind(event.Text("notification_type"))
	case "Stop":
		fact.Busy = event.Payload.Get(`background_tasks.#(status=="running")#|#(type=="subagent")`).Exists()
	case "SubagentStop":
		if event.SubAgent == "" {
			fact.Kind = facts.Nothing
		}
	case "StopFailure":
		fact.Failure = classify(event.Text("error"), event.Text("last_assistant_message"), now)
	}
	return fact
}

func notificationKind(notification string) facts.Kind {
	switch notification {
	case "permission_prompt":
		return facts.Asked
	case "idle_prompt":
		return facts.Interrupted
	}
	return facts.Nothing
}

// Folder follows the agent's shell, which Claude Code keeps within the folders that the user has allowed.
func (Program) Folder(event program.Event) string { return event.Cwd }

// Typed leaves out the prompt by which Claude Code reports that a background task has ended.
func (Program) Typed(event program.Event) string {
	prompt := event.Text("prompt")
	if strings.HasPrefix(prompt, "<task-notification>") {
		return ""
	}
	return prompt
}

// Tell uses plain text at the start of a session, where that reaches the model.
func (Program) Tell(event program.Event, text string) program.Answer {
	if event.Name == "SessionStart" {
		return program.Answer(text + "\n")
	}
	return program.AddContext(event, text).Answer()
}

// SendBack blocks the stop.
func (Program) SendBack(reason string) program.Answer { return program.Block(reason).Answer() }

// Halt ends the run, except after a tool that failed.
func (Program) Halt(event program.Event, reason string) (_ program.Answer, halted bool) {
	reply := program.Quit(reason)
	if event.Name == "PreToolUse" { // or the tool runs first
		reply.ForEvent = program.DenyTool(event, reason)
	}
	return reply.Answer(), event.Name == "UserPromptSubmit" || event.Name == "PreToolUse" || event.Name == "PostToolUse"
}
