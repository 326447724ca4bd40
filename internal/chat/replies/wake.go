package replies

import (
	"slices"
	"strings"
	"time"
	"unicode"

	"ulika/internal/agents/sessions"
	"ulika/internal/agents/wake"
	"ulika/internal/sys/text"
	"ulika/internal/wording"
	"ulika/ledger"
	"ulika/schedule"
)

// longestAuto is for how many days auto can be switched on.
const longestAuto = 30

// off is the Until of an Auto that ends it.
const off = "off"

// parseAutoOff reads a message that begins with "auto" and a word that ends it, in either order. What follows is its Project.
func parseAutoOff(message, bot string) (_ Command, ok bool) {
	const ends = "off stop disable выкл выключи выключить отключи отключить стоп останови"
	words := strings.FieldsFunc(strings.ToLower(message), func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(",.!:", r) })
	words = slices.DeleteFunc(words, func(word string) bool { return text.OneOf(word, "please turn switch пожалуйста") })
	if len(words) < 2 || strings.Contains(message, "?") {
		return Command{}, false
	}
	auto, end := words[0], words[1]
	if text.OneOf(auto, ends) {
		auto, end = end, auto
	}
	c := parseWords(auto, bot)
	c.Until = off
	c.Project = strings.Join(words[2:], " ")
	return c, c.Verb == Auto && (text.OneOf(end, ends) || text.OneOf(end, "no нет") && c.Project == "")
}

// parseWake reads Wake with a project, Allow and Deny with the number of a request, and Auto with a day.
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
	if r.Until == off {
		return r.autoOff()
	}
	day := r.Now.AddDate(0, 0, 7)
	var err error
	if r.Until != "" && !text.OneOf(r.Until, "on вкл включи") {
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
	if inForce := r.State.Stops(); len(inForce) > 0 {
		data.Stopped = true
		data.StoppedIn = wording.Stopped(inForce).Projects
	}
	return answer(r, wording.AutoOn, data, r.State.Auto(r.Msg, until))
}

// autoOff ends auto, which is one switch for all projects. "stop auto deploys" is a request, but must not pass for that.
func (r Reply) autoOff() Outcome {
	_, known := r.named()
	switch {
	case known:
		return Outcome{Events: []ledger.Event{r.State.Auto(r.Msg, r.Now)}, Answer: wording.AutoOff.Line(r.Write)}
	case r.State.AutoUntil(r.Now).IsZero():
		return r.keepForAgent()
	}
	return r.keepWith(wording.AutoStillOn.Line(r.Write))
}

// Places returns the projects and folders in which the reply would make work.
func (r Reply) Places() []string { return r.placesOf(r.act()) }

func (r Reply) placesOf(out Outcome) (projects []string) {
	for _, e := range out.Events {
		switch {
		case e.IsRequest() && r.placeOf(&e) == "":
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
	slices.Sort(projects)
	return slices.Compact(projects)
}

// offerWake adds a button for each project in which a reply has made work that no agent will pick up at once.
func (r Reply) offerWake(out Outcome) Outcome {
	asksWhich := len(r.Workplaces) > 1 && slices.ContainsFunc(out.Events, func(e ledger.Event) bool {
		return e.IsRequest() && r.placeOf(&e) == ""
	})
	lifts := slices.ContainsFunc(out.Events, func(e ledger.Event) bool { return e.Is(ledger.EvGo) })
	var labels []string
	for _, project := range r.placesOf(out) {
		outlook, auto := r.Outlooks[project]
		if auto && !asksWhich && !outlook.CanWake || stops(out.Events, project) {
			continue
		}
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
