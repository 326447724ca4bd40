package replies

import (
	"slices"
	"strings"

	"ulika/internal/sessions"
	"ulika/internal/wording"
	"ulika/ledger"
	"ulika/templates"
)

// stop halts the agents of a project, or all of them. Said again, it only says how they stand.
func (r Reply) stop() Outcome {
	project, known := r.named()
	if !known { // "stop spamming" is a request, but a mistyped name must not pass for a stop
		return r.keepWith(wording.NotStopped.Line(r.Write, wording.ProjectsData{Typed: r.Project, Projects: strings.Join(r.projects(), ", ")}))
	}
	var out Outcome
	if !slices.ContainsFunc(r.State.Stops(), func(stop ledger.Stop) bool { return stop.Project == project }) {
		out.Events = append(out.Events, r.State.Stop(project, r.Msg))
	}
	out.Answer = wording.StopTaken.Block(r.Write, wording.StopTakenData{
		Project: project, Halted: r.agents(project, sessions.Halted),
		NotYet: r.agents(project, sessions.Working, sessions.Waiting, sessions.Silent), AtRest: r.agents(project, sessions.Idle, sessions.CutOff),
	})
	return out
}

// goOn lifts a stop. With none in force, "go" is an ordinary word.
func (r Reply) goOn() Outcome {
	stops := r.State.Stops()
	if len(stops) == 0 {
		return r.keep()
	}
	project, known := r.named()
	events := r.State.Go(project, r.Msg)
	if !known || len(events) == 0 || project != "" && r.State.Stopped("") {
		return r.keepWith(wording.StopInForce.Line(r.Write, wording.Stopped(stops)))
	}
	data := wording.GoData{Project: project, Halted: r.agents(project, sessions.Halted)}
	for _, ask := range r.State.Open(ledger.Ask) {
		if ask.Ticking() && ask.Expired(r.Now, r.Now) && r.State.Stopped(ask.Project()) && (project == "" || ask.Project() == project) {
			data.Due = append(data.Due, wording.Of(ask))
		}
	}
	return Outcome{Events: events, Answer: wording.StopLifted.Block(r.Write, data)}
}

// keepWith is keep, with a line before its answer.
func (r Reply) keepWith(first templates.Text) Outcome {
	out := r.keep()
	out.Answer, out.RestartAnswer = templates.Join(first, out.Answer), templates.Join(first, out.RestartAnswer)
	return out
}

// named returns the project that the message names, or "" for all.
func (r Reply) named() (_ string, known bool) {
	for _, project := range r.projects() {
		if strings.EqualFold(project, r.Project) {
			return project, true
		}
	}
	return "", r.Project == "" || slices.Contains(strings.Fields("all everything now please on все всё всех"), strings.ToLower(r.Project))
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

// agents names those of a project that are in some states.
func (r Reply) agents(project string, states ...sessions.State) string {
	var named []sessions.Session
	for _, row := range sessions.Overview(r.Sessions, r.State, r.Now) {
		if slices.Contains(states, row.State) && (project == "" || row.Session.Project == project) {
			named = append(named, row.Session)
		}
	}
	return sessions.Names(named)
}
