package work

import (
	"slices"

	"ulika/internal/agents/sessions"
	"ulika/internal/work/projects"
	"ulika/ledger"
)

// agentLines lists the agents of a project, or with "" all, besides the reader's own session.
func (s Session) agentLines(state *ledger.State, reader, project string) []string {
	var lines []string
	for _, row := range sessions.Overview(s.Sessions.List(), state, s.Now()) {
		isReader := reader != "" && row.Session.ID == reader
		inProject := project == "" || project == projects.All || project == row.Session.Project
		if row.Past || isReader || !inProject {
			continue
		}
		line := sessions.Names([]sessions.Session{row.Session}) + ": " + string(row.State) + " since " + clock(row.Since.In(s.Now().Location()))
		for _, task := range row.Tasks {
			line += " · " + task.Label
			if slices.Contains(row.HalfWay, task) {
				line += ", left half way"
			}
		}
		lines = append(lines, line)
	}
	return lines
}

// nothingConcernsCaller reports whether the caller is in no project of a home, nothing is open,
// and no news is for it. Setup's hooks run in every folder, so that is most of a user's sessions.
func (s Session) nothingConcernsCaller(state *ledger.State, known seen) bool {
	if !s.Projects.Home || s.Caller.Project != "" {
		return false
	}
	if len(state.Open("")) > 0 || len(state.Inbox()) > 0 || state.Stopped("") {
		return false
	}
	return !slices.ContainsFunc(s.updates(state.In("")), func(u update) bool {
		return !known.has(u) && u.kind != alert
	})
}
