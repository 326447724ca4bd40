package codex

import "ulika/internal/agents/program"

// Headless lets it write in its checkout. A resumed session needs that again, or it is read-only.
func (Program) Headless(start program.Start) []string {
	argv := []string{"codex", "exec", "--skip-git-repo-check", "-s", "workspace-write", "-c", `approval_policy="on-request"`}
	if start.Resume != "" {
		argv = append(argv, "resume", start.Resume)
	}
	return append(argv, "-")
}

// AnswersPermission is true of the event that comes before the dialog.
func (Program) AnswersPermission(event program.Event) bool { return event.Name == "PermissionRequest" }

// AtTerminal is false, since Codex shows its dialog only once the hook has ended.
func (Program) AtTerminal(func(string) string) bool { return false }

// Permit answers a PermissionRequest.
func (Program) Permit(event program.Event, allow bool, whyNot string) program.Answer {
	return program.DecidePermission(event, allow, whyNot).Answer()
}
