package mcp

import (
	"cmp"
	"context"

	"ulika/internal/work"
)

// defaultListSize is how many items the list tool gives unless it is asked for more.
const defaultListSize = 50

// addTools offers the verbs of an agent's day. The list is short, since an agent carries it in every turn.
func (s *server) addTools() {
	addVerb(s, work.Agent.Open, "open", "Start a session: what is wrong, new and next.")
	addVerb(s, work.Agent.Next, "next", "What to do next, and why.")
	addVerb(s, list, "list", "Open items.")
	addVerb(s, work.Agent.Show, "show", "An item's history and proof.")
	addVerb(s, work.Agent.Inbox, "inbox", "The owner's messages that wait for new or reply.")
	addVerb(s, work.Agent.Reply, "reply", "Answer one.")
	addVerb(s, work.Agent.New, "new", "Record a task before any work.")
	addVerb(s, work.Agent.Take, "take", "Start a task.")
	addVerb(s, work.Agent.Note, "note", "Say where a task stands.")
	addVerb(s, work.Agent.Done, "done", "Close a task; ulika runs the proof.")
	addVerb(s, work.Agent.Drop, "drop", "Drop a task or withdraw an ask.")
	addVerb(s, work.Agent.Amend, "amend", "Change a check or a due.")
	addVerb(s, work.Agent.Promise, "promise", "Record a promise before sending it.")
	addVerb(s, work.Agent.Keep, "keep", "End a promise.")
	addVerb(s, work.Agent.Ask, "ask", "Ask the owner: a, b, default, undo, deadline (48h). With irreversible or need: cost.")
	addVerb(s, work.Agent.Decide, "decide", "Relay an answer the owner gave in words.")
}

// addVoiceTool is for an agent with a chat of its own, and for a workspace that has stored a voice note before.
func (s *server) addVoiceTool() {
	addVerb(s, work.Agent.Voice, "voice", "One task per point of a voice note.")
}

// addVerb offers a verb as the tool of the same name.
func addVerb[In, Result any](s *server, do work.Verb[In, Result], name, description string) {
	addTool(s, toolSpec{verb: name, name: name, description: description}, do, usualOutput[Result])
}

// Output is what a tool gives, unless it has an output of its own.
type Output struct {
	ID   string `json:"id,omitempty"`
	Text string `json:"text"`
}

func usualOutput[Result any](result Result, said string) Output {
	output := Output{Text: said}
	switch result := any(result).(type) {
	case work.Result:
		output.ID = result.ID
	case work.Listing:
		output.ID = result.ID
	}
	return output
}

//nolint:revive // it stands in for a method, so the context comes second
func list(a work.Agent, ctx context.Context, in work.ListInput) (work.Listing, error) {
	in.N = cmp.Or(in.N, defaultListSize)
	return a.List(ctx, in)
}
