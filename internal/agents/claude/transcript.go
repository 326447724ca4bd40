package claude

import (
	"cmp"
	"path/filepath"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"ulika/internal/agents/facts"
	"ulika/internal/agents/transcript"
)

// classify judges an error of Claude Code's by its kind and its message, which the StopFailure hook
// gets as error and last_assistant_message.
func classify(kind, message string, at time.Time) facts.Failure {
	cause := facts.Passing
	planIsSpent := transcript.Says(message, "hit your", "reached your", "limit reached", "out of extra usage", "· resets")
	switch {
	case kind == "server_error" || kind == "overloaded":
	case kind == "oauth_org_not_allowed" || kind == "cloud_credential_error":
		cause = facts.Login
	case kind == "account_on_hold" || kind == "verification_required" || transcript.SaysDisabled(message):
		cause = facts.Disabled
	case kind == "model_not_found" || transcript.SaysNoModel(message):
		cause = facts.NoModel
	case kind == "authentication_failed":
		cause = facts.Login
	case kind == "billing_error" || transcript.Says(message, "credit balance", "api error: 402"):
		cause = facts.Credit
	case transcript.Says(message, "not your usage limit"):
	case transcript.Says(message, "usage limit") || kind == "rate_limit" && planIsSpent:
		cause = facts.Limit
	}
	return transcript.NewFailure(cause, message, at)
}

// NoteLine moves an ending on by one line of a transcript.
func (Program) NoteLine(line gjson.Result, ending *facts.Ending) {
	kind := line.Get("type").Str
	words := transcript.TextOf(line.Get("message.content"))
	switch {
	case kind != "user" && kind != "assistant", line.Get("isSidechain").Bool(), line.Get("isMeta").Bool():
	case kind == "user" && strings.HasPrefix(words, "[Request interrupted by user"):
		ending.NoteInterruption(transcript.TimeOf(line))
	case kind == "user":
		ending.NoteMove(transcript.TimeOf(line))
	case line.Get("isApiErrorMessage").Bool():
		ending.Failure = classify(line.Get("error").Str, words, transcript.TimeOf(line))
		if line.Get("apiError").Str == "usage_limit_reached" {
			ending.Failure.Cause = facts.Limit
		}
		if resets := line.Get("quotaLimits.resetsAt").Int(); resets > 0 && ending.Failure.Cause == facts.Limit {
			ending.Failure.Resets = time.Unix(resets, 0)
		}
	case line.Get("message.model").Str != "<synthetic>": // which Claude Code writes in the model's name
		ending.NoteAnswer(transcript.TimeOf(line), words)
	}
}

// Usage returns the tokens of a line.
// Each block of an answer is a line that repeats the answer's id and its usage so far.
func (Program) Usage(line gjson.Result, _ *transcript.Cursor) (transcript.Usage, transcript.Meaning) {
	kind, usage := line.Get("type").Str, line.Get("message.usage")
	switch {
	case kind == "assistant" && line.Get("isApiErrorMessage").Bool():
		return transcript.Usage{}, transcript.Counted
	case kind != "assistant" && (usage.Exists() || line.Get("message.type").Str == "message"):
		return transcript.Usage{}, transcript.Unclear
	case kind != "assistant":
		return transcript.Usage{}, transcript.NoUsage
	}
	input, output := usage.Get("input_tokens"), usage.Get("output_tokens")
	id := cmp.Or(line.Get("message.id").Str, line.Get("uuid").Str)
	if id == "" || !transcript.AreCounts(input, output) {
		return transcript.Usage{}, transcript.Unclear
	}
	return transcript.Usage{ID: id, At: transcript.TimeOf(line), Tokens: freshTokens(usage)}, transcript.Counted
}

// freshTokens adds up a usage. Its iterations, where it has any, are all the passes that the service made for one answer.
// The totals beside them leave out some, such as a compaction or an advisor's.
func freshTokens(usage gjson.Result) int64 {
	of := func(pass gjson.Result) int64 {
		return pass.Get("input_tokens").Int() + pass.Get("output_tokens").Int() + pass.Get("cache_creation_input_tokens").Int()
	}
	var passes int64
	for _, pass := range usage.Get("iterations").Array() {
		passes += of(pass)
	}
	return max(of(usage), passes)
}

// SubAgents returns the folder of the sub-agents' transcripts.
func (Program) SubAgents(path, _ string) string {
	return filepath.Join(strings.TrimSuffix(path, ".jsonl"), "subagents")
}
