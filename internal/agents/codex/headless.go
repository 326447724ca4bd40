package codex

import (
	"strings"

	"ulika/internal/agents/program"
	"ulika/internal/agents/settings"
)

// Headless lets it write in its checkout. A resumed session needs that again, or it is read-only.
func (Program) Headless(start program.Start) program.Launch {
	args := []string{"exec", "--skip-git-repo-check", "-s", "workspace-write", "-c", `approval_policy="on-request"`}
	if start.Cache.Folder != "" {
		args = append(args, "--add-dir", start.Cache.Folder)
	}
	for _, variable := range start.Cache.Env {
		name, value, _ := strings.Cut(variable, "=")
		args = append(args, "-c", "shell_environment_policy.set."+name+"="+settings.Quote(value))
	}
	if start.Resume != "" {
		args = append(args, "resume", start.Resume)
	}
	return program.Launch{
		Args: append(args, "-"),
		Advice: "Your sandbox cannot write to .git, so a commit waits for the owner's permission: " +
			"ask for `git add` and `git commit` as one command.",
	}
}

// SandboxNeeds is nothing, since Codex brings its own.
func (Program) SandboxNeeds() []string { return nil }

// AnswersPermission is true of the event that comes before the dialog.
func (Program) AnswersPermission(event program.Event) bool { return event.Name == "PermissionRequest" }

// AtTerminal is false, since Codex shows its dialog only once the hook has ended.
func (Program) AtTerminal(func(string) string) bool { return false }

// Permit answers a PermissionRequest.
func (Program) Permit(event program.Event, allow bool, whyNot string) program.Answer {
	return program.DecidePermission(event, allow, whyNot).Answer()
}
