package replies

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"ulika/internal/agents/sessions"
	"ulika/internal/chat/chatlog"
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
	words := strings.TrimSpace(fitEvent(r.Text) + " " + r.Attached)
	if r.Reaction { // it asks for nothing, so an agent is only handed it
		return ledger.NewSaid(r.Msg, words, r.Date), data
	}
	agent := r.agent()
	data.Thanks = r.Attached == "" && agent.Question == "" && isThanks(words)
	said := ledger.NewRequest(r.Msg, words, r.Date, project)
	if data.Thanks {
		said = ledger.NewThanks(r.Msg, words, r.Date, project)
	}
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

// isThanks reports whether a message is only a word of thanks or assent.
func isThanks(message string) bool {
	const thanks = "thanks thank you thx ty ok okay k cool great nice good got it 👍 🙏 👌 ❤ " +
		"спасибо спс благодарю ок окей хорошо отлично супер понял поняла понятно ясно"
	words := strings.FieldsFunc(strings.ToLower(message), func(r rune) bool {
		return unicode.IsSpace(r) || strings.ContainsRune(",.!)", r) || isOrnament(r) && !strings.ContainsRune(thanks+"👎", r)
	})
	return len(words) > 0 && len(words) <= 3 &&
		!slices.ContainsFunc(words, func(word string) bool { return !slices.Contains(strings.Fields(thanks), word) })
}

// project returns the one project that the message names, itself or by an item, else that of
// the message that it answers. With none or several it is "", and any agent may be meant.
func (r Reply) project() string {
	meant := r.projectsIn(r.Text, ledger.FindIDs(r.Text))
	if len(meant) == 0 && r.agent().Project != "" {
		return r.agent().Project
	}
	if earlier := r.State.Request(r.Follows); len(meant) == 0 && earlier != nil {
		return earlier.Said.Project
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
		projects = append(projects, it.Project())
	}
	for _, name := range slices.Concat(r.Projects, r.State.Projects()) {
		asWord, err := regexp.Compile(`(?i)(^|[^\pL\pN_/-])` + regexp.QuoteMeta(name) + `($|[^\pL\pN_/-])`)
		if err == nil && asWord.MatchString(words) {
			projects = append(projects, name)
		}
	}
	slices.Sort(projects)
	return slices.Compact(projects)
}

// fitEvent cuts what only a feed could bring: a text that is too long for the ledger.
func fitEvent(words string) string {
	if len(words) <= chatlog.MaxWhole {
		return words
	}
	return strings.ToValidUTF8(words[:chatlog.MaxWhole], "") + "…"
}
