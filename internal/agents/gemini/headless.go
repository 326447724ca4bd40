package gemini

import "ulika/internal/agents/program"

// Headless lets it edit files. With its prompt on standard input it does not open its terminal interface.
// It is not told to trust the folder, which would run the checkout's own hooks and MCP servers.
func (Program) Headless(start program.Start) program.Launch {
	args := []string{"--approval-mode", "auto_edit"}
	if start.Resume != "" {
		args = append(args, "--resume", start.Resume)
	}
	return program.Launch{
		Args:   args,
		Advice: "Most shell commands will be refused. Use ulika's tools: `new` and `done` run the task's check for you.",
	}
}

// SandboxNeeds is nothing, since it has no sandbox in which it runs commands unasked.
func (Program) SandboxNeeds() []string { return nil }

// AnswersPermission is false: its hook can only watch.
func (Program) AnswersPermission(program.Event) bool { return false }

// AtTerminal is of no use, for the same reason.
func (Program) AtTerminal(func(string) string) bool { return false }

// Permit has no answer.
func (Program) Permit(program.Event, bool, string) program.Answer { return nil }
