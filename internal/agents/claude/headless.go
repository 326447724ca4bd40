package claude

import (
	"encoding/json"
	"runtime"

	"ulika/internal/agents/program"
	"ulika/internal/agents/settings"
)

// Headless lets it edit its checkout. Its own sandbox is on, in which it builds and tests unasked.
// ulika's verbs must write outside that, so they are left to the rules that setup wrote.
func (Program) Headless(start program.Start) program.Launch {
	var verbs []string
	for _, command := range (settings.Site{Ulika: start.Ulika}).ShellCommands() {
		verbs = append(verbs, command+" *")
	}
	sandbox := map[string]any{"enabled": true, "autoAllowBashIfSandboxed": true, "excludedCommands": verbs}
	// The sandbox covers some names at the top of the checkout with devices, on which `git add -A` fails.
	launch := program.Launch{Advice: "Your commands run unasked in the sandbox, and so does a commit if you give `git add` each file by name."}
	if start.Cache.Folder != "" {
		sandbox["filesystem"] = map[string]any{"allowWrite": []string{start.Cache.Folder}}
		launch.Env = []string{"CLAUDE_ENV_FILE=" + start.Cache.EnvFile}
	}
	forThisRun, _ := json.Marshal(map[string]any{"sandbox": sandbox}) // it is plain data
	launch.Args = []string{"-p", "--permission-mode", "acceptEdits", "--settings", string(forThisRun)}
	if start.Resume != "" {
		launch.Args = append(launch.Args, "--resume", start.Resume)
	}
	return launch
}

// SandboxNeeds is nothing on macOS, where the sandbox is the system's.
func (Program) SandboxNeeds() []string {
	if runtime.GOOS == "darwin" {
		return nil
	}
	return []string{"bwrap", "socat"}
}

// AnswersPermission is true of the event that comes before the dialog.
func (Program) AnswersPermission(event program.Event) bool { return event.Name == "PermissionRequest" }

// AtTerminal is true only where the program says so.
func (Program) AtTerminal(env func(string) string) bool {
	attended := env("CLAUDE_CODE_SESSION_ATTENDED")
	return attended == "1" || attended == "" && env("CLAUDE_CODE_ENTRYPOINT") == "cli"
}

// Permit answers a PermissionRequest.
func (Program) Permit(event program.Event, allow bool, whyNot string) program.Answer {
	return program.DecidePermission(event, allow, whyNot).Answer()
}
