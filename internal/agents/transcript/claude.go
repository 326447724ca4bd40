package transcript

import (
	"cmp"
	"path/filepath"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"ulika/internal/agents/sessions"
)

// claude is Claude Code's format. Each block of an answer is a line that repeats the answer's id and its usage so far.
type claude struct{}

// ClaudeFailure classifies an error of Claude Code's by its kind and its message, which the StopFailure hook
// gets as error and last_assistant_message.
func ClaudeFailure(kind, message string, at time.Time) sessions.Failure {
	cause := sessions.Passing
	switch {
	case kind == "server_error" || kind == "overloaded":
	case kind == "oauth_org_not_allowed" || kind == "cloud_credential_error":
		cause = sessions.Login
	case saysDisabled(message):
		cause = sessions.Disabled
	case kind == "authentication_failed":
		cause = sessions.Login
	case kind == "billing_error" || says(message, "credit balance", "api error: 402"):
		cause = sessions.Credit
	case says(message, "not your usage limit"):
	case says(message, "usage limit"),
		kind == "rate_limit" && says(message, "hit your", "reached your", "limit reached", "out of extra usage", "· resets"):
		cause = sessions.Limit
	}
	return newFailure(cause, message, at)
}

func (claude) end(line gjson.Result, ending *sessions.Ending) {
	switch kind := line.Get("type").Str; {
	case kind != "user" && kind != "assistant", line.Get("isSidechain").Bool(), line.Get("isMeta").Bool():
	case kind == "user" && strings.HasPrefix(textOf(line.Get("message.content")), "[Request interrupted by user"):
		interrupted(ending, timeOf(line))
	case kind == "user":
		moved(ending, timeOf(line))
	case line.Get("isApiErrorMessage").Bool():
		ending.Failure = ClaudeFailure(line.Get("error").Str, textOf(line.Get("message.content")), timeOf(line))
		if line.Get("apiError").Str == "usage_limit_reached" {
			ending.Failure.Cause = sessions.Limit
		}
		if resets := line.Get("quotaLimits.resetsAt").Int(); resets > 0 && ending.Failure.Cause == sessions.Limit {
			ending.Failure.Resets = time.Unix(resets, 0)
		}
	case line.Get("message.model").Str != "<synthetic>": // which Claude Code writes in the model's name
		answered(ending, timeOf(line), textOf(line.Get("message.content")))
	}
}

func (claude) usage(line gjson.Result, _ *Cursor) (Usage, meaning) {
	kind, usage := line.Get("type").Str, line.Get("message.usage")
	switch {
	case kind == "assistant" && line.Get("isApiErrorMessage").Bool():
		return Usage{}, counted
	case kind != "assistant" && (usage.Exists() || line.Get("message.type").Str == "message"):
		return Usage{}, unclear
	case kind != "assistant":
		return Usage{}, other
	}
	input, output, id := usage.Get("input_tokens"), usage.Get("output_tokens"), cmp.Or(line.Get("message.id").Str, line.Get("uuid").Str)
	if id == "" || !areCounts(input, output) {
		return Usage{}, unclear
	}
	return Usage{ID: id, At: timeOf(line), Tokens: input.Int() + output.Int() + usage.Get("cache_creation_input_tokens").Int()}, counted
}

func (claude) subAgents(session sessions.Session) string {
	return filepath.Join(strings.TrimSuffix(session.Transcript, ".jsonl"), "subagents")
}
