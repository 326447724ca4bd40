package work

import (
	"slices"

	"ulika/internal/agents/sessions"
	"ulika/internal/sys/text"
	"ulika/internal/work/projects"
	"ulika/ledger"
)

// agentLines lists the agents of a project, or with "" all, besides the reader's own session.
func (s Session) agentLines(state *ledger.State, reader, project string) (lines []string) {
	for _, row := range sessions.Overview(s.Sessions.List(), state, s.Now()) {
		session := row.Session
		if row.Past || reader != "" && session.ID == reader || !slices.Contains([]string{"", projects.All, session.Project}, project) {
			continue
		}
		line := sessions.Names([]sessions.Session{session}) + ": " + string(row.State) + " since " + clock(row.Since)
		for _, task := range row.Tasks {
			line += " · " + task.Label + text.If(slices.Contains(row.HalfWay, task), ", left half way")
		}
		lines = append(lines, line)
	}
	return lines
}

// bystander reports whether ulika has no business with the caller: it is in no project of a home, nothing is open,
// and no news is for it. Setup's hooks run in every folder, so that is most of a user's sessions.
func (s Session) bystander(state *ledger.State, known seen) bool {
	if !s.Projects.Home || s.Caller.Project != "" || len(state.Open("")) > 0 || len(state.Inbox()) > 0 || state.Stopped("") {
		return false
	}
	return !slices.ContainsFunc(s.updates(state.In("")), func(u update) bool {
		_, old := known[u.key]
		return !old && u.kind != alert
	})
}
