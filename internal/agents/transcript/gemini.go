package transcript

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/tidwall/gjson"

	"ulika/internal/agents/sessions"
	"ulika/internal/sys/disk"
)

// gemini is Gemini CLI's format. A message is written again, under the same id, whenever it changes.
type gemini struct{}

func (gemini) end(line gjson.Result, ending *sessions.Ending) {
	switch line.Get("type").Str {
	case "user":
		moved(ending, timeOf(line))
	case "gemini":
		if line.Get("model").Exists() || line.Get("tokens").IsObject() { // else Gemini CLI wrote it in the model's name
			answered(ending, timeOf(line), textOf(line.Get("content")))
		}
	case "info":
		if says(textOf(line.Get("content")), "request cancelled") {
			interrupted(ending, timeOf(line))
		}
	case "error": // only a session at a terminal records these
		if message := textOf(line.Get("content")); says(message, "api error") {
			ending.Failure = geminiFailure(message, false, timeOf(line))
		}
	}
}

// geminiFailure classifies an error, whose message may hold the service's JSON. spent says that Gemini CLI
// has judged a quota to be used up.
func geminiFailure(message string, spent bool, at time.Time) sessions.Failure {
	body := gjson.Parse(message[max(0, strings.Index(message, "{")):])
	status, cause := body.Get("error.code").Int(), sessions.Passing
	switch {
	case status >= 500:
	case saysDisabled(message):
		cause = sessions.Disabled
	case status == 402 || says(message, "credits are depleted", "billing_disabled"):
		cause = sessions.Credit
	case status == 401 || status == 403 || says(message, "api key not valid", "api key expired", "unauthenticated", "permission_denied", "invalid authentication"):
		cause = sessions.Login
	case spent || says(message, "daily quota", "usage limit", "exhausted your capacity"):
		cause = sessions.Limit
	}
	if inner := body.Get("error.message").Str; inner != "" {
		message = inner
	}
	return newFailure(cause, message, at)
}

// reportedFailure looks for the report that Gemini CLI leaves in the temporary folder when a request fails, since
// without a terminal it records the error nowhere else. A report names no session. It is taken for this one's if it
// is the user's own, follows the unanswered request closely, and quotes the folder of the transcript's project.
func reportedFailure(transcript, tempDir string, asked time.Time) sessions.Failure {
	const retriesFor, mostReports = 15 * time.Minute, 20
	project := filepath.Dir(filepath.Dir(transcript)) + `\n`
	entries, _ := os.ReadDir(tempDir) // no folder, no reports
	entries = slices.DeleteFunc(entries, func(entry os.DirEntry) bool {
		at := reportTime(entry.Name())
		return at.Before(asked) || at.Sub(asked) > retriesFor
	})
	for _, entry := range entries[:min(len(entries), mostReports)] {
		if report := ownFile(filepath.Join(tempDir, entry.Name())); strings.Contains(report, project) {
			fault := gjson.Get(report, "error")
			return geminiFailure(fault.Get("message").Str, strings.HasPrefix(fault.Get("stack").Str, "TerminalQuotaError"), reportTime(entry.Name()))
		}
	}
	return sessions.Failure{}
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
	file, info, err := open(path)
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

func (gemini) usage(line gjson.Result, _ *Cursor) (Usage, meaning) {
	tokens := line.Get("tokens")
	if line.Get("type").Str == "error" {
		return Usage{}, counted
	} else if tokens.Type == gjson.Null { // they may come with the message's next line
		return Usage{}, other
	}
	input, output, id := tokens.Get("input"), tokens.Get("output"), line.Get("id").Str
	if line.Get("type").Str != "gemini" || id == "" || !areCounts(input, output) {
		return Usage{}, unclear
	}
	fresh := max(0, input.Int()-tokens.Get("cached").Int())
	return Usage{ID: id, At: timeOf(line), Tokens: fresh + output.Int() + tokens.Get("thoughts").Int() + tokens.Get("tool").Int()}, counted
}

func (gemini) subAgents(session sessions.Session) string {
	if !filepath.IsLocal(session.ID) {
		return ""
	}
	return filepath.Join(filepath.Dir(session.Transcript), session.ID)
}
