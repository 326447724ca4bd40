package replies

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"ulika/internal/agents/sessions"
	"ulika/internal/chat/chatlog"
	"ulika/internal/sys/text"
	"ulika/internal/wording"
	"ulika/ledger"
	"ulika/templates"
)

// request returns the event that puts the message in the inbox, and what the owner is told of that.
func (r Reply) request() (ledger.Event, wording.KeptData) {
	name := r.project()
	folder := r.Folders[name]
	project := text.If(folder == "", name)
	data := wording.KeptData{Project: name, Running: sessions.AtWork(r.Sessions, r.State, project, r.Now)}
	data.Stopped = r.State.Stopped(project) || stops(r.stopping, project)
	data.Waits = sessions.WaitsIn(r.Sessions, project, r.Now)
	for _, permit := range r.permitsIn(project) {
		data.Permits = append(data.Permits, PermitData(permit))
	}
	data.Which = name == "" && len(r.Workplaces) > 1
	data.CanWake = name != "" || len(r.Workplaces) > 0
	if outlook, auto := r.Outlooks[r.workplace(name)]; auto {
		data.Auto = outlook.Hold == ""
		data.StartsAt = outlook.Later
		data.Hold = templates.Verbatim(string(outlook.Hold))
		data.CanWake = outlook.CanWake || data.Auto
	}
	words := strings.TrimSpace(fitEvent(r.Text) + " " + r.Attached)
	if r.Reaction { // it asks for nothing, so an agent is only handed it
		return ledger.NewSaid(r.Msg, words, r.Date), data
	}
	agent := r.agent()
	asksNothing := isThanks(words) || len(data.Permits) > 0 && len(r.Replied) == 0 && isYesOrNo(words)
	data.Thanks = r.Attached == "" && agent.Question == "" && asksNothing
	said := ledger.NewRequest(r.Msg, words, r.Date, project)
	if data.Thanks {
		said = ledger.NewThanks(r.Msg, words, r.Date, project)
	}
	said.Folder = folder
	said.Detail = cmp.Or(r.Quoted, agent.Question)
	return said, data
}

// agent returns the agent's words that the message answers, or none.
func (r Reply) agent() chatlog.AgentsWords {
	const shortAnswer = 4 // words
	if r.ToAgent == nil && r.AgentAsked != nil && r.Quoted == "" && len(strings.Fields(r.Text)) <= shortAnswer {
		return *r.AgentAsked
	}
	return *cmp.Or(r.ToAgent, &chatlog.AgentsWords{})
}

// workplace returns where an agent would be woken for a place's work. Work that names none goes to the only one.
func (r Reply) workplace(name string) string {
	if name == "" && len(r.Workplaces) == 1 {
		return r.Workplaces[0]
	}
	return name
}

// project returns the one project or plain folder that the message names, itself or by an item, else that of
// the message that it answers. With none or several it is "", and any agent may be meant.
func (r Reply) project() string {
	meant := r.projectsIn(r.Text, ledger.FindIDs(r.Text))
	if len(meant) == 0 && r.agent().Project != "" {
		return r.agent().Project
	}
	if earlier := r.State.Request(r.Follows); len(meant) == 0 && earlier != nil {
		return r.placeOf(earlier.Said)
	}
	if len(meant) == 0 {
		meant = r.projectsIn(text.If(len(r.Replied) == 0, r.Quoted), r.Replied)
	}
	if len(meant) != 1 {
		return ""
	}
	return meant[0]
}

// projectsIn returns the projects that some words name, and those of some items.
func (r Reply) projectsIn(words string, ids []string) (projects []string) {
	for _, it := range r.matches(ids) {
		projects = append(projects, r.placeOf(it.Origin()))
	}
	projects = append(projects, NamedIn(words, slices.Concat(r.Projects, r.State.Projects()))...)
	if len(projects) == 0 { // folders have everyday names, such as "notes", which must not hide a project's
		projects = NamedIn(words, slices.Collect(maps.Keys(r.Folders)))
	}
	slices.Sort(projects)
	return slices.Compact(projects)
}

// placeOf returns the name of the project or the plain folder that an event was made in or for.
func (r Reply) placeOf(e *ledger.Event) string { return cmp.Or(e.Project, r.Folders.NameOf(e.Folder)) }

// NamedIn returns the names that stand in a text as whole words.
func NamedIn(words string, names []string) (found []string) {
	for _, name := range names {
		asWord, err := regexp.Compile(`(?i)(^|[^\pL\pN_/-])` + regexp.QuoteMeta(name) + `($|[^\pL\pN_/-])`)
		if err == nil && asWord.MatchString(words) {
			found = append(found, name)
		}
	}
	return found
}

// fitEvent cuts what only a feed could bring: a text that is too long for the ledger.
func fitEvent(words string) string {
	if len(words) <= chatlog.MaxWhole {
		return words
	}
	return strings.ToValidUTF8(words[:chatlog.MaxWhole], "") + "…"
}
