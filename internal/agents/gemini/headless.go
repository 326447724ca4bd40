package gemini

import "ulika/internal/agents/program"

// Headless lets it edit files. With its prompt on standard input it does not open its terminal interface.
func (Program) Headless(start program.Start) []string {
	argv := []string{"gemini", "--approval-mode", "auto_edit"}
	if start.Resume != "" {
		argv = append(argv, "--resume", start.Resume)
	}
	return argv
}

// AnswersPermission is false: its hook can only watch.
func (Program) AnswersPermission(program.Event) bool { return false }

// AtTerminal is of no use, for the same reason.
func (Program) AtTerminal(func(string) string) bool { return false }

// Permit has no answer.
func (Program) Permit(program.Event, bool, string) program.Answer { return nil }
