package agents

import (
	"slices"
	"strings"
	"testing"
	"time"

	"ulika/internal/agents/facts"
	"ulika/internal/agents/program"
)

// environment reads variables as in "A=1 B=2".
func environment(variables string) func(string) string {
	return func(name string) string {
		for variable := range strings.FieldsSeq(variables) {
			if value, found := strings.CutPrefix(variable, name+"="); found {
				return value
			}
		}
		return ""
	}
}

func TestParse(t *testing.T) {
	for name, want := range map[string]string{"": "Claude Code", " Codex ": "Codex", "gemini": "Gemini CLI"} {
		if p, err := Parse(name); err != nil || p.Title() != want {
			t.Errorf("%q is %T (%v), want %s", name, p, err, want)
		}
	}
	if _, err := Parse("other"); err == nil || !strings.HasSuffix(err.Error(), Choices()) {
		t.Errorf("an unknown name gave %v", err)
	}
}

func TestUnder(t *testing.T) {
	for variables, want := range map[string][2]string{
		"":                         {"", ""},
		"CLAUDE_CODE_SESSION_ID=a": {"claude", "a"},
		"GEMINI_CLI=1":             {"gemini", ""},
		"CLAUDE_CODE_SESSION_ID=a CODEX_THREAD_ID=b": {"codex", "b"},
	} {
		if name, session := Under(environment(variables)); [2]string{name, session} != want {
			t.Errorf("%s: %q, %q, want %q", variables, name, session, want)
		}
	}
}

func TestLoginsAreHiddenInTheirUsualAndTheirMovedPlaces(t *testing.T) {
	files := LoginFiles(environment("HOME=/h CODEX_HOME=/c CLAUDE_CONFIG_DIR=/a GEMINI_CLI_HOME=/g"))
	for _, want := range []string{"/h/.codex/auth.json", "/c/auth.json",
		"/h/.claude.json", "/a/.credentials.json", "/g/.gemini/.env"} {
		if !slices.Contains(files, want) {
			t.Errorf("want %s in %q", want, files)
		}
	}
}

func TestWhatAnEventSays(t *testing.T) {
	for _, c := range []struct {
		program, event, fields string
		kind                   facts.Kind
		text                   string
	}{
		{"claude", "PermissionRequest", `"tool_input": {"command": "make"}`, facts.Asked, "make"},
		{"claude", "PreToolUse", `"tool_name": "Edit", "tool_input": {"file_path": "a.go"}`, facts.Calling, "Edit a.go"},
		{"claude", "Notification", `"notification_type": "idle_prompt"`, facts.Interrupted, ""},
		{"claude", "Notification", `"notification_type": "auth_success"`, facts.Nothing, ""},
		{"claude", "SubagentStop", `"agent_id": ""`, facts.Nothing, ""},
		{"claude", "Stop", `"last_assistant_message": "Done."`, facts.Stopped, "Done."},
		{"codex", "PreToolUse", `"tool_name": "apply_patch", "tool_input": {"command": "*** Begin Patch"}`,
			facts.Calling, "apply_patch"},
		{"codex", "StopFailure", `"error": "rate_limit"`, facts.Nothing, ""},
		{"gemini", "Notification", `"notification_type": "ToolPermission", "details": {"command": "make"}`, facts.Asked, "make"},
		{"gemini", "AfterAgent", `"prompt_response": "Done."`, facts.Stopped, "Done."},
		{"gemini", "AfterAgent", `"prompt_response": "[no response text]"`, facts.Interrupted, ""},
	} {
		event, err := program.ReadEvent(strings.NewReader(`{"hook_event_name": "` + c.event + `", ` + c.fields + `}`))
		if err != nil {
			t.Fatal(err)
		}
		p, _ := Find(c.program)
		if fact := p.Fact(event, time.Time{}); fact.Kind != c.kind || fact.Text != c.text {
			t.Errorf("%+v: got kind %d and %q", c, fact.Kind, fact.Text)
		}
	}
}

func TestWhatAReaderAnswered(t *testing.T) {
	const (
		claudeUsage = `"usage": {"input_tokens": 1000, "cache_read_input_tokens": 50000, "output_tokens": 200}`
		codexSays   = `{"type": "item.completed", "item": {"type": "agent_message", "text": "Let me see."}}
			{"type": "item.completed", "item": {"type": "agent_message", "text": "ok"}}` + "\n"
		geminiStats = `"stats": {"models": {"a-2.5": {"tokens": {"total": 51200, "cached": 50000}}, "b": {"tokens": {"total": 30}}}}`
	)
	for _, c := range []struct {
		program, printed, words string
		tokens                  int64
	}{
		{"claude", `{"type": "result", "result": "ok", ` + claudeUsage + `}`, "ok", 1200},
		{"claude", `[{"type": "system"}, {"type": "result", "result": "ok", ` + claudeUsage + `}]`, "ok", 1200},
		{"claude", `{"type": "result", "is_error": true, "result": "Invalid API key"}`, "", 0},
		{"codex", codexSays + `{"type": "turn.completed", "usage": {"input_tokens": 51000, "cached_input_tokens": 50000, "output_tokens": 200}}`,
			"ok", 1200},
		{"codex", codexSays + `{"type": "turn.failed"}`, "", 0},
		{"gemini", `{"response": "ok", ` + geminiStats + `}`, "ok", 1230},
		{"gemini", `{"response": "ok", "error": {"code": 429}}`, "", 0},
		{"gemini", "Segmentation fault", "", 0},
	} {
		p, _ := Find(c.program)
		if words, tokens := p.ReaderAnswer(c.printed); words != c.words || tokens != c.tokens {
			t.Errorf("%+v: got %q and %d tokens", c, words, tokens)
		}
	}
}
