package transcript

import (
	"fmt"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"ulika/internal/agents/sessions"
)

// codex is Codex's format. It reports a running total, in which the input includes what was cached.
type codex struct{}

// A codexPlace is what the lines so far say about the next total.
type codexPlace struct {
	Thread string `json:"thread,omitzero"`
	Forked bool   `json:"forked,omitzero"`
	Turn   string `json:"turn,omitzero"`
	Total  int64  `json:"total,omitzero"`
}

func (codex) end(line gjson.Result, ending *sessions.Ending) {
	payload := line.Get("payload")
	item, kind, role := line.Get("type").Str == "response_item", payload.Get("type").Str, payload.Get("role").Str
	switch {
	case kind == "task_complete" && payload.Get("error").IsObject():
		ending.Failure = codexFailure(payload.Get("error"), timeOf(line))
	case kind == "task_complete" && payload.Get("last_agent_message").Str != "":
		answered(ending, timeOf(line), payload.Get("last_agent_message").Str)
	case kind == "turn_aborted":
		interrupted(ending, timeOf(line))
	case kind == "task_started", item && (role == "user" || strings.HasSuffix(kind, "_output")):
		moved(ending, timeOf(line))
	case item && role == "assistant":
		answered(ending, timeOf(line), textOf(payload.Get("content")))
	case item && (kind == "reasoning" || strings.HasSuffix(kind, "_call")):
		answered(ending, timeOf(line), "")
	}
}

func codexFailure(fault gjson.Result, at time.Time) sessions.Failure {
	message, info, cause := fault.Get("message").Str, fault.Get("codex_error_info"), sessions.Passing
	switch status := info.Get("*.http_status_code").Int(); {
	case status >= 500:
	case saysDisabled(message):
		cause = sessions.Disabled
	case status == 401 || status == 403 || info.Str == "unauthorized":
		cause = sessions.Login
	case status == 402 || info.Str == "usage_limit_exceeded" && says(message, "quota exceeded", "out of credits"):
		cause = sessions.Credit
	case info.Str == "usage_limit_exceeded":
		cause = sessions.Limit
	}
	return newFailure(cause, message, at)
}

func (codex) usage(line gjson.Result, cursor *Cursor) (Usage, meaning) {
	place, payload := &cursor.Codex, line.Get("payload")
	switch kind := payload.Get("type").Str; {
	case line.Get("type").Str == "session_meta" && place.Thread == "":
		place.Thread, place.Forked = payload.Get("id").Str, payload.Get("forked_from_id").Str != ""
	case kind == "task_started":
		place.Turn = payload.Get("turn_id").Str
	case kind == "task_complete" && payload.Get("error").IsObject():
		return Usage{}, counted
	case kind == "token_count" && payload.Get("info").Raw != "null": // with none it only reports the plan's limits
		return place.advance(payload.Get("info"), timeOf(line))
	}
	return Usage{}, other
}

// advance returns what a new total adds.
func (p *codexPlace) advance(info gjson.Result, at time.Time) (Usage, meaning) {
	total, ok := codexTokens(info.Get("total_token_usage"))
	if !ok {
		return Usage{}, unclear
	}
	added := total - p.Total
	if last, ok := codexTokens(info.Get("last_token_usage")); ok && (added < 0 || p.Forked && p.Total == 0) {
		added = last // the count began again, or goes on from another transcript's
	} else if added < 0 {
		added = total
	}
	if p.Total = total; p.inherited() {
		return Usage{}, counted
	}
	id := fmt.Sprint(p.Turn, " ", total)
	if p.Turn == "" {
		id = fmt.Sprint(p.Thread, " ", at.UnixMilli(), " ", total)
	}
	return Usage{ID: id, At: at, Tokens: added}, counted
}

// inherited reports whether the turn was copied from the thread that this one forked from. The copies carry the
// time of the fork, but ids are version 7 UUIDs, which sort by when they were made.
func (p *codexPlace) inherited() bool {
	sortable := func(id string) bool { return len(id) == 36 && id[14] == '7' }
	return p.Forked && sortable(p.Turn) && sortable(p.Thread) && p.Turn < p.Thread
}

func codexTokens(usage gjson.Result) (tokens int64, ok bool) {
	input, output := usage.Get("input_tokens"), usage.Get("output_tokens")
	return max(0, input.Int()-usage.Get("cached_input_tokens").Int()) + output.Int(), areCounts(input, output)
}

func (codex) subAgents(sessions.Session) string { return "" }
