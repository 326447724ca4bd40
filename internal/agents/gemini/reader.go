package gemini

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/tidwall/gjson"

	"ulika/internal/agents/program"
	"ulika/internal/agents/settings"
	"ulika/internal/sys/command"
	"ulika/internal/sys/disk"
)

// Reader gives Gemini CLI a home of its own, since nothing else keeps it from reading GEMINI.md and saving the session.
// That home has links to the user's login, and the settings that choose an account and a model.
func (Program) Reader(_ context.Context, start program.ReaderStart) (program.Command, error) {
	user := installer{settings.Site{Env: func(name string) string { return command.Variable(start.Env, name) }}}
	own := map[string]any{
		"tools":        map[string]any{"core": []string{}},
		"skills":       map[string]any{"enabled": false},
		"experimental": map[string]any{"enableAgents": false},
	}
	_, err := settings.Plan(user.Hooks().Change(func(f *settings.JSONFile) {
		for _, key := range []string{"security", "model", "modelConfigs", "billing", "privacy", "telemetry", "general"} {
			if value := f.Get(key); value.Exists() {
				own[key] = value.Value()
			}
		}
	}))
	content, _ := json.Marshal(own) // it came from JSON
	folder := filepath.Join(start.Scratch, ".gemini")
	err = errors.Join(err, os.Mkdir(folder, 0o700), os.WriteFile(filepath.Join(folder, "settings.json"), content, disk.Private))
	for _, name := range []string{".env", "oauth_creds.json", "gemini-credentials.json", "google_accounts.json", "installation_id"} {
		if login := filepath.Join(user.UserFolder(), name); disk.Exists(login) {
			err = errors.Join(err, os.Symlink(login, filepath.Join(folder, name)))
		}
	}
	return program.Command{
		Argv: []string{start.Path, "--output-format", "json"},
		// The report of a failed request quotes the prompt, and goes to the temporary folder.
		Env: slices.Concat(start.Env, []string{"GEMINI_CLI_HOME=" + start.Scratch, "TMPDIR=" + start.Scratch, "GEMINI_CLI_TRUST_WORKSPACE=true"}),
	}, err
}

// ReaderAnswer adds up all models, since one may choose which other answers.
func (Program) ReaderAnswer(printed string) (words string, tokens int64) {
	for _, used := range gjson.Get(printed, "stats.models.@values.#.tokens").Array() {
		tokens += max(0, used.Get("total").Int()-used.Get("cached").Int())
	}
	if gjson.Get(printed, "error").Exists() {
		return "", tokens
	}
	return gjson.Get(printed, "response").Str, tokens
}
