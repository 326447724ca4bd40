package codex

import (
	"time"

	"ulika/internal/agents/facts"
	"ulika/internal/agents/program"
)

// Events lists the hooks. Codex has none for a model's error, so only its transcript tells of one.
func (Program) Events() map[string]facts.Kind {
	return map[string]facts.Kind{
		"SessionStart":      facts.Started,
		"UserPromptSubmit":  facts.Prompted,
		"PreToolUse":        facts.Calling,
		"PermissionRequest": facts.Asked,
		"PostToolUse":       facts.Called,
		"Stop":              facts.Stopped,
		"Interrupt":         facts.Interrupted,
		"SessionEnd":        facts.Closed,
	}
}

// Fact returns what an event says.
func (p Program) Fact(event program.Event, now time.Time) facts.Fact {
	return event.Fact(p.Events()[event.Name], now)
}

// Folder passes over a tool's events, whose cwd is whatever workdir the model gave the tool.
func (Program) Folder(event program.Event) string {
	if event.Name == "SessionStart" || event.Name == "UserPromptSubmit" {
		return event.Cwd
	}
	return ""
}

// Typed is the whole prompt.
func (Program) Typed(event program.Event) string { return event.Text("prompt") }

// Tell adds to the model's context.
func (Program) Tell(event program.Event, text string) program.Answer {
	return program.AddContext(event, text).Answer()
}

// SendBack blocks the stop.
func (Program) SendBack(reason string) program.Answer { return program.Block(reason).Answer() }

// Halt cannot end a turn that is under way, but lets it run no tool.
func (Program) Halt(event program.Event, reason string) (_ program.Answer, halted bool) {
	if event.Name == "PreToolUse" { // with "continue" beside it, the whole answer is ignored
		return program.Reply{ForEvent: program.DenyTool(event, reason)}.Answer(), true
	}
	return program.Quit(reason).Answer(), event.Name != "PermissionRequest"
}
