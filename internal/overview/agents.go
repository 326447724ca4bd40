package overview

import (
	"cmp"
	"slices"
	"strings"

	"ulika/cards"
	"ulika/ledger"
)

// An Agent is one agent, and what it has in hand.
type Agent struct {
	Key     string `json:"key"`
	Program string `json:"program"` // "" for one that has no hooks
	Project string `json:"project"`
	Name    string `json:"name"`
	State   string `json:"state"`
	Doing   string `json:"doing"`
	Tasks   []Row  `json:"tasks"`

	NeedsOwner bool `json:"needs_owner"`
}

// agents lists by project those that hooks report, and those that are known only by a task in their hands.
func (v view) agents(q Query) []Agent {
	all := slices.Clone(v.Agents)
	watched := map[*ledger.Item]bool{}
	for _, agent := range all {
		for _, task := range agent.Tasks {
			watched[task] = true
		}
	}
	unwatched := map[string]int{}
	for _, task := range v.State.Open(ledger.Task) {
		if watched[task] || !v.State.InWork(task, v.Now) {
			continue
		}
		key := task.Project() + " " + task.Holder
		if _, known := unwatched[key]; !known {
			unwatched[key] = len(all)
			agent := cards.Agent{Key: key, Project: task.Project(), Name: task.Holder, State: "unwatched", Since: task.Taken}
			all = append(all, agent)
		}
		all[unwatched[key]].Tasks = append(all[unwatched[key]].Tasks, task)
	}
	agents := []Agent{}
	for _, a := range all {
		if a.Past || !q.covers(a.Project) {
			continue
		}
		agent := Agent{
			Key: a.Key, Program: a.Program, Project: a.Project, Name: a.ShortName(),
			State: a.State, Doing: v.plain(a.Doing(v.write)), Tasks: []Row{}, NeedsOwner: a.NeedsOwner(),
		}
		tasks := slices.DeleteFunc(slices.Clone(a.Tasks), func(task *ledger.Item) bool { return !q.covers(task.Project()) })
		for _, task := range tasks[:min(len(tasks), mostListed)] {
			row := v.row(task, "", "")
			row.Title = strings.TrimPrefix(row.Title, a.Project+" › ")
			agent.Tasks = append(agent.Tasks, row)
		}
		agents = append(agents, agent)
	}
	slices.SortStableFunc(agents, func(a, b Agent) int {
		return cmp.Or(cmp.Compare(a.Project, b.Project), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Key, b.Key))
	})
	return agents
}
