package program

import "ulika/internal/sys/disk"

// An Answer is what a hook prints.
type Answer []byte

// A Reply is the JSON that most programs take for an answer. Codex ignores one that has a field too many.
type Reply struct {
	Continue   *bool       `json:"continue,omitzero"`
	StopReason string      `json:"stopReason,omitzero"`
	Decision   string      `json:"decision,omitzero"`
	Reason     string      `json:"reason,omitzero"`
	ForEvent   *EventReply `json:"hookSpecificOutput,omitzero"`
}

// An EventReply is the part of a Reply that only some events take.
type EventReply struct {
	Event      string    `json:"hookEventName"`
	Context    string    `json:"additionalContext,omitzero"`
	Permission string    `json:"permissionDecision,omitzero"`
	Why        string    `json:"permissionDecisionReason,omitzero"`
	Decision   *Decision `json:"decision,omitzero"`
}

// A Decision answers a request for permission.
type Decision struct {
	Behavior string `json:"behavior"`
	Message  string `json:"message,omitzero"`
}

// Answer returns the reply as one line.
func (r Reply) Answer() Answer {
	line, _ := disk.Line(r) // it is plain data
	return line
}

// AddContext puts a text before the model.
func AddContext(event Event, text string) Reply {
	return Reply{ForEvent: &EventReply{Event: event.Name, Context: text}}
}

// Block keeps the agent from stopping.
func Block(reason string) Reply { return Reply{Decision: "block", Reason: reason} }

// Quit ends the agent's run.
func Quit(reason string) Reply { return Reply{Continue: new(false), StopReason: reason} }

// DenyTool keeps the tool that is about to run from running.
func DenyTool(event Event, reason string) *EventReply {
	return &EventReply{Event: event.Name, Permission: "deny", Why: reason}
}

// DecidePermission allows what an agent asked for, or denies it with a reason.
func DecidePermission(event Event, allow bool, whyNot string) Reply {
	decision := &Decision{Behavior: "allow"}
	if !allow {
		decision = &Decision{Behavior: "deny", Message: whyNot}
	}
	return Reply{ForEvent: &EventReply{Event: event.Name, Decision: decision}}
}
