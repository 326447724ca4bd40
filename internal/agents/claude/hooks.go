package claude

import (
	"regexp"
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
		fact.Kind, fact.Text = notification(event)
	case "Stop":
		fact.Background = background(event)
	case "UserPromptSubmit":
		fact.Killed = endedTask(event.Text("prompt"))
	case "PostToolUse":
		if event.Tool == "TaskStop" {
			fact.Killed = event.Text("tool_input.task_id")
		}
	case "SubagentStop":
		if event.SubAgent == "" {
			fact.Kind = facts.Nothing
		}
	case "StopFailure":
		fact.Failure = classify(event.Text("error"), event.Text("last_assistant_message"), now)
	}
	return fact
}

// notification returns what one means, and for an MCP server's form what it says.
func notification(event program.Event) (_ facts.Kind, text string) {
	switch event.Text("notification_type") {
	case "permission_prompt":
		return facts.Asked, ""
	case "elicitation_dialog", "elicitation_url_dialog":
		return facts.Asked, strings.TrimSpace("MCP: " + event.Text("message"))
	case "elicitation_response", "elicitation_complete": // the server's tool goes on
		return facts.Calling, ""
	case "idle_prompt":
		return facts.Interrupted, ""
	}
	return facts.Nothing, ""
}

func background(event program.Event) facts.Background {
	going := facts.Background{Work: event.Payload.Get("session_crons.#").Int() > 0}
	for _, task := range event.Payload.Get("background_tasks").Array() {
		id := task.Get("id").Str
		switch kind, status := task.Get("type").Str, task.Get("status").Str; {
		case status != "running" && status != "pending":
		case kind == "shell":
			going.Commands = true
		case kind == "monitor":
			going.Work = true
		case kind == "subagent" && id != "":
			going.Work = true
			going.SubAgents = append(going.SubAgents, id)
		default: // a workflow or a teammate has agents of its own
			going.Work = true
			going.Unlisted = true
		}
	}
	return going
}

// taskNotice begins the prompt by which Claude Code reports on a background task.
const taskNotice = "<task-notification>"

// endedTask returns the background task that a prompt reports as killed or failed, or "".
func endedTask(prompt string) string {
	if !strings.HasPrefix(prompt, taskNotice) {
		return ""
	}
	found := regexp.MustCompile(`(?s)<task-id>([^<]+)</task-id>.*?<status>(?:killed|stopped|failed)</status>`).FindStringSubmatch(prompt)
	if found == nil {
		return ""
	}
	return found[1]
}

// Folder follows the agent's shell, which Claude Code keeps within the folders that the user has allowed.
func (Program) Folder(event program.Event) string { return event.Cwd }

// Typed leaves out the prompt by which Claude Code reports that a background task has ended.
func (Program) Typed(event program.Event) string {
	prompt := event.Text("prompt")
	if strings.HasPrefix(prompt, taskNotice) {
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
