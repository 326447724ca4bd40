package program

import (
	"strings"
	"testing"
)

func TestAHugeOutputDoesNotHideItsEvent(t *testing.T) {
	begins := `{"session_id": "s", "hook_event_name": "PostToolUse", "tool_response": "`
	event, err := ReadEvent(strings.NewReader(begins + strings.Repeat("x", maxInput) + `"}`))
	if err != nil || event.Name != "PostToolUse" || event.Session != "s" {
		t.Errorf("%q of %q: %v", event.Name, event.Session, err)
	}
	if _, err := ReadEvent(strings.NewReader(begins)); err == nil {
		t.Error("half an event was taken")
	}
}
