// Package work has one method for each of an agent's verbs. The command line,
// MCP and the hooks all call these, so each rule lives once. The tags of a verb's
// input make both its flags (help, arg, flag, default) and its tool's arguments
// (json, jsonschema).
//
// The reader is an agent with little room to spare: every refusal says
// what to do next, and every output is short. A verb or an argument that a sentence
// names is written with package advice, so that MCP can word it as a tool call.
package work

import (
	"context"
	"errors"
)

// An Agent has every verb. Each part is built from the few things that it needs.
type Agent struct {
	Tasks
	Promises
	Asks
	Queue
	Requests
	Session
	History
	Runs
}

// A Verb is a method of Agent, such as Agent.Take.
type Verb[In, Out any] = func(Agent, context.Context, In) (Out, error)

// Upkeep does what an agent does at the end of a session, for one that never ends its session.
func (a Agent) Upkeep(ctx context.Context) error {
	promptsErr := a.Prompts.Prune(a.Tasks.Now())
	a.Tasks.Projects.Runner.PruneCaches()
	_, pullErr := a.Pull(ctx, NoInput{})
	_, scanErr := a.scan(ctx)
	_, closeErr := a.CloseSession(ctx, NoInput{})
	return errors.Join(promptsErr, a.pruneStarts(ctx), pullErr, scanErr, closeErr)
}
