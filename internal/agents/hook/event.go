package hook

import (
	"encoding/json"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/cespare/xxhash/v2"
	"github.com/tidwall/gjson"
)

// maxInput bounds a hook's input, which holds a tool's whole output.
const maxInput = 8 << 20

// An Event is what an agent program writes to a hook's standard input. These fields are common to the programs.
type Event struct {
	Name       string
	Session    string
	SubAgent   string
	Cwd        string
	Transcript string
	Tool       string

	payload gjson.Result
}

// Read reads an event. Of one that is too long it takes the beginning, where all but a tool's output stands.
func Read(in io.Reader) (Event, error) {
	var raw json.RawMessage
	decoder := json.NewDecoder(io.LimitReader(in, maxInput))
	if err := decoder.Decode(&raw); err != nil {
		if raw, _ = io.ReadAll(decoder.Buffered()); len(raw) < maxInput { // it is in memory
			return Event{}, err
		}
	}
	e := Event{payload: gjson.ParseBytes(raw)}
	e.Name, e.Session, e.SubAgent = e.text("hook_event_name"), e.text("session_id"), e.text("agent_id")
	e.Cwd, e.Transcript, e.Tool = e.text("cwd"), e.text("transcript_path"), e.text("tool_name")
	return e, nil
}

// text returns the first of some fields that holds a string, or "".
func (e Event) text(paths ...string) string {
	for _, path := range paths {
		if value := e.payload.Get(path).Str; value != "" {
			return value
		}
	}
	return ""
}

func (e Event) hash() string { return fmt.Sprintf("%x", xxhash.Sum64String(e.payload.Raw)) }

// action says what a tool is to do.
func (e Event) action() string {
	command := e.text("tool_input.command", "tool_input.questions.0.question")
	if command != "" && !strings.Contains(command, "*** Begin Patch") {
		return command
	}
	return strings.TrimSpace(e.Tool + " " + e.text("tool_input.file_path", "tool_input.url"))
}

// took returns the ids of the tasks that a tool has taken, going by what ulika answered it.
// That ties a task to one session where several share a checkout.
func (e Event) took() (ids []string) {
	response := e.payload.Get("tool_response").Raw
	if !strings.Contains(response, " is in work") || !strings.Contains(e.Tool+e.action(), "ulika") {
		return nil
	}
	for _, match := range regexp.MustCompile(`(M-\d+\S*) is in work(?:, and| already)`).FindAllStringSubmatch(response, -1) {
		ids = append(ids, match[1])
	}
	return ids
}
