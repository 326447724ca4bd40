package claude

import (
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"ulika/internal/agents/facts"
)

func TestWhyTheModelRefused(t *testing.T) {
	at := time.Date(2026, 8, 4, 10, 0, 0, 0, time.UTC)
	for _, c := range []struct {
		kind, message string
		cause         facts.Cause
	}{
		{"authentication_failed", "Invalid API key · Fix external API key", facts.Login},
		{"authentication_failed", "API Error: 403 Your API key does not have permission", facts.Login},
		{"oauth_org_not_allowed", "Your organization has disabled subscription access", facts.Login},
		{"cloud_credential_error", "", facts.Login},
		{"billing_error", "", facts.Credit},
		{"unknown", "API Error: 402 billing problem", facts.Credit},
		{"invalid_request", "Your ANTHROPIC_API_KEY belongs to a disabled organization", facts.Disabled},
		{"unknown", "API Error: 400 You have reached your specified API usage limits.", facts.Limit},
		{"rate_limit", "You've hit your 5-hour limit · resets 9:27am (UTC)", facts.Limit},
		{"rate_limit", "API Error: Request rejected (429) · rate limited", facts.Passing},
		{"rate_limit", "API Error: Server is temporarily limiting requests (not your usage limit)", facts.Passing},
		{"server_error", "API Error: 529 Overloaded.", facts.Passing},
		{"invalid_request", "Prompt is too long: 402113 tokens", facts.Passing},
		{"account_on_hold", "", facts.Disabled},
		{"authentication_failed", "Your account is on hold and can't use Claude Code.", facts.Disabled},
		{"model_not_found", "", facts.NoModel},
		{"invalid_request", "There's an issue with the selected model (claude-2).", facts.NoModel},
		{"", "", facts.Passing},
	} {
		if got := classify(c.kind, c.message, at); got.Cause != c.cause || got.Text != c.message || got.At != at {
			t.Errorf("%s %q is %+v, want %s", c.kind, c.message, got, c.cause)
		}
	}
}

func TestEveryPassOfAnAnswerCounts(t *testing.T) {
	const answer = `"input_tokens": 4000, "output_tokens": 1000, "cache_read_input_tokens": 90000`
	for iterations, want := range map[string]int64{
		`null`:                                  5000,
		`[]`:                                    5000,
		`[{"type": "message", ` + answer + `}]`: 5000,
		`[{"type": "compaction", "input_tokens": 140000, "output_tokens": 5000}, {"type": "message", ` + answer + `}]`: 150000,
	} {
		line := gjson.Parse(`{"type": "assistant", "message": {"id": "a", "usage": {` + answer + `, "iterations": ` + iterations + `}}}`)
		if usage, _ := (Program{}).Usage(line, nil); usage.Tokens != want {
			t.Errorf("%s: %d tokens, want %d", iterations, usage.Tokens, want)
		}
	}
}
