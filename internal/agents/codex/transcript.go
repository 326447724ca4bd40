package codex

import (
	"fmt"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"ulika/internal/agents/facts"
	"ulika/internal/agents/transcript"
)

// NoteLine moves an ending on by one line of a transcript.
func (Program) NoteLine(line gjson.Result, ending *facts.Ending) {
	payload := line.Get("payload")
	item := line.Get("type").Str == "response_item"
	kind := payload.Get("type").Str
	role := payload.Get("role").Str
	switch {
	case kind == "task_complete" && payload.Get("error").IsObject():
		ending.Failure = classify(payload.Get("error"), transcript.TimeOf(line))
		if ending.Failure.Cause == facts.Limit && ending.LimitResets.After(ending.Failure.At) {
			ending.Failure.Resets = ending.LimitResets
			ending.Failure.Unzoned = false
		}
	case kind == "token_count" && payload.Get("rate_limits").IsObject():
		ending.LimitResets = spentUntil(payload.Get("rate_limits"))
	case kind == "task_complete" && payload.Get("last_agent_message").Str != "":
		ending.NoteAnswer(transcript.TimeOf(line), payload.Get("last_agent_message").Str)
	case kind == "turn_aborted":
		ending.NoteInterruption(transcript.TimeOf(line))
	case kind == "task_started", item && (role == "user" || strings.HasSuffix(kind, "_output")):
		ending.NoteMove(transcript.TimeOf(line))
	case item && role == "assistant":
		ending.NoteAnswer(transcript.TimeOf(line), transcript.TextOf(payload.Get("content")))
	case item && (kind == "reasoning" || strings.HasSuffix(kind, "_call")):
		ending.NoteAnswer(transcript.TimeOf(line), "")
	}
}

// spentUntil returns when the last of a plan's spent limits resets, or the zero time.
func spentUntil(limits gjson.Result) (until time.Time) {
	for _, window := range []gjson.Result{limits.Get("primary"), limits.Get("secondary")} {
		resets := time.Unix(window.Get("resets_at").Int(), 0)
		if window.Get("used_percent").Num >= 100 && resets.After(until) {
			until = resets
		}
	}
	return until
}

func classify(fault gjson.Result, at time.Time) facts.Failure {
	message := fault.Get("message").Str
	info := fault.Get("codex_error_info")
	cause := facts.Passing
	switch status := info.Get("*.http_status_code").Int(); {
	case status >= 500:
	case transcript.SaysDisabled(message):
		cause = facts.Disabled
	case transcript.SaysNoModel(message):
		cause = facts.NoModel
	case status == 401 || status == 403 || info.Str == "unauthorized":
		cause = facts.Login
	case status == 402 || info.Str == "usage_limit_exceeded" && transcript.Says(message, "quota exceeded", "out of credits"):
		cause = facts.Credit
	case info.Str == "usage_limit_exceeded":
		cause = facts.Limit
	}
	return transcript.NewFailure(cause, message, at)
}

// Usage returns the tokens of a line.
// Codex reports a running total, in which the input includes what was cached.
func (Program) Usage(line gjson.Result, cursor *transcript.Cursor) (transcript.Usage, transcript.Meaning) {
	running := &cursor.Running
	payload := line.Get("payload")
	switch kind := payload.Get("type").Str; {
	case line.Get("type").Str == "session_meta" && running.Thread == "":
		running.Thread = payload.Get("id").Str
		running.Forked = payload.Get("forked_from_id").Str != ""
	case kind == "task_started":
		running.Turn = payload.Get("turn_id").Str
	case kind == "task_complete" && payload.Get("error").IsObject():
		return transcript.Usage{}, transcript.Counted
	case kind == "token_count" && payload.Get("info").Raw != "null": // with none it only reports the plan's limits
		return advance(running, payload.Get("info"), transcript.TimeOf(line))
	}
	return transcript.Usage{}, transcript.NoUsage
}

// advance returns what a new total adds.
func advance(running *transcript.RunningTotal, info gjson.Result, at time.Time) (transcript.Usage, transcript.Meaning) {
	total, ok := freshTokens(info.Get("total_token_usage"))
	if !ok {
		return transcript.Usage{}, transcript.Unclear
	}
	added := total - running.Total
	if last, ok := freshTokens(info.Get("last_token_usage")); ok && (added < 0 || running.Forked && running.Total == 0) {
		added = last // the count began again, or goes on from another transcript's
	} else if added < 0 {
		added = total
	}
	running.Total = total
	if inherited(running) {
		return transcript.Usage{}, transcript.Counted
	}
	id := fmt.Sprint(running.Turn, " ", total)
	if running.Turn == "" {
		id = fmt.Sprint(running.Thread, " ", at.UnixMilli(), " ", total)
	}
	return transcript.Usage{ID: id, At: at, Tokens: added}, transcript.Counted
}

// inherited reports whether the turn was copied from the thread that this one forked from. The copies carry the
// time of the fork, but ids are version 7 UUIDs, which sort by when they were made.
func inherited(running *transcript.RunningTotal) bool {
	sortable := func(id string) bool { return len(id) == 36 && id[14] == '7' }
	return running.Forked && sortable(running.Turn) && sortable(running.Thread) && running.Turn < running.Thread
}

func freshTokens(usage gjson.Result) (tokens int64, ok bool) {
	input, output := usage.Get("input_tokens"), usage.Get("output_tokens")
	uncached := max(0, input.Int()-usage.Get("cached_input_tokens").Int())
	return uncached + output.Int(), transcript.AreCounts(input, output)
}

// SubAgents is none, since Codex keeps no folder of them.
func (Program) SubAgents(_, _ string) string { return "" }
