package replies

import (
	"slices"
	"strings"
	"time"

	"ulika/internal/agents/sessions"
	"ulika/internal/agents/wake"
	"ulika/internal/wording"
	"ulika/ledger"
	"ulika/schedule"
)

// longestAuto is for how many days auto can be switched on.
const longestAuto = 30

// parseWake reads Wake with a project, Allow and Deny with the number of a request, and Auto with a day or "off".
func parseWake(text, bot string) (_ Command, ok bool) {
	const longest = 100
	first, rest, _ := strings.Cut(strings.TrimSpace(text), " ")
	c := parseWords(first, bot)
	rest = strings.Trim(rest, "\"'`«»“”„‘’.!,: ")
	if rest == "" || len(text) > longest || strings.ContainsAny(text, "?\n") || parseWords(text, bot).Verb != Words {
		return Command{}, false
	}
	switch c.Verb {
	case Wake:
		c.Project = rest
		return c, true
	case Allow, Deny:
		c.Number = rest
		return c, strings.Trim(rest, "0123456789") == ""
	case Auto:
		c.Until = withoutPreposition(strings.Fields(strings.ToLower(rest)))
		_, err := schedule.ParseTime(c.Until, time.Unix(0, 0).UTC())
		return c, err == nil || len(strings.Fields(c.Until)) == 1
	}
	return Command{}, false
}

// auto lets ulika wake agents by itself until the end of a day, or ends that.
func (r Reply) auto() Outcome {
	if slices.Contains(strings.Fields("off stop no выкл выключи выключить стоп нет"), r.Until) {
		return Outcome{Events: []ledger.Event{r.State.Auto(r.Msg, r.Now)}, Answer: wording.AutoOff.Line(r.Write)}
	}
	day := r.Now.AddDate(0, 0, 7)
	var err error
	if r.Until != "" && !slices.Contains(strings.Fields("on вкл включи"), r.Until) {
		day, err = schedule.ParseTime(r.Until, r.Now)
	}
	if err != nil || !day.After(r.Now) {
		return Outcome{Answer: wording.AutoWhen.Line(r.Write)}
	}
	if latest := r.Now.AddDate(0, 0, longestAuto-1); day.After(latest) {
		day = latest
	}
	until := schedule.Midnight(schedule.Midnight(day).Add(36 * time.Hour)).Add(-time.Second)
	data := wording.AutoData{Until: until, PerDay: r.StartsPerDay}
	return answer(r, wording.AutoOn, data, r.State.Auto(r.Msg, until))
}

// offerWake adds a button for each project in which a reply has made work that no agent will pick up.
func (r Reply) offerWake(out Outcome) Outcome {
	var projects []string
	unplaced := false
	for _, e := range out.Events {
		switch {
		case e.IsRequest() && r.placeOf(&e) == "":
			unplaced = len(r.Workplaces) > 1
			projects = append(projects, r.Workplaces...)
		case e.IsRequest(), e.Is(ledger.EvNew):
			projects = append(projects, r.placeOf(&e))
		case e.Is(ledger.EvGo):
			projects = append(projects, r.haltedIn(e.Project)...)
		case e.Is(ledger.EvResumed, ledger.EvUndone, ledger.EvFirst) && strings.HasPrefix(e.ID, "M-"):
			for _, task := range r.State.Matches(e.ID) {
				projects = append(projects, r.placeOf(task.Origin()))
			}
		}
	}
	if !r.State.AutoUntil(r.Now).IsZero() && !unplaced {
		return out
	}
	lifts := slices.ContainsFunc(out.Events, func(e ledger.Event) bool { return e.Is(ledger.EvGo) })
	slices.Sort(projects)
	var labels []string
	for _, project := range slices.Compact(projects) {
		if (lifts || !r.State.Stopped(project)) && !sessions.AtWork(r.Sessions, r.State, project, r.Now) {
			labels = append(labels, wording.Say(r.Write, string(Wake), project, r.GroupBot))
		}
	}
	out.Buttons = append(out.Buttons, slices.Collect(slices.Chunk(labels[:min(len(labels), 12)], 3))...)
	return out
}

// haltedIn returns the projects under a stop that have an agent which halted, or a task of the owner's. "" is all of them.
func (r Reply) haltedIn(stopped string) (projects []string) {
	for _, session := range r.Sessions {
		if session.State == sessions.Halted {
			projects = append(projects, session.Project)
		}
	}
	for _, work := range wake.OwnersWork(r.State, r.Now) {
		projects = append(projects, work.Project)
	}
	return slices.DeleteFunc(projects, func(project string) bool { return stopped != "" && project != stopped })
}
