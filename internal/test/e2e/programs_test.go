package e2e

import (
	"fmt"
	"net/http"
	"time"
)

// A program is an agent program, and how to run it with no network.
type program struct {
	name     string // its command, and its name for --agent
	title    string
	variable string // names its binary
	skill    string // how it lists ulika's skill for the model

	// configure writes what its user had before ulika came, and returns the variables that it needs.
	configure func(m *machine, modelURL string) []string
	// headless runs one prompt, which goes last. The agent may run `cp` and `touch`; its rights to ulika come from setup.
	headless []string
	// halts is whether a hook can end a turn. If not, it can only refuse each tool.
	halts bool
	// asks is whether a woken one can wait for the owner's permission, and asksToCommit whether it needs that for .git.
	asks, asksToCommit bool
	failures           []providerFailure
	own                map[string]func(*machine) // the tests that only it needs
}

// A providerFailure is an error that cuts an agent off, and the words by which the owner learns of it.
type providerFailure struct {
	name string
	failure
	env  []string
	told []string
}

func claude(reset time.Time) program {
	refusal := func(status int, kind, message string) failure {
		return failure{Status: status, Body: asJSON(object{"type": "error", "error": object{"type": kind, "message": message}})}
	}
	limit := refusal(http.StatusTooManyRequests, "rate_limit_error", "Limit reached")
	limit.Headers = map[string]string{
		"anthropic-ratelimit-unified-status":               "rejected",
		"anthropic-ratelimit-unified-reset":                fmt.Sprint(reset.Unix()),
		"anthropic-ratelimit-unified-representative-claim": "five_hour",
	}
	return program{
		name: "claude", title: "Claude Code", variable: "ULIKA_TEST_CLAUDE", skill: "- ulika: ", halts: true,
		asks: true, own: map[string]func(*machine){"no-sandbox": withNoSandboxEachCommandAsks, "terminal": dialogIsAnsweredFromThePhone},
		headless: []string{"--allowedTools", "Bash(cp *),Bash(touch *)", "-p"},
		configure: func(_ *machine, modelURL string) []string {
			return []string{"ANTHROPIC_BASE_URL=" + modelURL, "ANTHROPIC_API_KEY=dummy", "CLAUDE_CODE_MAX_RETRIES=0",
				"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "DISABLE_TELEMETRY=1", "DISABLE_AUTOUPDATER=1"}
		},
		failures: []providerFailure{
			{name: "login", failure: refusal(http.StatusUnauthorized, "authentication_error", "invalid x-api-key"),
				told: []string{"anthropic", "log in"}},
			{name: "credit", failure: refusal(http.StatusBadRequest, "invalid_request_error",
				"Your credit balance is too low to access the Anthropic API."),
				told: []string{"anthropic", "credit"}},
			{name: "model", failure: refusal(http.StatusNotFound, "not_found_error", "model: retired"),
				told: []string{"anthropic", "choose another model"}},
			{name: "limit", failure: limit, env: []string{"ANTHROPIC_API_KEY=", "CLAUDE_CODE_OAUTH_TOKEN=dummy"},
				told: []string{"anthropic", "limit", reset.Format("15:04")}},
		},
	}
}

const codexConfig = `model = "scripted"
model_provider = "scripted"
check_for_update_on_startup = false
analytics.enabled = false
features.plugins = false # or it asks the network for them
sandbox_workspace_write.exclude_slash_tmp = true # or it could write to this home folder, unlike a real one

[model_providers.scripted]
name = "scripted"
base_url = "%s/v1"
wire_api = "responses"
env_key = "SCRIPTED_KEY"
request_max_retries = 0
stream_max_retries = 0

[projects.%q]
trust_level = "trusted"
`

func codex(reset time.Time) program {
	return program{
		name: "codex", title: "Codex", variable: "ULIKA_TEST_CODEX", skill: "- ulika: ",
		asks: true, asksToCommit: true, own: map[string]func(*machine){"home": toolsFollowUlikaHome},
		headless: []string{"exec", "--sandbox", "workspace-write"},
		configure: func(m *machine, modelURL string) []string {
			m.write(m.home+"/.codex/config.toml", fmt.Sprintf(codexConfig, modelURL, m.repo))
			return []string{"SCRIPTED_KEY=dummy"}
		},
		failures: []providerFailure{
			{name: "login", told: []string{"openai", "log in"}, failure: failure{Status: http.StatusUnauthorized,
				Body: `{"error": {"code": "invalid_api_key", "message": "Incorrect API key provided"}}`}},
			{name: "model", told: []string{"openai", "choose another model"}, failure: failure{Status: http.StatusNotFound,
				Body: `{"error": {"code": "model_not_found", "message": "The model 'scripted' does not exist"}}`}},
			{name: "limit", told: []string{"openai", "limit", reset.Format("15:04")}, env: []string{"TZ=Asia/Kathmandu"}, failure: failure{
				Status: http.StatusTooManyRequests,
				Headers: map[string]string{
					"x-codex-primary-used-percent": "100", "x-codex-primary-window-minutes": "300",
					"x-codex-primary-reset-at": fmt.Sprint(reset.Unix()),
				},
				Body: asJSON(object{"error": object{"type": "usage_limit_reached", "plan_type": "plus",
					"resets_at": reset.Unix()}})}},
		},
	}
}

const geminiSettings = `{
  "security": {"auth": {"selectedType": "gemini-api-key"}},
  "model": {"name": "gemini-2.5-flash"},
  "privacy": {"usageStatisticsEnabled": false},
  "telemetry": {"enabled": false},
  "general": {"enableAutoUpdate": false}
}`

const geminiPolicy = `[[rule]]
toolName = "run_shell_command"
commandPrefix = ["cp", "touch"]
decision = "allow"
priority = 100
`

func gemini() program {
	return program{
		name: "gemini", title: "Gemini CLI", variable: "ULIKA_TEST_GEMINI", skill: "<name>ulika</name>", halts: true,
		own:      map[string]func(*machine){"untrusted": untrustedFolderIsOneMessage},
		headless: []string{"-p"},
		configure: func(m *machine, modelURL string) []string {
			m.write(m.home+"/.gemini/settings.json", geminiSettings)
			m.write(m.home+"/.gemini/policies/own.toml", geminiPolicy)
			m.write(m.home+"/.gemini/trustedFolders.json", asJSON(object{m.repo: "TRUST_FOLDER"}))
			// Left alone, it starts a second copy of itself with a larger heap, which doubles the time.
			return []string{"GOOGLE_GEMINI_BASE_URL=" + modelURL, "GEMINI_API_KEY=dummy", "GEMINI_CLI_NO_RELAUNCH=true"}
		},
		failures: []providerFailure{
			{name: "login", told: []string{"google", "log in"}, failure: failure{Status: http.StatusUnauthorized,
				Body: `{"error": {"code": 401, "status": "UNAUTHENTICATED",
					"message": "Request had invalid authentication credentials."}}`}},
			{name: "model", told: []string{"google", "choose another model"}, failure: failure{Status: http.StatusNotFound,
				Body: `{"error": {"code": 404, "status": "NOT_FOUND", "message": "models/gemini-2.5-flash is not found"}}`}},
			{name: "limit", told: []string{"google", "limit"}, failure: failure{Status: http.StatusTooManyRequests,
				Body: `{"error": {"code": 429, "status": "RESOURCE_EXHAUSTED", "message": "You exceeded your current quota",
					"details": [{
					"@type": "type.googleapis.com/google.rpc.QuotaFailure",
					"violations": [{"quotaId": "GenerateRequestsPerDayPerProjectPerModel-FreeTier"}]}]}}`}},
		},
	}
}
