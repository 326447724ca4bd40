package replies

import (
	"regexp"
	"slices"
	"strings"

	"ulika/internal/agents/sessions"
	"ulika/internal/sys/text"
	"ulika/internal/wording"
	"ulika/ledger"
)

// request returns the event that puts the message in the inbox, and what the owner is told of that.
func (r Reply) request() (ledger.Event, wording.KeptData) {
	project := r.project()
	data := wording.KeptData{Project: project, Running: sessions.AtWork(r.Sessions, r.State, project, r.Now)}
	data.Stopped = r.State.Stopped(project)
	data.Auto = !r.State.AutoUntil(r.Now).IsZero()
	data.Which = project == "" && len(r.Workplaces) > 1
	data.CanWake = project != "" || len(r.Workplaces) > 0
	words := strings.TrimSpace(text.Cut(r.Text, maxKept) + " " + r.Attached)
	if r.Reaction { // it asks for nothing, so an agent is only handed it
		return ledger.NewSaid(r.Msg, words, r.Date), data
	}
	return ledger.NewRequest(r.Msg, words, r.Date, project), data
}

// project returns the one project that the message names, itself or by an item, else that of
// the message that it answers. With none or several it is "", and any agent may be meant.
func (r Reply) project() string {
	of := func(ids []string) (projects []string) {
		for _, it := range r.matches(ids) {
			projects = append(projects, it.Project())
		}
		return projects
	}
	meant := of(ledger.FindIDs(r.Text))
	for _, name := range slices.Concat(r.Projects, r.State.Projects()) {
		asWord, err := regexp.Compile(`(?i)(^|[^\pL\pN_/-])` + regexp.QuoteMeta(name) + `($|[^\pL\pN_/-])`)
		if err == nil && asWord.MatchString(r.Text) {
			meant = append(meant, name)
		}
	}
	if len(meant) == 0 {
		meant = of(r.Replied)
	}
	meant = slices.Compact(meant)
	if len(meant) != 1 {
		return ""
	}
	return meant[0]
}
