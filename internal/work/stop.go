package work

import (
	"context"
	"strings"

	"ulika/internal/sys/advice"
	"ulika/internal/sys/text"
	"ulika/ledger"
)

// StopNote is what an agent is told while the owner's stop covers it.
const StopNote = "the owner has said stop. Do nothing more, and end your turn. " +
	"Only the owner lifts it, by the reply \"go\" or with `ulika go` at a terminal."

// GoInput says which stop to lift.
type GoInput struct {
	Project string `json:"project,omitempty" arg:"rest"`
}

// Go lifts the owner's stop. It is refused in an agent's shell.
func (s Session) Go(ctx context.Context, in GoInput) (result Result, err error) {
	if s.Under != "" {
		return result, ledger.Refuse("only the owner lifts a stop, and this is the shell of %s; "+
			"the owner can reply \"go\", or run this at a terminal of their own", s.Under.Title())
	}
	_, err = s.Update(ctx, ledger.Scope{}, func(state *ledger.State) ([]ledger.Event, error) {
		events := state.Go(in.Project, "")
		switch {
		case len(state.Stops()) == 0:
			result.say("Nothing is stopped.")
		case in.Project != "" && state.Stopped(""):
			return nil, ledger.Refuse("the stop is for all projects; %s alone lifts it", advice.Run("go"))
		case len(events) == 0:
			return nil, ledger.Refuse("%q is not stopped, but %s is; %s alone lifts every stop",
				text.Short(in.Project, 40), stoppedProjects(state), advice.Run("go"))
		default:
			result.say("The stop is lifted. An agent that has halted goes on with its next prompt.")
		}
		return events, nil
	})
	return result, err
}

func stoppedProjects(state *ledger.State) string {
	var projects []string
	for _, stop := range state.Stops() {
		projects = append(projects, stop.Project)
	}
	return strings.Join(projects, ", ")
}

// stopLines says that a stop is in force, if one is.
func (s Session) stopLines(state *ledger.State) []string {
	if state.Stopped(s.Caller.Project) {
		return []string{"STOP: " + StopNote}
	}
	if s.Caller.Project == "" && len(state.Stops()) > 0 {
		return []string{"STOP: by the owner's order, " + stoppedProjects(state) + " is stopped."}
	}
	return nil
}
