package program

import (
	"encoding/json"
	"io"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"ulika/internal/agents/facts"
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
	Payload    gjson.Result // all of it
}

// ReadEvent reads an event. Of one that is too long it takes the beginning, where all but a tool's output stands.
func ReadEvent(in io.Reader) (Event, error) {
	var raw json.RawMessage
	decoder := json.NewDecoder(io.LimitReader(in, maxInput))
	if err := decoder.Decode(&raw); err != nil {
		raw, _ = io.ReadAll(decoder.Buffered()) // it is in memory
		if len(raw) < maxInput {
			return Event{}, err
		}
	}
	e := Event{Payload: gjson.ParseBytes(raw)}
	e.Name = e.Text("hook_event_name")
	e.Session = e.Text("session_id")
	e.SubAgent = e.Text("agent_id")
	e.Cwd = e.Text("cwd")
	e.Transcript = e.Text("transcript_path")
	e.Tool = e.Text("tool_name")
	return e, nil
}

// Text returns the first of some fields that holds a string, or "".
func (e Event) Text(paths ...string) string {
	for _, path := range paths {
		if value := e.Payload.Get(path).Str; value != "" {
			return value
		}
	}
	return ""
}

// Command returns the script that a shell tool was given, or "". An edit that comes as a patch is none.
func (e Event) Command() string {
	command := e.Text("tool_input.command")
	if strings.Contains(command, "*** Begin Patch") {
		return ""
	}
	return command
}

// Fact returns the event as a fact of some kind, going by the fields that most programs have.
func (e Event) Fact(kind facts.Kind, now time.Time) facts.Fact {
	fact := facts.Fact{Kind: kind, At: now, SubAgent: e.SubAgent}
	switch kind {
	case facts.Calling, facts.Asked, facts.Called:
		fact.Text = e.action()
	case facts.Stopped:
		fact.Text = e.Text("last_assistant_message")
	default:
	}
	return fact
}

// action says what a tool is to do.
func (e Event) action() string {
	if command := e.Command(); command != "" {
		return command
	}
	if question := e.Text("tool_input.questions.0.question"); question != "" {
		return question
	}
	return strings.TrimSpace(e.Tool + " " + e.Text("tool_input.file_path", "tool_input.url"))
}
