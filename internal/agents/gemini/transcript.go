package gemini

import (
	"cmp"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/tidwall/gjson"

	"ulika/internal/agents/facts"
	"ulika/internal/agents/transcript"
	"ulika/internal/sys/disk"
)

// NoteLine moves an ending on by one line of a transcript.
func (Program) NoteLine(line gjson.Result, ending *facts.Ending) {
	switch line.Get("type").Str {
	case "user":
		ending.NoteMove(transcript.TimeOf(line))
	case "gemini":
		if line.Get("model").Exists() || line.Get("tokens").IsObject() { // else Gemini CLI wrote it in the model's name
			ending.NoteAnswer(transcript.TimeOf(line), transcript.TextOf(line.Get("content")))
		}
		noteRefusals(line, ending)
	case "info":
		if transcript.Says(transcript.TextOf(line.Get("content")), "request cancelled") {
			ending.NoteInterruption(transcript.TimeOf(line))
		}
	case "error": // only a session at a terminal records these
		if message := transcript.TextOf(line.Get("content")); transcript.Says(message, "api error") {
			ending.Failure = classify(message, false, transcript.TimeOf(line))
		}
	}
}

// noteRefusals finds the tools that were denied for want of a person to ask. No hook tells of those.
func noteRefusals(line gjson.Result, ending *facts.Ending) {
	for _, call := range line.Get("toolCalls").Array() {
		if transcript.Says(call.Get("result.0.functionResponse.response.error").Str, "denied by policy") {
			what := cmp.Or(call.Get("args.command").Str, call.Get("name").Str)
			ending.Refusals = append(ending.Refusals, facts.Refusal{What: what, At: transcript.TimeOf(line)})
		}
	}
}

// classify judges an error, whose message may hold the service's JSON. spent says that Gemini CLI
// has judged a quota to be used up.
func classify(message string, spent bool, at time.Time) facts.Failure {
	body := gjson.Parse(message[max(0, strings.Index(message, "{")):])
	status := body.Get("error.code").Int()
	badKey := transcript.Says(message,
		"api key not valid", "api key expired", "unauthenticated", "permission_denied", "invalid authentication")
	cause := facts.Passing
	switch {
	case status >= 500:
	case transcript.SaysDisabled(message):
		cause = facts.Disabled
	case status == 404 || transcript.SaysNoModel(message):
		cause = facts.NoModel
	case status == 402 || transcript.Says(message, "credits are depleted", "billing_disabled"):
		cause = facts.Credit
	case status == 401 || status == 403 || badKey:
		cause = facts.Login
	case spent || transcript.Says(message, "daily quota", "usage limit", "exhausted your capacity"):
		cause = facts.Limit
	}
	if inner := body.Get("error.message").Str; inner != "" {
		message = inner
	}
	return transcript.NewFailure(cause, message, at)
}

// FindFailure looks for the report that Gemini CLI leaves in the temporary folder when a request fails, since
// without a terminal it records the error nowhere else. A report names no session. It is taken for this one's if it
// is the user's own, follows the unanswered request closely, and quotes the folder of the transcript's project.
func (Program) FindFailure(path, tempDir string, asked time.Time) facts.Failure {
	const retriesFor, mostReports = 15 * time.Minute, 20
	project := filepath.Dir(filepath.Dir(path)) + `\n`
	entries, _ := os.ReadDir(tempDir) // no folder, no reports
	entries = slices.DeleteFunc(entries, func(entry os.DirEntry) bool {
		at := reportTime(entry.Name())
		return at.Before(asked) || at.Sub(asked) > retriesFor
	})
	for _, entry := range entries[:min(len(entries), mostReports)] {
		if report := ownFile(filepath.Join(tempDir, entry.Name())); strings.Contains(report, project) {
			fault := gjson.Get(report, "error")
			spent := strings.HasPrefix(fault.Get("stack").Str, "TerminalQuotaError")
			return classify(fault.Get("message").Str, spent, reportTime(entry.Name()))
		}
	}
	return facts.Failure{}
}

// reportTime returns the time in the name of a failed turn's report, or for any other name the zero time.
func reportTime(name string) time.Time {
	stamp, ok := strings.CutPrefix(name, "gemini-client-error-Turn.run-sendMessageStream-")
	millis := strings.LastIndex(stamp, "-")
	if !ok || millis < 0 {
		return time.Time{}
	}
	at, _ := time.Parse("2006-01-02T15-04-05.000Z.json", stamp[:millis]+"."+stamp[millis+1:])
	return at
}

// ownFile returns the beginning of a file, if it belongs to this user.
func ownFile(path string) string {
	file, info, err := transcript.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	if stat, ok := info.Sys().(*syscall.Stat_t); !ok || int(stat.Uid) != os.Getuid() {
		return ""
	}
	data, _ := io.ReadAll(io.LimitReader(file, disk.MaxLine)) // what was read may be enough
	return string(data)
}

// Usage returns the tokens of a line.
// A message is written again, under the same id, whenever it changes.
func (Program) Usage(line gjson.Result, _ *transcript.Cursor) (transcript.Usage, transcript.Meaning) {
	tokens := line.Get("tokens")
	if line.Get("type").Str == "error" {
		return transcript.Usage{}, transcript.Counted
	} else if tokens.Type == gjson.Null { // they may come with the message's next line
		return transcript.Usage{}, transcript.NoUsage
	}
	input, output := tokens.Get("input"), tokens.Get("output")
	id := line.Get("id").Str
	if line.Get("type").Str != "gemini" || id == "" || !transcript.AreCounts(input, output) {
		return transcript.Usage{}, transcript.Unclear
	}
	fresh := max(0, input.Int()-tokens.Get("cached").Int())
	total := fresh + output.Int() + tokens.Get("thoughts").Int() + tokens.Get("tool").Int()
	return transcript.Usage{ID: id, At: transcript.TimeOf(line), Tokens: total}, transcript.Counted
}

// SubAgents returns the folder of the sub-agents' transcripts.
func (Program) SubAgents(path, session string) string {
	if !filepath.IsLocal(session) {
		return ""
	}
	return filepath.Join(filepath.Dir(path), session)
}
