package replies

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"ulika/internal/agents/sessions"
	"ulika/internal/sys/text"
	"ulika/internal/wording"
	"ulika/ledger"
	"ulika/templates"
)

// fillers are the words that add nothing to a stop or a go.
const fillers = "please now all everything the agents agent work it on in and stop " +
	"пожалуйста все всё всех сейчас агентов работу и стоп"

// parseStop reads a message whose first sentence begins with "stop". An owner in a hurry does not keep to one word.
func parseStop(text, bot string) (_ Command, isStop bool) {
	text = strings.TrimLeftFunc(text, func(r rune) bool { return isOrnament(r) || unicode.IsSpace(r) })
	// "⁉️" is an emoji of alarm here, and no question: a stop that was not meant costs less than one that was missed.
	sentences := regexp.MustCompile(`[.!]+(\s|$)|\)+\s|[\n…‼⁉\p{So}]|`+smiley).Split(text, 2)
	words := strings.Fields(strings.ReplaceAll(sentences[0], ",", " "))
	if len(words) > 1 && slices.Contains([]string{"please", "пожалуйста"}, strings.ToLower(words[0])) {
		words = words[1:]
	}
	if len(words) == 0 || strings.Contains(sentences[0], "?") {
		return Command{}, false
	}
	c := parseWords(words[0], bot)
	c.Project = strings.Join(words[1:], " ")
	if rest := strings.Join(sentences[1:], ""); strings.ContainsFunc(rest, unicode.IsLetter) {
		c.Reason = rest
	}
	return c, c.Verb == Stop
}

// stop halts the agents of some projects, or all of them. Said again, it only says how they stand.
func (r Reply) stop() (out Outcome) {
	projects, known := r.named()
	if !known { // "stop the ads" is a request, but must not pass for a stop
		return r.keepWith(wording.NotStopped.Line(r.Write, wording.ProjectsData{Projects: strings.Join(r.projects(), ", ")}))
	}
	out.Answer = wording.StopTaken.Block(r.Write, wording.StopTakenData{
		Project: strings.Join(projects, ", "),
		Halted:  r.agents(projects, sessions.Halted),
		NotYet:  r.agents(projects, sessions.Working, sessions.Waiting, sessions.Silent),
		AtRest:  r.agents(projects, sessions.Idle, sessions.CutOff),
	})
	for _, project := range projects {
		if !slices.ContainsFunc(r.State.Stops(), func(stop ledger.Stop) bool { return stop.Project == project }) {
			r.stopping = append(r.stopping, r.State.Stop(project, r.Msg))
		}
	}
	if r.Reason != "" {
		out = r.keepWith(out.Answer)
	}
	out.Events = append(out.Events, r.stopping...)
	return out
}

// stops reports whether some events that are not yet in the ledger stop a project.
func stops(events []ledger.Event, project string) bool {
	return slices.ContainsFunc(events, func(e ledger.Event) bool { return e.Is(ledger.EvStop) && (e.Project == "" || e.Project == project) })
}

// goOn lifts a stop. With none in force, "go" is an ordinary word.
func (r Reply) goOn() Outcome {
	inForce := r.State.Stops()
	if len(inForce) == 0 {
		return r.keepForAgent()
	}
	projects, known := r.named()
	project := projects[0] // a go has one word
	events := r.State.Go(project, r.Msg)
	if !known || len(events) == 0 || project != "" && r.State.Stopped("") {
		return r.keepWith(wording.StopInForce.Line(r.Write, wording.Stopped(inForce)))
	}
	data := wording.GoData{Project: project, Halted: r.agents(projects, sessions.Halted)}
	for _, ask := range r.State.Open(ledger.Ask) {
		released := r.State.Stopped(ask.Project()) && (project == "" || ask.Project() == project)
		if released && ask.Expired(r.Now, r.Now) {
			data.Due = append(data.Due, wording.Of(ask))
		}
	}
	return Outcome{Events: events, Answer: wording.StopLifted.Block(r.Write, data)}
}

// keepWith is keepForAgent, with a line before its answer.
func (r Reply) keepWith(first templates.Text) Outcome {
	out := r.keepForAgent()
	out.Answer = templates.Join(first, out.Answer)
	out.RestartAnswer = templates.Join(first, out.RestartAnswer)
	return out
}

// named returns the projects that the message names, or "" for all, and whether it has no other word that matters.
func (r Reply) named() (named []string, known bool) {
	all := r.projects()
	for _, word := range slices.Concat([]string{r.Project}, strings.Fields(r.Project)) { // a name may have a space in it
		word = strings.Trim(word, "\"'«»")
		i := slices.IndexFunc(all, func(name string) bool { return strings.EqualFold(name, word) })
		switch {
		case i >= 0 && word == r.Project:
			return all[i : i+1], true
		case i >= 0:
			named = append(named, all[i])
		case word != "" && !strings.Contains(word, " ") && !text.OneOf(strings.ToLower(word), fillers):
			return []string{""}, false
		}
	}
	if len(named) == 0 {
		return []string{""}, true
	}
	return slices.Compact(named), true
}

func (r Reply) projects() []string {
	all := slices.Concat(r.Projects, r.State.Projects())
	for _, session := range r.Sessions {
		all = append(all, session.Project)
	}
	for _, stop := range r.State.Stops() {
		all = append(all, stop.Project)
	}
	slices.Sort(all)
	return slices.DeleteFunc(slices.Compact(all), func(name string) bool { return name == "" })
}

// agents names those of some projects that are in some states.
func (r Reply) agents(projects []string, states ...sessions.State) string {
	var named []sessions.Session
	for _, row := range sessions.Overview(r.Sessions, r.State, r.Now) {
		inProjects := projects[0] == "" || slices.Contains(projects, row.Session.Project)
		if inProjects && !row.Past && slices.Contains(states, row.State) {
			named = append(named, row.Session)
		}
	}
	return sessions.Names(named)
}
