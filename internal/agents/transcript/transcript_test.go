package transcript_test

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"ulika/internal/agents/claude"
	"ulika/internal/agents/codex"
	"ulika/internal/agents/facts"
	"ulika/internal/agents/gemini"
	"ulika/internal/agents/transcript"
	"ulika/internal/sys/disk"
)

func minute(n int) time.Time { return time.Date(2026, 8, 4, 10, n, 0, 0, time.UTC) }

// line makes a line of some fields, written at a minute past ten.
func line(n int, fields string, args ...any) string {
	return fmt.Sprintf(`{"timestamp":%q,%s}`+"\n", minute(n).Format(time.RFC3339), fmt.Sprintf(fields, args...))
}

func claudeAnswer(n int, id string, output int) string {
	return line(n, `"message":{"id":%q,"type":"message","content":[{"type":"text","text":"Done."}],"usage":{"input_tokens":100,`+
		`"cache_creation_input_tokens":20,"cache_read_input_tokens":9000,"output_tokens":%d}},"type":"assistant"`, id, output)
}

func codexEvent(n int, fields string, args ...any) string {
	return line(n, `"type":"event_msg","payload":{%s}`, fmt.Sprintf(fields, args...))
}

// codexTotal is the total after some answers of 110 tokens each.
func codexTotal(n, answers int) string {
	usage := func(times int) string {
		return fmt.Sprintf(`{"input_tokens":%d,"cached_input_tokens":%d,"output_tokens":%d}`, 1000*times, 900*times, 10*times)
	}
	return codexEvent(n, `"type":"token_count","info":{"total_token_usage":%s,"last_token_usage":%s}`, usage(answers), usage(1))
}

func geminiAnswer(n int, id string) string {
	return line(n, `"id":%q,"type":"gemini","content":"Done.",`+
		`"tokens":{"input":1000,"output":10,"cached":900,"thoughts":5,"total":1015},"model":"m"`, id)
}

func write(t *testing.T, path string, lines ...string) string {
	t.Helper()
	if err := (disk.Disk{}).Overwrite(path, []byte(strings.Join(lines, ""))); err != nil {
		t.Fatal(err)
	}
	return path
}

func file(t *testing.T, lines ...string) string {
	return write(t, filepath.Join(t.TempDir(), "s.jsonl"), lines...)
}

func TestResetIn(t *testing.T) {
	for message, want := range map[string]string{
		"resets 1:59pm (UTC)":                       "2026-08-04 13:59",
		"resets 9:27am (UTC)":                       "2026-08-05 09:27",
		"resets 10am (UTC)":                         "2026-08-04 10:00",
		"resets 3pm (Europe/Oslo)":                  "2026-08-04 13:00",
		"resets Jan 2, 9am (UTC)":                   "2027-01-02 09:00",
		"resets Aug 7 at 12am (UTC)":                "2026-08-07 00:00",
		"try again at Aug 9th, 2026 1:59 PM (UTC).": "2026-08-09 13:59",
		"regain access on 2027-01-01 at 00:00 UTC.": "2027-01-01 00:00",
		"Your quota will reset after 2h5m3s.":       "2026-08-04 12:05",
		"resets 3pm (Nowhere/Town)":                 "0001-01-01 00:00",
		"resets 33pm (UTC)":                         "0001-01-01 00:00",
		"try again later":                           "0001-01-01 00:00",
	} {
		resets := transcript.NewFailure(facts.Limit, message, minute(0)).Resets
		if got := resets.UTC().Format("2006-01-02 15:04"); got != want {
			t.Errorf("%q resets %s, want %s", message, got, want)
		}
	}
}

func TestTail(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	prompt := func(n int) string { return line(n, `"type":"user","message":{"content":"hi"}`) }
	limit := line(3, `"type":"assistant","message":{"model":"<synthetic>","content":[{"text":"No."}]},"error":"rate_limit",`+
		`"isApiErrorMessage":true,"apiError":"usage_limit_reached","quotaLimits":{"resetsAt":%d}`, minute(50).Unix())
	codexAnswer := line(1, `"type":"response_item","payload":{"type":"message","role":"assistant","content":[{"text":"Done."}]}`)
	codexFails := func(message, info string) []string {
		return []string{codexAnswer,
			codexEvent(3, `"type":"task_complete","error":{"message":%q,"codex_error_info":%s}`, message, info)}
	}
	failed := func(cause facts.Cause, text string) facts.Failure {
		return facts.Failure{Cause: cause, At: minute(3), Text: text}
	}
	for name, c := range map[string]struct {
		program transcript.Format
		lines   []string
		moved   int
		failure facts.Failure
	}{
		"bookkeeping": {
			claude.Program{},
			[]string{claudeAnswer(1, "a", 1), line(5, `"type":"attachment"`), prompt(6)[:60]},
			1, facts.Failure{},
		},
		"limit": {
			claude.Program{},
			[]string{claudeAnswer(1, "a", 1), prompt(2), limit},
			2, facts.Failure{Cause: facts.Limit, At: minute(3), Resets: minute(50), Text: "No."},
		},
		"a later turn": {claude.Program{}, []string{claudeAnswer(1, "a", 1), limit, prompt(4)}, 4, facts.Failure{}},
		"long last": {
			claude.Program{},
			[]string{claudeAnswer(1, "a", 1), line(2, `"type":"user","x":%q`, strings.Repeat("x", 2<<20))},
			2, facts.Failure{},
		},
		"codex tool": {
			codex.Program{},
			[]string{codexAnswer, line(2, `"type":"response_item","payload":{"type":"function_call_output"}`), codexTotal(5, 1)},
			2, facts.Failure{},
		},
		"codex 401": {
			codex.Program{},
			codexFails("401", `{"http_connection_failed":{"http_status_code":401}}`),
			1, failed(facts.Login, "401"),
		},
		"codex 429": {
			codex.Program{},
			codexFails("429", `{"response_too_many_failed_attempts":{"http_status_code":429}}`),
			1, failed(facts.Passing, "429"),
		},
		"codex quota": {
			codex.Program{},
			codexFails("Quota exceeded.", `"usage_limit_exceeded"`),
			1, failed(facts.Credit, "Quota exceeded."),
		},
		"codex plan": {
			codex.Program{},
			codexFails("Purchase more credits.", `"usage_limit_exceeded"`),
			1, failed(facts.Limit, "Purchase more credits."),
		},
		"gemini waits": {
			gemini.Program{},
			[]string{geminiAnswer(1, "a"), prompt(2), `{"$set":{}}` + "\n"},
			2, facts.Failure{},
		},
		"gemini at tty": {
			gemini.Program{},
			[]string{geminiAnswer(1, "a"), line(3, `"type":"error","content":"[API Error: API key not valid]"`)},
			1, failed(facts.Login, "[API Error: API key not valid]"),
		},
	} {
		want := facts.Ending{Moved: minute(c.moved), Answered: minute(1), LastWords: "Done.", Failure: c.failure}
		if diff := cmp.Diff(want, transcript.Tail(c.program, file(t, c.lines...))); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestGeminiFailureIsInItsReport(t *testing.T) {
	home, tmp := t.TempDir(), t.TempDir()
	t.Setenv("TMPDIR", home)
	report := func(clock, project, fault string) {
		write(t, filepath.Join(tmp, "gemini-client-error-Turn.run-sendMessageStream-2026-08-04T"+clock+"-000Z.json"),
			fmt.Sprintf(`{"error":%s,"context":[{"parts":[{"text":"The folder is: %s/%s\n"}]}]}`, fault, home, project))
	}
	report("10-01-00", "shop", `{"message":"from an earlier turn"}`)
	report("10-03-00", "shop-2", `{"message":"No more today.","stack":"TerminalQuotaError: No more today."}`)
	report("10-04-00", "shop", `{"message":"{\"error\":{\"code\":401,\"message\":\"Bad key.\"}}"}`)
	for project, want := range map[string]facts.Failure{
		"shop":   {Cause: facts.Login, At: minute(4), Text: "Bad key."},
		"shop-2": {Cause: facts.Limit, At: minute(3), Text: "No more today."},
		"blog":   {},
	} {
		path := write(t, filepath.Join(home, project, "chats", "s.jsonl"), line(2, `"type":"user"`))
		if diff := cmp.Diff(want, transcript.Tail(gemini.Program{}, path, tmp).Failure); diff != "" {
			t.Errorf("%s: %s", project, diff)
		}
	}
}

// summary lists the tokens of a reading, and then what was wrong.
func summary(r transcript.Reading) string {
	var words []string
	for _, usage := range r.Usages {
		words = append(words, fmt.Sprint(usage.Tokens))
	}
	for i, is := range []bool{r.Unreadable, r.More, r.Partial, r.Lost, !r.Cursor.Known} {
		if is {
			words = append(words, []string{"unreadable", "more", "partial", "lost", "unknown"}[i])
		}
	}
	return strings.Join(words, " ")
}

func TestRead(t *testing.T) {
	const (
		early = "01a2b238-0000-7000-8000-000000000000"
		fork  = "01a2b239-0000-7000-8000-000000000000"
		late  = "01a2b240-0000-7000-8000-000000000000"
	)
	answer, long := claudeAnswer(1, "a", 3), strings.Repeat("x", 3<<20)
	forked := line(0, `"type":"session_meta","payload":{"id":%q,"forked_from_id":"x"}`, fork)
	turn := func(id string) string { return codexEvent(0, `"type":"task_started","turn_id":%q`, id) }
	for name, c := range map[string]struct {
		program transcript.Format
		lines   []string
		want    string
	}{
		"no cache reads": {
			claude.Program{},
			[]string{"\ufeff" + answer, "\r\n", line(2, `"type":"user","toolUseResult":{"usage":{"input_tokens":5}}`)},
			"123",
		},
		"half a line":     {claude.Program{}, []string{answer, answer[:50]}, "123 partial"},
		"no last newline": {claude.Program{}, []string{strings.TrimSpace(answer)}, "123"},
		"not JSON":        {claude.Program{}, []string{"hello\n", answer}, "123 lost"},
		"renamed figure": {
			claude.Program{},
			[]string{answer, strings.ReplaceAll(answer, "output_tokens", "out")},
			"123 lost",
		},
		"renamed type":   {claude.Program{}, []string{answer, strings.ReplaceAll(answer, "assistant", "model")}, "123 lost"},
		"negative":       {claude.Program{}, []string{claudeAnswer(1, "a", -5)}, "lost unknown"},
		"another format": {claude.Program{}, []string{geminiAnswer(1, "a")}, "unknown"},
		"long result":    {claude.Program{}, []string{line(1, `"type":"user","x":%q`, long), answer}, "123"},
		"long answer":    {claude.Program{}, []string{strings.Replace(answer, "Done.", long, 1), answer}, "123 123"},
		"running total": {
			codex.Program{},
			[]string{codexEvent(0, `"type":"token_count","info":null`), codexTotal(1, 1), codexTotal(2, 1), codexTotal(3, 3)},
			"110 220",
		},
		"total from zero": {codex.Program{}, []string{codexTotal(1, 3), codexTotal(2, 1)}, "330 110"},
		"fork with a copy": {
			codex.Program{},
			[]string{forked, turn(early), codexTotal(0, 1), codexTotal(0, 2), turn(late), codexTotal(1, 3)},
			"110",
		},
		"fork with none": {codex.Program{}, []string{forked, turn(late), codexTotal(1, 7)}, "110"},
		"renamed total":  {codex.Program{}, []string{codexEvent(0, `"type":"token_count","usage":{}`)}, "lost unknown"},
		"gemini": {
			gemini.Program{},
			[]string{line(1, `"id":"a","type":"gemini","tokens":null`), geminiAnswer(2, "a")},
			"115",
		},
		"renamed input": {
			gemini.Program{},
			[]string{strings.ReplaceAll(geminiAnswer(1, "b"), "input", "in")},
			"lost unknown",
		},
	} {
		if got := summary(transcript.Read(c.program, file(t, c.lines...), transcript.Cursor{}, 1<<30)); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestReadGoesOnFromItsCursor(t *testing.T) {
	a, b, c := claudeAnswer(1, "a", 1), claudeAnswer(2, "b", 2), claudeAnswer(3, "c", 3)
	long := line(2, `"type":"user","x":%q`, strings.Repeat("x", 5<<20))
	path, cursor := file(t), transcript.Cursor{}
	for i, step := range []struct{ content, want string }{
		{a + b[:40], "121 partial"},
		{a + b, "122"},
		{a + b, ""},
		{a + b + long + c, "more"},
		{a + b + long + c, "more"},
		{a + b + long + c, "123"},
		{a, "121 lost"},         // cut
		{b + c, "122 123 lost"}, // replaced by a longer one
	} {
		reading := transcript.Read(claude.Program{}, write(t, path, step.content), cursor, 1)
		cursor = reading.Cursor
		if summary(reading) != step.want {
			t.Errorf("read %d: got %q, want %q", i, summary(reading), step.want)
		}
	}
}

func TestOnlyARegularFileIsRead(t *testing.T) {
	pipe := filepath.Join(t.TempDir(), "pipe")
	if err := syscall.Mkfifo(pipe, 0o600); err != nil {
		t.Fatal(err)
	}
	for _, path := range []string{"", pipe, pipe + "-missing", filepath.Dir(pipe), os.DevNull} {
		if !transcript.Read(claude.Program{}, path, transcript.Cursor{}, 1).Unreadable ||
			!reflect.DeepEqual(transcript.Tail(claude.Program{}, path), facts.Ending{}) {
			t.Errorf("%q was read", path)
		}
	}
}

func TestFilesIncludeSubAgents(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "s.jsonl")
	write(t, filepath.Join(dir, "s/subagents/a.meta.json"))
	for _, c := range []struct {
		program transcript.Format
		sub     string
	}{{claude.Program{}, "s/subagents/deep/a.jsonl"}, {gemini.Program{}, "id/a.jsonl"}} {
		want := []string{path, write(t, filepath.Join(dir, c.sub))}
		if diff := cmp.Diff(want, transcript.Files(c.program, path, "id")); diff != "" {
			t.Error(diff)
		}
	}
}
